//! What training hands back.

use linmodel::boost::Contest;
use linmodel::metrics::OperatingPoint;
use linmodel::{AuditSummary, Checks, Comparison, LabelIssues, OutOfFold, Trial};

use serde::Serialize;

use super::Chosen;
use crate::{Evaluation, Model, Warning};

/// A model, and what training found out on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The model. [`Model::training`] has the chosen settings.
    pub model: Model,
    /// The findings in a few numbers.
    pub summary: Summary,
    /// What models that never saw a row made of it, if there was cross-validation.
    pub out_of_fold: Option<OutOfFold>,
    /// The same of the kind of model that lost an automatic choice, if it was fitted to every fold.
    pub runner_up: Option<OutOfFold>,
    /// A classifier's doubts about each label.
    pub issues: Option<LabelIssues>,
    /// What the user must know before trusting the model.
    pub warnings: Vec<Warning>,
}

/// How training went. A part that does not apply to the method, or that needs folds when none were fitted, is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How the fit of a linear model to all the rows ended.
    pub solver: Option<linmodel::Summary>,
    /// The measures out of fold, against the labels as given.
    pub cross_validation: Option<Evaluation>,
    /// A linear model against trees, if the kind of model was chosen.
    pub choice: Option<Contest>,
    /// A linear model against plain logistic regression.
    pub comparison: Option<Comparison>,
    /// How many labels look wrong.
    pub audit: Option<AuditSummary>,
    /// What the checked rows show, if there are any. Its accuracy is this model's.
    pub checks: Option<Checks>,
    /// What the chosen threshold achieved out of fold.
    pub threshold: Option<OperatingPoint>,
    /// The settings that were tried.
    pub tuning: Option<Tuning>,
    /// A ranker's queries.
    pub queries: Option<usize>,
    /// Its pairs of rows in one query with unequal grades.
    pub pairs: Option<u64>,
    /// Whether the loss was taken over a sample of those pairs.
    pub pairs_sampled: Option<bool>,
}

/// The tuning curve.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// What the trials vary besides α: `C` or `rounds`.
    pub setting: &'static str,
    /// What their cost is, out of fold.
    pub cost: &'static str,
    /// Every setting tried.
    pub trials: Vec<Trial>,
}

impl Tuning {
    /// `None` unless there was a choice.
    pub(super) fn of(chosen: Chosen, cost: &'static str, trials: Vec<Trial>) -> Option<Self> {
        let setting = if chosen.rounds.is_some() { "rounds" } else { "C" };
        (trials.len() > 1).then_some(Self { setting, cost, trials })
    }
}
