//! What `train` and `audit` share: read a file, fit it, and say what happened.

use alphaloss::{Evaluation, Examples, Fit, Options, Task};
use anyhow::{Context, Result, ensure};
use datasets::Dataset;
use serde_json::{Value, json};

use crate::args::Learning;
use crate::files::Outputs;
use crate::terminal::{Activity, tell};
use crate::words;

/// A file, and the model fitted to it.
pub struct Learnt {
    pub file: String,
    pub data: Dataset,
    pub options: Options,
    pub fit: Fit,
    pub warnings: Vec<String>,
}

impl Learning {
    pub(super) fn outputs(&self) -> Outputs {
        Outputs::sparing([&self.source.data].into_iter().chain(&self.labelling.labels))
    }

    pub(super) fn check(&self, options: &Options) -> Result<()> {
        ensure!(
            self.labelling.query.is_none() || options.task == Task::Rank,
            "--query names the queries of a ranker, so it needs --rank; --group keeps related rows in one fold"
        );
        Ok(options.check()?)
    }

    pub(super) fn learn(&self, reading: &datasets::Options, options: Options) -> Result<Learnt> {
        let file = self.source.input().name();
        let activity = Activity::start("Reading");
        let data = Dataset::read(self.source.input(), reading)?;
        drop(activity);
        let in_summary = |note| !self.reporting.json && words::data::is_omission(note);
        data.notes.iter().filter(|&note| !in_summary(note)).for_each(|note| tell("note", note));
        if options.task == Task::Rank && data.rows.queries.is_none() {
            tell("note", "all rows are ranked as one query; --query names a column of queries");
        }

        let (activity, progress) = Activity::training(options.tol);
        let fit =
            alphaloss::train(data.encoding.clone(), &Examples::of(&data)?, &options, progress);
        drop(activity);
        let fit = fit.with_context(|| format!("cannot learn from {file}"))?;
        let warnings = words::model::warnings(&fit.model, &options, &fit.summary);
        warnings.iter().for_each(|warning| tell("warning", warning));
        Ok(Learnt { file, data, options, fit, warnings })
    }
}

impl Learnt {
    pub fn data_sections(&self) -> [words::Section; 3] {
        words::data::sections(&self.file, &self.data)
    }

    pub fn method_section(&self) -> words::Section {
        let tuned = self.fit.summary.cross_validation.is_some();
        words::model::method(&self.fit.model, tuned.then_some(&self.options))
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

    pub(super) fn json(&self) -> Value {
        let mut fields = json!(self.fit.summary);
        fields["data"] = words::data::json(&self.file, &self.data);
        fields["model"] = words::model::json(&self.fit.model);
        fields["notes"] = words::data::notes_json(&self.data.notes);
        fields["warnings"] = json!(self.warnings);
        fields
    }
}
