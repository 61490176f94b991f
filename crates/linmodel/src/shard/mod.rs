//! Labelled rows, and the sums over them that the solvers ask for.
//!
//! Every answer is a plain sum, so the answers of several shards add up to that of all their rows.

mod curvature;
mod labels;
mod risk;

use std::ops::Range;

use alpha_loss::MarginLoss;

use self::labels::BlockLabels;
pub(crate) use self::risk::ShardRisk;
use crate::error::{Error, Result, expect_count};
use crate::features::Features;
use crate::kernel::loss::{Derivative, Tally};
use crate::kernel::vector::add_scaled;
use crate::kernel::{Panel, Real, vectorized};
use crate::link::outputs_for;
use crate::parallel::{self, Split};
use crate::solver::{Evaluation, Point};
use crate::sweep::{Coefficients, Precision};

/// What a model learns to predict.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// Class numbers. Of two classes, 1 is the positive one.
    Classes {
        /// The class of each row, below `count`.
        ids: &'a [u32],
        /// The number of classes.
        count: usize,
    },
    /// Numbers, fitted by squared error whatever the loss.
    Values(&'a [f64]),
}

impl Target<'_> {
    /// How many scores a model gives for each row.
    pub fn outputs(&self) -> usize {
        match *self {
            Self::Classes { count, .. } => outputs_for(count).max(1),
            Self::Values(_) => 1,
        }
    }

    /// The number of classes; numbers count as one class.
    pub(crate) fn classes(&self) -> usize {
        match *self {
            Self::Classes { count, .. } => count,
            Self::Values(_) => 1,
        }
    }

    #[inline]
    pub(crate) fn class_of(&self, row: usize) -> usize {
        match self {
            Self::Classes { ids, .. } => ids[row] as usize,
            Self::Values(_) => 0,
        }
    }
}

/// Checked rows with their targets and weights.
#[derive(Clone, Copy)]
pub(crate) struct Shard<'a> {
    pub x: Features<'a>,
    pub target: Target<'a>,
    pub weights: Option<&'a [f64]>,
    /// The fold of each row, if some models leave one out.
    pub folds: Option<&'a [u8]>,
    /// Sums are taken over one in this many rows.
    pub one_in: usize,
}

/// One model to take sums for.
pub(crate) struct Job<'a> {
    pub loss: &'a dyn MarginLoss,
    /// The fold whose rows count for nothing.
    pub held_out: Option<u8>,
    pub point: &'a Point<'a>,
}

/// What all the jobs of a pass have in common.
#[derive(Clone, Copy)]
pub(crate) struct Weighting<'a> {
    /// The factor on the weights of each class.
    pub class_factors: &'a [f64],
    pub precision: Precision,
}

impl<'a> Shard<'a> {
    pub(crate) fn new(
        x: Features<'a>,
        target: Target<'a>,
        weights: Option<&'a [f64]>,
    ) -> Result<Self> {
        match target {
            Target::Classes { ids, count } => {
                expect_count("labels", x.rows(), ids.len())?;
                let largest = vectorized(
                    #[inline(always)]
                    || ids.iter().fold(0, |top, &id| id.max(top)),
                );
                if largest as usize >= count
                    && let Some(row) = ids.iter().position(|&id| id as usize >= count)
                {
                    let class = ids[row];
                    return Err(Error::BadClass { row, class, count });
                }
            }
            Target::Values(values) => {
                expect_count("targets", x.rows(), values.len())?;
                if let Some(row) = values.iter().position(|value| !value.is_finite()) {
                    let value = values[row];
                    return Err(Error::NonFiniteTarget { row, value });
                }
            }
        }
        check_weights(x.rows(), weights)?;
        Ok(Self { x, target, weights, folds: None, one_in: 1 })
    }

