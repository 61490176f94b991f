//! Learning to rank: queries, pairwise losses and metrics.

mod fenwick;
mod metrics;
mod pairs;
mod queries;

pub use metrics::{Gain, Metric, PerQuery};
pub use pairs::{EXACT_PAIRS, Pairs, SAMPLED_PAIRS_PER_ROW};
pub use queries::Queries;

use crate::error::{Error, Result, expect_count};

/// Fails unless there is a finite grade or score for each of `rows` rows.
fn expect_finite(what: &'static str, values: &[f64], rows: usize) -> Result<()> {
    expect_count(what, rows, values.len())?;
    match values.iter().position(|value| !value.is_finite()) {
        Some(row) => Err(Error::NonFiniteTarget {
            row,
            value: values[row],
        }),
        None => Ok(()),
    }
}

pub(crate) fn row_weights(weights: Option<&[f64]>, rows: usize) -> Result<Vec<f64>> {
    let weights = weights.map_or_else(|| vec![1.0; rows], <[f64]>::to_vec);
    expect_count("weights", rows, weights.len())?;
    match weights
        .iter()
        .position(|weight| !(0.0..f64::INFINITY).contains(weight))
    {
        Some(row) => Err(Error::BadWeight {
            row,
            value: weights[row],
        }),
        None => Ok(weights),
    }
}

pub(crate) fn weighted_slopes(
    loss: &dyn alpha_loss::MarginLoss,
    margins: &mut [f64],
    weights: &[f64],
) -> f64 {
    let mut total = 0.0;
    for (margin, weight) in margins.iter_mut().zip(weights) {
        let at = loss.at(*margin);
        total += weight * at.value;
        *margin = weight * at.slope;
    }
    total
}

/// A number in `[0, 1)` that looks random and depends on `key` alone (SplitMix64's mixer).
pub(crate) fn scatter(key: u64) -> f64 {
    let mut bits = key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 11) as f64 / (1u64 << 53) as f64
}
