//! The automatic choice between a linear model and boosted trees.

mod contest;
mod rivals;
mod screen;

pub use contest::Contest;
pub use rivals::{Chosen, choose_classifier, choose_regressor};
