//! How well scores order one class above the rest.

use ndarray::{ArrayView1, Axis};
use rayon::slice::ParallelSliceMut;

use super::{Truth, check_numbers};
use crate::Result;
use crate::error::expect_count;

/// The outcome of predicting the class for every score at or above a threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    /// The lowest score predicted as the class.
    pub threshold: f64,
    /// The share of other classes' rows that are predicted as the class.
    pub false_positive_rate: f64,
    /// The share of the class's rows that are found: the true-positive rate.
    pub recall: f64,
    /// The share of the predictions that are right.
    pub precision: f64,
}

/// The ROC and precision-recall curves of `class` against the rest: a point for each distinct score, highest first.
///
/// The ROC curve's origin is left out. `None` unless both sides have rows.
pub fn threshold_curve(
    truth: &Truth,
    class: usize,
    scores: ArrayView1<f64>,
) -> Result<Option<Vec<CurvePoint>>> {
    expect_count("scores", truth.ids().len(), scores.len())?;
    check_numbers("scores", scores.insert_axis(Axis(1)))?;
    let mut rows: Vec<(f64, f64)> = truth
        .weighted_rows()
        .map(|(row, id, weight)| (scores[row], if id == class { weight } else { -weight }))
        .collect();
    rows.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));

    let (mut hits, mut false_alarms) = (0.0, 0.0);
    let mut points = Vec::new();
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        for (_, signed_weight) in tied {
            hits += signed_weight.max(0.0);
            false_alarms -= signed_weight.min(0.0);
        }
        points.push(CurvePoint {
            threshold: tied[0].0,
            false_positive_rate: false_alarms,
            recall: hits,
            precision: hits / (hits + false_alarms),
        });
    }
    for point in &mut points {
        point.false_positive_rate /= false_alarms;
        point.recall /= hits;
    }
    Ok((hits > 0.0 && false_alarms > 0.0).then_some(points))
}

/// The chance that a row of `class` outscores a row of another class, a tie counting half.
///
/// `None` unless both sides have rows. Pass scores, since probabilities tie once they round to 0 or 1.
pub fn auc(truth: &Truth, class: usize, scores: ArrayView1<f64>) -> Result<Option<f64>> {
    Ok(threshold_curve(truth, class, scores)?.map(|points| {
        let (mut area, mut last_rate, mut last_recall) = (0.0, 0.0, 0.0);
        for point in points {
            area += (point.false_positive_rate - last_rate) * (point.recall + last_recall) / 2.0;
            (last_rate, last_recall) = (point.false_positive_rate, point.recall);
        }
        area
    }))
}
