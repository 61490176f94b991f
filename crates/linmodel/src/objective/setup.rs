//! The choices that stay fixed while the same rows are fitted again and again.

use crate::data::Scaling;

/// The choices that stay fixed for all the fits of one [`crate::Problem`].
#[derive(Clone, Debug)]
pub struct Setup {
    /// Reweights the classes to have equal total weight, keeping the overall total.
    pub balanced: bool,
    /// The units of the penalty.
    pub scaling: Scaling,
    /// Whether to fit an intercept, which is never penalised.
    pub intercept: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self { balanced: false, scaling: Scaling::Auto, intercept: true }
    }
}