    #[inline]
    pub(crate) fn weight_of(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The weight of each class in each fold, as folds × classes; one fold if there are none.
    pub(crate) fn class_weights(&self) -> Vec<Vec<f64>> {
        let last_fold = self.folds.and_then(|folds| folds.iter().max().copied());
        let (classes, rows) = (self.target.classes().max(1), self.x.rows());
        let cells = (usize::from(last_fold.unwrap_or(0)) + 1) * classes;
        let tabulate = |rows: Range<usize>| {
            // Neighbouring rows add to different sums, so that none waits for the last.
            let mut sums = vec![[0.0; 4]; cells];
            for row in rows {
                let fold = self.folds.map_or(0, |folds| usize::from(folds[row]));
                sums[fold * classes + self.target.class_of(row)][row % 4] += self.weight_of(row);
            }
            sums.iter().map(|sums| sums.iter().sum()).collect::<Vec<f64>>()
        };
        let merge = |mut left: Vec<f64>, right: Vec<f64>| {
            add_scaled(&mut left, 1.0, &right);
            left
        };
        let totals =
            Split::new(2.0 * rows as f64, 4.0 * cells as f64, 1).reduce(0..rows, &tabulate, &merge);
        totals.chunks(classes).map(<[_]>::to_vec).collect()
    }

    /// The summed loss and its gradient for every job, in one fused pass: while a block of rows is
    /// in cache it is scored, the scores become slopes, and the rows are summed with those slopes.
    pub(crate) fn evaluate(&self, jobs: &[Job<'_>], weighting: Weighting<'_>) -> Vec<Evaluation> {
        match weighting.precision {
            Precision::Single => self.evaluate_in::<f32>(jobs, weighting.class_factors),
            Precision::Double => self.evaluate_in::<f64>(jobs, weighting.class_factors),
        }
    }

    fn evaluate_in<T: Real>(&self, jobs: &[Job<'_>], class_factors: &[f64]) -> Vec<Evaluation> {
        let (x, outputs) = (&self.x, self.target.outputs());
        let weights: Vec<_> = jobs.iter().flat_map(|job| job.point.weights()).collect();
        let intercepts: Vec<_> = jobs.iter().flat_map(|job| job.point.intercepts.clone()).collect();
        let (packed, models) = (Coefficients::<T>::of(x, &weights), weights.len());
        let (tallies, sums, ..) = x.pass::<T>(models, self.one_in).fold(
            || {
                let labels = BlockLabels::new(self, class_factors, Derivative::Slope);
                (
                    vec![Tally::default(); models],
                    Coefficients::zeros(x, models),
                    labels,
                    Panel::default(),
                )
            },
            |(tallies, sums, labels, scores), rows, block| {
                block.score(&packed, &intercepts, 2, scores);
                labels.respond(jobs, rows, scores, tallies);
                block.add_rows(scores, sums);
            },
            |mut left, right| {
                left.0.iter_mut().zip(right.0).for_each(|(tally, other)| *tally += other);
                (left.0, left.1.merged(right.1), left.2, left.3)
            },
        );
        let stride = x.columns() + 1;
        let each_job = tallies.chunks(outputs).enumerate().collect();
        parallel::map(each_job, (2 * outputs * stride) as f64, |(job, tallies)| {
            let mut gradient = vec![0.0; outputs * stride];
            for (output, line) in gradient.chunks_mut(stride).enumerate() {
                sums.read(job * outputs + output, &mut line[..stride - 1]);
                line[stride - 1] = tallies[output].slope;
            }
            Evaluation {
                loss: tallies.iter().map(|tally| tally.loss).sum(),
                gradient,
                curvatures: tallies.iter().map(|tally| tally.curvature).collect(),
                mistakes: tallies.iter().map(|tally| tally.mistakes).sum(),
            }
        })
    }
}

/// Fails unless there is one finite weight of at least 0 for each row.
pub(crate) fn check_weights(rows: usize, weights: Option<&[f64]>) -> Result<()> {
    let Some(weights) = weights else {
        return Ok(());
    };
    expect_count("row weights", rows, weights.len())?;
    match weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        Some(row) => Err(Error::BadWeight { row, value: weights[row] }),
        None => Ok(()),
    }
}
