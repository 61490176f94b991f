//! A problem's rows as the data term of the solver's objective.

use alpha_loss::{Form, MarginLoss};

use super::{Job, Shard, Target, Weighting};
use crate::error::Result;
use crate::problem::Problem;
use crate::separation::rewards_any_margin;
use crate::solver::{Curvature, CurvatureRequest, Evaluation, Point, Risk, Traits};
use crate::sweep::Precision;

/// A sample must be expected to hold this many rows of every class.
const LEAST_SAMPLED: f64 = 20.0;

/// One loss summed over the rows of a problem, each model leaving out the fold of its number.
pub(crate) struct ShardRisk<'a> {
    shard: Shard<'a>,
    loss: &'a dyn MarginLoss,
    /// The sums are divided by this mean weight, which keeps them within single precision.
    pub unit: f64,
    class_factors: Vec<f64>,
    /// How many rows of mean weight the rarest class amounts to.
    rarest: f64,
}

impl<'a> ShardRisk<'a> {
    pub(crate) fn new(
        problem: &'a Problem<'a>,
        folds: Option<&'a [u8]>,
        loss: &'a dyn MarginLoss,
    ) -> Self {
        let unit = problem.space.moments.weight / problem.shard.x.rows() as f64;
        Self {
            shard: Shard {
                folds,
                ..problem.shard
            },
            loss,
            unit,
            rarest: problem
                .class_weights
                .iter()
                .fold(f64::INFINITY, |least, weight| least.min(weight / unit)),
            class_factors: problem
                .class_factors
                .iter()
                .map(|factor| factor / unit)
                .collect(),
        }
    }

    fn job<'p>(&'p self, point: &'p Point<'p>) -> Job<'p> {
        Job {
            loss: self.loss,
            held_out: self.shard.folds.map(|_| point.model as u8),
            point,
        }
    }

    fn weighting(&self, precision: Precision) -> Weighting<'_> {
        Weighting {
            class_factors: &self.class_factors,
            precision,
        }
    }
}

impl Risk for ShardRisk<'_> {
    fn traits(&self) -> Traits {
        let Shard { x, target, .. } = self.shard;
        let magnitude = match target {
            Target::Values(values) => crate::kernel::vector::dot(values, values),
            Target::Classes { .. } => x.rows() as f64,
        };
        Traits {
            rows: x.rows() / self.shard.one_in,
            bytes: x.stored() * x.value_bytes(),
            moments_cycles: x.pass_cycles(1) / self.shard.one_in as f64,
            shift_invariant: target.outputs() > 1 && matches!(self.loss.form(), Form::Alpha { .. }),
            rewards_any_margin: rewards_any_margin(self.loss, target),
            negligible: 1e-26 * magnitude,
        }
    }

    fn pass_cycles(&self, points: usize) -> f64 {
        self.shard
            .x
            .pass_cycles(points * self.shard.target.outputs())
            / self.shard.one_in as f64
    }

    fn sample(&self, one_in: usize) -> Option<Box<dyn Risk + '_>> {
        let one_in = one_in.min((self.rarest / LEAST_SAMPLED) as usize);
        (one_in >= 4).then(|| {
            Box::new(ShardRisk {
                shard: Shard {
                    one_in,
                    ..self.shard
                },
                class_factors: self
                    .class_factors
                    .iter()
                    .map(|factor| factor * (one_in as f64).powf(crate::solver::knob("SPOW", 0.5)))
                    .collect(),
                ..*self
            }) as _
        })
    }

    fn evaluate(&self, points: &[Point<'_>], precision: Precision) -> Result<Vec<Evaluation>> {
        let jobs: Vec<_> = points.iter().map(|point| self.job(point)).collect();
        Ok(self.shard.evaluate(&jobs, self.weighting(precision)))
    }

    fn curvature(
        &self,
        point: &Point<'_>,
        request: &CurvatureRequest<'_>,
        precision: Precision,
    ) -> Result<Vec<Curvature>> {
        Ok(self
            .shard
            .curvature(&self.job(point), self.weighting(precision), request))
    }
}
