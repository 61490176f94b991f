//! A sum of decision stumps, gathered into one step function for each column.

use std::collections::BTreeMap;

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, expect_count};
use crate::estimator::Scorer;
use crate::linalg::Features;

const ROWS_PER_TASK: usize = 256;

/// One round's addition to a score.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stump {
    pub column: usize,
    pub threshold: f64,
    /// At or below the threshold, and above it.
    pub values: [f64; 2],
}

/// What one column adds to the scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Steps {
    /// The column, from 0.
    pub column: usize,
    /// In increasing order. A value equal to a threshold is on its lower side.
    pub thresholds: Vec<f64>,
    /// For each interval between thresholds, from the lowest, one number for each output.
    /// The interval that holds zero adds nothing.
    pub values: Vec<Vec<f64>>,
}

impl Steps {
    /// What a value adds to each output.
    pub fn at(&self, value: f64) -> &[f64] {
        &self.values[self.thresholds.partition_point(|&threshold| threshold < value)]
    }

    /// The most that this column can change a score.
    pub fn range(&self) -> f64 {
        let range_of = |output: usize| {
            let values = self.values.iter().map(|values| values[output]);
            values.clone().fold(0.0, f64::max) - values.fold(0.0, f64::min)
        };
        (0..self.values.first().map_or(0, Vec::len)).map(range_of).fold(0.0, f64::max)
    }
}

/// Boosted stumps: each score is an intercept plus a step function of each column.
///
/// Prediction costs one binary search for each non-zero value in a column that is used, however
/// many rounds made the model. Deserialising checks that the parts agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Stumps {
    columns: usize,
    intercepts: Vec<f64>,
    steps: Vec<Steps>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    columns: usize,
    intercepts: Vec<f64>,
    steps: Vec<Steps>,
}

impl TryFrom<Unchecked> for Stumps {
    type Error = &'static str;

    fn try_from(Unchecked { columns, intercepts, steps }: Unchecked) -> Result<Self, Self::Error> {
        let finite = |values: &[f64]| values.iter().all(|value| value.is_finite());
        if intercepts.is_empty() || !finite(&intercepts) {
            return Err("stumps need a finite intercept for each output");
        }
        if !steps.is_sorted_by(|a, b| a.column < b.column)
            || steps.last().is_some_and(|last| last.column >= columns)
        {
            return Err("the columns of the steps must increase and be columns of the model");
        }
        for steps in &steps {
            if !finite(&steps.thresholds) || !steps.thresholds.is_sorted_by(|a, b| a < b) {
                return Err("the thresholds of a column must be finite and increase");
            }
            if steps.values.len() != steps.thresholds.len() + 1
                || steps.values.iter().any(|row| row.len() != intercepts.len() || !finite(row))
            {
                return Err("steps need a finite value for each interval and output");
            }
            if steps.at(0.0).iter().any(|&value| value != 0.0) {
                return Err("the interval that holds zero must add nothing");
            }
        }
        Ok(Self { columns, intercepts, steps })
    }
}

impl Stumps {
    /// Sums the stumps of each output.
    pub(crate) fn new(columns: usize, outputs: &[&[Stump]]) -> Self {
        let mut by_column = BTreeMap::<usize, Vec<(usize, Stump)>>::new();
        for (output, stumps) in outputs.iter().enumerate() {
            for &stump in *stumps {
                by_column.entry(stump.column).or_default().push((output, stump));
            }
        }
        let mut intercepts = vec![0.0; outputs.len()];
        let gather = |(column, stumps): (usize, Vec<(usize, Stump)>)| {
            let mut thresholds: Vec<f64> =
                stumps.iter().map(|(_, stump)| stump.threshold).collect();
            thresholds.sort_unstable_by(f64::total_cmp);
            thresholds.dedup();
            let mut values = vec![vec![0.0; outputs.len()]; thresholds.len() + 1];
            for (output, stump) in stumps {
                let at = |value: f64| stump.values[usize::from(value > stump.threshold)];
                intercepts[output] += at(0.0);
                let upper_ends = thresholds.iter().chain(&[f64::INFINITY]);
                for (values, &end) in values.iter_mut().zip(upper_ends) {
                    values[output] += at(end) - at(0.0);
                }
            }
            Steps { column, thresholds, values }
        };
        let steps = by_column.into_iter().map(gather).collect();
        Self { columns, intercepts, steps }
    }

    /// Adds to the intercepts.
    pub(super) fn shift(&mut self, by: &[f64]) {
        self.intercepts.iter_mut().zip(by).for_each(|(intercept, by)| *intercept += by);
    }

    /// For each column, the most that it can change a score.
    pub(crate) fn ranges(&self) -> Vec<f64> {
        let mut ranges = vec![0.0; self.columns];
        self.steps.iter().for_each(|steps| ranges[steps.column] = steps.range());
        ranges
    }

    /// The number of columns that the model was trained on.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The scores of a row of zeros: one for two classes or a ranking, else one for each class.
    pub fn intercepts(&self) -> &[f64] {
        &self.intercepts
    }

    /// The step functions of the columns that the model uses, in their order.
    pub fn steps(&self) -> &[Steps] {
        &self.steps
    }

    /// The scores, rows by outputs.
    ///
    /// # Errors
    /// If `x` has other columns than the training data, or a value that is not finite.
    pub fn scores<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>, Error> {
        self.score(x.into())
    }
}

impl Scorer for Stumps {
    fn score(&self, x: Features<'_>) -> Result<Array2<f64>, Error> {
        expect_count("columns", self.columns, x.columns())?;
        let mut steps_of = vec![None; self.steps.last().map_or(0, |last| last.column + 1)];
        self.steps.iter().for_each(|steps| steps_of[steps.column] = Some(steps));

        let outputs = self.intercepts.len();
        let mut scores = self.intercepts.repeat(x.rows());
        let rows = scores.par_chunks_mut(outputs).enumerate().with_min_len(ROWS_PER_TASK);
        let all_finite = rows.all(|(row, scores)| {
            let mut finite = true;
            x.for_each_non_zero(row, |column, value| {
                finite &= value.is_finite();
                if let Some(Some(steps)) = steps_of.get(column) {
                    scores.iter_mut().zip(steps.at(value)).for_each(|(score, step)| *score += step);
                }
            });
            finite
        });
        if !all_finite {
            x.check_finite()?;
        }
        Ok(Array2::from_shape_vec((x.rows(), outputs), scores)
            .expect("one row of scores for each row"))
    }
}
