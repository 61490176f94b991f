//! What an audit found, row by row.

use anyhow::Result;
use datasets::{Dataset, Target};
use linmodel::{AuditSummary, LabelIssues};
use serde_json::json;

use crate::args::Listing;
use crate::csv_output::{CsvOutput, Dialect};
use crate::files::Output;
use crate::training_run::TrainingRun;

const COLUMNS: [&str; 5] = ["row", "label", "suggested", "p_wrong", "flagged"];

/// An audit's rows, most doubtful first.
pub struct Findings<'a> {
    pub data: &'a Dataset,
    pub summary: &'a AuditSummary,
    pub doubts: &'a LabelIssues,
    pub order: Vec<usize>,
    ids: &'a [u32],
}

impl<'a> Findings<'a> {
    pub fn of(run: &'a TrainingRun) -> Option<Self> {
        let Target::Classes(ids) = &run.data.rows.target else {
            return None;
        };
        let doubts = run.fit.issues.as_ref()?;
        Some(Self {
            data: &run.data,
            summary: run.fit.summary.audit.as_ref()?,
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

    pub fn write(&self, output: Output, listing: &Listing) -> Result<Output> {
        let rows = &self.data.rows;
        let kept = rows.kept.iter().map(|column| column.name.as_str());
        let dialect = Dialect::of(listing, &self.data.layout);
        let mut csv = CsvOutput::new(output, dialect, COLUMNS.map(String::from).into(), kept);
        csv.rows(self.order.len(), |place, cells| {
            let row = self.order[place];
            cells.text(&rows.origins.data_row(row).to_string());
            self.labels(row).into_iter().for_each(|label| cells.text(label));
            cells.number(self.doubts.p_wrong[row]);
            cells.text(if self.doubts.flagged[row] { "true" } else { "false" });
            cells.kept(&rows.kept, row);
        })?;
        let unlabelled = &self.data.unlabelled;
        csv.rows(unlabelled.data_rows.len(), |row, cells| {
            let own = [&unlabelled.data_rows[row].to_string(), "", "", "0", "false"];
            own.into_iter().for_each(|cell| cells.text(cell));
            cells.kept(&unlabelled.kept, row);
        })?;
        Ok(csv.into_output())
    }

    pub fn flagged_json(&self) -> serde_json::Value {
        let flagged = self.order.iter().filter(|&&row| self.doubts.flagged[row]).map(|&row| {
            let [label, suggested] = self.labels(row);
            json!({ "row": self.data.rows.origins.data_row(row), "label": label, "suggested": suggested, "p_wrong": self.doubts.p_wrong[row] })
        });
        flagged.collect()
    }
}
