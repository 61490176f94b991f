//! `alphaloss audit`

use anyhow::{Context, Result, ensure};
use datasets::{Dataset, Note, Target};
use linmodel::{AuditSummary, Doubts};
use serde_json::json;

use super::learning::Learnt;
use crate::args::Audit;
use crate::files::{self, Output};
use crate::sheet::Sheet;
use crate::words::{self, Section};
use crate::{pages, terminal};

const COLUMNS: [&str; 5] = ["row", "label", "suggested", "p_wrong", "flagged"];

/// An audit's rows, most doubtful first.
pub struct Findings<'a> {
    pub data: &'a Dataset,
    pub summary: &'a AuditSummary,
    pub doubts: &'a Doubts,
    pub order: Vec<usize>,
    ids: &'a [u32],
}

pub fn run(args: &Audit) -> Result<()> {
    let (learning, options) = (&args.learning, args.options());
    learning.check(&options)?;
    ensure!(
        options.boost.is_none(),
        "an audit needs a held-out score for every row, which the boosters do not give; leave out --boost"
    );
    let mut outputs = learning.outputs();
    let rows_output = outputs.file_or_standard(args.output.as_ref())?;
    let mut report_file = outputs.optional(learning.reporting.report.as_ref())?;

    let reading = datasets::Options { keep: args.keep.clone(), ..learning.reading(options.task) };
    let learnt = learning.learn(&reading, options)?;
    let findings = Findings::of(&learnt)
        .with_context(|| format!("{} has too few rows of each class to audit", learnt.file))?;
    if let Some(file) = &mut report_file {
        file.write(pages::audit(&learnt, &findings, &learning.source)?.to_html())?;
    }
    let rows_are_printed = rows_output.is_standard();
    // The report is finished before rows are printed, so that a reader who stops early does not cost it.
    if rows_are_printed {
        files::finish(report_file.take())?;
    }
    if !(rows_are_printed && learning.reporting.json) {
        files::finish([findings.write(rows_output)?].into_iter().chain(report_file))?;
    }

    if learning.reporting.json {
        let mut fields = learnt.json();
        fields["flagged_rows"] = findings.flagged_json();
        return terminal::print_json(&fields);
    }
    let sections = findings.sections(&learnt);
    if rows_are_printed {
        terminal::aside(&terminal::layout(&sections));
        return Ok(());
    }
    terminal::print(&sections)
}

impl<'a> Findings<'a> {
    fn of(learnt: &'a Learnt) -> Option<Self> {
        let Target::Classes(ids) = &learnt.data.rows.target else {
            return None;
        };
        let doubts = learnt.fit.held_out.as_ref()?.doubts.as_ref()?;
        Some(Self {
            data: &learnt.data,
            summary: learnt.fit.summary.audit.as_ref()?,
            doubts,
            order: doubts.ranking(),
            ids,
        })
    }

    /// The given label of a row, and the suggested one.
    pub fn labels(&self, row: usize) -> [&'a str; 2] {
        [self.ids[row], self.doubts.suggested[row]]
            .map(|id| &*self.data.encoding.classes()[id as usize])
    }

    fn write(&self, output: Output) -> Result<Output> {
        let (rows, mut sheet) =
            (&self.data.rows, Sheet::new(output, COLUMNS.map(String::from).into()));
        sheet.rows(self.order.len(), &rows.kept, |place, cells| {
            let row = self.order[place];
            cells.text(&rows.origins.data_row(row).to_string());
            self.labels(row).into_iter().for_each(|label| cells.text(label));
            cells.number(self.doubts.p_wrong[row]);
            cells.text(if self.doubts.flagged[row] { "true" } else { "false" });
            cells.kept(&rows.kept, row);
        })?;
        let unlabelled = self.unlabelled();
        sheet.rows(unlabelled.len(), &rows.kept, |place, cells| {
            let own = [&unlabelled[place].to_string(), "", "", "0.0", "false"];
            own.into_iter().chain(rows.kept.iter().map(|_| "")).for_each(|cell| cells.text(cell));
        })?;
        sheet.into_output()
    }

    /// The numbers of the data rows that were left out for lack of a label.
    fn unlabelled(&self) -> Vec<u64> {
        let count = self
            .data
            .notes
            .iter()
            .map(|note| if let Note::Unlabelled { rows, .. } = note { *rows } else { 0 })
            .sum();
        let mut labelled =
            (0..self.ids.len()).map(|row| self.data.rows.origins.data_row(row)).peekable();
        (1..).filter(|number| labelled.next_if_eq(number).is_none()).take(count).collect()
    }

    fn flagged_json(&self) -> serde_json::Value {
        let flagged = self.order.iter().filter(|&&row| self.doubts.flagged[row]).map(|&row| {
            let [label, suggested] = self.labels(row);
            json!({ "row": self.data.rows.origins.data_row(row), "label": label, "suggested": suggested, "p_wrong": self.doubts.p_wrong[row] })
        });
        flagged.collect()
    }

    fn sections(&self, learnt: &Learnt) -> Vec<Section> {
        let classes = self.data.encoding.classes();
        let mut sections = Vec::from(learnt.data_sections());
        sections.extend([
            learnt.method_section(),
            words::labels::flags(self.summary, self.order.len()),
            words::labels::flip_rates(self.summary, classes),
            words::labels::caution(self.summary, classes),
        ]);
        sections
    }
}
