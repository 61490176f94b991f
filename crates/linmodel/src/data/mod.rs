//! What comes with the matrix: labels, weights, queries, folds and the units of the columns.

mod additive;
mod checks;
mod class_counts;
mod classes;
mod copies;
mod folds;
mod labels;
mod mean;
mod out_of_fold;
mod outliers;
mod queries;
mod scaling;
mod target;
mod wild_cells;

pub(crate) use additive::{Additive, additive};
pub(crate) use checks::{check_ids, check_numbers, check_weights, expect_finite};
pub(crate) use class_counts::{ClassCounts, ClassTotals};
pub use classes::Classes;
pub use folds::Folds;
pub use labels::Labels;
pub(crate) use labels::outputs_for;
pub(crate) use mean::{quantile, ratio, weighted_mean};
pub use out_of_fold::OutOfFold;
pub(crate) use outliers::{Bounds, Columns, Within, cells_within};
pub use queries::Queries;
pub use scaling::Scaling;
pub use target::{Target, Values};
pub use wild_cells::WildCell;
