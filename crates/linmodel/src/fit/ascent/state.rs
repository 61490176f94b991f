//! One model's weights and dual variables.
//!
//! The weights are `C Σ aᵢ xᵢ`, where `aᵢ` has a number for each class and ends as minus the slope of row
//! `i`'s loss. The intercept is penalised for its distance from where it stood an epoch ago, which
//! leaves it free in the end.

use ndarray::{Array1, Array2};
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::epoch::{self, Epoch};
use super::rows::ScaledRows;
use crate::error::Result;
use crate::linalg::LinearModel;
use crate::linalg::kernel::Panel;
use crate::objective::DataStatistics;
use crate::solver::{Progress, Status};

/// Ascent ends when this many epochs have not halved the gap. Rows that are nearly alike and have
/// different labels then hold most of it, and hardly move the model.
const PATIENCE: usize = 6;

pub(super) struct State {
    /// A line of classes for each column.
    weights: Panel<f32>,
    /// A line of classes for each of the `training` rows.
    duals: Panel<f32>,
    /// The place of each training row in `duals`, and its number, in the order of the last epoch.
    training: Vec<(usize, usize)>,
    earlier_intercepts: Vec<f32>,
    /// The last C, times the mean weight.
    pub c: f64,
    pub epochs: usize,
}

impl State {
    /// At the model that knows only how common each class is.
    pub fn new(
        rows: &ScaledRows,
        statistics: &DataStatistics,
        trains: impl Fn(usize) -> bool,
    ) -> Self {
        let counts = |&row: &usize| trains(row) && rows.rows[row].weight > 0.0;
        let training: Vec<_> = (0..rows.rows.len()).filter(counts).enumerate().collect();
        let mut weights = Panel::zeros(rows.intercept.column as usize + 1, rows.classes);
        let intercepts = weights.line_mut(rows.intercept.column as usize);
        if statistics.space.intercept {
            for (to, from) in intercepts.iter_mut().zip(statistics.null_model(1.0).intercepts) {
                *to = from as f32 / rows.intercept.value;
            }
        }
        Self {
            earlier_intercepts: intercepts.to_vec(),
            weights,
            duals: Panel::zeros(training.len(), rows.classes),
            training,
            c: 0.0,
            epochs: 0,
        }
    }

    /// Runs epochs at `q = 1 - 1/α` until the relative duality gap is below `tol`, or shrinks slowly.
    pub fn ascend(
        &mut self,
        rows: &ScaledRows,
        q: f64,
        c: f64,
        tol: f64,
        progress: Option<&Progress>,
    ) -> Result<()> {
        self.change_penalty(rows, c);
        let mut gaps = Vec::new();
        loop {
            self.training.shuffle(&mut ChaCha8Rng::seed_from_u64(self.epochs as u64));
            let Self { weights, duals, training, .. } = self;
            let gap = Epoch { rows, q: q as f32, c: c as f32 }.run(training, weights, duals);
            let intercepts = weights.line_mut(rows.intercept.column as usize);
            for (now, earlier) in intercepts.iter_mut().zip(&mut self.earlier_intercepts) {
                (*now, *earlier) = (2.0 * *now - *earlier, *now);
            }
            self.epochs += 1;
            Status { passes: self.epochs, relative_gap: gap }.report(progress)?;
            let earlier = gaps.len().checked_sub(PATIENCE).map_or(f64::INFINITY, |at| gaps[at]);
            gaps.push(gap);
            let goes_on = gap > tol && 2.0 * gap < earlier;
            if !goes_on {
                tracing::trace!(q, c, epochs = gaps.len(), gap, "ascended");
                return Ok(());
            }
        }
    }

    /// Keeps the weights at `C Σ aᵢ xᵢ` by shrinking one side, so that neither overshoots.
    fn change_penalty(&mut self, rows: &ScaledRows, c: f64) {
        let ratio = (std::mem::replace(&mut self.c, c) / c) as f32;
        if ratio < 1.0 {
            self.duals.values_mut().iter_mut().for_each(|dual| *dual *= ratio);
        } else if ratio > 1.0 {
            let before_intercepts = rows.intercept.column as usize * self.weights.stride();
            let weights = &mut self.weights.values_mut()[..before_intercepts];
            weights.iter_mut().for_each(|weight| *weight /= ratio);
        }
    }

    /// Writes the scores of some rows.
    pub fn score(&self, rows: &ScaledRows, wanted: Vec<(usize, &mut [f64])>) {
        let mut scores = vec![0.0; self.weights.stride()];
        for (row, out) in wanted {
            epoch::score(rows.entries(&rows.rows[row]), &self.weights, &mut scores);
            out.iter_mut().zip(&scores).for_each(|(out, &score)| *out = score.into());
        }
    }

    /// In the units of the input.
    pub fn model(&self, rows: &ScaledRows, statistics: &DataStatistics) -> LinearModel {
        /// The columns that are transposed together, which then stay in cache.
        const TILE: usize = 64;
        let scales = statistics.scales();
        let mut weights = Array2::zeros((rows.classes, scales.len()));
        for (tile, scales) in scales.chunks(TILE).enumerate() {
            for (class, mut line) in weights.rows_mut().into_iter().enumerate() {
                for (column, scale) in (tile * TILE..).zip(scales) {
                    line[column] = f64::from(self.weights.line(column)[class]) / scale;
                }
            }
        }
        let intercepts = &self.weights.line(scales.len())[..rows.classes];
        let intercepts = intercepts.iter().map(|weight| f64::from(weight * rows.intercept.value));
        LinearModel { weights, intercepts: Array1::from_iter(intercepts) }
    }
}
