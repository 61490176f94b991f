//! Choosing settings by cross-validation.

mod comparison;
mod grid;
mod held_out;
mod hold_out;
mod loss;
mod search;
mod validation;

pub use comparison::Comparison;
pub(crate) use comparison::{Differences, PairedSums};
pub(crate) use grid::{Evidence, Grid};
pub(crate) use held_out::{Ask, FoldRequest, FoldSum, HeldOutRows, SLOTS, Slot};
pub(crate) use hold_out::HoldOut;
pub use loss::Loss;
pub use search::Trial;
pub(crate) use search::{Candidate, Cost, Tuner};
pub use validation::Validation;
pub(crate) use validation::{Calibrated, unless_too_few};
