//! Points from an audit of a file of votes to `alphaloss consensus`.

use anyhow::{Result, ensure};
use datasets::encoding::{Column, Inputs, Rule};
use datasets::{Dataset, Diagnostic, named_like_votes};

use crate::terminal::tell;

const ADVICE: &str = "alphaloss consensus gives each item one label, and measures each annotator";

/// Refuses a table that has nothing but votes, and warns of one that may hold some.
pub fn check(file: &str, data: &Dataset) -> Result<()> {
    let Inputs::Table { columns, .. } = data.encoding.inputs() else { return Ok(()) };
    let left_out = data.diagnostics.iter().flat_map(|note| match note {
        Diagnostic::LeftOut { columns, .. } => &columns[..],
        _ => &[],
    });
    let others = columns.iter().map(|column| &column.name).chain(left_out).map(String::as_str);
    let label = data.encoding.label().map(|label| label.name.as_str());
    let is_named = named_like_votes(others.clone().chain(label));
    ensure!(
        !is_named || others.count() > 2,
        "{file} holds annotators' votes and no features; {ADVICE}"
    );

    let holds_classes = |column: &Column| match &column.rule {
        Rule::Category(levels) => levels
            .values()
            .iter()
            .all(|level| level.is_empty() || data.encoding.class_of(level).is_some()),
        _ => false,
    };
    if is_named || (columns.len() > 1 && columns.iter().all(holds_classes)) {
        tell(
            "warning",
            format!("if {file} holds several annotators' votes on each item, {ADVICE}"),
        );
    }
    Ok(())
}
