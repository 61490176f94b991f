//! A linear ranking function, with heavy-tailed columns compressed.

use ndarray::{Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, expect_count};
use crate::estimator::Scorer;
use crate::linalg::kernel::Real;
use crate::linalg::{ColumnSample, Features, LinearModel, Moments, Selection};

/// Values from which a column's tail is judged.
const SAMPLE: usize = 1024;
/// A tail is heavy if the root mean square of the non-zero values is this many times their median
/// size. The ratio is 1.5 for a normal column and 2 for an exponential one.
const HEAVY: f64 = 3.0;
/// The knee lies above one in so many of the non-zero sizes.
const BELOW_KNEE_ONE_IN: usize = 10;
const ROWS_PER_TASK: usize = 512;

/// Scores `Σ weights[j] · g(x[j])`, where `g(x)` is `asinh(x / knees[j])`, or `x` if that knee is 0.
///
/// The compression is linear below the knee and logarithmic above it; it keeps order, sign and zeros.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Saved", try_from = "Saved")]
pub struct LinearRanker {
    linear: LinearModel,
    knees: Option<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    weights: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    knees: Option<Vec<f64>>,
}

impl From<LinearRanker> for Saved {
    fn from(ranker: LinearRanker) -> Self {
        Self { weights: ranker.weights().to_vec(), knees: ranker.knees }
    }
}

impl TryFrom<Saved> for LinearRanker {
    type Error = Error;

    fn try_from(Saved { weights, knees }: Saved) -> Result<Self> {
        let usable = |knees: &Vec<f64>| {
            knees.len() == weights.len()
                && knees.iter().all(|knee| (0.0..f64::INFINITY).contains(knee))
        };
        if !knees.as_ref().is_none_or(usable) || !weights.iter().all(|weight| weight.is_finite()) {
            return Err(Error::DamagedModel(
                "a ranker needs finite weights, and a knee of 0 or more for each",
            ));
        }
        Ok(Self::new(weights, knees))
    }
}

impl LinearRanker {
    pub(super) fn new(weights: Vec<f64>, knees: Option<Vec<f64>>) -> Self {
        let weights = ndarray::Array1::from(weights).insert_axis(Axis(0));
        Self { linear: LinearModel { weights, intercepts: vec![0.0].into() }, knees }
    }

    /// One for each column, in the units of the input or of its compression.
    pub fn weights(&self) -> &[f64] {
        self.linear.weights.as_slice().unwrap_or_default()
    }

    /// The knee of each column; `None` if no column is compressed.
    pub fn knees(&self) -> Option<&[f64]> {
        self.knees.as_deref()
    }

    /// What this value of one column adds to a score.
    pub fn term(&self, column: usize, value: f64) -> f64 {
        self.weights()[column] * compress(value, self.knees().map_or(0.0, |knees| knees[column]))
    }

    /// The score of each row, as rows × 1. Higher scores rank first.
    pub fn scores<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>> {
        self.score(x.into())
    }
}

impl Scorer for LinearRanker {
    fn score(&self, x: Features<'_>) -> Result<Array2<f64>> {
        let weights = self.weights();
        let Some(knees) = &self.knees else {
            return self.linear.scores(x);
        };
        expect_count("columns", weights.len(), x.columns())?;
        let score = |row| {
            let mut score = 0.0;
            x.for_each_non_zero(row, |column, value| {
                score += weights[column] * compress(value, knees[column])
            });
            score
        };
        let scores: Vec<f64> =
            (0..x.rows()).into_par_iter().with_min_len(ROWS_PER_TASK).map(score).collect();
        if let Some(row) = scores.iter().position(|score| !score.is_finite()) {
            x.check_finite()?;
            return Err(Error::ScoreOverflow { row });
        }
        Ok(ndarray::Array1::from(scores).insert_axis(Axis(1)))
    }
}

fn compress(value: f64, knee: f64) -> f64 {
    if knee > 0.0 { (value / knee).asinh() } else { value }
}

/// A knee for each column with a heavy tail.
pub(super) fn find_knees(
    x: &Features<'_>,
    weights: &[f64],
    moments: &Moments,
) -> Result<Option<Vec<f64>>> {
    let knee = |(column, sample): (usize, ColumnSample)| {
        let mut sizes: Vec<f64> = sample.non_zeros.iter().map(|value| value.abs()).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        let mean_square =
            (moments.variance(column) + moments.means[column].powi(2)) / moments.density(column);
        match sizes.get(sizes.len() / 2) {
            Some(median) if mean_square.sqrt() > HEAVY * median => {
                sizes[sizes.len() / BELOW_KNEE_ONE_IN]
            }
            _ => 0.0,
        }
    };
    let knees: Vec<f64> =
        x.sample_columns(weights, SAMPLE)?.into_par_iter().enumerate().map(knee).collect();
    Ok(knees.iter().any(|&knee| knee > 0.0).then_some(knees))
}

/// A copy of `x` as the ranker sees it, no wider than it needs to be.
pub(super) fn compressed(x: &Features<'_>, knees: &[f64]) -> Selection {
    fn dense<T: Real>(x: &Features<'_>, knees: &[f64]) -> Array2<T> {
        let mut copy = Array2::default((x.rows(), x.columns()));
        let rows = copy.as_slice_mut().unwrap_or_default().par_chunks_mut(x.columns());
        rows.enumerate().with_min_len(ROWS_PER_TASK).for_each(|(row, copy)| {
            x.for_each_non_zero(row, |column, value| {
                copy[column] = T::of(compress(value, knees[column]))
            });
        });
        copy
    }
    if x.is_sparse() {
        Selection::sparse(x, 0..x.rows(), |column, value| compress(value, knees[column]))
    } else if x.value_bytes() < 8 {
        Selection::F32(dense(x, knees))
    } else {
        Selection::F64(dense(x, knees))
    }
}
