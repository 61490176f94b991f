//! Means that may have nothing to average.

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
