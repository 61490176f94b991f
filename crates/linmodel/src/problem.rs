//! Data that has been checked and measured once, ready for any number of fits.

use std::sync::Arc;

use alpha_loss::MarginLoss;
use ndarray::{Array1, Array2};

use crate::error::{Error, Result, expect_count};
use crate::features::Features;
use crate::fitter::Fitter;
use crate::model::LinearModel;
use crate::separation::separating_column;
use crate::settings::{Settings, Setup};
use crate::shard::{Job, Shard, Target, Weighting};
use crate::solver::{Point, Space};
use crate::summary::{Stop, Summary};
use crate::sweep::{Moments, Precision};

/// A fitted model, and how the fit ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The weights and intercepts.
    pub model: LinearModel,
    /// How the fit ended.
    pub summary: Summary,
}

/// Borrowed rows and targets, with the statistics that every fit of them needs.
///
/// ```
/// use linmodel::{Problem, Settings, Setup, Target};
///
/// let x = ndarray::array![[0.0], [1.0], [2.0], [3.0]];
/// let target = Target::Classes { ids: &[0, 1, 0, 1], count: 2 };
/// let problem = Problem::new(&x, target, &Setup::default())?;
/// let strong = problem.fit(&Settings { c: 0.1, ..Settings::default() }, None)?;
/// let weak = problem.fit(&Settings::default(), Some(&strong.model))?;
/// assert!(weak.model.weights[[0, 0]] > strong.model.weights[[0, 0]]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct Problem<'a> {
    pub(crate) shard: Shard<'a>,
    pub(crate) space: Arc<Space>,
    /// The weight of each class before balancing.
    pub(crate) class_weights: Vec<f64>,
    /// What balancing multiplies each class's weights by.
    pub(crate) class_factors: Vec<f64>,
    /// Whether single precision loses nothing that matters in these columns.
    well_scaled: bool,
}

impl<'a> Problem<'a> {
    /// Checks the input and measures the columns, in one pass.
    pub fn new(x: impl Into<Features<'a>>, target: Target<'a>, setup: &Setup<'a>) -> Result<Self> {
        Self::of_features(x.into(), target, setup)
    }

    fn of_features(x: Features<'a>, target: Target<'a>, setup: &Setup<'a>) -> Result<Self> {
        let shard = Shard::new(x, target, setup.weights)?;
        if x.rows() == 0 {
            return Err(Error::NoRows);
        }
        let class_weights = shard.class_weights().swap_remove(0);
        let total: f64 = class_weights.iter().sum();
        let present = class_weights.iter().filter(|&&weight| weight > 0.0).count();
        match (present, target) {
            (0, _) => return Err(Error::ZeroWeights),
            (1, Target::Classes { .. }) => return Err(Error::OneClass),
            _ => {}
        }
        let factor = |&weight: &f64| match setup.balanced && weight > 0.0 {
            true => total / (present as f64 * weight),
            false => 1.0,
        };
        let moments = x.checked_moments(setup.weights)?;
        let (well_scaled, scales) = (
            is_well_scaled(&moments, setup.intercept),
            setup.scaling.scales(&moments)?,
        );
        Ok(Self {
            shard,
            space: Arc::new(Space::new(
                moments,
                scales,
                target.outputs(),
                setup.intercept,
            )),
            class_factors: class_weights.iter().map(factor).collect(),
            class_weights,
            well_scaled,
        })
    }

