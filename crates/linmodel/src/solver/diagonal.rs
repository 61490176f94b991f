//! The preconditioner for wide data: the Hessian's diagonal, after centring the columns.

use super::space::{Space, TINY};
use crate::linalg::Powers;
use crate::linalg::kernel::vector::{dot, scale, sum_over, update_over};

/// Stands for `D + h δ δᵀ`, bordered by the intercept's row `(h δ, h)` if there is one. It holds
/// the loss's part alone, so that outputs and penalties can share it.
#[derive(Clone, Debug)]
pub(super) struct Diagonal {
    /// `D`, which is infinite for the columns that are left out.
    scatters: Vec<f64>,
    /// `δ`, the curvature-weighted mean of the centred columns.
    offsets: Vec<f64>,
    /// `h`.
    total: f64,
    has_intercept: bool,
    /// Whether a Hessian covers the intercept.
    is_partial: bool,
}

impl Diagonal {
    /// From sums with the relative error `epsilon`. If a Hessian covers some columns, they are left
    /// out, and so is the intercept.
    pub(super) fn new(
        space: &Space,
        Powers { total, firsts: mut offsets, seconds: mut scatters }: Powers,
        epsilon: f64,
        covered: Option<&[u32]>,
    ) -> Self {
        scale(&mut offsets, total.recip());
        let terms = [&offsets[..], &space.moments.scatters, &space.moments.occupied];
        update_over(&mut scatters, terms, move |second, [offset, scatter, occupied]| {
            let rounding = epsilon * second;
            (second - total * offset * offset)
                .max(rounding)
                .max(total * Space::floor(scatter / occupied))
        });
        for &column in space.constant_columns().iter().chain(covered.unwrap_or_default()) {
            (scatters[column as usize], offsets[column as usize]) = (f64::INFINITY, 0.0);
        }
        let (has_intercept, is_partial) = (space.intercept, covered.is_some());
        Self { scatters, offsets, total, has_intercept, is_partial }
    }

    /// Multiplies by `factor` and by the inverse of `share` of this matrix plus the L2 strengths.
    pub(super) fn solve(&self, line: &mut [f64], share: f64, l2: &[f64], factor: f64) {
        let Self { scatters, offsets, .. } = self;
        let (weights, intercept) = line.split_at_mut(scatters.len());
        let entry = move |scatter: f64, l2: f64| (share * scatter + l2).max(TINY);
        let over_diagonal = |vector: &[f64]| {
            sum_over([vector, offsets, scatters, l2], move |[value, offset, scatter, l2]| {
                value * offset / entry(scatter, l2)
            })
        };
        let inverse_total = (share * self.total).recip();
        // Without an intercept, by the Sherman-Morrison formula.
        let along_offsets = match self.has_intercept {
            true => intercept[0],
            false => over_diagonal(weights) / (inverse_total + over_diagonal(offsets)),
        };
        update_over(weights, [offsets, scatters, l2], move |value, [offset, scatter, l2]| {
            factor * (value - along_offsets * offset) / entry(scatter, l2)
        });
        if self.has_intercept {
            let own = if self.is_partial { 0.0 } else { factor * intercept[0] * inverse_total };
            intercept[0] = own - dot(offsets, weights);
        }
    }
}
