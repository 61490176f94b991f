//! Measures of numeric predictions.

use ndarray::{Axis, aview1};

use crate::data::{check_numbers, check_weights, weighted_mean};
use crate::error::{Result, expect_count};

/// The root of the mean squared error.
pub fn rmse(labels: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    expect_count("predictions", labels.len(), predicted.len())?;
    check_weights(labels.len(), weights)?;
    check_numbers("targets", aview1(labels).insert_axis(Axis(1)))?;
    check_numbers("predictions", aview1(predicted).insert_axis(Axis(1)))?;
    let squares = labels.iter().zip(predicted).map(|(y, p)| (y - p).powi(2));
    Ok(weighted_mean(weigh(squares, weights))?.sqrt())
}

/// The share of the target's variance that the predictions explain; `None` if the target is constant.
pub fn r_squared(
    labels: &[f64],
    predicted: &[f64],
    weights: Option<&[f64]>,
) -> Result<Option<f64>> {
    let error = rmse(labels, predicted, weights)?;
    let values = || weigh(labels.iter().copied(), weights);
    // Measured from one of the values, so that a constant target has a variance of exactly zero.
    let origin = values().next().map_or(0.0, |(y, _)| y);
    let mean = weighted_mean(values().map(|(y, weight)| (y - origin, weight)))?;
    let variance =
        weighted_mean(values().map(|(y, weight)| ((y - origin - mean).powi(2), weight)))?;
    Ok((variance > 0.0).then(|| 1.0 - error * error / variance))
}

fn weigh(
    values: impl Iterator<Item = f64>,
    weights: Option<&[f64]>,
) -> impl Iterator<Item = (f64, f64)> {
    values
        .enumerate()
        .map(move |(row, value)| (value, weights.map_or(1.0, |weights| weights[row])))
        .filter(|&(_, weight)| weight > 0.0)
}
