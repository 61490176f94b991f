//! Losses summed over rows or pairs of rows, as the solver asks for them.
//!
//! Every answer is a plain sum, so the answers of parts of the data add up to that of the whole.

mod block_labels;
mod curvature;
mod gradient;
mod intercepts;
mod job;
mod matrix;
mod pairs;
mod pairwise;
mod pointwise;
mod rounded_hinge;
mod separation;
mod setup;
mod source;
mod statistics;

pub(crate) use job::{Job, Weighting};
pub(crate) use matrix::LabelledMatrix;
pub use pairs::Pairs;
pub(crate) use pairwise::PairwiseFit;
pub(crate) use pointwise::PointwiseFit;
pub(crate) use rounded_hinge::RoundedHinge;
pub(crate) use separation::{Signs, Suspects, separating_column};
pub use setup::Setup;
pub(crate) use source::{DataSource, LocalRows};
pub(crate) use statistics::{DataStatistics, Totals};
