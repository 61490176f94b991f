//! Row weights as numbers of observations, the unit of every limit on a leaf.

use crate::data::{ClassCounts, Labels};
use crate::error::{Error, Result, expect_count};
use crate::linalg::Features;

/// The weight of each row in observations. With `balanced`, every class has the same total.
pub(super) fn observations(x: &Features, labels: &Labels, balanced: bool) -> Result<Vec<f64>> {
    expect_count("labels", x.rows(), labels.ids().len())?;
    let totals = labels.class_weights();
    let present = totals.iter().filter(|&&total| total > 0.0).count();
    match present {
        _ if labels.ids().is_empty() => return Err(Error::NoRows),
        0 => return Err(Error::ZeroWeights),
        _ => {}
    }
    let mut counts = ClassCounts::of(labels);
    counts.learnable.fill(true);
    let (per_weight, mean_total) = (counts.evidence_per_weight(), counts.weight() / present as f64);
    let mut weights = vec![0.0; labels.ids().len()];
    for (row, class, weight) in labels.weighted_rows() {
        weights[row] =
            weight * per_weight * if balanced { mean_total / totals[class] } else { 1.0 };
    }
    Ok(weights)
}
