//! Products with one row at a time, in any order.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::linalg::kernel;
use crate::linalg::{
    ColumnIndex, Features, Storage, Stored, level, vectorized, with_entries, with_view,
};

/// Values in one step of a dense product: four vectors, to hide the latency of addition.
const STEP: usize = 32;
const PREFETCH_BYTES: usize = 4096;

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

    #[inline]
    pub fn dot(&self, row: usize, weights: &[f64]) -> f64 {
        match &self.0.0 {
            Storage::Dense(dense) => with_view!(dense, view => {
                dense_dot(view.row(row).to_slice().unwrap_or_default(), weights, |value| value)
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

    /// `Σ inverse_penalties · row²`.
    pub fn squared_length(&self, row: usize, inverse_penalties: &[f64]) -> f64 {
        let mut length = 0.0;
        match &self.0.0 {
            Storage::Dense(dense) => with_view!(dense, view => {
                length = dense_dot(view.row(row).to_slice().unwrap_or_default(), inverse_penalties, |value| value * value)
            }),
            Storage::Sparse(_) => self.0.for_each_non_zero(row, |column, value| {
                length += inverse_penalties[column] * value * value
            }),
        }
        length
    }

    /// `weights += by · inverse_penalties · row`, column by column.
    #[inline]
    pub fn add(&self, row: usize, by: f64, inverse_penalties: &[f64], weights: &mut [f64]) {
        match &self.0.0 {
            Storage::Dense(dense) => with_view!(dense, view => {
                let values = view.row(row).to_slice().unwrap_or_default();
                vectorized(#[inline(always)] || {
                    for ((weight, value), inverse) in weights.iter_mut().zip(values).zip(inverse_penalties) {
                        *weight += by * inverse * value.wide();
                    }
                });
            }),
            Storage::Sparse(_) => self.0.for_each_in_row(row, |column, value| {
                weights[column] += by * inverse_penalties[column] * value;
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

/// `Σ term(values[i]) · weights[i]`.
fn dense_dot(values: &[impl Stored], weights: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    dispatch!(level(), simd => dense_dot_in(simd, values, &weights[..values.len()], &term))
}

#[inline(always)]
fn dense_dot_in<S: Simd>(
    simd: S,
    values: &[impl Stored],
    weights: &[f64],
    term: impl Fn(f64) -> f64,
) -> f64 {
    let (values, last_values) = values.as_chunks::<STEP>();
    let (weights, last_weights) = weights.as_chunks::<STEP>();
    let mut sums = [f64x8::splat(simd, 0.0); STEP / 8];
    for (values, weights) in values.iter().zip(weights) {
        for (vector, sum) in sums.iter_mut().enumerate() {
            let mut wide = [0.0; 8];
            wide.iter_mut()
                .zip(&values[8 * vector..])
                .for_each(|(wide, value)| *wide = term(value.wide()));
            let weights = f64x8::from_slice(simd, &weights[8 * vector..][..8]);
            *sum = f64x8::from_slice(simd, &wide).mul_add(weights, *sum);
        }
    }
    let rest: f64 = last_values
        .iter()
        .zip(last_weights)
        .map(|(value, weight)| term(value.wide()) * weight)
        .sum();
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest
}

/// Asks for the first page; the hardware follows on from there.
#[inline(always)]
pub(super) fn prefetch<T>(values: &[T]) {
    kernel::prefetch(values.as_ptr(), values.len().min(PREFETCH_BYTES / size_of::<T>()));
}
