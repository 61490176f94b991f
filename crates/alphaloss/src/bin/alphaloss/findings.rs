//! What an audit found, row by row.

use alphaloss::{AUDIT_COLUMNS, Corrections, Evidence, Examples, Options};
use anyhow::{Context, Result};
use datasets::{Dataset, Input};
use linmodel::{LabelIssues, NextRow, Reviewed};
use serde_json::{Value, json};

use crate::args::{Judging, Listing};
use crate::csv_output::{Cells, CsvOutput, Dialect};
use crate::files::Output;
use crate::json_summary;
use crate::summaries::{self, Section};
use crate::terminal::{Activity, tell};

/// Gathers what the labels are judged by, and prints its warnings.
pub fn evidence<'a>(args: &Judging, data: &'a Dataset, options: &Options) -> Result<Evidence<'a>> {
    if let Some(path) = &args.probabilities {
        return Ok(Evidence::from_probability_file(Input::path(path), data, options.seed)?);
    }
    let (activity, progress) = Activity::training(options.tol);
    let evidence = Evidence::from_models(&data.encoding, &Examples::of(data)?, options, progress);
    drop(activity);
    let evidence = evidence
        .with_context(|| format!("cannot audit {}", args.learning.source.input().name()))?;
    summaries::warnings::of(evidence.fit()).iter().for_each(|warning| tell("warning", warning));
    Ok(evidence)
}

/// An audit of a file.
pub struct Findings<'a> {
    pub file: String,
    pub data: &'a Dataset,
    pub evidence: Evidence<'a>,
    pub reviewed: Reviewed,
    pub checked: Vec<Option<u32>>,
    /// The rows, most doubtful first.
    pub order: Vec<usize>,
    options: &'a Options,
}

impl<'a> Findings<'a> {
    pub fn new(
        args: &Judging,
        data: &'a Dataset,
        corrections: Option<&Corrections>,
        options: &'a Options,
    ) -> Result<Self> {
        let evidence = evidence(args, data, options)?;
        let unchecked = || vec![None; data.rows.matrix.dim().0];
        let checked = corrections.map_or_else(unchecked, |found| found.checked().to_vec());
        let reviewed = evidence.audit(&checked)?;
        let (file, order) = (args.learning.source.input().name(), reviewed.audit.rows.ranking());
        Ok(Self { file, data, evidence, reviewed, checked, order, options })
    }

    /// What the labels were judged by.
    pub fn method(&self) -> Section {
        match self.evidence.fit() {
            Some(fit) => summaries::model::method(&fit.model, Some(self.options)),
            None => Section::new("Model", ["another model, whose probabilities were given".into()]),
        }
    }

    pub fn issues(&self) -> &LabelIssues {
        &self.reviewed.audit.rows
    }

    /// The given label of a row, and the suggested one.
    pub fn labels(&self, row: usize) -> [&'a str; 2] {
        [self.evidence.labels().ids()[row], self.issues().suggested[row]].map(|id| self.class(id))
    }

    /// Writes every row, or only the `listed` ones.
    pub fn write(
        &self,
        output: Output,
        listing: &Listing,
        listed: Option<&[usize]>,
    ) -> Result<Output> {
        let (rows, unlabelled) = (&self.data.rows, &self.data.unlabelled);
        let kept = rows.kept.iter().map(|column| column.name.as_str());
        let dialect = Dialect::of(listing.spreadsheet, &self.data.layout);
        let mut csv = CsvOutput::new(output, dialect, AUDIT_COLUMNS.map(String::from).into(), kept);
        let fill = |row: usize, cells: &mut Cells| {
            cells.text(&rows.origins.data_row(row).to_string());
            self.labels(row).into_iter().for_each(|label| cells.text(label));
            cells.number(self.issues().p_wrong[row]);
            cells.text(if self.issues().flagged[row] { "true" } else { "false" });
            cells.text(self.checked[row].map_or("", |id| self.class(id)));
            cells.kept(&rows.kept, row);
        };
        if let Some(listed) = listed {
            csv.rows(listed.len(), |place, cells| fill(listed[place], cells))?;
            return Ok(csv.into_output());
        }
        csv.reordered_rows(&self.order, fill)?;
        csv.rows(unlabelled.data_rows.len(), |row, cells| {
            let own = [&unlabelled.data_rows[row].to_string(), "", "", "0", "false", ""];
            own.into_iter().for_each(|cell| cells.text(cell));
            cells.kept(&unlabelled.kept, row);
        })?;
        Ok(csv.into_output())
    }

    pub fn json(&self, next: Option<&[NextRow]>) -> Value {
        let mut fields = json_summary::of(&self.file, self.data, self.evidence.fit());
        let describe = |row: usize| {
            let [label, suggested] = self.labels(row);
            let (number, p_wrong) =
                (self.data.rows.origins.data_row(row), self.issues().p_wrong[row]);
            json!({ "row": number, "label": label, "suggested": suggested, "p_wrong": p_wrong })
        };
        let flagged = self.order.iter().filter(|&&row| self.issues().flagged[row]);
        fields["audit"] = json!(self.reviewed.audit.summary);
        fields["checks"] = json!(self.reviewed.checks);
        fields["flagged_rows"] = flagged.map(|&row| describe(row)).collect();
        if let Some(next) = next {
            let with_reason = |next: &NextRow| {
                let mut row = describe(next.row);
                row["random"] = next.random.into();
                row
            };
            fields["next_rows"] = next.iter().map(with_reason).collect();
        }
        fields
    }

    fn class(&self, id: u32) -> &'a str {
        &self.data.encoding.classes()[id as usize]
    }
}
