//! The binning and the split search that trees, stumps and RankBoost share.
//!
//! Columns become [`Variable`]s of at most 256 bins. Each round, every row's gradient and curvature
//! are rounded to two integers in one word, so a histogram takes one addition a cell, and its sums
//! are exact in any order: no number of threads can change a bit.

mod binned;
mod block;
mod gradients;
mod part;
mod reader;
mod search;
mod split;
mod summing;
mod tasks;
mod thresholds;
mod variable;

pub use variable::{ColumnGroup, Variable};

pub(super) use binned::Binned;
pub(super) use block::{BLOCK, Block, LANES, in_range, padded};
pub(super) use gradients::{CHUNK, Gradients, Sampling, Sums};
pub(super) use reader::Reader;
pub(super) use search::{Criterion, Search};
pub(super) use split::Split;
pub(super) use summing::{Histogram, Rows};
pub(super) use tasks::in_round;
pub(super) use variable::MAX_BINS;
