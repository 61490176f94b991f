//! Out-of-fold scores of a booster: from the first folds while choosing, and then from the rest.

use ndarray::{Array2, aview1};

use super::rounds::{Course, Run};
use crate::data::{Folds, Labels, OutOfFold};
use crate::error::Result;
use crate::linalg::{Features, parallel};
use crate::selection::{HoldOut, Loss};

/// Trees or stumps, as cross-validation sees them.
pub(super) trait Learner: Sync {
    type Run: Run;
    type Model;

    fn outputs(&self) -> usize;

    /// `weights` are in observations. Of a run that is not `kept`, only the scores matter.
    fn start(&self, loss: &Loss, weights: Vec<f64>, kept: bool) -> Result<Self::Run>;

    /// Rows of weight zero have scores too.
    fn score(&self, run: &Self::Run, row: usize, output: usize) -> f64;

    /// The model of a kept run, with any `shifts` added to its scores.
    fn finish(&self, run: Self::Run, shifts: &[f64]) -> Self::Model;
}

/// The folds of one fit.
///
/// A single round can shift every score, so that a link would not carry over between models. Each
/// model's mean score is therefore moved to a common level: the mean of the first folds'.
pub(super) struct BoostFolds<'a, L> {
    learner: &'a L,
    course: &'a Course<'a>,
    labels: Labels<'a>,
    weights: &'a [f64],
    hold_out: HoldOut,
}

impl<'a, L: Learner> BoostFolds<'a, L> {
    pub fn new(
        learner: &'a L,
        course: &'a Course<'a>,
        x: &Features,
        labels: &Labels<'a>,
        weights: &'a [f64],
        folds: &Folds,
    ) -> Result<Self> {
        let hold_out = HoldOut::new(x, labels, folds)?;
        Ok(Self { learner, course, labels: *labels, weights, hold_out })
    }

    pub fn keep_first(&mut self) {
        self.hold_out.keep_first();
    }

    pub fn are_complete(&self) -> bool {
        self.hold_out.unfitted().is_empty()
    }

    /// A run for each of the first folds.
    pub fn start(&self, loss: &Loss) -> Result<Vec<L::Run>> {
        (0..self.hold_out.fitted).map(|fold| self.start_fold(loss, fold)).collect()
    }

    fn start_fold(&self, loss: &Loss, fold: u8) -> Result<L::Run> {
        self.learner.start(loss, self.hold_out.without(fold, |row| self.weights[row]), false)
    }

    /// The scores of the first folds' runs, and the level of each output.
    pub fn scores(&self, runs: &[L::Run]) -> (OutOfFold, Vec<f64>) {
        let means: Vec<Vec<f64>> = runs.iter().map(|run| self.mean_scores(run)).collect();
        let level =
            |output| means.iter().map(|of: &Vec<f64>| of[output]).sum::<f64>() / runs.len() as f64;
        let levels: Vec<f64> = (0..self.learner.outputs()).map(level).collect();
        let scores = self.hold_out.scores(levels.len(), |fold, row, output| {
            self.learner.score(&runs[fold], row, output) + (levels[output] - means[fold][output])
        });
        (OutOfFold::new(scores, Some(&self.hold_out.weights)), levels)
    }

    /// Fits the other folds, and adds their rows to the first folds' `scores`.
    pub fn complete(
        &self,
        loss: &Loss,
        rounds: usize,
        levels: &[f64],
        mut scores: Array2<f64>,
    ) -> Result<OutOfFold> {
        let of_fold = |fold| -> Result<Vec<f64>> {
            let mut run = self.start_fold(loss, fold)?;
            run.advance(self.course, rounds)?;
            let (shifts, run) = (&self.shifts(&run, levels), &run);
            let of_row = |row| {
                let outputs = shifts.iter().enumerate();
                outputs.map(move |(output, shift)| self.learner.score(run, row, output) + shift)
            };
            Ok(self.hold_out.rows_of(fold).flat_map(of_row).collect())
        };
        let found = parallel::map(self.hold_out.unfitted().collect(), f64::INFINITY, of_fold);
        for (fold, values) in self.hold_out.unfitted().zip(found) {
            for (row, values) in self.hold_out.rows_of(fold).zip(values?.chunks(levels.len())) {
                scores.row_mut(row).assign(&aview1(values));
            }
        }
        let weights = Folds::held_out_weights(&self.hold_out.fold_of_row, self.labels.weights());
        Ok(OutOfFold::new(scores, weights.as_deref()))
    }

    /// What brings a run's scores to `levels`.
    pub fn shifts(&self, run: &L::Run, levels: &[f64]) -> Vec<f64> {
        levels.iter().zip(self.mean_scores(run)).map(|(level, mean)| level - mean).collect()
    }

    fn mean_scores(&self, run: &L::Run) -> Vec<f64> {
        let total: f64 = self.weights.iter().sum();
        let mean = |output| {
            let rows = self.weights.iter().enumerate();
            rows.map(|(row, weight)| weight * self.learner.score(run, row, output)).sum::<f64>()
                / total
        };
        (0..self.learner.outputs()).map(mean).collect()
    }
}
