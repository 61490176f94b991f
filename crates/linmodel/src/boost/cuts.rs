//! The thresholds at which a stump may split each column.

use rayon::prelude::*;

use crate::error::Result;
use crate::linalg::{ColumnSample, Features};

/// A bin number fits in a byte.
pub(super) const MAX_BINS: usize = 256;
/// Thresholds come from about this many non-zero values of a column.
const SAMPLE: usize = 1 << 15;

/// Each column's thresholds: halfway between all its values, or at quantiles if it has many.
pub(super) struct Cuts {
    thresholds: Vec<f64>,
    starts: Vec<usize>,
    /// The share of each column that is not zero.
    pub densities: Vec<f64>,
}

impl Cuts {
    /// Rows of weight zero have no say.
    pub fn new(x: &Features, weights: &[f64]) -> Result<Self> {
        let mut samples = x.sample_columns(weights, SAMPLE)?;
        let columns = samples.par_iter_mut().map(thresholds);
        let (mut thresholds, mut starts) = (Vec::new(), vec![0]);
        for column in columns.collect::<Vec<_>>() {
            thresholds.extend(column);
            starts.push(thresholds.len());
        }
        let densities = samples.iter().map(|sample| sample.density).collect();
        Ok(Self { thresholds, starts, densities })
    }

    pub fn of(&self, column: usize) -> &[f64] {
        &self.thresholds[self.starts[column]..self.starts[column + 1]]
    }

    pub fn bin(&self, column: usize, value: f64) -> u8 {
        self.of(column).partition_point(|&threshold| threshold < value) as u8
    }
}

fn thresholds(sample: &mut ColumnSample) -> Vec<f64> {
    sample.non_zeros.sort_unstable_by(f64::total_cmp);
    let runs = sample.non_zeros.chunk_by(|a, b| a == b);
    let mut values: Vec<(f64, f64)> = runs.map(|run| (run[0], run.len() as f64)).collect();
    if sample.density < 1.0 {
        // Zero counts once, so a mostly empty column spends its bins on the values that it has.
        values.insert(values.partition_point(|&(value, _)| value < 0.0), (0.0, 1.0));
    }

    let mut thresholds = Vec::new();
    let mut remaining: f64 = values.iter().map(|&(_, count)| count).sum();
    let mut filled = 0.0;
    for (at, neighbours) in values.windows(2).enumerate() {
        let [(value, count), (next, next_count)] = [neighbours[0], neighbours[1]];
        let bins = MAX_BINS - thresholds.len();
        let fair_share = remaining / bins as f64;
        filled += count;
        let deserves_a_cut = filled >= fair_share || next_count >= fair_share;
        if bins > 1 && (values.len() - at <= bins || deserves_a_cut || value * next == 0.0) {
            let halfway = value.midpoint(next);
            thresholds.push(if halfway < next { halfway } else { value });
            remaining -= std::mem::take(&mut filled);
        }
    }
    thresholds
}
