//! A file, and the model that `train` fitted to it.

use alphaloss::{Corrections, Evaluation, Examples, Fit, Options};
use anyhow::{Context, Result};
use datasets::{Dataset, Input};
use linmodel::Target;
use serde_json::{Value, json};

use crate::args::Train;
use crate::summaries::{self, Section, count};
use crate::terminal::{Activity, tell};
use crate::{json_summary, loading};

/// How many labels a file's suggestions changed.
pub struct Corrected {
    pub file: String,
    pub labels: usize,
}

pub struct TrainingRun {
    pub file: String,
    pub data: Dataset,
    pub corrected: Option<Corrected>,
    pub options: Options,
    pub fit: Fit,
}

impl TrainingRun {
    pub fn new(args: &Train, options: Options) -> Result<Self> {
        let (source, file) = (&args.learning.source, args.learning.source.input().name());
        let mut data = loading::read(source, &args.reading(), options.task, args.reporting.json)?;
        let (mut corrected, mut checks) = (None, None);
        if let Some(input) = args.corrections.as_ref().map(Input::path) {
            let corrections = Corrections::read(input, &data)?;
            if corrections.uses_checked() {
                tell_of_suggestions(corrections.unchecked_suggestions());
                checks = Some(corrections);
            } else {
                let labels = corrections.take_suggestions(&mut data)?;
                corrected = Some(Corrected { file: input.name(), labels });
            }
        }

        if args.reading().terms.is_none() {
            loading::choose_terms(&mut data, &options)?;
        }
        let mut examples = Examples::of(&data)?;
        if let (Target::Classes(labels), Some(checks)) = (&mut examples.target, &checks) {
            *labels = labels.with_checked(checks.checked())?;
        }
        let (activity, progress) = Activity::training(options.tol);
        let fit = alphaloss::train(data.encoding.clone(), &examples, &options, progress);
        drop(activity);
        let fit = fit.with_context(|| format!("cannot learn from {file}"))?;
        summaries::warnings::of(Some(&fit)).iter().for_each(|warning| tell("warning", warning));
        Ok(Self { file, data, corrected, options, fit })
    }

    pub fn method_section(&self) -> Section {
        let tuned = self.fit.summary.cross_validation.is_some();
        summaries::model::method(&self.fit.model, tuned.then_some(&self.options))
    }

    /// What the checked rows show of the labels, or else what the audit makes of them.
    pub fn label_sections(&self) -> Vec<Section> {
        match (&self.fit.summary.audit, &self.fit.summary.checks) {
            (Some(audit), Some(checks)) => {
                summaries::labels::findings(audit, checks, self.fit.model.classes())
            }
            (Some(audit), None) => vec![summaries::labels::in_brief(audit, self.options.denoise)],
            (None, _) => Vec::new(),
        }
    }

    /// How the out-of-fold measures came about.
    pub fn validation(&self) -> &'static str {
        match &self.fit.summary.cross_validation {
            Some(Evaluation::Ranker(measures))
                if Some(measures.queries) != self.fit.summary.queries =>
            {
                "cross-validated, with each fold's part of a query as a query of its own"
            }
            _ if self.data.rows.times.is_some() => {
                "cross-validated forward in time, against the labels as given"
            }
            _ if self.fit.model.training().denoise => {
                "cross-validated against the labels as given, wrong ones included"
            }
            _ => "cross-validated",
        }
    }

    pub fn json(&self) -> Value {
        let mut fields = json_summary::of(&self.file, &self.data, Some(&self.fit));
        let checked = self.fit.summary.checks.as_ref().map(|checks| checks.found_wrong);
        fields["data"]["corrected"] =
            json!(self.corrected.as_ref().map(|found| found.labels).or(checked));
        fields
    }
}

fn tell_of_suggestions(unchecked: usize) {
    if unchecked > 0 {
        let suggestions = count(unchecked, "unchecked suggestion");
        tell(
            "note",
            format!(
                "ignored {suggestions}, since the model learns from the checked rows instead; to insist on a class, write it in `checked`"
            ),
        );
    }
}
