//! Scored rows, visited a block at a time.

use std::ops::Range;

use ndarray::ArrayView2;

use crate::data::{Additive, Labels, outputs_for};
use crate::error::{Result, expect_count};
use crate::linalg::parallel::{Split, blocks};
use crate::linalg::{ByClass, CYCLES_PER_CLASS, block_rows};

/// A sum over scored rows. The sums of parts of the data add up to that of the whole.
pub(crate) trait Statistic: Sync {
    type Sum: Additive + Send;

    /// The sum over no rows of this many classes; an error if the statistic is for another number.
    fn zero(&self, classes: usize) -> Result<Self::Sum>;

    fn add(&self, block: &Block, sum: &mut Self::Sum);

    /// Roughly how many numbers a sum holds.
    fn size(&self, classes: usize) -> usize {
        classes
    }
}

/// Some of the rows that count.
pub(crate) struct Block {
    pub(crate) rows: Vec<usize>,
    pub(crate) labels: Vec<usize>,
    pub(crate) weights: Vec<f64>,
    pub(crate) scores: ByClass,
}

/// Labelled rows with the scores of models that never saw them. No score is NaN.
#[derive(Clone, Copy)]
pub(crate) struct Scored<'a> {
    pub(crate) labels: Labels<'a>,
    pub(crate) scores: ArrayView2<'a, f64>,
    /// Rows of the other classes count for nothing.
    pub(crate) learnable: &'a [bool],
}

impl<'a> Scored<'a> {
    pub(crate) fn new(
        labels: Labels<'a>,
        scores: ArrayView2<'a, f64>,
        learnable: &'a [bool],
    ) -> Result<Self> {
        expect_count("scores", labels.ids().len(), scores.nrows())?;
        expect_count("scores in a row", outputs_for(labels.classes()), scores.ncols())?;
        expect_count("classes", labels.classes(), learnable.len())?;
        Ok(Self { labels, scores, learnable })
    }

    /// The rows of `range` that count, if any do.
    pub(crate) fn block(&self, range: Range<usize>) -> Option<Block> {
        let (ids, labels) = (self.labels.ids(), &self.labels);
        let mut rows: Vec<usize> = range.collect();
        rows.retain(|&row| labels.weight(row) > 0.0 && self.learnable[ids[row] as usize]);
        (!rows.is_empty()).then(|| Block {
            labels: rows.iter().map(|&row| ids[row] as usize).collect(),
            weights: rows.iter().map(|&row| labels.weight(row)).collect(),
            scores: ByClass::of_scores(self.scores, rows.iter().copied()),
            rows,
        })
    }

    /// Adds up blocks of rows, in an order that does not depend on the threads.
    pub(crate) fn total<S: Statistic>(&self, statistic: &S) -> Result<S::Sum> {
        let (rows, classes) = (self.scores.nrows(), self.labels.classes());
        let piece = |rows| {
            let mut sum = statistic.zero(classes)?;
            for block in blocks(rows, block_rows(classes)).filter_map(|rows| self.block(rows)) {
                statistic.add(&block, &mut sum);
            }
            Ok(sum)
        };
        let merge = |left: Result<S::Sum>, right: Result<S::Sum>| {
            let mut left = left?;
            left.add(right?);
            Ok(left)
        };
        let cycles = 2.0 * CYCLES_PER_CLASS * (rows * classes) as f64;
        let split = Split::new(cycles, statistic.size(classes) as f64, block_rows(classes));
        split.reduce(0..rows, &piece, &merge)
    }
}
