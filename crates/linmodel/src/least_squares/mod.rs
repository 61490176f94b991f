//! Regression and linear discriminant analysis, both on the solver's squared error.
//!
//! Least-squares classification needs nothing from here: train with [`alpha_loss::Squared`].

mod lda;
mod regression;

pub use lda::Lda;
pub use regression::{RegressionFit, Regressor};
