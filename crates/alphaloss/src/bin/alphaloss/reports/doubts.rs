//! An audit's summary, and its most doubtful rows with their values.

use anyhow::Result;
use report::{Cell, Document, Table, percent, thousands};

use super::{highlight, values};
use crate::args::Source;
use crate::findings::Findings;
use crate::summaries::{self, brief, count};

const MOST_ROWS: usize = 100;
/// Shown even if fewer are flagged.
const FEWEST_ROWS: usize = 20;

pub fn summary(page: &mut Document, findings: &Findings) {
    let (audit, classes) = (findings.summary, findings.data.encoding.classes());
    page.facts([
        ("rows", thousands(findings.order.len())),
        ("flagged as more likely wrong than right", thousands(audit.flagged)),
        ("false flags expected", summaries::labels::about(audit.expected_false_flags)),
    ]);
    highlight(page, summaries::labels::caution(audit, classes));
    let rows = audit.classes.iter().zip(classes).map(|(class, name)| {
        [
            brief(name),
            thousands(class.rows),
            thousands(class.flagged),
            summaries::labels::flip_rate(class),
        ]
    });
    page.heading("Random flips").paragraph(format!(
        "A flip rate is {}; {}.",
        summaries::labels::FLIP_RATES,
        summaries::labels::BLIND_SPOT
    ));
    page.table(Table::new(["Class", "Rows", "Flagged", "Flip rate"]).rows(rows));
}

pub fn rows(page: &mut Document, findings: &Findings, source: &Source) -> Result<()> {
    let data = findings.data;
    let shown = &findings.order
        [..findings.summary.flagged.clamp(FEWEST_ROWS, MOST_ROWS).min(findings.order.len())];
    let (names, values) = values::of(data, shown, source)?;
    let rows = shown.iter().zip(values).map(|(&row, values)| {
        let ([label, suggested], flagged) = (findings.labels(row), findings.doubts.flagged[row]);
        let own = [
            Cell::new(data.rows.origins.data_row(row).to_string()),
            Cell::new(brief(label)),
            Cell::new(if flagged { brief(suggested) } else { String::new() }).strong(true),
            Cell::new(percent(findings.doubts.p_wrong[row], 1)),
        ];
        own.into_iter().chain(values)
    });
    let header = ["Row", "Label", "Suggested", "Wrong?"].map(String::from).into_iter().chain(names);
    page.heading("Doubtful rows").paragraph(format!(
        "The {} with the highest chance of a wrong label, each judged by a model that never saw it. Only flagged rows get a suggestion.",
        count(shown.len(), "row")
    ));
    page.table(Table::new(header).rows(rows));
    Ok(())
}
