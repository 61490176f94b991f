//! The record of how a model came about. Scoring never depends on it.

use linmodel::metrics::Goal;
use serde::{Deserialize, Serialize};

use crate::{Boost, Choice, Loss};

/// The settings that a model was fitted with, given or chosen, and what stood out.
///
/// Later releases may add fields within one format version, so unknown ones are skipped on loading.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Training {
    /// The loss of a linear model or of trees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<Loss>,
    /// The method of boosted stumps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boost: Option<Boost>,
    /// α, if the loss has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<Choice>,
    /// The C of a linear model.
    #[serde(rename = "C", skip_serializing_if = "Option::is_none")]
    pub c: Option<Choice>,
    /// The rounds that a booster ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<usize>,
    /// See [`Options::l1_ratio`](crate::Options::l1_ratio).
    pub l1_ratio: f64,
    /// See [`Options::scale`](crate::Options::scale).
    pub scale: bool,
    /// See [`Options::balanced`](crate::Options::balanced).
    pub balanced: bool,
    /// See [`Options::denoise`](crate::Options::denoise).
    pub denoise: bool,
    /// See [`Options::seed`](crate::Options::seed).
    pub seed: u64,
    /// The number of training rows.
    pub rows: usize,
    /// For each class, the share of its rows that seemed to have got another label at random, if it
    /// had rows enough to tell. Empty unless a classifier was cross-validated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flip_rates: Vec<Option<f64>>,
    /// The features that move the scores most, strongest first; at most twenty.
    pub strongest: Vec<Effect>,
    /// What the model's threshold was chosen for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    /// The value of each feature that explanations measure from. Empty means zeros.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub means: Vec<f64>,
    /// For each feature of a plain logistic regression, the standard error of its log odds ratio.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standard_errors: Vec<Option<f64>>,
}

/// How far one feature moves a score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effect {
    /// The feature, from 0.
    pub feature: usize,
    /// Its weight times its standard deviation in training; for stumps, the range of its steps;
    /// for trees, its column's share of the loss that the splits saved.
    pub effect: f64,
    /// With more than two classes, the one whose score a linear model moves most.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<usize>,
}
