//! Ridge, lasso and elastic-net regression, with C chosen by folds.

use alpha_loss::Squared;

use crate::data::{Folds, Labels, Values};
use crate::error::{Error, Result};
use crate::fit::{CrossFit, Problem, Settings};
use crate::linalg::{Features, LinearModel};
use crate::metrics::rmse;
use crate::objective::Setup;
use crate::selection::Trial;
use crate::solver::{Progress, Summary};

/// The settings of a regression. scikit-learn's `Ridge(alpha)` is `c = 1 / (2 alpha)` without scaling.
///
/// ```
/// use linmodel::least_squares::Regressor;
///
/// let x = ndarray::Array2::from_shape_fn((50, 1), |(row, _)| row as f64);
/// let targets: Vec<f64> = (0..50).map(|row| 3.0 * f64::from(row) + 7.0).collect();
/// let fit = Regressor::default().fit(&x, &targets)?;
/// assert!((fit.model.weights[[0, 0]] - 3.0).abs() < 1e-4);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct Regressor<'a> {
    /// [`Settings::c`], or `None` to choose the one of least held-out error.
    pub c: Option<f64>,
    /// See [`Settings::l1_ratio`].
    pub l1_ratio: f64,
    /// See [`Settings::tol`].
    pub tol: f64,
    /// Row weights, scaling and the intercept.
    pub setup: Setup,
    /// A weight for each row.
    pub weights: Option<&'a [f64]>,

    /// Cross-validates even if C is given.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Told of every pass; it can cancel.
    pub progress: Option<Progress>,
}

/// A regression, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RegressionFit {
    /// Its scores are the predictions.
    pub model: LinearModel,
    /// The C used.
    pub c: f64,
    /// How the fit to all the rows ended.
    pub summary: Summary,
    /// Each row's prediction by a model that never saw it, if folds were fitted.
    pub out_of_fold: Option<Vec<f64>>,
    /// The held-out root mean squared error of each C tried.
    pub trials: Vec<Trial>,
    /// The standard deviation of each column.
    pub standard_deviations: Vec<f64>,
}

impl Default for Regressor<'_> {
    fn default() -> Self {
        let Settings { l1_ratio, tol, .. } = Settings::default();
        Self {
            c: None,
            l1_ratio,
            tol,
            setup: Setup::default(),
            weights: None,
            validate: false,
            folds: Folds::default(),
            progress: None,
        }
    }
}

impl Regressor<'_> {
    /// Fits a number for each row of `x`.
    pub fn fit<'x>(&self, x: impl Into<Features<'x>>, targets: &[f64]) -> Result<RegressionFit> {
        if self.setup.balanced {
            return Err(Error::Unsupported("a regression has no classes to balance"));
        }
        let x = x.into();
        let problem = Problem::new(x, Values::new(targets, self.weights)?, &self.setup)?;
        let (mut c, mut start, mut out_of_fold, mut trials) =
            (self.c.unwrap_or(1.0), None, None, Vec::new());
        if self.c.is_none() || self.validate {
            let one_class = vec![0; targets.len()];
            let folds = self.folds.assign(&Labels::new(&one_class, 1, self.weights)?)?;
            let mut path = CrossFit::new(&problem, &folds)?;
            let mut walk = super::walk(&problem, self.c);
            if self.l1_ratio > 0.0 {
                let spread = Features::from(ndarray::aview1(targets).insert_axis(ndarray::Axis(1)));
                walk = walk.for_slopes_of(spread.moments(self.weights).variance(0).sqrt());
            }
            let best = walk.run(None, &mut trials, |c| {
                let mut solutions = path.solve(&self.settings(c))?;
                let predicted = path.out_of_fold_scores(&solutions)?.column(0).to_vec();
                Ok((
                    rmse(targets, &predicted, self.weights)?,
                    (solutions.swap_remove(0).model, predicted),
                ))
            })?;
            (c, start, out_of_fold) = (best.setting, Some(best.verdict.0), Some(best.verdict.1));
        }
        let solution =
            problem.fit(&self.settings(c), start.as_ref().filter(|_| self.c.is_none()))?;
        Ok(RegressionFit {
            model: solution.model,
            c,
            summary: solution.summary,
            out_of_fold,
            trials,
            standard_deviations: problem.standard_deviations(),
        })
    }

    fn settings(&self, c: f64) -> Settings {
        Settings {
            c,
            l1_ratio: self.l1_ratio,
            tol: self.tol,
            progress: self.progress.clone(),
            ..Settings::new(Squared)
        }
    }
}
