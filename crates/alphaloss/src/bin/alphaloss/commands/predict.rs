//! `alphaloss predict`

use alphaloss::{Model, Task};
use anyhow::{Context, Result};
use datasets::Rows;

use crate::args::Predict;
use crate::csv_output::{CsvOutput, Dialect};
use crate::files::{self, Outputs};
use crate::reasons::Reasons;
use crate::summaries;
use crate::terminal::{Activity, tell};

/// Bounds the memory that a batch of short rows takes under a model of many classes.
const SCORES_AT_ONCE: usize = 1 << 20;

pub fn run(args: &Predict) -> Result<()> {
    let model = Model::load(&args.model)?;
    let in_reach = args.decision.check(&model, None)?;
    let output = Outputs::sparing([&args.model, &args.source.data])
        .file_or_standard(args.listing.output.as_ref())?;
    let activity =
        if output.is_standard() { Activity::hidden() } else { Activity::start("Predicting") };

    let reading = datasets::Options { keep: args.listing.keep.clone(), ..args.source.reading() };
    let mut batches = model.encoding().batches(args.source.input(), &reading)?;
    let dialect = Dialect::of(args.listing.spreadsheet, batches.layout());
    let reasons = args.explain.map(|wanted| Reasons::new(&model, wanted));
    let mut header = columns(&model);
    header.extend(reasons.iter().flat_map(Reasons::header));
    let mut csv = CsvOutput::new(output, dialect, header, batches.kept_names());
    let (mut next, mut done, mut highest) = (batches.next(), 0, 0.0);
    while let Some(rows) = next.transpose()? {
        let written;
        (written, next) = rayon::join(
            || write(args, &model, reasons.as_ref(), &rows, &mut csv),
            || batches.next(),
        );
        highest = written?.max(highest);
        done += rows.matrix.dim().0;
        activity.rows_done(done);
    }
    drop(activity);
    if in_reach {
        args.decision.check(&model, Some(highest))?;
    }
    summaries::data::notes(&batches.diagnostics()).iter().for_each(|note| tell("warning", note));
    files::finish([csv.into_output()])
}

fn columns(model: &Model) -> Vec<String> {
    let own: &[&str] = match (model.task(), model.classes().len()) {
        (Task::Rank, _) => &["score"],
        (Task::Classify, 2) => &["prediction", "score"],
        _ => &["prediction"],
    };
    own.iter()
        .map(|&name| name.into())
        .chain(model.classes().iter().map(|class| format!("p_{class}")))
        .collect()
}

/// Returns the highest probability of the last class.
fn write(
    args: &Predict,
    model: &Model,
    reasons: Option<&Reasons>,
    rows: &Rows,
    csv: &mut CsvOutput,
) -> Result<f64> {
    let mut highest = 0.0;
    let width = model.classes().len().max(1) + reasons.map_or(0, |reasons| reasons.count);
    let (count, step) = (rows.matrix.dim().0, SCORES_AT_ONCE.div_ceil(width));
    for start in (0..count).step_by(step) {
        let part = start..count.min(start + step);
        let scores = model.scores_of_part(rows, part.clone());
        let scores = scores.with_context(|| args.source.input().name())?;
        let probabilities =
            model.link().ok().map(|link| link.probabilities(scores.view())).transpose()?;
        if let Some(table) = &probabilities {
            highest = table.column(table.ncols() - 1).fold(highest, |most, &next| next.max(most));
        }
        let explanations = reasons.map(|reasons| reasons.of(&rows.matrix, part)).transpose()?;
        csv.rows(scores.nrows(), |row, cells| {
            let probabilities = probabilities.as_ref().map(|table| table.row(row));
            if let Some(probabilities) = probabilities {
                let class = model.decide(probabilities, args.decision.threshold);
                cells.text(&model.classes()[class as usize]);
            }
            if scores.ncols() == 1 {
                cells.number(scores[[row, 0]]);
            }
            probabilities.iter().flatten().for_each(|&probability| cells.number(probability));
            if let Some((reasons, explanations)) = reasons.zip(explanations.as_ref()) {
                reasons.write(&explanations[row], cells);
            }
            cells.kept(&rows.kept, start + row);
        })?;
    }
    Ok(highest)
}
