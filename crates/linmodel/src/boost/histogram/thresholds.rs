//! Where a column of numbers is cut into bins.

use crate::linalg::ColumnSample;

/// A large data set puts at least this many rows in a bin, which spares rare words a bin for each
/// of their values.
const FEWEST_ROWS: usize = 8;
/// A small one asks for no more than one row in this many.
const FINEST_SHARE: usize = 512;

/// Among thousands of sparse columns, such as words, a bin takes this many times as many rows. Every
/// leaf pays for every bin, and what matters in a word is mostly whether it is there.
const COARSENING: usize = 8;

/// Halfway between all the column's values, or at quantiles if they would need more than `most`
/// bins. Zero has a bin of its own.
pub(super) fn thresholds(
    sample: &mut ColumnSample,
    most: usize,
    rows: usize,
    is_coarse: bool,
) -> Vec<f64> {
    let fewest = (rows / FINEST_SHARE).clamp(1, FEWEST_ROWS);
    if sample.non_zeros.len() < fewest {
        return Vec::new();
    }
    let fewest = if is_coarse { COARSENING * fewest } else { fewest };
    sample.non_zeros.sort_unstable_by(f64::total_cmp);
    let runs = sample.non_zeros.chunk_by(|a, b| a == b);
    let mut values: Vec<(f64, usize)> = runs.map(|run| (run[0], run.len())).collect();
    if sample.density < 1.0 {
        // Zero counts once, so a mostly empty column spends its bins on the values that it has.
        values.insert(values.partition_point(|&(value, _)| value < 0.0), (0.0, 1));
    }

    let mut thresholds = Vec::new();
    let mut remaining: usize = values.iter().map(|&(_, count)| count).sum();
    let mut filled = 0;
    for (at, neighbours) in values.windows(2).enumerate() {
        let [(value, count), (next, next_count)] = [neighbours[0], neighbours[1]];
        let bins = most - thresholds.len();
        let all_fit = values.len() - at <= bins;
        let fair_share = if all_fit { fewest } else { remaining.div_ceil(bins).max(fewest) };
        filled += count;
        if bins > 1 && (filled.max(next_count) >= fair_share || value == 0.0 || next == 0.0) {
            let halfway = value.midpoint(next);
            thresholds.push(if halfway < next { halfway } else { value });
            remaining -= std::mem::take(&mut filled);
        }
    }
    thresholds
}
