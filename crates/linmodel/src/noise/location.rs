//! Where scores lie, and the scores of two classes merged into a histogram.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::block::{Block, Scored, Statistic};
use super::model::LARGEST_SCORE;
use crate::data::{Labels, additive};
use crate::error::{Result, expect_count};
use crate::linalg::kernel::vector::{dot, ln_1p_each, map, sum_of, update};

const HISTOGRAM_BINS: usize = 192;

/// The moments of each class's score, squashed so that a few wild ones hardly matter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ScoreMoments;

/// `Σ v s` and `Σ v s²`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PowerSums {
    first: f64,
    second: f64,
}
additive!(PowerSums: first, second);

impl Statistic for ScoreMoments {
    type Sum = Vec<PowerSums>;

    fn zero(&self, classes: usize) -> Result<Self::Sum> {
        Ok(vec![PowerSums::default(); classes])
    }

    fn add(&self, block: &Block, sums: &mut Self::Sum) {
        for (sums, scores) in sums.iter_mut().zip(block.scores.lines()) {
            let mut squashed = scores.to_vec();
            map(&mut squashed, |score| score.abs().min(LARGEST_SCORE));
            ln_1p_each(&mut squashed);
            update(&mut squashed, scores, scores, |size, score, _| size.copysign(score));
            sums.first += dot(&block.weights, &squashed);
            sums.second +=
                sum_of(&block.weights, &squashed, |weight, value| weight * value * value);
        }
    }
}

/// Where the scores lie. As a statistic, it puts the scores of two classes in bins about there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Location {
    pub(super) centres: Vec<f64>,
    /// The standard deviation of the difference between two classes' scores, roughly.
    pub(super) spread: f64,
}

impl Location {
    pub(super) fn new(moments: &[PowerSums], weight: f64) -> Self {
        const LEAST_SPREAD: f64 = 1e-6;
        let (mut centres, mut variance) = (Vec::new(), 0.0);
        for sums in moments {
            let mean = sums.first / weight;
            centres.push(mean.abs().exp_m1().copysign(mean));
            variance += (sums.second / weight - mean * mean).max(0.0) * (2.0 * mean.abs()).exp();
        }
        let spread = (2.0 * variance / centres.len() as f64).sqrt().max(LEAST_SPREAD);
        Self { centres, spread }
    }
}

/// The rows of one label in one bin.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cell {
    weight: f64,
    weighted_score: f64,
}
additive!(Cell: weight, weighted_score);

impl Statistic for Location {
    type Sum = Vec<[Cell; 2]>;

    fn zero(&self, classes: usize) -> Result<Self::Sum> {
        expect_count("classes", 2, classes).map(|()| vec![Default::default(); HISTOGRAM_BINS])
    }

    fn add(&self, block: &Block, cells: &mut Self::Sum) {
        let (centre, spread) = (self.centres[1], self.spread);
        let mut scores = block.scores.line(1).to_vec();
        map(&mut scores, |score| score.clamp(-LARGEST_SCORE, LARGEST_SCORE));
        let mut bins = scores.clone();
        map(&mut bins, move |score| {
            let position = (score - centre) / (1.5 * spread + (score - centre).abs());
            (position + 1.0) * (HISTOGRAM_BINS / 2) as f64
        });
        for (row, (bin, score)) in bins.into_iter().zip(scores).enumerate() {
            let cell = &mut cells[(bin as usize).min(HISTOGRAM_BINS - 1)][block.labels[row]];
            cell.weight += block.weights[row];
            cell.weighted_score += block.weights[row] * score;
        }
    }
}

/// The rows of two classes merged into a few hundred weighted ones, on which a link is fitted in microseconds.
pub(super) struct Histogram {
    labels: Vec<u32>,
    weights: Vec<f64>,
    scores: Array2<f64>,
}

impl Histogram {
    pub(super) fn new(bins: Vec<[Cell; 2]>) -> Self {
        let cells = bins.into_iter().flat_map(|bin| bin.into_iter().zip([0, 1]));
        let (cells, labels): (Vec<Cell>, _) = cells.filter(|(cell, _)| cell.weight > 0.0).unzip();
        let mean_score = |(row, _): (usize, _)| cells[row].weighted_score / cells[row].weight;
        Self {
            labels,
            weights: cells.iter().map(|cell| cell.weight).collect(),
            scores: Array2::from_shape_fn((cells.len(), 1), mean_score),
        }
    }

    pub(super) fn as_rows(&self) -> Result<Scored<'_>> {
        Scored::new(
            Labels::new(&self.labels, 2, Some(&self.weights))?,
            self.scores.view(),
            &[true; 2],
        )
    }
}
