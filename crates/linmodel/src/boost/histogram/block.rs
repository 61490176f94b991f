//! A few thousand rows as bin numbers, one variable after another.

use std::borrow::Cow;

use fearless_simd::{mask8x64, prelude::*, u8x64};

/// The rows of a full block. Their gradients and a few variables fit in the second cache.
pub(in crate::boost) const BLOCK: usize = 8192;
/// Rows are tested this many at a time, and every array over rows is padded to a multiple.
pub(in crate::boost) const LANES: usize = 64;

/// The values, and then zeros up to a multiple of [`LANES`].
pub(in crate::boost) fn padded(values: impl ExactSizeIterator<Item = f32>) -> Vec<f32> {
    let length = values.len().next_multiple_of(LANES);
    let mut all = Vec::with_capacity(length);
    all.extend(values);
    all.resize(length, 0.0);
    all
}

/// The first and last of some consecutive bins.
pub(in crate::boost) type BinRange = [u8; 2];

/// Which of the first [`LANES`] `bins` lie in a range.
#[inline(always)]
pub(in crate::boost) fn in_range<S: Simd>(
    simd: S,
    bins: &[u8],
    [first, last]: BinRange,
) -> mask8x64<S> {
    (u8x64::from_slice(simd, &bins[..LANES]) - first).simd_le(last - first)
}

/// A value of a sparse variable.
pub(super) struct Entry {
    pub variable: u32,
    pub row: u16,
    pub bin: u8,
}

/// The values of the sparse variables that lie outside the bin of zero: by row for histograms, and
/// by variable for splits.
#[derive(Default)]
pub(super) struct SparseBins {
    row_starts: Vec<usize>,
    /// Places in the histogram.
    cells: Vec<u32>,
    variable_starts: Vec<usize>,
    rows: Vec<u16>,
    bins: Vec<u8>,
}

impl SparseBins {
    /// `entries` are in the order of their rows.
    pub fn new(entries: &[Entry], length: usize, starts: &[usize]) -> Self {
        let starts_by = |count: usize, key: fn(&Entry) -> usize| {
            let mut starts = vec![0; count + 1];
            entries.iter().for_each(|entry| starts[key(entry)] += 1);
            starts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
            starts
        };
        let variable_starts = starts_by(starts.len(), |entry| entry.variable as usize);
        let (mut rows, mut bins) = (vec![0; entries.len()], vec![0; entries.len()]);
        let mut next = variable_starts.clone();
        for entry in entries {
            let place = &mut next[entry.variable as usize];
            (rows[*place], bins[*place]) = (entry.row, entry.bin);
            *place += 1;
        }
        let cell = |entry: &Entry| starts[entry.variable as usize] as u32 + u32::from(entry.bin);
        Self {
            row_starts: starts_by(length, |entry| entry.row.into()),
            cells: entries.iter().map(cell).collect(),
            variable_starts,
            rows,
            bins,
        }
    }
}

pub(in crate::boost) struct Block {
    /// The rows, with their padding.
    pub length: usize,
    pub(super) stride: usize,
    pub(super) dense: Vec<u8>,
    pub(super) sparse: SparseBins,
}

impl Block {
    /// Each row's bin of a dense variable.
    #[inline(always)]
    pub fn dense(&self, variable: usize) -> &[u8] {
        &self.dense[variable * self.stride..][..self.length]
    }

    /// Each row's bin of the sparse variable at `index` among those.
    pub(super) fn expanded(&self, index: usize, zero_bin: u8) -> Cow<'_, [u8]> {
        let SparseBins { variable_starts, rows, bins, .. } = &self.sparse;
        let mut all = vec![zero_bin; self.length];
        for at in variable_starts[index]..variable_starts[index + 1] {
            all[usize::from(rows[at])] = bins[at];
        }
        all.into()
    }

    /// The cells of the sparse variables' histogram that a row adds to.
    #[inline(always)]
    pub(super) fn sparse_cells(&self, row: usize) -> &[u32] {
        &self.sparse.cells[self.sparse.row_starts[row]..self.sparse.row_starts[row + 1]]
    }

    pub(super) fn sparse_values(&self) -> usize {
        self.sparse.cells.len()
    }
}
