//! Ridge, lasso and elastic-net regression, with C chosen by folds.

use alpha_loss::Squared;

use crate::data::{ClassCounts, Folds, Labels, OutOfFold, Values};
use crate::error::{Error, Result};
use crate::estimator::{NumericModel, setters};
use crate::fit::{CrossFit, Problem, Settings};
use crate::linalg::Features;
use crate::metrics::rmse;
use crate::objective::Setup;
use crate::selection::{Cost, Evidence, Grid, Trial};
use crate::solver::{Progress, Summary};

/// A smaller share of the held-out error is no gain.
const NEGLIGIBLE: f64 = 1e-4;

/// The settings of a regression. scikit-learn's `Ridge(alpha)` is `c = 1 / (2 alpha)` without scaling.
///
/// ```
/// use linmodel::least_squares::Regressor;
///
/// let x = ndarray::Array2::from_shape_fn((50, 1), |(row, _)| row as f64);
/// let targets: Vec<f64> = (0..50).map(|row| 3.0 * f64::from(row) + 7.0).collect();
/// let fit = Regressor::default().fit(&x, &targets)?;
/// assert!((fit.model.predict(&ndarray::array![[10.0]])?[0] - 37.0).abs() < 1e-3);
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
    /// Scaling and the intercept.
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
    /// Fitted to all the rows.
    pub model: NumericModel,
    /// The C used.
    pub c: f64,
    /// How the fit to all the rows ended.
    pub summary: Summary,
    /// Each row's prediction by a model that never saw it, if folds were fitted.
    pub out_of_fold: Option<OutOfFold>,
    /// The held-out root mean squared error of each C tried.
    pub trials: Vec<Trial>,
    /// The standard deviation of each column.
    pub standard_deviations: Vec<f64>,
    /// The mean of each column, without its outliers.
    pub means: Vec<f64>,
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

setters!(Regressor: c, l1_ratio, tol, scaling, intercept, validate, folds, weights, progress);

impl Regressor<'_> {
    /// Fits a number for each row of `x`.
    pub fn fit<'x>(&self, x: impl Into<Features<'x>>, targets: &[f64]) -> Result<RegressionFit> {
        self.fit_values(x.into(), Values::new(targets, self.weights)?)
    }

    /// As [`Self::fit`], with the weights of `values`.
    pub fn fit_values(&self, x: Features, values: Values) -> Result<RegressionFit> {
        if self.setup.balanced {
            return Err(Error::Unsupported("a regression has no classes to balance"));
        }
        let problem = Problem::new(x, values, &self.setup)?;
        let (targets, weights) = (values.get(), values.weights());
        let (mut c, mut start, mut out_of_fold, mut trials) =
            (self.c.unwrap_or(1.0), None, None, Vec::new());
        if self.c.is_none() || self.validate {
            let one_class = vec![0; targets.len()];
            let rows = Labels::new(&one_class, 1, weights)?;
            let folds = self.folds.assign_rows(&x, &rows)?;
            let (mut models, held_out) =
                (CrossFit::new(&problem, &folds)?, Folds::held_out_weights(&folds, weights));
            let column = Features::from(ndarray::aview1(targets).insert_axis(ndarray::Axis(1)));
            let (space, spread) =
                (&problem.statistics.space, column.moments(weights).variance(0).sqrt());
            let evidence =
                Evidence::new(ClassCounts::of(&rows).observations(), space.moments.weight);
            let evidence = Evidence { slope: if spread > 0.0 { spread } else { 1.0 }, ..evidence };
            let grid =
                self.c.map_or_else(|| Grid::new(space, evidence, self.l1_ratio), Grid::fixed);
            (c, (start, out_of_fold)) = grid.search(|c| {
                let mut solutions = models.solve(&self.settings(c))?;
                let found =
                    OutOfFold::new(models.out_of_fold_scores(&solutions)?, held_out.as_deref());
                let cost = rmse(targets, &found.values(), held_out.as_deref())?;
                trials.push(Trial { alpha: None, setting: c, cost });
                Ok((
                    Cost::new(cost, NEGLIGIBLE * cost),
                    (Some(solutions.swap_remove(0).model), Some(found)),
                ))
            })?;
        }
        let solution =
            problem.fit(&self.settings(c), start.as_ref().filter(|_| self.c.is_none()))?;
        Ok(RegressionFit {
            model: NumericModel { scorer: solution.model },
            c,
            summary: solution.summary,
            out_of_fold,
            trials: Trial::sorted(trials),
            means: problem.means().to_vec(),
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
