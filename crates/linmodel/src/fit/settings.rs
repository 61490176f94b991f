//! The choices that define a fit.

use std::sync::Arc;

use alpha_loss::{Logistic, MarginLoss};

use crate::error::{Result, expect_setting};
use crate::solver::Progress;

/// The solver holds some twenty numbers for each weight, so this many take about 40 GB.
pub(super) const MOST_WEIGHTS: usize = 250_000_000;

/// The choices for one fit, which minimises
///
/// `(Σ v l(y (w·x + b)) + (r |s w|₁ + (1 - r) |s w|² / 2) / C) / Σ v`
///
/// over the weights `w` and the intercept `b`, for row weights `v`, column scales `s` and `r = l1_ratio`.
/// With more than two classes α-loss and its special cases use softmax, and other losses add up one
/// class against the rest.
#[derive(Clone)]
pub struct Settings {
    /// The loss `l`.
    pub loss: Arc<dyn MarginLoss>,
    /// The inverse strength of the penalty, as in scikit-learn and LIBLINEAR; infinite for none.
    pub c: f64,
    /// From 0 for L2 to 1 for L1.
    pub l1_ratio: f64,
    /// The relative distance to the optimal objective to aim for.
    pub tol: f64,
    /// The most steps to take.
    pub max_iterations: usize,
    /// Told of every pass; it can cancel the fit.
    pub progress: Option<Progress>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Logistic)
    }
}

impl Settings {
    /// The defaults for a loss: an L2 penalty with C = 1, and a tolerance of 1e-4.
    pub fn new(loss: impl MarginLoss + 'static) -> Self {
        Self {
            loss: Arc::new(loss),
            c: 1.0,
            l1_ratio: 0.0,
            tol: 1e-4,
            max_iterations: 10_000,
            progress: None,
        }
    }

    /// These settings for another loss and tolerance.
    pub(crate) fn with(&self, loss: impl MarginLoss + 'static, tol: f64) -> Self {
        Self { loss: Arc::new(loss), tol, ..self.clone() }
    }

    /// Fails if a setting is out of range, as a fit would.
    pub fn check(&self) -> Result<()> {
        check_c(self.c)?;
        expect_setting(
            (0.0..=1.0).contains(&self.l1_ratio),
            "l1_ratio",
            self.l1_ratio,
            "from 0 to 1",
        )?;
        expect_setting(self.tol > 0.0 && self.tol < 1.0, "tol", self.tol, "between 0 and 1")
    }
}

pub(crate) fn check_c(c: f64) -> Result<()> {
    expect_setting(c >= 1e-100, "C", c, "positive (1e-100 or more)")
}

/// What a stage is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// Only a start for the next, so a fit to a sample of the rows will do.
    WarmStart,
    /// The optimum, as far as an estimate tells.
    Estimate,
    Optimum,
}
