//! Fast linear models, boosted trees and rankers that stay accurate when labels are wrong.
//!
//! ```
//! use linmodel::alpha_loss::{Alpha, AlphaLoss};
//! use linmodel::{Trainer, ndarray};
//!
//! // The class is the sign of x, but the last label is wrong.
//! let x = ndarray::array![[-3.0], [-2.0], [-1.0], [1.0], [2.0], [3.0], [4.0], [5.0]];
//! let labels = ["no", "no", "no", "yes", "yes", "yes", "yes", "no"];
//!
//! let fit = Trainer::new(AlphaLoss::new(Alpha::new(4.0)?)).c(10.0).fit(&x, &labels)?;
//! assert!(fit.summary.converged());
//! assert_eq!(fit.model.predict(&ndarray::array![[-1.0], [5.0]])?, ["no", "yes"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Matrices are borrowed, dense or sparse: see [`Features`]. The same input gives the same bits on
//! any number of rayon threads. [`alpha_loss`] and [`ndarray`] are re-exported, so this crate is the
//! only dependency that a program needs.
//!
//! Unoptimised, the vector code is about a hundred times slower. Build with `--release`, or put this in your manifest:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 3
//! ```
//!
//! Every estimator is configured by methods such as `.c(10.0)` and `.weights(&weights)`, and its `fit` returns a
//! `model` that predicts.
//!
//! | To | Use |
//! |---|---|
//! | Choose α and C, get calibrated probabilities, and find wrong labels | [`AutoTrainer`] |
//! | Let trees compete with that linear model | [`boost::choose_classifier`] |
//! | Audit any model's out-of-fold scores, and learn from checked rows | [`Validation::of`], [`Review`] |
//! | Fit one loss at fixed settings, with labels of any type | [`Trainer`] |
//! | Fit the same rows many times, or cross-validate | [`Problem`], [`CrossFit`] |
//! | Run the paper's gradient descent, many models at once | [`descend`] |
//! | Regress, boost or rank | [`least_squares`], [`boost`], [`rank`] |
//! | Join several annotators' votes, or find wrong numbers | [`Consensus`], [`ValueIssues`] |
//! | Measure a model | [`metrics`] |

pub mod boost;
mod data;
mod error;
mod estimator;
mod fit;
pub mod least_squares;
mod linalg;
mod linear;
pub mod metrics;
mod noise;
mod objective;
pub mod rank;
pub mod remote;
mod selection;
mod solver;

pub use {alpha_loss, ndarray};

pub use data::{Classes, Folds, Labels, OutOfFold, Scaling, Target, Values, WildCell};
pub use error::{Error, Result};
pub use estimator::{Classifier, NumericModel, Scorer};
pub use fit::{Batch, CrossFit, Problem, Run, Schedule, Settings, Solution, descend};
#[doc(hidden)]
pub use linalg::instruction_set;
pub use linalg::{CsrIndices, CsrValues, CsrView, Features, LinearModel};
pub use linear::{AutoFit, AutoTrainer, Fit, Trainer};
pub use metrics::Estimate;
pub use noise::{
    Annotator, Audit, AuditSummary, Calibration, Checks, ClassAudit, Consensus, Identifiability,
    LabelIssues, Link, LinkForm, Mistake, NextRow, ProbabilityOptions, Review, Reviewed,
    UsualMistake, ValueIssues, Votes, scores_of_probabilities,
};
pub use objective::Setup;
pub use selection::{Comparison, Loss, Trial, Validation};
pub use solver::{Progress, Status, Stop, Summary};
