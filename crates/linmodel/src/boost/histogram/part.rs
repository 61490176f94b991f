//! The layout of one histogram.

use std::ops::Range;
use std::sync::Mutex;

use super::gradients::Sums;
use super::variable::{MAX_BINS, Variable};

/// Clearing, accumulating, subtracting and searching twice.
const CYCLES_PER_CELL: f64 = 6.0;

/// Consecutive variables that share a histogram: a few dense ones, or all the sparse ones.
pub(in crate::boost) struct Part {
    pub(super) variables: Range<usize>,
    /// Where each variable starts in the histogram, and then where the last one ends.
    pub(super) bounds: Vec<usize>,
    /// The bin of zero of each variable, which for a sparse one is never summed.
    pub(super) zero_bins: Vec<u8>,
    /// How many of the variables are numbers, which come before categories.
    pub(super) numbers: usize,
    /// The positions of those with a bin for missing values.
    pub(super) with_missing: Vec<usize>,
    pub(super) sparse_values_per_row: Option<f64>,
    /// The histograms of finished trees. An allocator would give them back to the system after each.
    spare: Mutex<Vec<Vec<Sums>>>,
}

impl Part {
    pub(super) fn new(all: &[Variable], variables: Range<usize>) -> Self {
        let own = &all[variables.clone()];
        let mut bounds = vec![0];
        own.iter().for_each(|variable| bounds.push(bounds[bounds.len() - 1] + variable.bins()));
        let has_missing =
            |&at: &usize| matches!(own[at], Variable::Number { indicator: Some(_), .. });
        Self {
            variables,
            bounds,
            zero_bins: own.iter().map(Variable::zero_bin).collect(),
            numbers: own.partition_point(|variable| !variable.is_category()),
            with_missing: (0..own.len()).filter(has_missing).collect(),
            sparse_values_per_row: None,
            spare: Mutex::default(),
        }
    }

    /// A histogram of zeros, so padded that any byte may index the last variable.
    pub(super) fn zeros(&self) -> Vec<Sums> {
        let mut cells = self.spare.lock().ok().and_then(|mut all| all.pop()).unwrap_or_default();
        cells.clear();
        cells.resize(self.length() + MAX_BINS, Sums::default());
        cells
    }

    /// Keeps histograms for [`Self::zeros`].
    pub fn recycle(&self, histograms: Vec<Vec<Sums>>) {
        if let Ok(mut spare) = self.spare.lock() {
            spare.extend(histograms.into_iter().filter(|cells| !cells.is_empty()));
        }
    }

    pub(super) fn starts(&self) -> &[usize] {
        &self.bounds[..self.variables.len()]
    }

    /// The cells of the variables at these positions in the part.
    pub(super) fn cells(&self, positions: Range<usize>) -> Range<usize> {
        self.bounds[positions.start]..self.bounds[positions.end]
    }

    pub(super) fn length(&self) -> usize {
        self.bounds[self.variables.len()]
    }

    pub(super) fn additions(&self, rows: usize) -> f64 {
        rows as f64 * self.sparse_values_per_row.unwrap_or(self.variables.len() as f64)
    }

    /// About how many cycles it takes to make a histogram of so many rows, and to search it.
    pub fn cycles(&self, rows: usize) -> f64 {
        self.additions(rows) + CYCLES_PER_CELL * self.length() as f64
    }
}
