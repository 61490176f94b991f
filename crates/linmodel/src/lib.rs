//! Fast linear classifiers and rankers that stay accurate when labels are wrong.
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
//! | To | Use |
//! |---|---|
//! | Choose α and C, get calibrated probabilities, and find wrong labels | [`AutoTrainer`] |
//! | Fit one loss at fixed settings, with labels of any type | [`Trainer`] |
//! | Fit the same rows many times, or cross-validate | [`Problem`], [`CrossFit`], [`cross_validate`] |
//! | Run the paper's gradient descent, many models at once | [`descend`] |
//! | Regress, boost or rank | [`least_squares`], [`boost`], [`rank`] |
//! | Measure a model | [`metrics`] |

mod audit;
pub mod boost;
mod by_class;
mod calibrate;
mod classes;
mod cross_fit;
mod descent;
mod error;
mod features;
mod fitter;
mod folds;
mod hold_out;
mod kernel;
pub mod least_squares;
mod link;
pub mod metrics;
mod model;
mod parallel;
mod problem;
pub mod rank;
pub mod remote;
mod route;
mod rows;
mod scaling;
mod scatter;
mod select;
mod separation;
mod settings;
mod shard;
mod solver;
mod summary;
mod survey;
mod svm;
mod sweep;
mod trainer;
mod tuning;

pub use {alpha_loss, ndarray};

pub use audit::{Audit, AuditSummary, ClassAudit, Doubts, Verdict};
pub use calibrate::{Calibration, Estimate, Reading};
pub use classes::Classes;
pub use cross_fit::{CrossFit, GridPoint, cross_validate};
pub use descent::{Batch, Run, Schedule, descend};
pub use error::{Error, Result};
pub use features::{CsrIndices, CsrValues, CsrView, Features};
pub use folds::Folds;
pub use kernel::instruction_set;
pub use link::{Link, LinkForm};
pub use model::LinearModel;
pub use problem::{Problem, Solution};
pub use scaling::Scaling;
pub use select::{AutoFit, AutoTrainer, Comparison, Loss, Validation};
pub use settings::{Settings, Setup};
pub use shard::Target;
pub use summary::{Progress, Status, Stop, Summary};
pub use trainer::{Classifier, Fit, Trainer};
pub use tuning::Trial;
