//! Cross-validation of a boosted classifier, of trees or of stumps.

use ndarray::Array2;

use super::histogram::ColumnGroup;
use super::rounds::{Course, Pace, Run};
use super::weights::observations;
use crate::data::{ClassCounts, Labels, outputs_for};
use crate::error::{Result, expect_count};
use crate::linalg::{Features, parallel};
use crate::noise::{Calibration, Link, ProbabilityOptions};
use crate::selection::{Best, HoldOut, Loss, Trial};
use crate::solver::Progress;

/// The evidence, in nats, that a larger α must bring.
const EVIDENCE_FOR_ALPHA: f64 = 1.0;

/// A run with a score for each output of each row, those of weight zero too.
pub(super) trait ClassRun: Run {
    fn score(&self, row: usize, output: usize) -> f64;
}

/// Starts a run with a loss and a weight for each row.
pub(super) type Start<'a, R> = &'a (dyn Fn(&Loss, Vec<f64>) -> Result<R> + Sync);

/// Scores from models that never saw the row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeldOut {
    /// Rows × outputs.
    pub scores: Array2<f64>,
    /// The weight of each row; 0 for rows that no fitted fold held out, whose scores mean nothing.
    pub weights: Vec<f64>,
    /// What the scores say about the labels.
    pub calibration: Calibration,
    /// The mean score of each output, to which the folds' models and the final one are all moved.
    /// A single round can shift every score, so a link would not otherwise carry over between them.
    levels: Vec<f64>,
}

/// The settings to fit with, and what the folds made of them.
pub(super) struct Choice {
    pub loss: Loss,
    pub rounds: usize,
    pub held_out: Option<HeldOut>,
    pub trials: Vec<Trial>,
}

/// The checked data of one fit.
pub(super) struct Training<'a> {
    pub course: Course<'a>,
    pub labels: Labels<'a>,
    pub weights: Vec<f64>,
    options: ProbabilityOptions,
}

impl<'a> Training<'a> {
    pub fn new(
        x: &Features,
        labels: &Labels<'a>,
        groups: &[ColumnGroup],
        pace: Pace,
        options: ProbabilityOptions,
        progress: Option<&'a Progress>,
    ) -> Result<Self> {
        expect_count("labels", x.rows(), labels.ids().len())?;
        let weights = observations(labels, options.balanced)?;
        let course = Course::new(x, &weights, groups, pace, progress)?;
        Ok(Self { course, labels: *labels, weights, options })
    }

    pub fn untuned(&self, loss: &Loss) -> Choice {
        let rounds = self.course.untuned_rounds();
        Choice { loss: loss.clone(), rounds, held_out: None, trials: Vec::new() }
    }

    /// Chooses the rounds for the first of `losses`, and goes on to the next while that helps.
    pub fn choose<R: ClassRun>(
        &self,
        folds: &HoldOut,
        losses: &[Loss],
        start: Start<R>,
    ) -> Result<Choice> {
        let mut trials = Vec::new();
        let (mut loss, mut best) = (&losses[0], self.tune(folds, &losses[0], start, &mut trials)?);
        for next in &losses[1..] {
            if best.verdict.calibration.best_for_truth().is_none() {
                break;
            }
            let candidate = self.tune(folds, next, start, &mut trials)?;
            if candidate.cost > best.cost - EVIDENCE_FOR_ALPHA {
                break;
            }
            (loss, best) = (next, candidate);
        }
        Ok(Choice {
            loss: loss.clone(),
            rounds: best.setting,
            held_out: Some(best.verdict),
            trials,
        })
    }

