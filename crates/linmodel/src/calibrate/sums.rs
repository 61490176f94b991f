//! Everything that calibration and the audit ask of the rows, as sums that add up across parts of the data.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::derivatives::Derivatives;
use super::flip_model::{FlipModel, LARGEST_SCORE, RowBelief};
use crate::audit::Auditor;
use crate::error::expect_count;
use crate::link::{CYCLES_PER_CLASS, class_scores, outputs_for};
use crate::metrics::{Truth, check_numbers};
use crate::parallel::{Split, blocks};
use crate::{Link, Result};

const HISTOGRAM_BINS: usize = 192;

/// A question about one model's out-of-fold scores. The answers of parts of the data add up to that of the whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ScoreQuery {
    /// For each class, the weighted sum of its squashed score and of that squared.
    Moments,
    /// For two classes: the weight and the weighted sum of scores of each label in each bin.
    Histogram {
        /// The score in the middle.
        centre: f64,
        /// The scale of the bins' widths.
        spread: f64,
    },
    /// The weighted log-loss under a link.
    LogLoss(Link),
    /// The weighted log-loss under a flip model, and its derivatives.
    Derivatives(FlipModel),
    /// For each true class, its expected weight among rows where its probability is above a threshold, and among all.
    Certainty(FlipModel, Vec<f64>),
    /// The totals behind an audit's summary.
    Doubts(Auditor),
}

/// Answers a [`ScoreQuery`] for all rows, wherever they are.
pub(crate) trait ScoreSums {
    fn sum(&self, query: &ScoreQuery) -> Result<Vec<f64>>;
}

pub(crate) struct Row<'a> {
    pub(crate) index: usize,
    pub(crate) scores: ArrayView1<'a, f64>,
    pub(crate) label: usize,
    pub(crate) weight: f64,
}

/// Labelled rows with the scores of models that never saw them.
#[derive(Clone, Copy)]
pub(crate) struct Scored<'a> {
    pub(crate) truth: Truth<'a>,
    pub(crate) scores: ArrayView2<'a, f64>,
    /// Rows of the other classes count for nothing.
    pub(crate) learnable: &'a [bool],
}

impl<'a> Scored<'a> {
    pub(crate) fn new(
        truth: Truth<'a>,
        scores: ArrayView2<'a, f64>,
        learnable: &'a [bool],
    ) -> Result<Self> {
        expect_count("scores", truth.ids().len(), scores.nrows())?;
        expect_count("scores in a row", outputs_for(truth.classes()), scores.ncols())?;
        expect_count("classes", truth.classes(), learnable.len())?;
        check_numbers("scores", scores)?;
        Ok(Self { truth, scores, learnable })
    }

    pub(crate) fn rows(&self, range: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        range
            .map(|row| Row {
                index: row,
                scores: self.scores.row(row),
                label: self.truth.ids()[row] as usize,
                weight: self.truth.weight(row),
            })
            .filter(|row| row.weight > 0.0 && self.learnable[row.label])
    }

    /// Adds up `length` sums over blocks of rows, in an order that does not depend on the threads.
    pub(crate) fn add_blocks(
        &self,
        length: usize,
        block: impl Fn(Range<usize>) -> Vec<f64> + Sync,
    ) -> Vec<f64> {
        const BLOCK_ROWS: usize = 1024;
        let rows = self.scores.nrows();
        let cycles = CYCLES_PER_CLASS * (rows * self.truth.classes()) as f64;
        let add = |mut left: Vec<f64>, right: Vec<f64>| {
            left.iter_mut().zip(right).for_each(|(left, right)| *left += right);
            left
        };
        let piece = |rows| {
            blocks(rows, BLOCK_ROWS).map(&block).reduce(add).unwrap_or_else(|| vec![0.0; length])
        };
        Split::new(cycles, length as f64, BLOCK_ROWS).reduce(0..rows, &piece, &add)
    }

    fn fold(&self, length: usize, add: impl Fn(&mut [f64], Row) + Sync) -> Vec<f64> {
        self.add_blocks(length, |range| {
            let mut sums = vec![0.0; length];
            self.rows(range).for_each(|row| add(&mut sums, row));
            sums
        })
    }
}

