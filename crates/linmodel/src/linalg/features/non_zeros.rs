//! A row as the values that it stands for, for methods that are not linear in them.

use std::ops::Range;

use super::csr::{ColumnIndex, with_entries};
use super::{Features, Storage};
use crate::error::Result;
use crate::linalg::hash::hash;
use crate::linalg::parallel::{self, Split};

/// Some of the values of one column.
pub(crate) struct ColumnSample {
    pub non_zeros: Vec<f64>,
    /// The share of the rows in which the column is not zero.
    pub density: f64,
}

impl Features<'_> {
    /// Visits each non-zero `(column, value)` of a row once, by increasing column.
    #[inline]
    pub fn for_each_non_zero(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        let mut visit = |column, value| {
            if value != 0.0 {
                visit(column, value);
            }
        };
        let in_order = match &self.0 {
            Storage::Dense(_) => true,
            Storage::Sparse(csr) => with_entries!(csr, indices, _values => {
                indices[csr.span(row..row + 1)].is_sorted_by(|a, b| a.get() < b.get())
            }),
        };
        if in_order {
            return self.for_each_in_row(row, visit);
        }
        let mut entries = Vec::new();
        self.for_each_in_row(row, |column, value| entries.push((column, value)));
        entries.sort_by_key(|&(column, _)| column);
        for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
            visit(repeats[0].0, repeats.iter().map(|&(_, value)| value).sum());
        }
    }

    /// About `size` non-zero values of each column, and all those of a rare column, from the rows
    /// of positive weight.
    pub(crate) fn sample_columns(&self, weights: &[f64], size: usize) -> Result<Vec<ColumnSample>> {
        let rows: Vec<usize> = (0..self.rows()).filter(|&row| weights[row] > 0.0).collect();
        let counts = self.count_non_zeros(weights)?;
        let rarest = counts.iter().copied().filter(|&count| count > 0).min().unwrap_or(0);
        let draw = |rows: &[usize]| {
            let mut kept = Vec::new();
            for &row in rows {
                let most = (size as f64 / hash(row as u64)) as usize;
                if most >= rarest {
                    self.for_each_non_zero(row, |column, value| {
                        if counts[column] <= most {
                            kept.push((column, value));
                        }
                    });
                }
            }
            kept
        };
        let empty = |&count: &usize| ColumnSample {
            non_zeros: Vec::with_capacity(count.min(size + size / 16)),
            density: count as f64 / rows.len() as f64,
        };
        let mut samples: Vec<ColumnSample> = counts.iter().map(empty).collect();
        for stretch in rows.chunks(4096) {
            let drawn = parallel::map(stretch.chunks(256).collect(), f64::INFINITY, draw);
            for (column, value) in drawn.into_iter().flatten() {
                samples[column].non_zeros.push(value);
            }
        }
        Ok(samples)
    }

    fn count_non_zeros(&self, weights: &[f64]) -> Result<Vec<usize>> {
        let count = |rows: Range<usize>| {
            let (mut counts, mut finite) = (vec![0; self.columns()], true);
            for row in rows {
                let counted = usize::from(weights[row] > 0.0);
                self.for_each_non_zero(row, |column, value| {
                    counts[column] += counted;
                    finite &= value.is_finite();
                });
            }
            if !finite {
                self.check_finite()?;
            }
            Ok(counts)
        };
        let add = |left: Result<Vec<usize>>, right: Result<Vec<usize>>| {
            Ok(left?.iter().zip(right?).map(|(left, right)| left + right).collect())
        };
        let split = Split::new(3.0 * self.stored() as f64, self.columns() as f64, 1);
        split.reduce(0..self.rows(), &count, &add)
    }
}
