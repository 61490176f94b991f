//! Everything that calibration and the audit ask of the rows, as sums that add up across parts of the data.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::auditor::Auditor;
use super::derivatives::Derivatives;
use super::link::Link;
use super::model::{LARGEST_SCORE, NoiseModel};
use crate::data::{Labels, outputs_for};
use crate::error::{Result, expect_count};
use crate::linalg::kernel::vector::{add_scaled, dot, ln_1p_each, map, sum_of, update};
use crate::linalg::parallel::{Split, blocks};
use crate::linalg::{ByClass, CYCLES_PER_CLASS, block_rows};

const HISTOGRAM_BINS: usize = 192;

/// A request about one model's out-of-fold scores. The answers of parts of the data add up to that of the whole.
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
    Derivatives(NoiseModel),
    /// For each true class, its expected weight among rows where its probability is above a threshold, and among all.
    Certainty(NoiseModel, Vec<f64>),
    /// The totals behind an audit's summary.
    LabelIssues(Auditor),
}

/// Answers a [`ScoreQuery`] for all rows, wherever they are.
pub(crate) trait ScoreSums {
    fn sum(&self, query: &ScoreQuery) -> Result<Vec<f64>>;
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

    /// Adds up `length` sums over blocks of rows, in an order that does not depend on the threads.
    pub(crate) fn add_blocks(
        &self,
        length: usize,
        add: impl Fn(&Block, &mut [f64]) + Sync,
    ) -> Vec<f64> {
        let (rows, classes) = (self.scores.nrows(), self.labels.classes());
        let piece = |rows| {
            let mut sums = vec![0.0; length];
            for block in blocks(rows, block_rows(classes)).filter_map(|rows| self.block(rows)) {
                add(&block, &mut sums);
            }
            sums
        };
        let merge = |mut left: Vec<f64>, right: Vec<f64>| {
            add_scaled(&mut left, 1.0, &right);
            left
        };
        let cycles = 2.0 * CYCLES_PER_CLASS * (rows * classes) as f64;
        Split::new(cycles, length as f64, block_rows(classes)).reduce(0..rows, &piece, &merge)
    }
}

impl ScoreSums for Scored<'_> {
    fn sum(&self, query: &ScoreQuery) -> Result<Vec<f64>> {
        let classes = self.labels.classes();
        let (expected, length) = match query {
            ScoreQuery::Moments => (classes, 2 * classes),
            ScoreQuery::Histogram { .. } => (2, 4 * HISTOGRAM_BINS),
            ScoreQuery::LogLoss(link) => (link.classes(), 1),
            ScoreQuery::Derivatives(model) => (model.classes(), Derivatives::length(model)),
            ScoreQuery::Certainty(model, _) => (model.classes(), 2 * classes),
            ScoreQuery::LabelIssues(auditor) => (auditor.classes(), auditor.tally_length()),
        };
        expect_count("classes", expected, classes)?;
        Ok(self.add_blocks(length, |block, sums| match query {
            ScoreQuery::Moments => block.add_moments(sums),
            &ScoreQuery::Histogram { centre, spread } => block.add_to_bins(centre, spread, sums),
            ScoreQuery::LogLoss(link) => sums[0] += block.log_loss(link),
            ScoreQuery::Derivatives(model) => Derivatives::add(model, block, sums),
            ScoreQuery::Certainty(model, thresholds) => {
                block.add_certainty(model, thresholds, sums)
            }
            ScoreQuery::LabelIssues(auditor) => auditor.tally(block, sums),
        }))
    }
}

impl Block {
    fn add_moments(&self, sums: &mut [f64]) {
        for (sums, scores) in sums.chunks_mut(2).zip(self.scores.lines()) {
            let mut squashed = scores.to_vec();
            map(&mut squashed, |score| score.abs().min(LARGEST_SCORE));
            ln_1p_each(&mut squashed);
            update(&mut squashed, scores, scores, |size, score, _| size.copysign(score));
            sums[0] += dot(&self.weights, &squashed);
            sums[1] += sum_of(&self.weights, &squashed, |weight, value| weight * value * value);
        }
    }

    fn add_to_bins(&self, centre: f64, spread: f64, sums: &mut [f64]) {
        let mut scores = self.scores.line(1).to_vec();
        map(&mut scores, |score| score.clamp(-LARGEST_SCORE, LARGEST_SCORE));
        let mut bins = scores.clone();
        map(&mut bins, move |score| {
            let position = (score - centre) / (1.5 * spread + (score - centre).abs());
            (position + 1.0) * (HISTOGRAM_BINS / 2) as f64
        });
        for (row, (bin, score)) in bins.into_iter().zip(scores).enumerate() {
            let cell = 4 * (bin as usize).min(HISTOGRAM_BINS - 1) + 2 * self.labels[row];
            sums[cell] += self.weights[row];
            sums[cell + 1] += self.weights[row] * score;
        }
    }

    fn log_loss(&self, link: &Link) -> f64 {
        let chances = link.chances(self.scores.clone());
        let rows = self.labels.iter().zip(&self.weights).enumerate();
        rows.map(|(row, (&label, weight))| -weight * chances.log(label, row)).sum()
    }

    fn add_certainty(&self, model: &NoiseModel, thresholds: &[f64], sums: &mut [f64]) {
        let prior = model.believe(self).prior;
        for ((sums, chances), &threshold) in sums.chunks_mut(2).zip(prior.lines()).zip(thresholds) {
            sums[0] += sum_of(&self.weights, chances, move |weight, chance| {
                if chance > threshold { weight * chance } else { 0.0 }
            });
            sums[1] += dot(&self.weights, chances);
        }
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
            Labels::new(&self.labels, 2, Some(&self.weights))?,
            self.scores.view(),
            &[true; 2],
        )
    }
}
