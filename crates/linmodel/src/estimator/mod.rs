//! What all estimators share: the methods that configure them, and the models that they return.

mod model;
mod setters;

pub use model::{Classifier, NumericModel, Scorer};
pub(crate) use setters::setters;
