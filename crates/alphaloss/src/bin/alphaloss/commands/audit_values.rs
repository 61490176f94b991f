//! `alphaloss audit --regress`

use alphaloss::{Examples, Options, audit_values};
use anyhow::{Context, Result, bail};
use datasets::{Dataset, Target};
use linmodel::ValueIssues;
use report::{significant, thousands};
use serde_json::json;

use crate::args::{Audit, Listing};
use crate::csv_output::{CsvOutput, Dialect};
use crate::files::{self, Output, Outputs};
use crate::loading;
use crate::summaries::{self, Section, count};
use crate::terminal::{self, Activity, tell};

const COLUMNS: [&str; 5] = ["row", "label", "suggested", "z", "flagged"];
/// How many flagged rows the summary shows.
const SHOWN: usize = 3;

pub fn run(args: &Audit) -> Result<()> {
    let Audit { judging, listing, reporting, .. } = args;
    let options = Options { task: alphaloss::Task::Regress, ..judging.options() };
    options.check()?;
    let output = Outputs::sparing(judging.inputs()).file_or_standard(listing.output.as_ref())?;

    let source = &judging.learning.source;
    let (task, keep) = (datasets::Task::Numbers, listing.keep.clone());
    let reading = datasets::Options { task, keep, ..judging.reading() };
    let data = loading::read(source, &reading, options.task, reporting.json)?;
    let (file, Target::Numbers(labels)) = (source.input().name(), &data.rows.target) else {
        bail!("the data has no labels");
    };
    let (activity, progress) = Activity::training(options.tol);
    let found = audit_values(&data.encoding, &Examples::of(&data)?, &options, progress);
    drop(activity);
    let (issues, warnings) = found.with_context(|| format!("cannot audit {file}"))?;
    let warnings: Vec<_> = warnings.iter().map(summaries::warnings::advised).collect();
    warnings.iter().for_each(|warning| tell("warning", warning));
    let findings = Findings { data: &data, labels, order: issues.ranking(), issues };

    let rows_are_printed = output.is_standard();
    if !(rows_are_printed && reporting.json) {
        files::finish([findings.write(output, listing)?])?;
    }
    if reporting.json {
        let flagged = findings.flagged().map(|(row, label, suggested, z)| {
            json!({ "row": row, "label": label, "suggested": suggested, "z": z })
        });
        return terminal::print_json(&json!({
            "data": summaries::data::json(&file, &data),
            "logarithmic": findings.issues.logarithmic,
            "flagged_rows": flagged.collect::<Vec<_>>(),
            "notes": summaries::data::notes_json(&data.diagnostics),
            "warnings": warnings,
        }));
    }
    let mut sections = vec![findings.section()];
    sections.extend(summaries::data::sections(&file, &data));
    if rows_are_printed {
        terminal::aside(&terminal::layout(&sections));
        return Ok(());
    }
    sections.push(summaries::saved(listing.output.iter()));
    terminal::print(&sections)
}

struct Findings<'a> {
    data: &'a Dataset,
    labels: &'a [f64],
    issues: ValueIssues,
    /// Most doubtful first.
    order: Vec<usize>,
}

impl Findings<'_> {
    /// The number, label, suggestion and z of each flagged row.
    fn flagged(&self) -> impl Iterator<Item = (u64, f64, f64, f64)> {
        let Self { data, labels, issues, order } = self;
        let rows = order.iter().filter(|&&row| issues.flagged[row]);
        rows.map(|&row| {
            (data.rows.origins.data_row(row), labels[row], issues.suggested[row], issues.z[row])
        })
    }

    fn section(&self) -> Section {
        let (flagged, all) = (self.flagged().count(), count(self.labels.len(), "label"));
        let measure = if self.issues.logarithmic { ", as a ratio" } else { "" };
        let some = match flagged {
            0 => format!("none of {all} is"),
            1 => format!("1 of {all} is"),
            _ => format!("{} of {all} are", thousands(flagged)),
        };
        let found = format!("{some} far from what the other rows predict{measure}");
        let shown = self.flagged().take(SHOWN).map(|(row, label, suggested, _)| {
            format!(
                "row {row} has {}, where about {} is expected",
                significant(label, 6),
                significant(suggested, 3)
            )
        });
        let caution = match flagged {
            0 => "that does not show that they are right: small or consistent errors go unseen",
            _ => {
                "check each at its source: it may have a wrong feature instead, or be unusual but right"
            }
        };
        Section::new("Flagged", [found].into_iter().chain(shown).chain([caution.into()]))
    }

    fn write(&self, output: Output, listing: &Listing) -> Result<Output> {
        let (rows, issues) = (&self.data.rows, &self.issues);
        let kept = rows.kept.iter().map(|column| column.name.as_str());
        let dialect = Dialect::of(listing.spreadsheet, &self.data.layout);
        let mut csv = CsvOutput::new(output, dialect, COLUMNS.map(String::from).into(), kept);
        csv.rows(self.order.len(), |place, cells| {
            let row = self.order[place];
            cells.text(&rows.origins.data_row(row).to_string());
            cells.number(self.labels[row]);
            match issues.suggested[row] {
                suggested if suggested.is_nan() => (0..2).for_each(|_| cells.text("")),
                suggested => {
                    [suggested, issues.z[row]].into_iter().for_each(|value| cells.number(value))
                }
            }
            cells.text(if issues.flagged[row] { "true" } else { "false" });
            cells.kept(&rows.kept, row);
        })?;
        let unlabelled = &self.data.unlabelled;
        csv.rows(unlabelled.data_rows.len(), |row, cells| {
            let own = [&unlabelled.data_rows[row].to_string(), "", "", "", "false"];
            own.into_iter().for_each(|cell| cells.text(cell));
            cells.kept(&unlabelled.kept, row);
        })?;
        Ok(csv.into_output())
    }
}
