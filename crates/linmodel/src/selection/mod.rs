//! Choosing settings by cross-validation.

mod comparison;
mod held_out;
mod hold_out;
mod loss;
mod penalty_path;

pub use comparison::Comparison;
pub(crate) use held_out::{Ask, FoldRequest, HeldOutRows, SLOTS};
pub(crate) use hold_out::HoldOut;
pub use loss::Loss;
pub use penalty_path::Trial;
pub(crate) use penalty_path::{Best, PenaltyPath};
