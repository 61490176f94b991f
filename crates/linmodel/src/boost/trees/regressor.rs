//! Boosted trees for numbers, with the rounds chosen by folds.

use super::learner::TreeLearner;
use super::{TreeSettings, Trees};
use crate::boost::folds::{BoostFolds, Learner};
use crate::boost::rounds::{Course, Run};
use crate::boost::weights::observations;
use crate::data::{Folds, Labels, OutOfFold, Target, Values};
use crate::error::Result;
use crate::estimator::{NumericModel, setters};
use crate::linalg::{Features, parallel};
use crate::metrics::rmse;
use crate::selection::{Loss, Trial};
use crate::solver::Progress;

/// Numbers are fitted by squared error, whatever loss a run is started with.
const UNUSED: Loss = Loss::LOGISTIC;

/// Trains boosted trees on squared error.
///
/// ```
/// use linmodel::boost::TreeRegressor;
///
/// let x = ndarray::Array2::from_shape_fn((200, 1), |(row, _)| row as f64 / 20.0);
/// let targets: Vec<f64> = x.iter().map(|x| x.sin()).collect();
/// let fit = TreeRegressor::default().fit(&x, &targets)?;
/// assert!((fit.model.predict(&x)?[31] - 1.0).abs() < 0.05);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct TreeRegressor<'a> {
    /// The size and number of the trees.
    pub settings: TreeSettings,
    /// A weight for each row.
    pub weights: Option<&'a [f64]>,
    /// Cross-validates even if the rounds are given.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Hears of each round, and can cancel.
    pub progress: Option<Progress>,
}

setters!(TreeRegressor: validate, folds, weights, progress);

/// Boosted trees for numbers, and how they came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TreeRegressionFit {
    /// Fitted to all the rows.
    pub model: NumericModel<Trees>,
    /// The rounds that were run: fewer than asked for if no further tree could help.
    pub rounds: usize,
    /// Each row's prediction by a model that never saw it, if folds were fitted.
    pub out_of_fold: Option<OutOfFold>,
    /// The held-out root mean squared error of each number of rounds tried.
    pub trials: Vec<Trial>,
}

/// One fit, with its data checked and binned.
struct Regression<'a> {
    learner: TreeLearner<'a>,
    course: &'a Course<'a>,
    x: Features<'a>,
    targets: &'a [f64],
    /// One class, with the rows' weights.
    rows: Labels<'a>,
    weights: &'a [f64],
}

impl TreeRegressor<'_> {
    /// Fits a number for each row of `x`.
    pub fn fit<'x>(
        &self,
        x: impl Into<Features<'x>>,
        targets: &[f64],
    ) -> Result<TreeRegressionFit> {
        self.fit_values(x.into(), Values::new(targets, self.weights)?)
    }

    /// As [`Self::fit`], with the weights of `values`.
    pub fn fit_values(&self, x: Features, values: Values) -> Result<TreeRegressionFit> {
        self.prepared(x, values, |regression| {
            let (Regression { learner, course, weights, .. }, mut trials) =
                (regression, Vec::new());
            let needs_folds = self.settings.rounds.is_none() || self.validate;
            let folds = needs_folds.then(|| regression.folds(&self.folds)).transpose()?;
            let tuned =
                folds.as_ref().map(|folds| regression.tune(folds, &mut trials)).transpose()?;
            let rounds = tuned.as_ref().map_or(course.untuned_rounds(), |tuned| tuned.0);
            let mut run = learner.start(&UNUSED, weights.to_vec(), true)?;
            let complete = |(folds, (_, first, levels)): (BoostFolds<_>, Tuned)| {
                folds.complete(&UNUSED, rounds, &levels, first.scores)
            };
            let (fitted, out_of_fold) =
                parallel::join(|| run.advance(course, rounds), || folds.zip(tuned).map(complete));
            let (rounds, out_of_fold) = (run.rounds(), fitted.and(out_of_fold.transpose())?);
            let model = NumericModel { scorer: learner.finish(run, &[]) };
            Ok(TreeRegressionFit { model, rounds, out_of_fold, trials })
        })
    }

    /// A quick trial: the first fold's predictions.
    pub(crate) fn first_fold(&self, x: Features, values: Values) -> Result<OutOfFold> {
        self.prepared(x, values, |regression| {
            let mut folds = regression.folds(&self.folds)?;
            folds.keep_first();
            Ok(regression.tune(&folds, &mut Vec::new())?.1)
        })
    }

    fn prepared<R>(
        &self,
        x: Features,
        values: Values,
        job: impl FnOnce(&Regression) -> Result<R>,
    ) -> Result<R> {
        let (targets, one_class) = (values.get(), vec![0; values.get().len()]);
        let rows = Labels::new(&one_class, 1, Target::Values(values).weights())?;
        let weights = observations(&x, &rows, false)?;
        let course = self.settings.course(&x, &weights, self.progress.as_ref())?;
        let learner = TreeLearner::of_numbers(&self.settings, &course.binned, targets, &rows)?;
        job(&Regression { learner, course: &course, x, targets, rows, weights: &weights })
    }
}

/// The best rounds, the first folds' predictions there, and their level.
type Tuned = (usize, OutOfFold, Vec<f64>);

impl<'a> Regression<'a> {
    fn folds(&self, folds: &Folds) -> Result<BoostFolds<'_, TreeLearner<'a>>> {
        BoostFolds::new(&self.learner, self.course, &self.x, &self.rows, self.weights, folds)
    }

    fn tune(&self, folds: &BoostFolds<TreeLearner>, trials: &mut Vec<Trial>) -> Result<Tuned> {
        let best = self.course.tune(folds.start(&UNUSED)?, 1, |rounds, runs, _| {
            let (found, levels) = folds.scores(runs);
            let cost = rmse(self.targets, &found.values(), found.weights.as_deref())?;
            trials.push(Trial { alpha: None, setting: rounds as f64, cost });
            Ok((self.course.cost(cost, 0.5 * cost), (rounds, found, levels)))
        });
        Ok(best?.1)
    }
}
