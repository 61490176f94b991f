//! From the caller's matrix to bin numbers.

use std::ops::Range;

use ndarray::{ArrayView2, s};

use super::block::{Block, Entry, LANES, SparseBins};
use super::variable::Variable;
use crate::error::Result;
use crate::linalg::{Features, Storage, Stored, vectorized, with_view};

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

    /// Reads at most one block of rows, and fails if they hold a value that is not finite.
    pub fn read(&self, x: &Features, rows: Range<usize>) -> Result<Block> {
        let length = rows.len().next_multiple_of(LANES);
        // An odd number of cache lines, so that one row's variables do not compete for one set.
        let stride = length | LANES;
        let mut dense = Vec::with_capacity(self.zero_bins.len() * stride);
        self.zero_bins.iter().for_each(|&bin| dense.resize(dense.len() + stride, bin));
        let mut entries = Vec::new();
        let finite = match &x.0 {
            Storage::Dense(matrix) if self.sparse_starts.is_empty() => with_view!(matrix, view => {
                self.read_columns(view.slice(s![rows, ..]), stride, &mut dense)
            }),
            _ => self.read_rows(x, rows, stride, &mut dense, &mut entries),
        };
        if !finite {
            x.check_finite()?;
        }
        let sparse = (!self.sparse_starts.is_empty())
            .then(|| SparseBins::new(&entries, length, self.sparse_starts));
        Ok(Block { length, stride, dense, sparse: sparse.unwrap_or_default() })
    }

    /// Visits only the values that are not zero. Returns whether all are finite.
    fn read_rows(
        &self,
        x: &Features,
        rows: Range<usize>,
        stride: usize,
        dense: &mut [u8],
        entries: &mut Vec<Entry>,
    ) -> bool {
        let mut finite = true;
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
        finite
    }

    /// Bins a vector of rows at a time, without a branch. Returns whether all values are finite.
    fn read_columns<E: Stored>(&self, x: ArrayView2<E>, stride: usize, dense: &mut [u8]) -> bool {
        let mut finite = true;
        for (index, rows) in x.axis_chunks_iter(ndarray::Axis(0), LANES).enumerate() {
            finite &= rows.fold(true, |finite, value| finite & value.wide().is_finite());
            for (column, &role) in self.roles.iter().enumerate() {
                let (Role::Sets { variable, .. } | Role::Dense { variable, .. }) = role else {
                    continue;
                };
                let (column, mut values) = (rows.column(column), [0.0; LANES]);
                (0..column.len()).for_each(|row| values[row] = column[row].wide());
                let bins = &mut dense[variable as usize * stride + index * LANES..][..LANES];
                vectorized(
                    #[inline(always)]
                    || match role {
                        Role::Dense { thresholds, .. } => count_below(thresholds, &values, bins),
                        Role::Sets { bin, .. } => {
                            for (to, value) in bins.iter_mut().zip(values) {
                                *to = if value != 0.0 { bin } else { *to };
                            }
                        }
                        _ => {}
                    },
                );
            }
        }
        finite
    }
}

/// A binary search for each value, all in step, so that none waits for its own last comparison.
#[inline(always)]
fn count_below(thresholds: &[f64], values: &[f64; LANES], counts: &mut [u8]) {
    let Some(last) = thresholds.len().checked_sub(1) else { return };
    let (mut starts, mut size) = ([0_usize; LANES], thresholds.len() + 1);
    while size > 1 {
        let half = size / 2;
        for (start, &value) in starts.iter_mut().zip(values) {
            *start += half * usize::from(thresholds[(*start + half - 1).min(last)] < value);
        }
        size -= half;
    }
    counts.iter_mut().zip(starts).for_each(|(count, start)| *count = start as u8);
}
