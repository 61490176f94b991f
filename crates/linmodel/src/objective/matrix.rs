//! A matrix with its targets.

use std::ops::Range;

use crate::data::{Folds, Target};
use crate::error::{Result, expect_count};
use crate::linalg::Features;
use crate::linalg::kernel::vector::add_scaled;
use crate::linalg::parallel::Split;

/// Checked rows with their targets and weights.
#[derive(Clone, Copy)]
pub(crate) struct LabelledMatrix<'a> {
    pub x: Features<'a>,
    pub target: Target<'a>,
    pub weights: Option<&'a [f64]>,
    /// The fold of each row, if some models leave one out.
    pub folds: Option<&'a [u8]>,
    pub follows_time: bool,
    /// Sums are taken over one in this many rows.
    pub one_in: usize,
}

impl<'a> LabelledMatrix<'a> {
    pub(crate) fn new(x: Features<'a>, target: Target<'a>) -> Result<Self> {
        expect_count("labels", x.rows(), target.rows())?;
        Ok(Self {
            x,
            target,
            weights: target.weights(),
            folds: None,
            follows_time: false,
            one_in: 1,
        })
    }

    #[inline]
    pub(crate) fn weight_of(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The weight of each class in each fold, as folds × classes; one fold if there are none.
    /// Where folds follow time, the earliest rows come last.
    pub(crate) fn class_weights(&self) -> Vec<Vec<f64>> {
        let last_fold = match self.follows_time {
            true => self.folds.map_or(0, Folds::models),
            false => self.folds.and_then(|folds| folds.iter().max().copied()).unwrap_or(0),
        };
        let (classes, rows) = (self.target.classes().max(1), self.x.rows());
        let cells = (usize::from(last_fold) + 1) * classes;
        let tabulate = |rows: Range<usize>| {
            // Neighbouring rows add to different sums, so that none waits for the last.
            let mut sums = vec![[0.0; 4]; cells];
            for row in rows {
                let fold = self.folds.map_or(0, |folds| usize::from(folds[row].min(last_fold)));
                sums[fold * classes + self.target.class_of(row)][row % 4] += self.weight_of(row);
            }
            sums.iter().map(|sums| sums.iter().sum()).collect::<Vec<f64>>()
        };
        let merge = |mut left: Vec<f64>, right: Vec<f64>| {
            add_scaled(&mut left, 1.0, &right);
            left
        };
        let totals =
            Split::new(2.0 * rows as f64, 4.0 * cells as f64, 1).reduce(0..rows, &tabulate, &merge);
        totals.chunks(classes).map(<[_]>::to_vec).collect()
    }
}