    fn tune<R: ClassRun>(
        &self,
        folds: &HoldOut,
        loss: &Loss,
        start: Start<R>,
        trials: &mut Vec<Trial>,
    ) -> Result<Best<usize, HeldOut>> {
        let start = |fold| start(loss, folds.without(fold, |row| self.weights[row]));
        let runs = (0..folds.fitted).map(start).collect::<Result<_>>()?;
        self.course.tune(runs, loss.alpha().map(|alpha| alpha.get()), trials, |runs: &[R]| {
            let means: Vec<Vec<f64>> = runs.iter().map(|run| self.mean_scores(run)).collect();
            let level = |output: usize| {
                means.iter().map(|means| means[output]).sum::<f64>() / runs.len() as f64
            };
            let levels: Vec<f64> = (0..means[0].len()).map(level).collect();
            let scores = folds.scores(levels.len(), |fold, row, output| {
                runs[fold].score(row, output) - means[fold][output] + levels[output]
            });
            let held_out = self.calibrate(loss, scores, folds.weights.clone(), levels)?;
            Ok((held_out.calibration.cost(), held_out))
        })
    }

    /// Fits the folds that the choice did without, so that every row has a score.
    pub fn complete<R: ClassRun>(
        &self,
        folds: &HoldOut,
        choice: &mut Choice,
        start: Start<R>,
    ) -> Result<()> {
        let Choice { loss, rounds, held_out, .. } = choice;
        let Some(partial) = held_out.take_if(|_| !folds.unfitted().is_empty()) else {
            return Ok(());
        };
        let HeldOut { mut scores, levels, .. } = partial;
        let of_fold = |fold| -> Result<Vec<f64>> {
            let mut run = start(loss, folds.without(fold, |row| self.weights[row]))?;
            run.advance(&self.course, *rounds)?;
            let (shifts, run) = (&self.shifts(&run, &levels), &run);
            let of_row =
                |row| shifts.iter().enumerate().map(move |(at, by)| run.score(row, at) + by);
            Ok(folds.rows_of(fold).flat_map(of_row).collect())
        };
        let of_folds = parallel::map(folds.unfitted().collect(), f64::INFINITY, of_fold);
        for (fold, values) in folds.unfitted().zip(of_folds) {
            for (row, values) in folds.rows_of(fold).zip(values?.chunks(levels.len())) {
                scores.row_mut(row).assign(&ndarray::aview1(values));
            }
        }
        let weights = (0..scores.nrows()).map(|row| self.labels.weight(row)).collect();
        *held_out = Some(self.calibrate(loss, scores, weights, levels)?);
        Ok(())
    }

    fn calibrate(
        &self,
        loss: &Loss,
        scores: Array2<f64>,
        weights: Vec<f64>,
        levels: Vec<f64>,
    ) -> Result<HeldOut> {
        let labels = Labels::new(self.labels.ids(), self.labels.classes(), Some(&weights))?;
        let mut own = Link::of_loss(&*loss.function(), labels.classes());
        if self.options.balanced {
            // A balanced model's own link assumes equal priors, but the labels are judged with theirs.
            let counts = ClassCounts::of(&labels);
            own = own.and_then(|link| link.with_odds(&counts.smoothed_counts()));
        }
        let calibration = Calibration::fit(&labels, scores.view(), own)?;
        Ok(HeldOut { scores, weights, calibration, levels })
    }

    /// The link of the model that `run` fitted to all the rows, and what to add to its scores.
    pub fn link(&self, choice: &Choice, run: &impl ClassRun) -> Result<(Link, Vec<f64>)> {
        let classes = self.labels.classes();
        Ok(match &choice.held_out {
            Some(HeldOut { calibration, levels, .. }) => {
                (calibration.link(self.options)?, self.shifts(run, levels))
            }
            None => {
                let own = Link::of_loss(&*choice.loss.function(), classes);
                (own.unwrap_or_else(|| Link::logistic(classes)), vec![0.0; outputs_for(classes)])
            }
        })
    }

    fn shifts(&self, run: &impl ClassRun, levels: &[f64]) -> Vec<f64> {
        levels.iter().zip(self.mean_scores(run)).map(|(level, mean)| level - mean).collect()
    }

    fn mean_scores(&self, run: &impl ClassRun) -> Vec<f64> {
        let total: f64 = self.weights.iter().sum();
        let mean = |output| {
            let rows = self.weights.iter().enumerate();
            rows.map(|(row, weight)| weight * run.score(row, output)).sum::<f64>() / total
        };
        (0..outputs_for(self.labels.classes())).map(mean).collect()
    }
}
