//! Regression and linear discriminant analysis, both on the solver's squared error.
//!
//! Least-squares classification needs nothing from here: train with [`alpha_loss::Squared`].

mod lda;
mod regression;

pub use lda::{Lda, LdaFit};
pub use regression::{RegressionFit, Regressor};

use crate::fit::Problem;
use crate::selection::PenaltyPath;

/// C in half decades, unless it is given.
fn walk(problem: &Problem, c: Option<f64>) -> PenaltyPath {
    let moments = &problem.statistics.space.moments;
    PenaltyPath::new(c, moments, problem.scales(), moments.weight, 10f64.sqrt())
}
