//! The shape of the trees, whatever they predict.

use super::tree::MAX_LEAVES;
use crate::boost::histogram::ColumnGroup;
use crate::boost::rounds::{Course, Pace, Schedule};
use crate::error::{Result, expect_setting};
use crate::linalg::Features;
use crate::solver::Progress;

/// The usual learning rate, and the rows up to which it is the default.
const BASE_RATE: (f64, f64) = (0.1, 5000.0);
/// Beyond this, one step can undo the last.
const HIGHEST_AUTOMATIC_RATE: f64 = 0.4;

/// How trees are grown.
///
/// Above α = 1 the labels are in doubt, and the defaults make each tree trust them less.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeSettings {
    /// The number of trees for each output. `None` chooses it by folds.
    pub rounds: Option<usize>,
    /// The most leaves of a tree: from 2 to 256, and 31 by default.
    pub leaves: usize,
    /// The share of each step that is taken: above 0 and at most 1. The default grows from 0.1 to
    /// 0.4 with the rows, whose steps are surer.
    pub learning_rate: Option<f64>,
    /// The share of the variables that each tree may use: above 0 and at most 1. The default is
    /// 0.8, and 0.35 above α = 1.
    pub column_share: Option<f64>,
    /// Shrinks a leaf's value as if it had this many more rows that need no step. The default is
    /// 20, and 100 above α = 1.
    pub leaf_penalty: Option<f64>,
    /// The fewest rows in a leaf: 5 by default. Here and in `leaf_penalty`, a row counts by its curvature
    /// against the mean, so one that the model is sure of counts for little.
    pub min_leaf_rows: f64,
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
            learning_rate: None,
            column_share: None,
            leaf_penalty: None,
            min_leaf_rows: 5.0,
            groups: Vec::new(),
            seed: 0,
        }
    }
}

/// The settings of one run, with the defaults filled in.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub leaves: usize,
    pub column_share: f64,
    pub l2: f64,
    pub min_leaf_rows: f64,
    pub seed: u64,
}

impl TreeSettings {
    pub(super) fn shape(&self, doubts_labels: bool) -> Shape {
        let Self { leaves, min_leaf_rows, seed, .. } = *self;
        let (column_share, l2) = if doubts_labels { (0.35, 100.0) } else { (0.8, 20.0) };
        let column_share = self.column_share.unwrap_or(column_share);
        Shape { leaves, column_share, l2: self.leaf_penalty.unwrap_or(l2), min_leaf_rows, seed }
    }

    /// Checks the settings and bins the data. `weights` are in observations.
    pub(super) fn course<'a>(
        &self,
        x: &Features,
        weights: &[f64],
        progress: Option<&'a Progress>,
    ) -> Result<Course<'a>> {
        let Shape { leaves, column_share, min_leaf_rows, l2, .. } = self.shape(false);
        let fits = (2..=MAX_LEAVES).contains(&leaves);
        expect_setting(fits, "the number of leaves", leaves as f64, "from 2 to 256")?;
        let is_share = column_share > 0.0 && column_share <= 1.0;
        expect_setting(is_share, "the share of columns", column_share, "above 0 and at most 1")?;
        let is_size = min_leaf_rows > 0.0 && min_leaf_rows.is_finite();
        expect_setting(is_size, "the fewest rows of a leaf", min_leaf_rows, "finite and above 0")?;
        expect_setting(
            l2 >= 0.0 && l2.is_finite(),
            "the leaf penalty",
            l2,
            "finite and at least 0",
        )?;

        let (base, rows) = (BASE_RATE.0, weights.iter().sum::<f64>() / BASE_RATE.1);
        let by_rows = (base * rows.sqrt().sqrt()).clamp(base, HIGHEST_AUTOMATIC_RATE);
        let learning_rate = self.learning_rate.unwrap_or(by_rows);
        let pace = Pace { rounds: self.rounds, learning_rate, schedule: Schedule::TREES };
        Course::new(x, weights, &self.groups, pace, progress)
    }
}
