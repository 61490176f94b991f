//! What comes with the matrix: labels, weights, queries, folds and the units of the columns.

mod checks;
mod class_counts;
mod classes;
mod folds;
mod labels;
mod mean;
mod outliers;
mod queries;
mod scaling;
mod target;

pub(crate) use checks::{check_ids, check_numbers, check_weights, expect_finite};
pub(crate) use class_counts::ClassCounts;
pub use classes::Classes;
pub use folds::Folds;
pub use labels::Labels;
pub(crate) use labels::outputs_for;
pub(crate) use mean::{ratio, weighted_mean};
pub(crate) use outliers::{Bounds, Cells, Columns, Trimmed, cells_within};
pub use queries::Queries;
pub use scaling::Scaling;
pub use target::{Target, Values};
