//! Takes labels from an audit's output, once someone has been through it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use datasets::{Dataset, Encoding, Input, Target};

use crate::summaries::{brief, first_few};

/// How many labels a file changed.
pub struct Corrected {
    pub file: String,
    pub labels: usize,
}

/// Gives each row that `path` lists its `suggested` class.
pub fn apply(path: &Path, data: &mut Dataset) -> Result<Corrected> {
    let (input, mut labels) = (Input::path(path), 0);
    let Target::Classes(ids) = &mut data.rows.target else { bail!("only classes are corrected") };
    let numbers: Vec<f64> =
        (0..ids.len()).map(|row| data.rows.origins.data_row(row) as f64).collect();
    let mut listed = HashSet::new();
    let mut correct = |number: f64, label: &str, suggested: &str| {
        if label.is_empty() && suggested.is_empty() {
            return Ok(());
        }
        let row = numbers.binary_search_by(|other| other.total_cmp(&number)).ok().with_context(|| {
            format!("the data has no labelled row {number}; a first label must go into the data itself")
        })?;
        ensure!(listed.insert(row), "row {number} is listed twice");
        ensure!(
            class(&data.encoding, label).is_ok_and(|label| label == ids[row]),
            "row {number} of the data has the label {:?}, not {:?}; the audit was of other data or another label column, so run it again",
            brief(&data.encoding.classes()[ids[row] as usize]),
            brief(label)
        );
        let suggested = class(&data.encoding, suggested)?;
        labels += usize::from(std::mem::replace(&mut ids[row], suggested) != suggested);
        Ok(())
    };

    // A spreadsheet may have saved the file in its own way, so it is read as any data is.
    let columns = Encoding::numeric([("row".to_owned(), 0.0)])?;
    let keep = ["label", "suggested"].map(String::from).into();
    let reading = datasets::Options { keep, ..Default::default() };
    for lines in columns.batches(input, &reading).map_err(unreadable)? {
        let lines = lines.map_err(unreadable)?;
        for (line, number) in lines.matrix.to_dense().into_iter().enumerate() {
            correct(number, lines.kept[0].get(line), lines.kept[1].get(line))
                .with_context(|| format!("{}, {}", input.name(), lines.origins.place(line)))?;
        }
    }
    Ok(Corrected { file: input.name(), labels })
}

/// The audit put an apostrophe before any class that a spreadsheet would run as a formula.
fn class(encoding: &Encoding, text: &str) -> Result<u32> {
    let found = encoding.class_of(text).or_else(|| encoding.class_of(text.strip_prefix('\'')?));
    found.with_context(|| {
        let classes = first_few(encoding.classes().iter().map(|class| brief(class))).join(", ");
        format!("{:?} is not one of the classes: {classes}", brief(text))
    })
}

/// The reader's remedies are options, which apply to the data and not to this file.
fn unreadable(error: datasets::Error) -> anyhow::Error {
    if matches!(error.kind(), datasets::Error::Io(_)) {
        return error.into();
    }
    anyhow!(error).context(
        "--corrections needs the columns row, label and suggested of an audit, saved as CSV in UTF-8",
    )
}
