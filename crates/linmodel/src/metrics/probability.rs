//! How good probabilities are. Every table has a row for each label and a column for each class.

use ndarray::ArrayView2;

use crate::data::{Labels, weighted_mean};
use crate::error::Result;
use crate::linalg::argmax;

const RELIABILITY_BINS: usize = 10;

/// The rows whose probability falls in one tenth of the range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReliabilityBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them for which the prediction came true.
    pub observed: f64,
    /// Their summed weight.
    pub weight: f64,
}

/// The mean of `-ln p(label)`, unclipped, from [`Link::log_probabilities`](crate::Link::log_probabilities).
pub fn log_loss(labels: &Labels, log_probabilities: ArrayView2<f64>) -> Result<f64> {
    labels.check_table("log-probabilities", log_probabilities)?;
    labels.mean(|row, class| -log_probabilities[[row, class]])
}

/// The mean squared error of the probabilities: of the positive one for two classes, summed over more.
pub fn brier_score(labels: &Labels, probabilities: ArrayView2<f64>) -> Result<f64> {
    labels.check_table("probabilities", probabilities)?;
    let summed = labels.mean(|row, class| {
        probabilities
            .row(row)
            .iter()
            .enumerate()
            .map(|(k, p)| (p - f64::from(k == class)).powi(2))
            .sum()
    })?;
    Ok(if labels.classes() == 2 { summed / 2.0 } else { summed })
}

/// Predicted against observed frequency in ten equal bins, without the empty ones.
///
/// It follows the positive class of two, and the likeliest class of more.
pub fn reliability_curve(
    labels: &Labels,
    probabilities: ArrayView2<f64>,
) -> Result<Vec<ReliabilityBin>> {
    labels.check_table("probabilities", probabilities)?;
    let mut bins = vec![ReliabilityBin::default(); RELIABILITY_BINS];
    for (row, class, weight) in labels.weighted_rows() {
        let followed = if labels.classes() == 2 { 1 } else { argmax(probabilities.row(row)) };
        let probability = probabilities[[row, followed]];
        let bin =
            &mut bins[((probability * RELIABILITY_BINS as f64) as usize).min(RELIABILITY_BINS - 1)];
        bin.predicted += weight * probability;
        bin.observed += weight * f64::from(class == followed);
        bin.weight += weight;
    }
    bins.retain(|bin| bin.weight > 0.0);
    for bin in &mut bins {
        bin.predicted /= bin.weight;
        bin.observed /= bin.weight;
    }
    Ok(bins)
}

/// The weighted mean gap between predicted and observed frequency along a [`reliability_curve`].
pub fn calibration_error(curve: &[ReliabilityBin]) -> Result<f64> {
    weighted_mean(curve.iter().map(|bin| ((bin.predicted - bin.observed).abs(), bin.weight)))
}
