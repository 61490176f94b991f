//! Fast linear classifiers and rankers that stay accurate when labels are wrong.

mod classes;
mod error;
mod features;
mod kernel;
mod model;
mod parallel;
pub mod rank;
mod svm;
mod sweep;

pub use classes::Classes;
pub use error::{Error, Result};
pub use features::{CsrIndices, CsrValues, CsrView, Features};
pub use kernel::instruction_set;
pub use model::LinearModel;
