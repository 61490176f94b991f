//! `alphaloss predict`

use alphaloss::{Model, Task};
use anyhow::{Context, Result};
use datasets::Rows;

use crate::args::Predict;
use crate::files::Outputs;
use crate::sheet::Sheet;
use crate::terminal::{Activity, tell};

pub fn run(args: &Predict) -> Result<()> {
    let model = Model::load(&args.model)?;
    args.decision.check(&model)?;
    let output = Outputs::sparing([&args.model, &args.source.data])
        .file_or_standard(args.output.as_ref())?;
    let activity = if output.is_standard() {
        Activity::hidden()
    } else {
        Activity::start("Predicting")
    };

    let reading = datasets::Options {
        keep: args.keep.clone(),
        ..args.source.reading()
    };
    let mut batches = model.encoding().batches(args.source.input(), &reading)?;
    let mut sheet = Sheet::new(output, columns(&model));
    let mut done = 0;
    for rows in &mut batches {
        let rows = rows?;
        write(args, &model, &rows, &mut sheet)?;
        done += rows.matrix.dim().0;
        activity.rows_done(done);
    }
    drop(activity);
    batches
        .notes()
        .iter()
        .for_each(|note| tell("warning", note));
    sheet.finish()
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

fn write(args: &Predict, model: &Model, rows: &Rows, sheet: &mut Sheet) -> Result<()> {
    let scores = model
        .scores_of(rows)
        .with_context(|| args.source.input().name())?;
    let Ok(link) = model.link() else {
        return sheet.rows(scores.nrows(), &rows.kept, |row, cells| {
            cells.number(scores[[row, 0]]);
            cells.kept(&rows.kept, row);
        });
    };
    let probabilities = link.probabilities(scores.view())?;
    let classes = args.decision.classes(probabilities.view());
    sheet.rows(classes.len(), &rows.kept, |row, cells| {
        cells.text(&model.classes()[classes[row] as usize]);
        if scores.ncols() == 1 {
            cells.number(scores[[row, 0]]);
        }
        probabilities
            .row(row)
            .iter()
            .for_each(|&probability| cells.number(probability));
        cells.kept(&rows.kept, row);
    })
}
