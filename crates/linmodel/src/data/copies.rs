//! Finds rows that are copies of earlier ones, so that no model is tested on a row that it was trained on.

use rayon::prelude::*;

use crate::error::Result;
use crate::linalg::{ColumnSample, Features, mix};

/// The values of each column from which its entropy is estimated.
const SAMPLED_VALUES: usize = 2048;
/// Equal rows that fill more than this share of the data are a cell of the table, such as all its empty texts.
/// They would swamp one fold and be missing from its model.
const LARGEST_SHARE: f64 = 0.1;

/// Each row of positive weight that repeats an earlier one, with that earlier row.
///
/// There are none if the columns have so few values that equal rows are to be expected by chance: new rows will
/// then equal old ones too, and to hold out all of a kind would hide what a model can fairly learn.
pub(super) fn find_copies(x: &Features, weights: &[f64]) -> Result<Vec<(usize, usize)>> {
    let fingerprint = |row: usize| {
        let mut sum = 0_u64;
        x.for_each_non_zero(row, |column, value| {
            sum = sum.wrapping_add(mix(value.to_bits() ^ mix(column as u64)));
        });
        (sum, row)
    };
    let rows = (0..x.rows()).into_par_iter().with_min_len(256).filter(|&row| weights[row] > 0.0);
    let mut fingerprints: Vec<(u64, usize)> = rows.map(fingerprint).collect();
    fingerprints.par_sort_unstable();

    let rows = fingerprints.len() as f64;
    let equal_rows = fingerprints.chunk_by(|a, b| a.0 == b.0);
    let copies: Vec<_> = equal_rows
        .filter(|equal| equal.len() as f64 <= LARGEST_SHARE * rows)
        .flat_map(|equal| equal[1..].iter().map(|&(_, row)| (row, equal[0].1)))
        .collect();
    if copies.is_empty() {
        return Ok(copies);
    }
    // The birthday bound: among this many pairs of rows, chance makes about `pairs / exp(entropy)` equal.
    let entropy: f64 = x.sample_columns(weights, SAMPLED_VALUES)?.iter().map(entropy).sum();
    Ok(if entropy > (rows * rows / 2.0).ln() { copies } else { Vec::new() })
}

fn entropy(ColumnSample { non_zeros, density }: &ColumnSample) -> f64 {
    let mut values = non_zeros.clone();
    values.sort_unstable_by(f64::total_cmp);
    let share = |equal: &[f64]| density * equal.len() as f64 / values.len() as f64;
    let shares = values.chunk_by(|a, b| a == b).map(share).chain([1.0 - density]);
    shares.filter(|&share| share > 0.0).map(|share| -share * share.ln()).sum()
}
