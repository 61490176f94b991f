//! `alphaloss evaluate`

use alphaloss::{Model, Scored, Task};
use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::args::Evaluate;
use crate::files::{self, Outputs};
use crate::reports::{self, Outcomes};
use crate::summaries;
use crate::terminal::{self, Activity, tell};

pub fn run(args: &Evaluate) -> Result<()> {
    let model = Model::load(&args.model)?;
    args.decision.check(&model, None)?;
    let costs = args.costs.or(summaries::decision::costs(&model));
    ensure!(
        costs.is_none() || model.classes().len() == 2,
        "--costs applies to a model of two classes"
    );
    let ranks = model.task() == Task::Rank;
    ensure!(
        ranks || (args.cutoff.is_empty() && args.query.is_none()),
        "--cutoff and --query apply to rankers, and this model is not one"
    );
    ensure!(
        !ranks || args.labelling.weight.is_none(),
        "a ranker's measures are means over queries, so --weight does not apply"
    );
    let mut outputs = Outputs::sparing(
        [&args.model, &args.source.data].into_iter().chain(&args.labelling.labels),
    );
    let report_file = outputs.optional(args.reporting.report.as_ref())?;

    let file = args.source.input().name();
    let activity = Activity::start("Scoring");
    let query = args.query.clone();
    let reading = datasets::Options { query, ..args.labelling.reading(&args.source) };
    let scored =
        Scored::read(&model, args.source.input(), &reading, |rows| activity.rows_done(rows))?;
    drop(activity);
    summaries::data::notes(&scored.diagnostics).iter().for_each(|note| tell("note", note));
    let cutoffs: Vec<usize> = args.cutoff.iter().map(|&cutoff| cutoff as usize).collect();
    let assessment = scored
        .evaluate(&model, args.decision.threshold, &cutoffs)
        .with_context(|| format!("cannot evaluate on {file}"))?;
    let evaluation = &assessment.evaluation;
    let mut opening = format!("on {}", summaries::count(assessment.rows, "row"));
    let threshold = assessment.threshold.map(|threshold| report::significant(threshold, 4));
    opening.extend(threshold.map(|threshold| format!(", at a threshold of {threshold}")));
    opening.extend((!assessment.intervals.is_empty()).then_some(", with 95% intervals"));

    if let Some(mut report_file) = report_file {
        let outcomes = Outcomes {
            target: &scored.target,
            weights: scored.weights.as_deref(),
            scores: scored.scores.view(),
            costs,
            threshold: assessment.threshold,
        };
        report_file.write(
            reports::evaluation(
                &model,
                &file,
                &opening,
                &assessment,
                &outcomes,
                &scored.diagnostics,
            )?
            .to_html(),
        )?;
        files::finish([report_file])?;
    }
    if args.reporting.json {
        summaries::measures::undefined(evaluation).iter().for_each(|reason| tell("note", reason));
        let mut fields = json!(assessment);
        fields["cost"] = json!(costs.and_then(|costs| assessment.mean_cost(costs)));
        fields["notes"] = summaries::data::notes_json(&scored.diagnostics);
        return terminal::print_json(&fields);
    }
    terminal::print(&[
        summaries::model::method(&model, None),
        summaries::measures::quality(opening + ":", evaluation, &assessment.intervals),
        summaries::decision::outcome(&assessment, costs),
        summaries::measures::detail(evaluation),
    ])
}
