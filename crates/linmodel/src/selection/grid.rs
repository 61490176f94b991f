//! The values of C that a search may try.

use crate::data::Scaling;
use crate::solver::Space;

/// How far C may move from where it is expected, in half decades.
const FARTHEST_STEP: i32 = 12;
/// How much further it may rise to free columns in small units.
const FARTHEST_FOR_UNITS: f64 = 40.0;
/// The first guess lies within so many half decades of 1, which keeps every step finite.
const FARTHEST_GUESS: f64 = 180.0;
/// No column counts for more than so many median ones, or one in huge units would stifle the others.
const LARGEST_VARIANCE: f64 = 20.0;

/// Half decades of C, numbered from a first guess.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    first: f64,
    /// The lowest and highest step.
    range: (i32, i32),
    /// The step at which the columns in the smallest units are as free as typical ones are at the first.
    pub(super) smallest_units: i32,
}

impl Grid {
    /// One value, for a C that is given or a model that has none.
    pub(crate) fn fixed(c: f64) -> Self {
        Self { first: c, range: (0, 0), smallest_units: 0 }
    }

    /// Starts at a penalty that is firm but not stifling, whatever the units of the columns and weights.
    pub(crate) fn new(space: &Space, evidence: Evidence, l1_ratio: f64) -> Self {
        let (moments, scales) = (&space.moments, &space.scales[..space.columns()]);
        let varying = || (0..scales.len()).filter(|&column| moments.variance(column) > 0.0);
        let mut variances: Vec<f64> =
            varying().map(|column| moments.variance(column) / scales[column].powi(2)).collect();
        if variances.is_empty() {
            return Self::fixed(1.0);
        }
        let cap = LARGEST_VARIANCE * lower_median(&mut variances);
        let row_variance: f64 = variances.iter().map(|variance| variance.min(cap)).sum();
        let for_l2 = 0.5 / row_variance;
        // An L1 penalty of 1/C just silences a column whose gradient is noise.
        let for_l1 = (variances.len() as f64 / (row_variance * evidence.observations)).sqrt()
            / evidence.slope;
        let c = evidence.per_weight * ((1.0 - l1_ratio) * for_l2 + l1_ratio * for_l1);
        let first = 10f64.powf(half_decades(c).clamp(-FARTHEST_GUESS, FARTHEST_GUESS) / 2.0);

        let natural = Scaling::Auto.scales(moments).unwrap_or_else(|_| scales.to_vec());
        let mut units: Vec<f64> =
            varying().map(|column| natural[column] / scales[column]).collect();
        let ratio = lower_median(&mut units) / units.iter().copied().fold(f64::INFINITY, f64::min);
        let smallest_units = half_decades(ratio * ratio).min(FARTHEST_FOR_UNITS) as i32;
        Self { first, range: (-FARTHEST_STEP, smallest_units + FARTHEST_STEP), smallest_units }
    }

    /// Without the steps above `c`.
    pub(crate) fn up_to(self, c: f64) -> Self {
        let last = (2.0 * (c / self.first).log10()).floor() as i32;
        Self { range: (self.range.0, last.clamp(self.range.0, self.range.1)), ..self }
    }

    pub(crate) fn c(&self, step: i32) -> f64 {
        self.first * 10f64.powf(f64::from(step) / 2.0)
    }

    pub(super) fn clamp(&self, step: i32) -> i32 {
        step.clamp(self.range.0, self.range.1)
    }
}

/// What the summed loss stands for.
#[derive(Clone, Copy)]
pub(crate) struct Evidence {
    pub observations: f64,
    /// The observations that a unit of weight in the sum is worth.
    pub per_weight: f64,
    /// The typical size of the loss's slope.
    pub slope: f64,
}

impl Evidence {
    /// For a sum of this total `weight` whose slopes are about 1.
    pub(crate) fn new(observations: f64, weight: f64) -> Self {
        Self { observations, per_weight: observations / weight, slope: 1.0 }
    }
}

/// Of two middle values the lower, so that one of two columns cannot set the scale by being huge.
fn lower_median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by((values.len() - 1) / 2, f64::total_cmp).1
}

fn half_decades(value: f64) -> f64 {
    (2.0 * value.log10()).round()
}
