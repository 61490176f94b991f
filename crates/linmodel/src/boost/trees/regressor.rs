//! Boosted trees for numbers, with the rounds chosen by folds.

use super::objective::Objective;
use super::run::TreeRun;
use super::{TreeSettings, Trees};
use crate::boost::classification::ClassRun;
use crate::boost::histogram::padded;
use crate::boost::rounds::{Course, Run};
use crate::boost::weights::observations;
use crate::data::{Folds, Labels, Target, Values};
use crate::error::{Result, expect_count, expect_setting};
use crate::linalg::{Features, parallel};
use crate::metrics::rmse;
use crate::selection::{HoldOut, Trial};
use crate::solver::Progress;

/// Trains boosted trees on squared error.
///
/// ```
/// use linmodel::Values;
/// use linmodel::boost::TreeRegressor;
///
/// let x = ndarray::Array2::from_shape_fn((200, 1), |(row, _)| row as f64 / 20.0);
/// let targets: Vec<f64> = x.iter().map(|x| x.sin()).collect();
/// let fit = TreeRegressor::default().fit(&x, &Values::new(&targets, None)?)?;
/// assert!((fit.trees.scores(&x)?[[31, 0]] - 1.0).abs() < 0.02);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct TreeRegressor<'a> {
    /// The size and number of the trees.
    pub settings: TreeSettings,
    /// Cross-validates even if the rounds are given.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Hears of each round, and can cancel.
    pub progress: Option<Progress>,
}

/// Boosted trees for numbers, and how they came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TreeRegressionFit {
    /// Their scores are the predictions.
    pub trees: Trees,
    /// The rounds that were run: fewer than asked for if no further tree could help.
    pub rounds: usize,
    /// Each column's share of the error that the splits saved. A category's is at its first column.
    pub importances: Vec<f64>,
    /// Each row's prediction by a model that never saw it, if folds were fitted.
    pub out_of_fold: Option<Vec<f64>>,
    /// The held-out root mean squared error of each number of rounds tried.
    pub trials: Vec<Trial>,
}

impl TreeRegressor<'_> {
    /// Fits a number for each row of `x`.
    pub fn fit<'x>(
        &self,
        x: impl Into<Features<'x>>,
        targets: &Values,
    ) -> Result<TreeRegressionFit> {
        self.fit_features(x.into(), targets)
    }

    fn fit_features(&self, x: Features, targets: &Values) -> Result<TreeRegressionFit> {
        let (settings, values) = (&self.settings, targets.get());
        expect_count("targets", x.rows(), values.len())?;
        let one_class = vec![0; values.len()];
        let rows = Labels::new(&one_class, 1, Target::Values(*targets).weights())?;
        let weights = observations(&rows, false)?;
        let course =
            Course::new(&x, &weights, &settings.groups, settings.pace()?, self.progress.as_ref())?;
        let (centre, unit) = centre_and_unit(values, &rows)?;
        let scaled = padded(values.iter().map(|value| (value / unit - centre / unit) as f32));
        let start =
            |weights: &[f64]| TreeRun::new(Objective::Squared, settings, &scaled, weights, 1);
        let predict = |run: &TreeRun, row| centre + unit * run.score(row, 0);

        let (mut rounds, mut out_of_fold, mut trials) = (course.untuned_rounds(), None, Vec::new());
        if settings.rounds.is_none() || self.validate {
            let folds = HoldOut::new(&rows, &self.folds)?;
            let start = |fold| start(&folds.without(fold, |row| weights[row]));
            let best =
                course.tune((0..folds.fitted).map(start).collect(), None, &mut trials, |runs| {
                    let scores = folds.scores(1, |fold, row, _| predict(&runs[fold], row));
                    let predicted = scores.into_raw_vec_and_offset().0;
                    Ok((rmse(values, &predicted, Some(&folds.weights))?, predicted))
                })?;
            let mut predicted = best.verdict;
            rounds = best.setting;
            let of_fold = |fold| -> Result<Vec<_>> {
                let mut run = start(fold);
                run.advance(&course, rounds)?;
                Ok(folds.rows_of(fold).map(|row| (row, predict(&run, row))).collect())
            };
            for found in parallel::map(folds.unfitted().collect(), f64::INFINITY, of_fold) {
                found?.into_iter().for_each(|(row, value)| predicted[row] = value);
            }
            out_of_fold = Some(predicted);
        }
        let mut run = start(&weights).keeping_trees(&course.binned);
        parallel::in_pool(f64::INFINITY, || run.advance(&course, rounds))?;
        let rounds = run.rounds;
        let (mut trees, importances) = run.into_model(&course.binned, x.columns());
        trees.rescale(unit, &[centre]);
        Ok(TreeRegressionFit { trees, rounds, importances, out_of_fold, trials })
    }
}

/// The mean, and a power of two near the mean distance from it. Single precision needs both removed.
fn centre_and_unit(values: &[f64], rows: &Labels) -> Result<(f64, f64)> {
    let centre = rows.mean(|row, _| values[row])?;
    let spread = rows.mean(|row, _| (values[row] - centre).abs())?;
    let unit = if spread > 0.0 { spread.log2().round().exp2() } else { 1.0 };
    expect_setting(spread.is_finite(), "the spread of the targets", spread, "finite")?;
    Ok((centre, unit))
}
