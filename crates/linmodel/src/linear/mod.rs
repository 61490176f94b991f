//! Linear classifiers.

mod auto;
pub(crate) mod search;
mod trainer;

pub use auto::{AutoFit, AutoTrainer, Validation};
pub(crate) use auto::{Plan, replace_link};
pub use trainer::{Classifier, Fit, Trainer};
