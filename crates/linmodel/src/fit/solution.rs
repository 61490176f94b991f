//! The result of one fit.

use crate::linalg::LinearModel;
use crate::solver::Summary;

/// A fitted model, and how the fit ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The weights and intercepts.
    pub model: LinearModel,
    /// How the fit ended.
    pub summary: Summary,
}
