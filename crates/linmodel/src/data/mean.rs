//! Means and quantiles of what may be empty.

use crate::error::{Error, Result};

/// The mean of `(value, weight)` pairs.
pub(crate) fn weighted_mean(pairs: impl Iterator<Item = (f64, f64)>) -> Result<f64> {
    let (sum, total) = pairs
        .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + weight * value, total + weight));
    ratio(sum, total).ok_or(Error::NothingToMeasure)
}

pub(crate) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// The value nearest to that `share` of the way up, or the higher of two; 0 if there is none.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}
