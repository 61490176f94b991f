//! 95% intervals for the measures of a fixed model, over new samples of independent rows.
//!
//! Only the ratios of the weights count, so many copies of one row give no false certainty.

use ndarray::{ArrayView1, ArrayView2};

use super::curves::threshold_curve;
use super::estimate::{Estimate, Z_95};
use crate::data::Labels;
use crate::error::{Result, expect_count};

/// A weighted mean and its sampling variance.
#[derive(Clone, Copy, Debug)]
pub struct SampleMean {
    value: f64,
    variance: f64,
    /// Kish's effective number of rows.
    rows: f64,
}

impl SampleMean {
    /// Of `(value, weight)` pairs. `None` without any weight.
    pub fn new(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<Self> {
        let pairs: Vec<_> = pairs.into_iter().filter(|&(_, weight)| weight > 0.0).collect();
        let total: f64 = pairs.iter().map(|(_, weight)| weight).sum();
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            pairs.iter().map(|&(value, weight)| term(value, weight / total)).sum()
        };
        let value = pairs.iter().map(|(value, weight)| value * weight).sum::<f64>() / total;
        (total > 0.0).then(|| Self {
            value,
            variance: sum(&|each, share| (share * (each - value)).powi(2)),
            rows: sum(&|_, share| share * share).recip(),
        })
    }

    /// Wilson's interval for a mean between 0 and 1, with the number of rows that gives its variance.
    fn of_share(self) -> Estimate {
        let Self { value, variance, rows } = self;
        let spread = value * (1.0 - value);
        let rows = if variance > 0.0 && spread > 0.0 { spread / variance } else { rows };
        Estimate::wilson(value, rows)
    }

    /// Student's interval. `None` for fewer than two rows.
    pub fn symmetric(self) -> Option<Estimate> {
        let (value, half) = (self.value, self.half_width()?);
        Some(Estimate { value, low: value - half, high: value + half })
    }

    /// The same on the scale of the logarithm, for a mean of losses, which lean to the right.
    fn of_losses(self) -> Option<Estimate> {
        let (value, factor) = (self.value, (self.half_width()? / self.value).exp());
        factor.is_finite().then(|| Estimate { value, low: value / factor, high: value * factor })
    }

    fn half_width(self) -> Option<f64> {
        let (z, freedom) = (Z_95, self.rows - 1.0);
        // The Cornish-Fisher expansion of Student's quantile.
        let quantile = z
            + (z.powi(3) + z) / (4.0 * freedom)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom * freedom);
        (freedom.round() >= 1.0).then(|| quantile * (self.variance * self.rows / freedom).sqrt())
    }
}

/// The intervals of a classifier's measures; `None` where a measure or its spread is undefined.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of `Quality` and `Confusion`")]
pub struct ClassifierIntervals {
    pub accuracy: Option<Estimate>,
    pub balanced_accuracy: Option<Estimate>,
    pub log_loss: Option<Estimate>,
    pub precision: Vec<Option<Estimate>>,
    pub recall: Vec<Option<Estimate>>,
}

impl ClassifierIntervals {
    /// `log_probabilities` has a column for each class.
    pub fn new(
        labels: &Labels,
        predicted: &[u32],
        log_probabilities: ArrayView2<f64>,
    ) -> Result<Self> {
        expect_count("predictions", labels.ids().len(), predicted.len())?;
        crate::data::check_ids(predicted, labels.classes())?;
        labels.check_table("log-probabilities", log_probabilities)?;
        let mut by_label = vec![Vec::new(); labels.classes()];
        let mut by_prediction = by_label.clone();
        for (row, class, weight) in labels.weighted_rows() {
            let hit = (f64::from(predicted[row] as usize == class), weight);
            by_label[class].push(hit);
            by_prediction[predicted[row] as usize].push(hit);
        }
        let share = |hits: Vec<_>| SampleMean::new(hits).map(SampleMean::of_share);
        let accuracy = share(by_label.concat());
        let recall: Vec<_> = by_label.into_iter().map(share).collect();
        let losses = labels
            .weighted_rows()
            .map(|(row, class, weight)| (-log_probabilities[[row, class]], weight));
        Ok(Self {
            accuracy,
            balanced_accuracy: mean_of_independent(recall.iter().flatten().copied().collect()),
            log_loss: SampleMean::new(losses).and_then(SampleMean::of_losses),
            precision: by_prediction.into_iter().map(share).collect(),
            recall,
        })
    }
}

