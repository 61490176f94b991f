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
    let evaluation = scored
        .evaluate(&model, args.decision.threshold, &cutoffs)
        .with_context(|| format!("cannot evaluate on {file}"))?;
    let rows = scored.scores.nrows();
    let mut opening = format!("on {}", summaries::count(rows, "row"));
    opening.extend(
        args.decision.threshold.map(|threshold| format!(", at a threshold of {threshold}")),
    );

    if let Some(mut report_file) = report_file {
        let outcomes = Outcomes {
            target: &scored.target,
            weights: scored.weights.as_deref(),
            scores: scored.scores.view(),
        };
        report_file.write(
            reports::evaluation(
                &model,
                &file,
                &opening,
                &evaluation,
                &outcomes,
                &scored.diagnostics,
            )?
            .to_html(),
        )?;
        files::finish([report_file])?;
    }
    if args.reporting.json {
        summaries::measures::undefined(&evaluation).iter().for_each(|reason| tell("note", reason));
        let mut fields = json!(evaluation);
        fields["rows"] = rows.into();
        fields["notes"] = summaries::data::notes_json(&scored.diagnostics);
        return terminal::print_json(&fields);
    }
    terminal::print(&[
        summaries::model::method(&model, None),
        summaries::measures::quality(opening + ":", &evaluation),
        summaries::measures::detail(&evaluation),
    ])
}
