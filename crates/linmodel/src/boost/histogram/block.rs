//! A few thousand rows as bin numbers, one variable after another.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{mask8x64, prelude::*, u8x64};

use super::Variable;
use crate::error::Result;
use crate::linalg::Features;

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

/// What a value that is not zero does to its variable.
#[derive(Clone, Copy)]
enum Role<'a> {
    Unused,
    Sets { variable: u32, bin: u8 },
    Dense { variable: u32, thresholds: &'a [f64] },
    Sparse { variable: u32, thresholds: &'a [f64], zero_bin: u8 },
}

/// Turns rows of a matrix into blocks.
pub(in crate::boost) struct Reader<'a> {
    /// Of each column, up to the last that is used.
    roles: Vec<Role<'a>>,
    /// Of each dense variable.
    zero_bins: Vec<u8>,
    /// Where each sparse variable starts in the histogram that they share.
    sparse_starts: &'a [usize],
}

impl<'a> Reader<'a> {
    /// The last variables are stored sparsely, one for each of `sparse_starts`.
    pub fn new(variables: &'a [Variable], sparse_starts: &'a [usize]) -> Self {
        let dense = variables.len() - sparse_starts.len();
        let last_column = variables.iter().flat_map(Variable::columns).max();
        let mut roles = vec![Role::Unused; last_column.map_or(0, |last| last + 1)];
        for (index, of) in variables.iter().enumerate() {
            let variable = index as u32;
            match *of {
                Variable::Category { column, levels } => {
                    for level in 0..levels {
                        roles[column + level] = Role::Sets { variable, bin: level as u8 + 1 };
                    }
                }
                Variable::Number { column, ref thresholds, indicator } => {
                    roles[column] = match index.checked_sub(dense).map(|index| index as u32) {
                        Some(variable) => {
                            Role::Sparse { variable, thresholds, zero_bin: of.zero_bin() }
                        }
                        None => Role::Dense { variable, thresholds },
                    };
                    if let Some(indicator) = indicator {
                        roles[indicator] = Role::Sets { variable, bin: (of.bins() - 1) as u8 };
                    }
                }
            }
        }
        let zero_bins = variables[..dense].iter().map(Variable::zero_bin).collect();
        Self { roles, zero_bins, sparse_starts }
    }

    /// Reads at most [`BLOCK`] rows, and fails if they hold a value that is not finite.
    pub fn read(&self, x: &Features, rows: Range<usize>) -> Result<Block> {
        let length = rows.len().next_multiple_of(LANES);
        // An odd number of cache lines, so that one row's variables do not compete for one set.
        let stride = length | LANES;
        let mut dense = Vec::with_capacity(self.zero_bins.len() * stride);
        self.zero_bins.iter().for_each(|&bin| dense.resize(dense.len() + stride, bin));
        let (mut entries, mut finite) = (Vec::new(), true);
        for (at, row) in rows.enumerate() {
            x.for_each_non_zero(row, |column, value| {
                finite &= value.is_finite();
                let bin_among = |cuts: &[f64]| cuts.partition_point(|&cut| cut < value) as u8;
                match *self.roles.get(column).unwrap_or(&Role::Unused) {
                    Role::Unused => {}
                    Role::Sets { variable, bin } => dense[variable as usize * stride + at] = bin,
                    Role::Dense { variable, thresholds } => {
                        dense[variable as usize * stride + at] = bin_among(thresholds);
                    }
                    Role::Sparse { variable, thresholds, zero_bin } => {
                        let bin = bin_among(thresholds);
                        if bin != zero_bin {
                            entries.push(Entry { variable, row: at as u16, bin });
                        }
                    }
                }
            });
        }
        if !finite {
            x.check_finite()?;
        }
        let sparse = (!self.sparse_starts.is_empty())
            .then(|| SparseBins::new(&entries, length, self.sparse_starts));
        Ok(Block { length, stride, dense, sparse: sparse.unwrap_or_default() })
    }
}

struct Entry {
    variable: u32,
    row: u16,
    bin: u8,
}

/// The values of the sparse variables that lie outside the bin of zero: by row for histograms, and
/// by variable for splits.
#[derive(Default)]
struct SparseBins {
    row_starts: Vec<usize>,
    /// Places in the histogram.
    cells: Vec<u32>,
    variable_starts: Vec<usize>,
    rows: Vec<u16>,
    bins: Vec<u8>,
}

impl SparseBins {
    /// `entries` are in the order of their rows.
    fn new(entries: &[Entry], length: usize, starts: &[usize]) -> Self {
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
    stride: usize,
    dense: Vec<u8>,
    sparse: SparseBins,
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