/// Joins the distances to the ends in quadrature (Zou and Donner's method).
fn mean_of_independent(parts: Vec<Estimate>) -> Option<Estimate> {
    let count = parts.len() as f64;
    let value = parts.iter().map(|part| part.value).sum::<f64>() / count;
    let reach = |end: fn(&Estimate) -> f64| {
        parts.iter().map(|part| (end(part) - part.value).powi(2)).sum::<f64>().sqrt() / count
    };
    let (low, high) = (value - reach(|part| part.low), value + reach(|part| part.high));
    (count > 0.0).then_some(Estimate { value, low, high })
}

/// The interval around `auc`, the mean area of each class of `scores` against the rest, from DeLong's variance.
pub fn auc_interval<'a>(
    labels: &Labels,
    auc: f64,
    scores: impl IntoIterator<Item = (usize, ArrayView1<'a, f64>)>,
) -> Result<Estimate> {
    let totals = labels.class_weights();
    let (mut influences, mut areas) = (vec![0.0; labels.ids().len()], 0.0);
    for (class, scores) in scores {
        let Some(curve) = threshold_curve(labels, class, scores)? else { continue };
        let others = totals.iter().sum::<f64>() - totals[class];
        // The share of the other side that a row beats, and the row's share of its own side.
        let place = |(row, own, weight): (usize, usize, f64)| {
            let at = curve.partition_point(|point| point.threshold > scores[row]);
            let around = curve[at.saturating_sub(1)..=at].iter();
            let (beaten, side) = match own == class {
                true => {
                    let ahead: f64 = around.map(|point| point.false_positive_rate / 2.0).sum();
                    (1.0 - ahead, totals[class])
                }
                false => (around.map(|point| point.recall / 2.0).sum(), others),
            };
            (row, beaten, weight / side)
        };
        let places: Vec<_> = labels.weighted_rows().map(place).collect();
        let area: f64 = places.iter().map(|(_, beaten, share)| beaten * share / 2.0).sum();
        places.iter().for_each(|&(row, beaten, share)| influences[row] += share * (beaten - area));
        areas += 1.0;
    }
    let variance = influences.iter().map(|influence| (influence / areas).powi(2)).sum();
    // Scores that make no mistake have no variance, and then the rarest class sets the width.
    let rows = labels.class_rows().into_iter().filter(|&rows| rows > 0).min().unwrap_or(1) as f64;
    let variance = if auc > 0.0 && auc < 1.0 - f64::EPSILON.sqrt() { variance } else { 0.0 };
    Ok(SampleMean { value: auc, variance, rows }.of_share())
}

/// The intervals of the root mean squared error and of R².
pub fn regression_intervals(
    targets: &[f64],
    predicted: &[f64],
    weights: Option<&[f64]>,
) -> Result<[Option<Estimate>; 2]> {
    super::regression::rmse(targets, predicted, weights)?;
    let mean = |value: &dyn Fn(usize) -> f64| {
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        SampleMean::new((0..targets.len()).map(|row| (value(row), weight(row))))
    };
    let error = |row: usize| (targets[row] - predicted[row]).powi(2);
    let rmse = mean(&error).and_then(SampleMean::of_losses).map(|squares| Estimate {
        value: squares.value.sqrt(),
        low: squares.low.sqrt(),
        high: squares.high.sqrt(),
    });
    let r_squared = || {
        let centre = mean(&|row| targets[row])?.value;
        let deviation = |row: usize| (targets[row] - centre).powi(2);
        let (errors, deviations) = (mean(&error)?.value, mean(&deviation)?.value);
        // The delta method, on the logarithm of the share left unexplained.
        let half = mean(&|row| error(row) / errors - deviation(row) / deviations)?.half_width()?;
        let [value, low, high] = [0.0, half, -half].map(|by| 1.0 - errors / deviations * by.exp());
        low.is_finite().then_some(Estimate { value, low, high })
    };
    Ok([rmse, r_squared()])
}
