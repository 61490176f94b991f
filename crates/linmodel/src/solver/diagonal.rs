//! The preconditioner for wide data: the Hessian's diagonal, after centring the columns.

use super::TINY;
use super::data_fit::Curvature;
use super::space::Space;
use crate::linalg::kernel::vector::{dot, sum_of, update};

/// A variance below this share of the mean square from which it was computed is a rounding error.
const CANCELLATION: f64 = 1e-14;

/// The inverse of `D + h δ δᵀ`, bordered by the intercept's row `(h δ, h)` if there is one.
#[derive(Clone, Debug)]
pub(super) struct Diagonal {
    /// `1 / D`, and 0 for the columns that are left out.
    inverse: Vec<f64>,
    /// `δ`, the curvature-weighted mean of the centred columns.
    offsets: Vec<f64>,
    /// `1 / h`, or 0 if the intercept is left out.
    inverse_total: f64,
    /// Without an intercept, `1 / h + δᵀ D⁻¹ δ`.
    sherman_morrison: Option<f64>,
}

impl Diagonal {
    /// For an output with `share` of `curvature`, under the L2 strengths `l2`. If a Hessian covers
    /// some `dense` columns, they are left out, and so is the intercept.
    pub(super) fn new(
        space: &Space,
        curvature: &Curvature,
        share: f64,
        l2: &[f64],
        dense: Option<&[u32]>,
    ) -> Self {
        let total = curvature.total.max(TINY);
        let mut offsets: Vec<_> = curvature.firsts.iter().map(|first| first / total).collect();
        let mut inverse = vec![0.0; space.columns()];
        for column in space.varying.iter().map(|&column| column as usize) {
            let second = curvature.seconds[column];
            let spread = second - curvature.firsts[column] * offsets[column];
            let floor = CANCELLATION * second + total * space.least_square(column);
            inverse[column] = 1.0 / (share * spread.max(floor) + l2[column]).max(TINY);
        }
        for &column in dense.unwrap_or_default() {
            (inverse[column as usize], offsets[column as usize]) = (0.0, 0.0);
        }
        let leverage = sum_of(&offsets, &inverse, |offset, inverse| offset * offset * inverse);
        Self {
            sherman_morrison: (!space.intercept).then_some(1.0 / (share * total) + leverage),
            inverse_total: if dense.is_some() { 0.0 } else { 1.0 / (share * total) },
            inverse,
            offsets,
        }
    }

    /// Multiplies by the inverse; `add_rest` then adds the steps of what was left out.
    pub(super) fn solve(&self, line: &mut [f64], add_rest: impl FnOnce(&mut [f64])) {
        let (weights, intercept) = line.split_at_mut(self.inverse.len());
        let along_offsets = match self.sherman_morrison {
            None => intercept[0],
            Some(denominator) => {
                let terms = weights.iter().zip(&self.inverse).zip(&self.offsets);
                terms.map(|((value, inverse), offset)| value * inverse * offset).sum::<f64>()
                    / denominator
            }
        };
        update(weights, &self.inverse, &self.offsets, |value, inverse, offset| {
            (value - along_offsets * offset) * inverse
        });
        if self.sherman_morrison.is_none() {
            intercept[0] = intercept[0] * self.inverse_total - dot(&self.offsets, weights);
        }
        add_rest(line);
    }
}
