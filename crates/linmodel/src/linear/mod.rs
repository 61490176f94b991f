//! Linear classifiers.

mod auto;
mod settings;
mod trainer;
mod tuner;

pub use auto::AutoFit;
pub use settings::AutoTrainer;
pub use trainer::{Fit, Trainer};
pub(crate) use tuner::choose;
