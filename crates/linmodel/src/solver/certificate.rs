//! The duality gap: a proven bound on how far a convex objective is above its optimum.
//!
//! A convex loss lies above its tangent plane and above 0, and so above `t` times that plane for any
//! `t` from 0 to 1. The least value of such a plane plus the penalty has a closed form, and no model
//! does better. No penalty holds the intercepts, so the data fit has to say how far they can go.

use super::data_fit::{Evaluation, InterceptBound};
use super::penalty::Strengths;
use super::space::Space;
use crate::linalg::kernel::vector::{sum_of, sum_over};
use crate::linalg::parallel;

/// Roughly the processor cycles that one weight adds to a gap.
const CYCLES_PER_WEIGHT: f64 = 4.0;

/// A model, with the evaluation there. Its gradient includes the L2 term.
pub(super) struct Tangent<'a> {
    pub space: &'a Space,
    pub strengths: &'a Strengths,
    pub values: &'a [f64],
    pub at: &'a Evaluation,
}

impl Tangent<'_> {
    /// The most that any model can gain. Without `intercepts`, the most that one with the present
    /// intercepts can. It is infinite if there is no penalty.
    pub(super) fn duality_gap(&self, intercepts: Option<&InterceptBound>) -> f64 {
        let penalty = self.strengths.penalty;
        let by_l2 = (penalty.l2 > 0.0).then(|| self.gap_at(1.0, intercepts));
        let by_l1 = (penalty.l1 > 0.0).then(|| self.gap_at(self.feasible(intercepts), intercepts));
        let gaps = by_l2.into_iter().chain(by_l1);
        gaps.fold(f64::INFINITY, f64::min).max(0.0)
    }

    /// Maps the weights, gradient and uncertainty of each output.
    fn each_output(
        &self,
        intercepts: Option<&InterceptBound>,
        each: impl Fn(&[f64], &[f64], f64) -> f64 + Sync + Send,
    ) -> Vec<f64> {
        let (columns, stride) = (self.space.columns(), self.space.stride());
        let cycles = CYCLES_PER_WEIGHT * columns as f64;
        parallel::map((0..self.space.outputs).collect(), cycles, |output| {
            let line = output * stride..output * stride + columns;
            let uncertainty = intercepts.map_or(0.0, |bound| bound.uncertainties[output]);
            each(&self.values[line.clone()], &self.at.gradient[line], uncertainty)
        })
    }

    /// The largest `t` at which no slope of the plane exceeds the L1 penalty's.
    fn feasible(&self, intercepts: Option<&InterceptBound>) -> f64 {
        let (Strengths { l1, l2, .. }, deviations) = (self.strengths, &self.space.deviations);
        let ratios = self.each_output(intercepts, |weights, gradient, uncertainty| {
            let mut worst = 1.0;
            for column in 0..weights.len() {
                let slope = gradient[column] - l2[column] * weights[column];
                let steepest = slope.abs() + uncertainty * deviations[column];
                if steepest > worst * l1[column] {
                    worst = steepest / l1[column];
                }
            }
            worst
        });
        ratios.into_iter().fold(1.0, f64::max).recip()
    }

    fn gap_at(&self, t: f64, intercepts: Option<&InterceptBound>) -> f64 {
        let (Strengths { l1, l2, .. }, deviations) = (self.strengths, &self.space.deviations);
        let of_outputs = self.each_output(intercepts, |weights, gradient, uncertainty| {
            if l1.is_empty() && uncertainty == 0.0 {
                return sum_of(gradient, l2, |gradient, l2| 0.5 * gradient * gradient / l2);
            }
            // With no L1 term, `l2` only stands in for it.
            let (l1, l1_factor) = if l1.is_empty() { (l2, 0.0) } else { (l1, 1.0) };
            let terms = [weights, gradient, l1, l2, deviations];
            sum_over(terms, move |[weight, gradient, l1, l2, deviation]| {
                let (slope, l1) = (t * (gradient - l2 * weight), l1_factor * l1);
                let excess = (slope.abs() + t * uncertainty * deviation - l1).max(0.0);
                // Without an L2 term `t` is feasible, and any excess is a rounding error.
                let conjugate = if l2 > 0.0 { 0.5 * excess * excess / l2 } else { 0.0 };
                l1 * weight.abs() + (0.5 * l2 * weight + slope) * weight + conjugate
            })
        });
        let of_intercepts = intercepts.map_or(0.0, |bound| bound.gain);
        // Some losses lie well above the scaled plane, and say by how much.
        let of_rows = (1.0 - t) * self.at.loss.abs().min((1.0 - t) * self.at.squared_slopes);
        of_rows + t * of_intercepts + of_outputs.iter().sum::<f64>()
    }
}