impl ScoreSums for Scored<'_> {
    fn sum(&self, query: &ScoreQuery) -> Result<Vec<f64>> {
        let classes = self.truth.classes();
        Ok(match query {
            ScoreQuery::Moments => self.fold(2 * classes, |sums, row| {
                for (sums, score) in sums
                    .chunks_mut(2)
                    .zip(class_scores(row.scores))
                    .filter(|(_, score)| *score != 0.0)
                {
                    let squashed = score.abs().min(LARGEST_SCORE).ln_1p().copysign(score);
                    sums[0] += row.weight * squashed;
                    sums[1] += row.weight * squashed * squashed;
                }
            }),
            ScoreQuery::Histogram { centre, spread } => {
                expect_count("classes", 2, classes)?;
                self.fold(4 * HISTOGRAM_BINS, |sums, row| {
                    let score = row.scores[0].clamp(-LARGEST_SCORE, LARGEST_SCORE);
                    let position = (score - centre) / (1.5 * spread + (score - centre).abs());
                    let bin = (((position + 1.0) * (HISTOGRAM_BINS / 2) as f64) as usize)
                        .min(HISTOGRAM_BINS - 1);
                    sums[4 * bin + 2 * row.label] += row.weight;
                    sums[4 * bin + 2 * row.label + 1] += row.weight * score;
                })
            }
            ScoreQuery::LogLoss(link) => {
                expect_count("classes", classes, link.classes())?;
                self.add_blocks(1, |range| {
                    let mut reader = link.reader();
                    vec![
                        self.rows(range)
                            .map(|row| {
                                -row.weight * reader.log_probabilities(row.scores)[row.label]
                            })
                            .sum(),
                    ]
                })
            }
            ScoreQuery::Derivatives(model) => {
                expect_count("classes", classes, model.classes())?;
                self.add_blocks(Derivatives::length(model), |range| {
                    Derivatives::of_rows(model, self.rows(range)).into_sums()
                })
            }
            ScoreQuery::Certainty(model, thresholds) => {
                expect_count("classes", classes, model.classes())?;
                self.add_blocks(2 * classes, |range| {
                    let (mut sums, mut belief) = (vec![0.0; 2 * classes], RowBelief::new(classes));
                    for row in self.rows(range) {
                        model.believe(row.scores, row.label, &mut belief);
                        for ((sums, chance), threshold) in
                            sums.chunks_mut(2).zip(&belief.prior).zip(thresholds)
                        {
                            sums[0] += row.weight * chance * f64::from(chance > threshold);
                            sums[1] += row.weight * chance;
                        }
                    }
                    sums
                })
            }
            ScoreQuery::Doubts(auditor) => {
                expect_count("classes", classes, auditor.classes())?;
                self.add_blocks(auditor.tally_length(), |range| auditor.tally(self.rows(range)))
            }
        })
    }
}

/// Where the scores lie, measured so that a few wild ones hardly matter.
pub(super) struct Location {
    pub(super) centres: Vec<f64>,
    /// The standard deviation of the difference between two classes' scores, roughly.
    pub(super) spread: f64,
}

impl Location {
    pub(super) fn measure(sums: &dyn ScoreSums, weight: f64) -> Result<Self> {
        const LEAST_SPREAD: f64 = 1e-6;
        let (mut centres, mut variance) = (Vec::new(), 0.0);
        for moments in sums.sum(&ScoreQuery::Moments)?.chunks(2) {
            let mean = moments[0] / weight;
            centres.push(mean.abs().exp_m1().copysign(mean));
            variance += (moments[1] / weight - mean * mean).max(0.0) * (2.0 * mean.abs()).exp();
        }
        let spread = (2.0 * variance / centres.len() as f64).sqrt().max(LEAST_SPREAD);
        Ok(Self { centres, spread })
    }
}

/// The rows of two classes merged into a few hundred weighted ones, on which a link is fitted in microseconds.
pub(super) struct Histogram {
    labels: Vec<u32>,
    weights: Vec<f64>,
    scores: Array2<f64>,
}

impl Histogram {
    pub(super) fn collect(sums: &dyn ScoreSums, location: &Location) -> Result<Self> {
        let cells = sums
            .sum(&ScoreQuery::Histogram { centre: location.centres[1], spread: location.spread })?;
        let filled: Vec<_> = cells
            .chunks(2)
            .zip([0, 1].into_iter().cycle())
            .filter(|(cell, _)| cell[0] > 0.0)
            .collect();
        Ok(Self {
            labels: filled.iter().map(|&(_, label)| label).collect(),
            weights: filled.iter().map(|(cell, _)| cell[0]).collect(),
            scores: Array2::from_shape_fn((filled.len(), 1), |(row, _)| {
                filled[row].0[1] / filled[row].0[0]
            }),
        })
    }

    pub(super) fn as_rows(&self) -> Result<Scored<'_>> {
        Scored::new(
            Truth::new(&self.labels, 2, Some(&self.weights))?,
            self.scores.view(),
            &[true; 2],
        )
    }
}
