//! The elastic-net penalty.

use super::space::Space;
use crate::linalg::kernel::vector::{add_product, sum_of};

/// The penalty `Σ l1 |s w| + l2 (s w)² / 2`, where `s` is the scale of a column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Penalty {
    pub l1: f64,
    pub l2: f64,
}

impl Penalty {
    /// The penalty beside a summed loss, at the usual inverse strength `c`.
    pub(crate) fn new(c: f64, l1_ratio: f64) -> Self {
        Self { l1: l1_ratio / c, l2: (1.0 - l1_ratio) / c }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        Self { l1: factor * self.l1, l2: factor * self.l2 }
    }

    pub(crate) fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

/// A penalty spelled out for the coordinates.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strengths {
    pub penalty: Penalty,
    /// For all outputs; empty without an L1 term.
    pub l1: Vec<f64>,
    /// For one output.
    pub l2: Vec<f64>,
}

impl Strengths {
    pub(crate) fn new(space: &Space, penalty: Penalty) -> Self {
        let l1 = || space.scales.iter().map(|scale| penalty.l1 * scale).collect::<Vec<_>>();
        Self {
            penalty,
            l1: if penalty.l1 > 0.0 { l1().repeat(space.outputs) } else { Vec::new() },
            l2: space.scales.iter().map(|scale| penalty.l2 * scale * scale).collect(),
        }
    }

    pub(crate) fn has_l1(&self) -> bool {
        !self.l1.is_empty()
    }

    /// Shifts each column's weights in all outputs alike to where an L1 penalty is least.
    pub(super) fn shift_to_least(&self, values: &mut [f64], stride: usize) {
        let mut weights = Vec::new();
        for column in 0..stride - 1 {
            weights.clear();
            weights.extend(values[column..].iter().step_by(stride));
            let ratio = self.l2[column] / self.l1[column];
            let pull: f64 = weights
                .iter()
                .map(
                    |&weight| {
                        if weight == 0.0 { 0.0 } else { 1f64.copysign(weight) + ratio * weight }
                    },
                )
                .sum();
            if pull.abs() <= weights.iter().filter(|&&weight| weight == 0.0).count() as f64 {
                continue;
            }
            weights.sort_unstable_by(f64::total_cmp);
            let (count, total) = (weights.len() as f64, weights.iter().sum::<f64>());
            // The shift at which the penalty is level, if `below` weights lay below it.
            let level = |below: usize| (total + (count - 2.0 * below as f64) / ratio) / count;
            let below = (1..weights.len())
                .find(|&below| level(below) <= weights[below] || level(below).is_nan());
            let below = below.unwrap_or(weights.len());
            let shift = level(below).max(weights[below - 1]);
            values[column..].iter_mut().step_by(stride).for_each(|value| *value -= shift);
        }
    }

    /// The penalty at `values`. The gradient of its L2 term is added to `gradient`.
    pub(super) fn apply(&self, space: &Space, values: &[f64], gradient: &mut [f64]) -> f64 {
        let of_l2 = space.each_output(gradient, |output, gradient| {
            let values = &values[output * space.stride()..];
            add_product(gradient, 1.0, &self.l2, values);
            sum_of(&self.l2, values, |l2, value| 0.5 * l2 * value * value)
        });
        of_l2.iter().sum::<f64>() + sum_of(&self.l1, values, |l1, value| l1 * value.abs())
    }
}
