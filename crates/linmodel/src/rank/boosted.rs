//! RankBoost.

use std::sync::Arc;

use super::training::{RankFit, Training};
use crate::boost::{Course, Pace, Rule, Run, Schedule, StumpRun, Stumps};
use crate::data::{Folds, Queries};
use crate::error::Result;
use crate::estimator::{NumericModel, setters};
use crate::linalg::Features;
use crate::selection::Trial;
use crate::solver::Progress;

/// Stumps boosted on the exponential loss of every pair, at the cost of one pass over the rows a round.
///
/// ```
/// use linmodel::rank::{Queries, RankBoost};
///
/// let x = ndarray::array![[1.0], [5.0], [9.0]];
/// let ranker = RankBoost { rounds: Some(10), ..RankBoost::default() };
/// let scores = ranker.fit(&x, &[0.0, 2.0, 1.0], &Queries::single(3))?.model.predict(&x)?;
/// assert!(scores[0] < scores[2] && scores[2] < scores[1]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct RankBoost<'a> {
    /// The number of stumps. `None` chooses it by folds.
    pub rounds: Option<usize>,
    /// The share of each step that is taken: above 0 and at most 1.
    pub learning_rate: f64,
    /// A weight for each row; a pair weighs their product.
    pub weights: Option<&'a [f64]>,
    /// Cross-validates even if the rounds are given.
    pub validate: bool,
    /// How the rows are split for cross-validation. Without groups of its own it keeps queries whole.
    pub folds: Folds<'a>,
    /// Hears of each round, and can cancel.
    pub progress: Option<Progress>,
}

impl Default for RankBoost<'_> {
    fn default() -> Self {
        Self {
            rounds: None,
            learning_rate: 1.0,
            weights: None,
            validate: false,
            folds: Folds::default(),
            progress: None,
        }
    }
}

setters!(RankBoost: validate, folds, weights, progress);

impl RankBoost<'_> {
    /// Learns to score the rows of each query in the order of their grades.
    pub fn fit<'x>(
        &self,
        x: impl Into<Features<'x>>,
        grades: &[f64],
        queries: &Queries,
    ) -> Result<RankFit<Stumps>> {
        self.fit_features(&x.into(), grades, queries)
    }

    fn fit_features(
        &self,
        x: &Features,
        grades: &[f64],
        queries: &Queries,
    ) -> Result<RankFit<Stumps>> {
        let training = Training::new(x, grades, queries, self.weights)?;
        let Self { rounds, learning_rate, .. } = *self;
        let pace = Pace { rounds, learning_rate, schedule: Schedule::STUMPS };
        let course = Course::new(x, &training.weights, &[], pace, self.progress.as_ref())?;
        let ones: Arc<[f64]> = vec![1.0; x.rows()].into();
        let start = |pairs| StumpRun::new(Rule::Rank(pairs), ones.clone());
        let (mut rounds, mut out_of_fold, mut trials) = (course.untuned_rounds(), None, Vec::new());
        let folds = (self.rounds.is_none() || self.validate).then(|| training.folds(&self.folds));
        let folds = folds.transpose()?.flatten();
        if let Some(folds) = &folds {
            let runs = folds.pairs.iter().map(start).collect();
            let (_, best) = course.tune(runs, 1, |rounds, runs: &[StumpRun], _| {
                let held_out = folds.of_row.iter().enumerate();
                let scores = held_out.map(|(row, &fold)| runs[usize::from(fold)].scores[row]);
                let (cost, found) = folds.measure(scores.collect())?;
                trials.push(Trial { alpha: None, setting: rounds as f64, cost });
                Ok((course.cost(cost, cost), (rounds, found)))
            })?;
            (rounds, out_of_fold) = (best.0, Some(folds.out_of_fold(best.1)));
        }
        let mut run = vec![start(&training.pairs)];
        run.advance(&course, rounds)?;
        let scorer = Stumps::new(x.columns(), &[&run[0].stumps]);
        Ok(RankFit {
            strengths: scorer.ranges(),
            model: NumericModel { scorer },
            alpha: None,
            c: None,
            rounds: Some(run.rounds()),
            pairs: training.pairs.count(),
            sampled: false,
            summary: None,
            out_of_fold,
            trials,
        })
    }
}
