//! The two products of a block of sparse rows with a few models.
//!
//! The models' coefficients for one column lie side by side, so a stored value costs one cache line
//! and one vector operation for up to sixteen models.

use std::ops::Range;

use super::Real;
use super::panel::{Lines, Panel};
use super::prefetch::prefetch;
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

/// Entries that one turn of a loop takes, so that none waits for the sum of the one before.
const UNROLLED: usize = 4;

/// The entries of some rows, and where each row ends among them.
struct Rows<'a, I, V> {
    ends: &'a [usize],
    indices: &'a [I],
    values: &'a [V],
}

impl<'a, I, V> Rows<'a, I, V> {
    #[inline(always)]
    fn row(&self, row: usize) -> (&'a [I], &'a [V]) {
        let span = self.ends[row]..self.ends[row + 1];
        (&self.indices[span.clone()], &self.values[span])
    }
}

/// The entries of `rows`, and the places among those at which the rows begin and end.
fn locate(csr: &CsrView<'_>, rows: Range<usize>) -> (Range<usize>, Vec<usize>) {
    let ends = (rows.start..=rows.end).map(|end| csr.span(rows.start..end).len());
    (csr.span(rows.clone()), ends.collect())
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
    let (span, ends) = locate(csr, rows);
    with_entries!(csr, indices, values => {
        let rows = Rows { ends: &ends, indices: &indices[span.clone()], values: &values[span] };
        gather_rows(&rows, weights, scores)
    });
}

#[inline(never)]
fn gather_rows<T: Real>(
    rows: &Rows<'_, impl ColumnIndex, impl Stored>,
    weights: &Panel<T>,
    scores: &mut Panel<T>,
) {
    at_interleaving!(gather_at, scores.lines().count, rows, weights, scores);
}

#[inline(always)]
fn gather_at<T: Real, const WIDTH: usize>(
    rows: &Rows<'_, impl ColumnIndex, impl Stored>,
    weights: &Panel<T>,
    scores: &mut Panel<T>,
) {
    let (models, stride) = (scores.lines().count, scores.stride());
    for (group, scores) in scores.values_mut().chunks_mut(WIDTH * stride).enumerate() {
        let (weights, _) = weights.line(group).as_chunks::<WIDTH>();
        for row in 0..rows.ends.len() - 1 {
            let (indices, values) = rows.row(row);
            let totals = row_dot(indices, values, weights);
            for (model, total) in (0..models - group * WIDTH).zip(totals) {
                scores[model * stride + row] += total;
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
    // Wide sums have no registers to spare for more than two.
    let running = if WIDTH == 1 { UNROLLED } else { 2 };
    let mut sums = [[T::default(); WIDTH]; UNROLLED];
    let (indices, values) = (indices.chunks_exact(running), values.chunks_exact(running));
    for (index, value) in indices.remainder().iter().zip(values.remainder()) {
        add_scaled(&mut sums[0], T::of(value.wide()), weights[index.get()]);
    }
    for (indices, values) in indices.zip(values) {
        for at in 0..running {
            add_scaled(&mut sums[at], T::of(values[at].wide()), weights[indices[at].get()]);
        }
    }
    let mut total = sums[0];
    sums[1..running].iter().for_each(|&sum| add_scaled(&mut total, T::of(1.0), sum));
    total
}

/// `sums[k] += Σ factors[k][i] row i`. Meanwhile it fetches as many entries again from after the
/// rows, which are the next block's.
pub(crate) fn scatter<T: Real>(
    csr: &CsrView<'_>,
    rows: Range<usize>,
    factors: Lines<'_, T>,
    sums: &mut Panel<T>,
) {
    let (span, ends) = locate(csr, rows);
    with_entries!(csr, indices, values => {
        let rows = Rows { ends: &ends, indices: &indices[span.clone()], values: &values[span] };
        scatter_rows(&rows, factors, sums)
    });
}

/// The same with the squares of the rows' values.
pub(crate) fn scatter_squares<T: Real>(
    csr: &CsrView<'_>,
    rows: Range<usize>,
    factors: Lines<'_, T>,
    sums: &mut Panel<T>,
) {
    let (span, ends) = locate(csr, rows);
    with_entries!(csr, indices, values => {
        let squares: Vec<_> = values[span.clone()].iter().map(|value| T::of(value.wide().powi(2))).collect();
        scatter_rows(&Rows { ends: &ends, indices: &indices[span], values: &squares }, factors, sums)
    });
}

#[inline(never)]
fn scatter_rows<T: Real>(
    rows: &Rows<'_, impl ColumnIndex, impl Stored>,
    factors: Lines<'_, T>,
    sums: &mut Panel<T>,
) {
    at_interleaving!(scatter_at, factors.count, rows, factors, sums);
}

#[inline(always)]
fn scatter_at<T: Real, const WIDTH: usize>(
    rows: &Rows<'_, impl ColumnIndex, impl Stored>,
    factors: Lines<'_, T>,
    sums: &mut Panel<T>,
) {
    let unrolled = if WIDTH == 1 { UNROLLED } else { 1 };
    for first in (0..factors.count).step_by(WIDTH) {
        let (sums, _) = sums.line_mut(first / WIDTH).as_chunks_mut::<WIDTH>();
        for row in 0..rows.ends.len() - 1 {
            let (indices, values) = rows.row(row);
            if first == 0 {
                prefetch(indices.as_ptr().wrapping_add(rows.indices.len()), indices.len());
                prefetch(values.as_ptr().wrapping_add(rows.values.len()), values.len());
            }
            let mut row_factors = [T::default(); WIDTH];
            for (factor, model) in row_factors.iter_mut().zip(first..factors.count) {
                *factor = factors.values[model * factors.stride + row];
            }
            if row_factors == [T::default(); WIDTH] {
                continue;
            }
            let (indices, values) = (indices.chunks_exact(unrolled), values.chunks_exact(unrolled));
            for (index, value) in indices.remainder().iter().zip(values.remainder()) {
                add_scaled(&mut sums[index.get()], T::of(value.wide()), row_factors);
            }
            for (indices, values) in indices.zip(values) {
                for at in 0..unrolled {
                    add_scaled(&mut sums[indices[at].get()], T::of(values[at].wide()), row_factors);
                }
            }
        }
    }
}
