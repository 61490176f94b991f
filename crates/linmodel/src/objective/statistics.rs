//! What every fit needs to know about the rows, measured once, wherever they are.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::matrix::LabelledMatrix;
use super::setup::Setup;
use crate::data::{Columns, Target, outputs_for};
use crate::error::{Error, Result, expect_count};
use crate::linalg::kernel::vector::dot;
use crate::linalg::{LinearModel, Moments, Precision};
use crate::solver::Space;

/// Single precision holds the squares of sizes in this range, and loses only two of its digits to
/// a mean of so many standard deviations.
const SINGLE_RANGE: Range<f64> = 1e-10..1e10;
const SINGLE_OFFSET: f64 = 100.0;

/// See [`DataStatistics::is_tiny_and_flat`].
const FEW_ROWS_PER_WEIGHT: usize = 5;
const TINY_CELLS: usize = 10_000;

/// The share that the null model gives a class without rows.
const LEAST_SHARE: f64 = 1e-12;

/// The sums behind a [`DataStatistics`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub extent: Extent,
    pub class_weights: Vec<f64>,
    pub moments: Moments,
}

/// How much data there is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub rows: usize,
    pub bytes: usize,
    /// Of one pass for one score.
    pub cycles: f64,
    pub is_dense_f64: bool,
    /// `None` if the targets are classes.
    pub values: Option<ValueSums>,
}

/// `Σ v y` and `Σ y²`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ValueSums {
    pub weighted: f64,
    pub squared: f64,
}

impl Totals {
    /// Also finds any value that is not finite.
    pub(crate) fn of(matrix: &LabelledMatrix<'_>) -> Result<Self> {
        let x = matrix.x;
        let values = match matrix.target {
            Target::Classes(_) => None,
            Target::Values(values) => Some(ValueSums {
                weighted: values
                    .get()
                    .iter()
                    .enumerate()
                    .map(|(row, value)| matrix.weight_of(row) * value)
                    .sum(),
                squared: dot(values.get(), values.get()),
            }),
        };
        Ok(Self {
            extent: Extent {
                rows: x.rows(),
                bytes: x.stored() * x.value_bytes(),
                cycles: x.pass_cycles(1),
                is_dense_f64: !x.is_sparse() && x.value_bytes() == 8,
                values,
            },
            class_weights: LabelledMatrix { folds: None, ..*matrix }.class_weights().swap_remove(0),
            moments: x.checked_moments(matrix.weights)?,
        })
    }
}

/// The statistics of some rows under one [`Setup`].
#[derive(Clone)]
pub(crate) struct DataStatistics {
    pub extent: Extent,
    pub space: Arc<Space>,
    /// The weight of each class before balancing.
    pub class_weights: Vec<f64>,
    /// What balancing multiplies each class's weights by.
    pub class_factors: Vec<f64>,
    /// Whether single precision loses nothing that matters in these columns.
    well_scaled: bool,
}

impl DataStatistics {
    /// `trim` leaves the outliers out of the columns' moments.
    pub(crate) fn new(
        Totals { extent, class_weights, moments }: Totals,
        setup: &Setup,
        trim: impl FnOnce(Moments) -> Result<Columns>,
    ) -> Result<Self> {
        let total: f64 = class_weights.iter().sum();
        let present = class_weights.iter().filter(|&&weight| weight > 0.0).count();
        let outputs = match (extent.rows, present, extent.values) {
            (0, ..) => return Err(Error::NoRows),
            (_, 0, _) => return Err(Error::ZeroWeights),
            (_, 1, None) => return Err(Error::OneClass),
            (.., None) => outputs_for(class_weights.len()),
            (.., Some(_)) => 1,
        };
        let factor = |&weight: &f64| match setup.balanced && weight > 0.0 {
            true => total / (present as f64 * weight),
            false => 1.0,
        };
        let columns = trim(moments)?;
        let scales = setup.scaling.scales(&columns.moments)?;
        let space = Space::new(columns, scales, outputs, setup.intercept);
        Ok(Self {
            extent,
            well_scaled: is_well_scaled(&space),
            space: Arc::new(space),
            class_factors: class_weights.iter().map(factor).collect(),
            class_weights,
        })
    }

    pub(crate) fn classifies(&self) -> bool {
        self.extent.values.is_none()
    }

    pub(crate) fn scales(&self) -> &[f64] {
        &self.space.scales[..self.space.columns()]
    }

    pub(crate) fn standard_deviations(&self) -> Vec<f64> {
        (0..self.space.columns()).map(|column| self.space.moments.variance(column).sqrt()).collect()
    }

    /// With few rows for each weight the objective is so flat that a tolerance on it leaves the weights
    /// loose. If the problem is also tiny, a fit goes on to the last digits at no cost worth saving.
    pub(crate) fn is_tiny_and_flat(&self) -> bool {
        let (rows, dimension) = (self.extent.rows, self.space.dimension());
        rows < FEW_ROWS_PER_WEIGHT * dimension
            && rows.max(self.space.stride()) * dimension < TINY_CELLS
    }

    pub(crate) fn check_model(&self, model: &LinearModel) -> Result<()> {
        expect_count("outputs in the starting model", self.space.outputs, model.weights.nrows())?;
        expect_count(
            "intercepts in the starting model",
            self.space.outputs,
            model.intercepts.len(),
        )?;
        expect_count("columns in the starting model", self.space.columns(), model.weights.ncols())?;
        match model.weights.iter().chain(&model.intercepts).all(|value| value.is_finite()) {
            true => Ok(()),
            false => Err(Error::DamagedModel("a weight is not a finite number")),
        }
    }

    /// The model that knows only how common each class is.
    pub(crate) fn null_model(&self, gain: f64) -> LinearModel {
        let total = self.space.moments.weight;
        let weights = self.class_weights.iter().zip(&self.class_factors);
        let logs: Vec<_> = weights
            .map(|(weight, factor)| (weight * factor / total).max(LEAST_SHARE).ln() * gain)
            .collect();
        let intercepts = match (self.extent.values, &logs[..]) {
            (Some(values), _) => vec![values.weighted / total],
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
        // Converting a dense f64 block pays only when several models use it.
        let pays = !self.extent.is_dense_f64 || models * self.space.outputs > 2;
        // Targets far from zero for their spread would lose their digits.
        let targets_fit = self.extent.values.is_none_or(|sums| {
            let mean = sums.weighted / self.space.moments.weight;
            let size = (sums.squared / self.extent.rows as f64).sqrt();
            let spread = (size * size - mean * mean).sqrt();
            SINGLE_RANGE.contains(&size) && mean.abs() <= SINGLE_OFFSET * spread
        });
        match self.well_scaled
            && targets_fit
            && pays
            && tol >= Precision::Single.resolution()
            && !self.is_tiny_and_flat()
        {
            true => Precision::Single,
            false => Precision::Double,
        }
    }
}

fn is_well_scaled(Space { moments, deviations, intercept, .. }: &Space) -> bool {
    (0..moments.means.len()).all(|column| {
        let (mean, spread) = (moments.means[column].abs(), moments.variance(column).sqrt());
        let is_unused = spread == 0.0 && (mean == 0.0 || *intercept && mean < SINGLE_RANGE.end);
        let is_in_range =
            [spread, deviations[column]].iter().all(|size| SINGLE_RANGE.contains(size));
        is_unused || (mean <= SINGLE_OFFSET * spread && is_in_range)
    })
}
