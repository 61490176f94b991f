//! The proximal Newton step: the minimum of a quadratic model plus the L1 penalty.

use super::hessian::{Factor, Hessian, least_ridge};
use crate::linalg::Precision;
use crate::linalg::kernel::vector::{add_scaled, dot};

/// No factorisation tests the whole matrix, so its ridge is this many times the least.
const RIDGE_MARGIN: f64 = 10.0;

/// Rounds of sweeps and solves end when one adds less than this share to the gain.
const SMALL_GAIN: f64 = 0.01;
const MOST_ROUNDS: usize = 20;

/// A round has as many sweeps as cost about one factorisation, and at most so many of those.
const FEWEST_SWEEPS: usize = 3;
const COLUMNS_PER_SWEEP: usize = 20;
const MOST_SOLVES: usize = 4;

/// A [`Hessian`] with both triangles filled.
#[derive(Clone, Debug)]
pub(super) struct Lasso(Hessian);

/// The subproblem in the Hessian's scaled coordinates.
struct Subproblem<'a> {
    entries: &'a [f64],
    thresholds: Vec<f64>,
    values: Vec<f64>,
    /// The gradient of the quadratic at `values`.
    gradient: Vec<f64>,
}

impl Lasso {
    pub(super) fn new(mut hessian: Hessian, precision: Precision) -> Self {
        let order = hessian.scales.len();
        // Rounding errors must not leave the model without a minimum.
        let shrink = 1.0 - RIDGE_MARGIN * least_ridge(precision);
        for column in 0..order {
            for row in column + 1..order {
                hessian.entries[column * order + row] *= shrink;
                hessian.entries[row * order + column] = hessian.entries[column * order + row];
            }
        }
        Self(hessian)
    }

    /// `lineᵀ H line`.
    pub(super) fn curvature_along(&self, line: &[f64]) -> f64 {
        let Hessian { coordinates, scales, entries } = &self.0;
        let scaled: Vec<_> = coordinates
            .iter()
            .zip(scales)
            .map(|(&index, scale)| line[index as usize] / scale)
            .collect();
        let columns = entries.chunks(scaled.len().max(1)).zip(&scaled);
        columns
            .filter(|(_, value)| **value != 0.0)
            .map(|(column, value)| value * dot(column, &scaled))
            .sum()
    }

    /// Writes the `d` that minimises `gradient · d + dᵀ H d / (2 factor) + Σ l1 |point + d|`.
    pub(super) fn step(
        &self,
        point: &[f64],
        gradient: &[f64],
        l1: &[f64],
        factor: f64,
        step: &mut [f64],
    ) {
        let Hessian { coordinates, scales, entries } = &self.0;
        let places = || coordinates.iter().map(|&index| index as usize).zip(scales);
        let mut problem = Subproblem {
            entries,
            thresholds: places().map(|(index, scale)| factor * l1[index] * scale).collect(),
            values: places().map(|(index, scale)| point[index] / scale).collect(),
            gradient: places().map(|(index, scale)| factor * gradient[index] * scale).collect(),
        };
        problem.solve();
        step.fill(0.0);
        for ((index, scale), value) in places().zip(problem.values) {
            step[index] = value * scale - point[index];
        }
    }
}

impl Subproblem<'_> {
    /// Coordinate descent finds the support; exact solves on it cope with correlated columns.
    fn solve(&mut self) {
        let mut gained = 0.0;
        for _ in 0..MOST_ROUNDS {
            let sweeps = FEWEST_SWEEPS + self.values.len() / COLUMNS_PER_SWEEP;
            let descent: f64 = (0..sweeps).map(|_| self.sweep()).sum();
            let gain = descent + self.solve_on_support();
            gained += gain;
            if gain <= SMALL_GAIN * gained {
                break;
            }
        }
    }

    fn shift(&mut self, index: usize, to: f64) {
        let order = self.values.len();
        add_scaled(
            &mut self.gradient,
            to - self.values[index],
            &self.entries[index * order..][..order],
        );
        self.values[index] = to;
    }

    /// Minimises over each coordinate in turn, and returns a lower bound on the gain.
    fn sweep(&mut self) -> f64 {
        let mut gain = 0.0;
        for index in 0..self.values.len() {
            let (old, threshold) = (self.values[index], self.thresholds[index]);
            let free = old - self.gradient[index];
            let new = free - free.max(-threshold).min(threshold);
            if new != old {
                gain += 0.5 * (new - old) * (new - old);
                self.shift(index, new);
            }
        }
        gain
    }

    /// Moves towards the minimum under the present signs, dropping coordinates that reach zero.
    fn solve_on_support(&mut self) -> f64 {
        let (order, mut gain) = (self.values.len(), 0.0);
        for _ in 0..MOST_SOLVES {
            let in_support =
                |&index: &usize| self.values[index] != 0.0 || self.thresholds[index] == 0.0;
            let support: Vec<_> = (0..order).filter(in_support).collect();
            let entry = |column: usize| support.iter().map(move |&row| column * order + row);
            let matrix = || {
                support
                    .iter()
                    .flat_map(|&column| entry(column))
                    .map(|at| self.entries[at])
                    .collect()
            };
            let downhill = |&index: &usize| {
                -self.gradient[index] - self.thresholds[index].copysign(self.values[index])
            };
            let residual: Vec<_> = support.iter().map(downhill).collect();
            let mut step = residual.clone();
            Factor::new(support.len(), Precision::Double, matrix).solve(&mut step);

            let crossings = support.iter().zip(&step).filter_map(|(&index, step)| {
                let reach = -self.values[index] / step;
                (self.thresholds[index] > 0.0 && reach > 0.0 && reach < 1.0)
                    .then_some((reach, index))
            });
            let first = crossings.min_by(|a, b| a.0.total_cmp(&b.0));
            let length = first.map_or(1.0, |(reach, _)| reach);
            gain += length * (1.0 - 0.5 * length) * dot(&residual, &step);
            for (&index, step) in support.iter().zip(&step) {
                let vanishes = first.is_some_and(|(_, first)| first == index);
                self.shift(index, if vanishes { 0.0 } else { self.values[index] + length * step });
            }
            if first.is_none() {
                break;
            }
        }
        gain
    }
}
