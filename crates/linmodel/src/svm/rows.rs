//! Products with one row at a time, in any order.

use crate::features::{ColumnIndex, Features, Storage, Stored, with_entries, with_view};
use crate::kernel::vectorized;

/// Independent sums in a dense product, enough to fill the widest vectors four times.
const LANES: usize = 32;

/// A matrix whose rows are slices.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a>(Features<'a>);

impl<'a> Rows<'a> {
    /// `None` if the values of a dense row are not adjacent.
    pub fn new(x: Features<'a>) -> Option<Self> {
        let adjacent = match &x.0 {
            Storage::Dense(dense) => {
                with_view!(dense, view => view.ncols() < 2 || view.strides()[1] == 1)
            }
            Storage::Sparse(_) => true,
        };
        adjacent.then_some(Self(x))
    }

    pub fn features(&self) -> &Features<'a> {
        &self.0
    }

    #[inline]
    pub fn dot(&self, row: usize, weights: &[f64]) -> f64 {
        match &self.0.0 {
            Storage::Dense(dense) => with_view!(dense, view => {
                dense_dot(view.row(row).to_slice().unwrap_or_default(), weights)
            }),
            Storage::Sparse(csr) => with_entries!(csr, indices, values => {
                let span = csr.span(row..row + 1);
                let mut sums = [0.0; 2];
                for (index, value) in indices[span.clone()].iter().zip(&values[span]) {
                    sums = [sums[1], sums[0] + value.wide() * weights[index.get()]];
                }
                sums[0] + sums[1]
            }),
        }
    }

    /// `weights += by · stretches · row`, column by column.
    #[inline]
    pub fn add(&self, row: usize, by: f64, stretches: &[f64], weights: &mut [f64]) {
        match &self.0.0 {
            Storage::Dense(dense) => with_view!(dense, view => {
                let values = view.row(row).to_slice().unwrap_or_default();
                vectorized(#[inline(always)] || {
                    for ((weight, value), stretch) in weights.iter_mut().zip(values).zip(stretches) {
                        *weight += by * stretch * value.wide();
                    }
                });
            }),
            Storage::Sparse(_) => self.0.for_each_in_row(row, |column, value| {
                weights[column] += by * stretches[column] * value;
            }),
        }
    }

    /// Starts loading a row that will soon be needed; the processor cannot guess a shuffled order.
    #[inline]
    pub fn prefetch(&self, row: usize) {
        match &self.0.0 {
            Storage::Dense(dense) => {
                with_view!(dense, view => prefetch(view.row(row).to_slice().unwrap_or_default()))
            }
            Storage::Sparse(csr) => with_entries!(csr, indices, values => {
                let span = csr.span(row..row + 1);
                prefetch(&indices[span.clone()]);
                prefetch(&values[span]);
            }),
        }
    }
}

fn dense_dot(values: &[impl Stored], weights: &[f64]) -> f64 {
    vectorized(
        #[inline(always)]
        || {
            let ((values, last_values), (weights, last_weights)) =
                (values.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
            let mut sums = [0.0; LANES];
            for (values, weights) in values.iter().zip(weights) {
                for lane in 0..LANES {
                    sums[lane] += values[lane].wide() * weights[lane];
                }
            }
            for ((sum, value), weight) in sums.iter_mut().zip(last_values).zip(last_weights) {
                *sum += value.wide() * weight;
            }
            for half in [16, 8, 4, 2, 1] {
                for lane in 0..half {
                    sums[lane] += sums[lane + half];
                }
            }
            sums[0]
        },
    )
}

/// Asks for the first few cache lines; the hardware follows on from there.
#[inline(always)]
pub(super) fn prefetch<T>(values: &[T]) {
    for _value in values.iter().step_by(64 / size_of::<T>()).take(8) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch has no effect but on the cache.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(_value).cast());
        }
    }
}