    /// The matrix.
    pub fn features(&self) -> Features<'a> {
        self.shard.x
    }

    /// What the rows are fitted to.
    pub fn target(&self) -> Target<'a> {
        self.shard.target
    }

    /// The scale of each column in the penalty.
    pub fn scales(&self) -> &[f64] {
        &self.space.scales[..self.space.columns()]
    }

    /// The weighted standard deviation of each column.
    pub fn standard_deviations(&self) -> Vec<f64> {
        (0..self.space.columns())
            .map(|column| self.space.moments.variance(column).sqrt())
            .collect()
    }

    /// A row's weight in the objective, balancing included.
    pub fn row_weight(&self, row: usize) -> f64 {
        self.shard.weight_of(row) * self.class_factors[self.shard.target.class_of(row)]
    }

    /// Minimises the objective of [`Settings`], from `start` if there is one. Without one, a loss that
    /// is not convex starts from the logistic solution.
    pub fn fit(&self, settings: &Settings, start: Option<&LinearModel>) -> Result<Solution> {
        if let Some(start) = start {
            self.check_model(start)?;
        }
        let mut solution = Fitter::new(self, None, start)
            .solve(settings)?
            .swap_remove(0);
        if settings.c.is_infinite()
            && solution.summary.stop != (Stop::Separable { column: None })
            && let Some(column) = separating_column(self, &*settings.loss)
        {
            solution.summary.stop = Stop::Separable {
                column: Some(column),
            };
        }
        Ok(solution)
    }

    /// The weighted mean loss of a model, without any penalty, and its gradient in the model's shape.
    ///
    /// It is one fused pass, in single precision if the matrix is stored so and its columns allow it.
    pub fn loss_and_gradient(
        &self,
        loss: &dyn MarginLoss,
        model: &LinearModel,
    ) -> Result<(f64, LinearModel)> {
        self.check_model(model)?;
        let mut found = self.mean_losses(
            &self.shard,
            &[loss],
            std::slice::from_ref(model),
            self.precision(1e-4, 1),
        );
        Ok(found.swap_remove(0))
    }

    /// The mean loss and gradient of each model under its loss, estimated from the rows of `shard`.
    pub(crate) fn mean_losses(
        &self,
        shard: &Shard<'_>,
        losses: &[&dyn MarginLoss],
        models: &[LinearModel],
        precision: Precision,
    ) -> Vec<(f64, LinearModel)> {
        let space = &self.space;
        // A batch stands for all the rows, so its sum is divided by the weight that it has on average.
        let total = space.moments.weight * shard.x.rows() as f64 / self.shard.x.rows() as f64;
        let class_factors: Vec<_> = self
            .class_factors
            .iter()
            .map(|factor| factor / total)
            .collect();
        let values: Vec<_> = models.iter().map(|model| space.flatten(model)).collect();
        let point = |(values, model): (_, &LinearModel)| Point {
            model: 0,
            values,
            intercepts: model.intercepts.to_vec(),
        };
        let points: Vec<_> = values
            .iter()
            .map(Vec::as_slice)
            .zip(models)
            .map(point)
            .collect();
        let jobs = points.iter().zip(losses).map(|(point, &loss)| Job {
            loss,
            held_out: None,
            point,
        });
        let found = shard.evaluate(
            &jobs.collect::<Vec<_>>(),
            Weighting {
                class_factors: &class_factors,
                precision,
            },
        );
        found
            .iter()
            .map(|found| (found.loss, space.unflatten(&found.gradient)))
            .collect()
    }

    /// With few rows for each weight the objective is so flat that a tolerance on it leaves the weights
    /// loose. If the problem is also tiny, a fit goes on to the last digits at no cost worth saving.
    pub(crate) fn is_trifling(&self) -> bool {
        let (rows, dimension) = (self.shard.x.rows(), self.space.dimension());
        rows < 5 * dimension && rows.max(self.space.stride()) * dimension < 10_000
    }

    pub(crate) fn check_model(&self, model: &LinearModel) -> Result<()> {
        expect_count(
            "outputs in the starting model",
            self.space.outputs,
            model.weights.nrows(),
        )?;
        expect_count(
            "intercepts in the starting model",
            self.space.outputs,
            model.intercepts.len(),
        )?;
        expect_count(
            "columns in the starting model",
            self.space.columns(),
            model.weights.ncols(),
        )?;
        match model
            .weights
            .iter()
            .chain(&model.intercepts)
            .all(|value| value.is_finite())
        {
            true => Ok(()),
            false => Err(Error::DamagedModel("a weight is not a finite number")),
        }
    }

    /// The model that knows only how common each class is.
    pub(crate) fn null_model(&self, gain: f64) -> LinearModel {
        let total = self.space.moments.weight;
        let weights = self.class_weights.iter().zip(&self.class_factors);
        let logs: Vec<_> = weights
            .map(|(weight, factor)| (weight * factor / total).max(1e-12).ln() * gain)
            .collect();
        let intercepts = match (self.shard.target, &logs[..]) {
            (Target::Values(values), _) => {
                let weighted = values
                    .iter()
                    .enumerate()
                    .map(|(row, value)| self.shard.weight_of(row) * value);
                vec![weighted.sum::<f64>() / total]
            }
            (_, [negative, positive]) => vec![positive - negative],
            _ => logs,
        };
        LinearModel {
            weights: Array2::zeros((self.space.outputs, self.space.columns())),
            intercepts: Array1::from(intercepts),
        }
    }

    /// The cheaper arithmetic for `models` models at once that can reach `tol`.
    pub(crate) fn precision(&self, tol: f64, models: usize) -> Precision {
        let x = &self.shard.x;
        // Converting a dense f64 block pays only when several models use it.
        let pays = x.is_sparse() || x.value_bytes() < 8 || models * self.space.outputs > 2;
        let classifies = matches!(self.shard.target, Target::Classes { .. });
        match self.well_scaled && classifies && pays && tol >= 1e-6 && !self.is_trifling() {
            true => Precision::Single,
            false => Precision::Double,
        }
    }
}

fn is_well_scaled(moments: &Moments, intercept: bool) -> bool {
    (0..moments.means.len()).all(|column| {
        let (mean, deviation) = (moments.means[column].abs(), moments.variance(column).sqrt());
        let unused = deviation == 0.0 && (mean == 0.0 || intercept && mean < 1e30);
        unused || (mean <= 100.0 * deviation && (1e-10..1e10).contains(&deviation))
    })
}
