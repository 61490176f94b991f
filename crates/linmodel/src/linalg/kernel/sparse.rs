//! The two products of a block of sparse rows with a few models.
//!
//! The models' coefficients for one column lie side by side, so a stored value costs one cache line
//! and one vector operation for up to sixteen models.

use std::ops::Range;

use super::Real;
use super::panel::Panel;
use crate::linalg::features::{ColumnIndex, CsrView, Stored, with_entries};
use crate::linalg::simd::vectorized;

/// How many models are interleaved in one line of coefficients.
pub(crate) fn interleaving(models: usize) -> usize {
    match models {
        0 | 1 => 1,
        2..=4 => 4,
        5..=8 => 8,
        _ => 16,
    }
}

/// Calls `$kernel::<T, WIDTH>` at the interleaving of `$models`.
macro_rules! at_interleaving {
    ($kernel:ident, $models:expr, $($argument:expr),*) => {
        match interleaving($models) {
            1 => $kernel::<T, 1>($($argument),*),
            4 => $kernel::<T, 4>($($argument),*),
            8 => vectorized(#[inline(always)] || $kernel::<T, 8>($($argument),*)),
            _ => vectorized(#[inline(always)] || $kernel::<T, 16>($($argument),*)),
        }
    };
}

/// `scores[k][i] += row i · weights[k]`.
pub(crate) fn gather<T: Real>(
    csr: &CsrView<'_>,
    rows: Range<usize>,
    weights: &Panel<T>,
    scores: &mut Panel<T>,
) {
    let models = scores.lines().count;
    at_interleaving!(gather_at, models, csr, rows, weights, scores);
}

#[inline(always)]
fn gather_at<T: Real, const WIDTH: usize>(
    csr: &CsrView<'_>,
    rows: Range<usize>,
    weights: &Panel<T>,
    scores: &mut Panel<T>,
) {
    let models = scores.lines().count;
    for first in (0..models).step_by(WIDTH) {
        let (weights, _) = weights.line(first / WIDTH).as_chunks::<WIDTH>();
        for (i, row) in rows.clone().enumerate() {
            let span = csr.span(row..row + 1);
            let totals = with_entries!(csr, indices, values => {
                row_dot(&indices[span.clone()], &values[span], weights)
            });
            for (model, total) in (first..models).zip(totals) {
                scores.line_mut(model)[i] += total;
            }
        }
    }
}

#[inline(always)]
fn add_scaled<T: Real, const WIDTH: usize>(sums: &mut [T; WIDTH], by: T, terms: [T; WIDTH]) {
    let mut updated = *sums;
    for k in 0..WIDTH {
        updated[k] += by * terms[k];
    }
    *sums = updated;
}

#[inline(always)]
fn row_dot<T: Real, const WIDTH: usize>(
    indices: &[impl ColumnIndex],
    values: &[impl Stored],
    weights: &[[T; WIDTH]],
) -> [T; WIDTH] {
    // Two running sums hide the latency of addition.
    let mut sums = [[T::default(); WIDTH]; 2];
    let (index_pairs, last_index) = indices.as_chunks::<2>();
    let (value_pairs, last_value) = values.as_chunks::<2>();
    for (indices, values) in index_pairs.iter().zip(value_pairs) {
        add_scaled(&mut sums[0], T::of(values[0].wide()), weights[indices[0].get()]);
        add_scaled(&mut sums[1], T::of(values[1].wide()), weights[indices[1].get()]);
    }
    if let ([index], [value]) = (last_index, last_value) {
        add_scaled(&mut sums[0], T::of(value.wide()), weights[index.get()]);
    }
    let [mut total, odd] = sums;
    add_scaled(&mut total, T::of(1.0), odd);
    total
}

/// `sums[k] += Σ factors[k][i] row i`.
pub(crate) fn scatter<T: Real>(
    csr: &CsrView<'_>,
    rows: Range<usize>,
    factors: &Panel<T>,
    sums: &mut Panel<T>,
) {
    let models = factors.lines().count;
    at_interleaving!(scatter_at, models, csr, rows, factors, sums);
}

#[inline(always)]
fn scatter_at<T: Real, const WIDTH: usize>(
    csr: &CsrView<'_>,
    rows: Range<usize>,
    factors: &Panel<T>,
    sums: &mut Panel<T>,
) {
    let models = factors.lines().count;
    for first in (0..models).step_by(WIDTH) {
        let (sums, _) = sums.line_mut(first / WIDTH).as_chunks_mut::<WIDTH>();
        for (i, row) in rows.clone().enumerate() {
            let mut row_factors = [T::default(); WIDTH];
            for (factor, model) in row_factors.iter_mut().zip(first..models) {
                *factor = factors.line(model)[i];
            }
            if row_factors == [T::default(); WIDTH] {
                continue;
            }
            let span = csr.span(row..row + 1);
            with_entries!(csr, indices, values => {
                for (index, value) in indices[span.clone()].iter().zip(&values[span]) {
                    add_scaled(&mut sums[index.get()], T::of(value.wide()), row_factors);
                }
            });
        }
    }
}
