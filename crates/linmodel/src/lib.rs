//! Fast linear classifiers and rankers that stay accurate when labels are wrong.

mod audit;
pub mod boost;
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
mod rows;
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
pub use select::{
    AutoFit, AutoTrainer, Candidate, Comparison, HeldOutRows, Loss, Request, Validation,
};
pub use settings::{Scaling, Settings, Setup};
pub use shard::Target;
pub use summary::{Progress, Status, Stop, Summary};
pub use trainer::{Classifier, Fit, Trainer};
pub use tuning::Trial;
