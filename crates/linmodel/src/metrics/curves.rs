//! How well scores order one class above the rest.

use ndarray::{ArrayView1, Axis};
use rayon::slice::ParallelSliceMut;

use crate::data::{Labels, check_numbers};
use crate::error::{Result, expect_count};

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
    labels: &Labels,
    class: usize,
    scores: ArrayView1<f64>,
) -> Result<Option<Vec<CurvePoint>>> {
    let mut points = Vec::new();
    let totals = lower_threshold(labels, class, scores, |threshold, hits, false_alarms| {
        points.push(CurvePoint {
            threshold,
            false_positive_rate: false_alarms,
            recall: hits,
            precision: hits / (hits + false_alarms),
        });
    })?;
    Ok(totals.map(|(hits, false_alarms)| {
        for point in &mut points {
            point.false_positive_rate /= false_alarms;
            point.recall /= hits;
        }
        points
    }))
}

/// The chance that a row of `class` outscores a row of another class, a tie counting half.
///
/// `None` unless both sides have rows. Pass scores, since probabilities tie once they round to 0 or 1.
pub fn auc(labels: &Labels, class: usize, scores: ArrayView1<f64>) -> Result<Option<f64>> {
    // In units of the class's weight, since a product of two summed weights could overflow.
    let unit = labels.class_weights().get(class).copied().unwrap_or(0.0);
    let (mut area, mut last_hits, mut last_false_alarms) = (0.0, 0.0, 0.0);
    let totals = lower_threshold(labels, class, scores, |_, hits, false_alarms| {
        area += (false_alarms - last_false_alarms) * ((hits + last_hits) / unit / 2.0);
        (last_hits, last_false_alarms) = (hits, false_alarms);
    })?;
    Ok(totals.map(|(_, false_alarms)| (area / false_alarms).min(1.0)))
}

/// Visits each distinct score from the highest, with the weights of hits and false alarms so far.
/// Returns their totals, if neither is zero.
fn lower_threshold(
    labels: &Labels,
    class: usize,
    scores: ArrayView1<f64>,
    mut visit: impl FnMut(f64, f64, f64),
) -> Result<Option<(f64, f64)>> {
    expect_count("scores", labels.ids().len(), scores.len())?;
    check_numbers("scores", scores.insert_axis(Axis(1)))?;
    let mut rows: Vec<(f64, f64)> = labels
        .weighted_rows()
        .map(|(row, id, weight)| (scores[row], if id == class { weight } else { -weight }))
        .collect();
    rows.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));

    let (mut hits, mut false_alarms) = (0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        for (_, signed_weight) in tied {
            hits += signed_weight.max(0.0);
            false_alarms -= signed_weight.min(0.0);
        }
        visit(tied[0].0, hits, false_alarms);
    }
    Ok((hits > 0.0 && false_alarms > 0.0).then_some((hits, false_alarms)))
}
