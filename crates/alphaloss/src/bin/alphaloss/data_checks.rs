//! Stops data that would train without an error, but into a useless model.

use anyhow::{Result, ensure};
use datasets::Dataset;
use datasets::encoding::Inputs;

/// With more classes, a label made of numbers is probably a quantity.
const MOST_NUMBERED_CLASSES: usize = 30;

/// Refuses the data, or returns a warning about it. `classify` is the user's word that the label holds classes.
pub fn check(data: &Dataset, classify: bool) -> Result<Option<String>> {
    refuse_audit_output(data)?;
    if classify { Ok(None) } else { doubt_classes(data) }
}

fn refuse_audit_output(data: &Dataset) -> Result<()> {
    let Inputs::Table { columns, .. } = data.encoding.inputs() else { return Ok(()) };
    ensure!(
        columns.iter().all(|column| column.name != "p_wrong"),
        "this comes from an audit, so its columns give the label away; train on the audited file with --corrections, or --ignore p_wrong and every column made from the label"
    );
    Ok(())
}

/// Many classes that are all numbers may be a quantity. Whole ones are often codes, so they only get a warning.
fn doubt_classes(data: &Dataset) -> Result<Option<String>> {
    let classes = data.encoding.classes().iter();
    let numbers: Option<Vec<f64>> =
        classes.map(|class| class.replace(',', ".").parse().ok()).collect();
    let Some(numbers) = numbers.filter(|numbers| numbers.len() > MOST_NUMBERED_CLASSES) else {
        return Ok(None);
    };
    let (count, remedy) = (
        numbers.len(),
        "train with --regress to predict it, or pass --classify if they are classes",
    );
    ensure!(
        numbers.iter().all(|number| number.fract() == 0.0),
        "the label's {count} different numbers look like a quantity; {remedy}"
    );
    Ok(Some(format!(
        "the label's {count} numbers were taken as classes, but may be a quantity; {remedy}"
    )))
}
