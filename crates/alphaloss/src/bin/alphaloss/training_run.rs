//! What `train` and `audit` share: read a file, fit it, and say what happened.

use std::path::Path;

use alphaloss::{Corrections, Evaluation, Evidence, Examples, Fit, Options, Task};
use anyhow::{Context, Result};
use datasets::Dataset;
use serde_json::{Value, json};

use crate::args::Learning;
use crate::summaries::{self, Section};
use crate::terminal::{Activity, tell};

/// How many labels a file changed.
pub struct Corrected {
    pub file: String,
    pub labels: usize,
}

/// A file, and the model fitted to it.
pub struct TrainingRun {
    pub file: String,
    pub data: Dataset,
    pub corrected: Option<Corrected>,
    pub options: Options,
    pub fit: Fit,
    pub warnings: Vec<String>,
}

impl TrainingRun {
    pub fn new(
        args: &Learning,
        reading: &datasets::Options,
        corrections: Option<&Path>,
        options: Options,
        audits: bool,
    ) -> Result<Self> {
        let file = args.source.input().name();
        let activity = Activity::start("Reading");
        let mut data = Dataset::read(args.source.input(), reading)?;
        crate::memory::release_freed();
        drop(activity);
        let correct = |path| {
            let input = datasets::Input::path(path);
            let labels = Corrections::read(input, &data)?.take_suggestions(&mut data)?;
            anyhow::Ok(Corrected { file: input.name(), labels })
        };
        let corrected = corrections.map(correct).transpose()?;

        let aside = |note: &&_| args.reporting.json || !summaries::data::is_omission(note);
        summaries::data::notes(data.diagnostics.iter().filter(aside))
            .iter()
            .for_each(|note| tell("note", note));
        match (options.task, &data.rows.queries) {
            (Task::Rank, None) => {
                tell("note", "all rows are ranked as one query; --query names a column of queries")
            }
            (Task::Classify | Task::Regress, Some(_)) => tell(
                "note",
                "the rows have queries; train --rank learns to order each query's rows",
            ),
            _ => {}
        }

        let (activity, progress) = Activity::training(options.tol);
        let examples = Examples::of(&data)?;
        let fit = match audits {
            true => Evidence::from_models(&data.encoding, &examples, &options, progress)
                .map(Evidence::into_fit),
            false => alphaloss::train(data.encoding.clone(), &examples, &options, progress),
        };
        drop(activity);
        let fit = fit.with_context(|| format!("cannot learn from {file}"))?;
        let warnings: Vec<_> = fit.warnings.iter().map(summaries::warnings::advised).collect();
        warnings.iter().for_each(|warning| tell("warning", warning));
        Ok(Self { file, data, corrected, options, fit, warnings })
    }

    pub fn method_section(&self) -> Section {
        let tuned = self.fit.summary.cross_validation.is_some();
        summaries::model::method(&self.fit.model, tuned.then_some(&self.options))
    }

    /// How the out-of-fold measures came about.
    pub fn validation(&self) -> &'static str {
        match &self.fit.summary.cross_validation {
            Some(Evaluation::Ranker(measures))
                if Some(measures.queries) != self.fit.summary.queries =>
            {
                "cross-validated, with each fold's part of a query as a query of its own"
            }
            _ if self.options.denoise => "cross-validated, predicting the labels as given",
            _ => "cross-validated",
        }
    }

    pub fn json(&self) -> Value {
        let mut fields = json!(self.fit.summary);
        fields["data"] = summaries::data::json(&self.file, &self.data);
        fields["data"]["corrected"] = json!(self.corrected.as_ref().map(|found| found.labels));
        fields["model"] = summaries::model::json(&self.fit.model);
        fields["notes"] = summaries::data::notes_json(&self.data.diagnostics);
        fields["warnings"] = json!(self.warnings);
        fields
    }
}
