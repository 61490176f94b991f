//! `alphaloss evaluate`

use alphaloss::{Evaluation, Model, Task};
use anyhow::{Context, Result, ensure};
use datasets::{Note, Target};
use linmodel::Labels;
use linmodel::metrics::Confusion;
use linmodel::rank::Queries;
use ndarray::Array2;
use serde_json::json;

use crate::args::Evaluate;
use crate::files::{self, Outputs};
use crate::reports::{self, Outcomes};
use crate::summaries;
use crate::terminal::{self, Activity, tell};

pub fn run(args: &Evaluate) -> Result<()> {
    let model = Model::load(&args.model)?;
    args.decision.check(&model)?;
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
    let scored = Scored::read(args, &model)?;
    summaries::data::notes(&scored.notes).iter().for_each(|note| tell("note", note));
    let evaluation =
        scored.evaluate(args, &model).with_context(|| format!("cannot evaluate on {file}"))?;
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
            reports::evaluation(&model, &file, &opening, &evaluation, &outcomes, &scored.notes)?
                .to_html(),
        )?;
        files::finish([report_file])?;
    }
    if args.reporting.json {
        summaries::measures::undefined(&evaluation).iter().for_each(|reason| tell("note", reason));
        let mut fields = json!(evaluation);
        fields["rows"] = rows.into();
        fields["notes"] = summaries::data::notes_json(&scored.notes);
        return terminal::print_json(&fields);
    }
    terminal::print(&[
        summaries::model::method(&model, None),
        summaries::measures::quality(opening + ":", &evaluation),
        summaries::measures::detail(&evaluation),
    ])
}

/// The scores and labels of a whole file. Its features are dropped batch by batch.
struct Scored {
    scores: Array2<f64>,
    target: Target,
    weights: Option<Vec<f64>>,
    queries: Option<Vec<u32>>,
    notes: Vec<Note>,
}

impl Scored {
    fn read(args: &Evaluate, model: &Model) -> Result<Self> {
        let activity = Activity::start("Scoring");
        let query = args.query.clone();
        let reading = datasets::Options { query, ..args.labelling.reading(&args.source) };
        let mut batches = model.encoding().labelled_batches(args.source.input(), &reading)?;
        let scores = Array2::zeros((0, model.predictor().intercepts().len()));
        let mut all =
            Self { scores, target: Target::None, weights: None, queries: None, notes: Vec::new() };
        for rows in &mut batches {
            let rows = rows?;
            let scores = model.scores_of(&rows).with_context(|| args.source.input().name())?;
            all.scores.append(ndarray::Axis(0), scores.view())?;
            match (&mut all.target, rows.target) {
                (Target::Classes(all), Target::Classes(more)) => all.extend(more),
                (Target::Numbers(all), Target::Numbers(more)) => all.extend(more),
                (all, first) => *all = first,
            }
            rows.weights
                .into_iter()
                .for_each(|more| all.weights.get_or_insert_default().extend(more));
            rows.queries
                .into_iter()
                .for_each(|more| all.queries.get_or_insert_default().extend(more));
            activity.rows_done(all.scores.nrows());
        }
        Ok(Self { notes: batches.notes(), ..all })
    }

    fn evaluate(&self, args: &Evaluate, model: &Model) -> Result<Evaluation> {
        let (scores, weights) = (self.scores.view(), self.weights.as_deref());
        ensure!(scores.nrows() > 0, "it has no rows with a label");
        Ok(match &self.target {
            Target::Classes(ids) => {
                let (link, labels) =
                    (model.link()?, Labels::new(ids, model.classes().len(), weights)?);
                let mut quality = link.quality(&labels, scores)?;
                if args.decision.threshold.is_some() {
                    let decided = link
                        .probabilities(scores)?
                        .map_axis(ndarray::Axis(1), |row| args.decision.class(row));
                    quality.confusion = Confusion::new(&labels, &decided.to_vec())?;
                }
                Evaluation::of_classifier(quality, model.classes())
            }
            Target::Numbers(grades) if model.task() == Task::Rank => {
                let queries = self
                    .queries
                    .as_deref()
                    .map_or_else(|| Queries::single(grades.len()), Queries::new);
                let cutoffs: Vec<usize> =
                    args.cutoff.iter().map(|&cutoff| cutoff as usize).collect();
                Evaluation::of_ranker(grades, &scores.column(0).to_vec(), &queries, &cutoffs)?
            }
            Target::Numbers(targets) => {
                Evaluation::of_regression(targets, &scores.column(0).to_vec(), weights)?
            }
            Target::None => Err(datasets::Error::NoLabels)?,
        })
    }
}
