//! The shape of the trees, whatever they predict.

use super::tree::MAX_LEAVES;
use crate::boost::histogram::ColumnGroup;
use crate::boost::rounds::{Pace, Schedule};
use crate::error::{Result, expect_setting};

/// How trees are grown.
///
/// A row counts towards `min_leaf_rows` and `l2` by its curvature: fully while the model is unsure
/// of it, and less as the model becomes certain.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeSettings {
    /// The number of trees for each output. `None` chooses it by folds.
    pub rounds: Option<usize>,
    /// The most leaves of a tree: from 2 to 256.
    pub leaves: usize,
    /// The share of each step that is taken: above 0 and at most 1.
    pub learning_rate: f64,
    /// The share of the variables that each tree may use: above 0 and at most 1.
    pub column_share: f64,
    /// The fewest rows in a leaf.
    pub min_leaf_rows: f64,
    /// Shrinks a leaf's value as if it had this many more rows, which need no step.
    pub l2: f64,
    /// Which columns are categories, and which have missing values.
    pub groups: Vec<ColumnGroup>,
    /// Fixes the samples of columns and rows.
    pub seed: u64,
}

impl Default for TreeSettings {
    fn default() -> Self {
        Self {
            rounds: None,
            leaves: 31,
            learning_rate: 0.1,
            column_share: 0.7,
            min_leaf_rows: 2.0,
            l2: 2.0,
            groups: Vec::new(),
            seed: 0,
        }
    }
}

impl TreeSettings {
    /// Checks the settings too.
    pub(super) fn pace(&self) -> Result<Pace> {
        let Self { rounds, learning_rate, leaves, column_share, min_leaf_rows, l2, .. } = *self;
        let fits = (2..=MAX_LEAVES).contains(&leaves);
        expect_setting(fits, "the number of leaves", leaves as f64, "from 2 to 256")?;
        let is_share = column_share > 0.0 && column_share <= 1.0;
        expect_setting(is_share, "the share of columns", column_share, "above 0 and at most 1")?;
        let is_size = min_leaf_rows > 0.0 && min_leaf_rows.is_finite();
        expect_setting(is_size, "the fewest rows of a leaf", min_leaf_rows, "finite and above 0")?;
        expect_setting(l2 >= 0.0 && l2.is_finite(), "l2", l2, "finite and at least 0")?;
        Ok(Pace { rounds, learning_rate, schedule: Schedule::TREES })
    }
}
