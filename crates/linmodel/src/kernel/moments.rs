//! Weighted first and second moments of the columns of a dense block.

use fearless_simd::{dispatch, prelude::*};

use super::math::{load, splat, store};
use super::{Ahead, Level, Lines, Panel, Real, Vector};

/// `Σ v (x - shift)`, `Σ v (x - shift)²` and the weight of the non-zeros.
pub(crate) const MOMENTS: usize = 3;

#[inline(always)]
fn add_terms<T: Real, S: Simd>(
    sums: &mut [Vector<T, S>; MOMENTS],
    weight: Vector<T, S>,
    value: Vector<T, S>,
    shift: Vector<T, S>,
) {
    let deviation = value - shift;
    let weighted = weight * deviation;
    sums[0] += weighted;
    sums[1] = weighted.mul_add(deviation, sums[1]);
    sums[2] = value.simd_eq(T::default()).select(sums[2], sums[2] + weight);
}

/// Adds the moments to the lines of `sums`, given one line for each row.
pub(crate) fn of_rows<T: Real>(
    level: Level,
    rows: Lines<'_, T>,
    weights: &[T],
    shifts: &[T],
    ahead: Ahead,
    sums: &mut Panel<T>,
) {
    dispatch!(level, simd => of_rows_in(simd, rows, weights, shifts, ahead, sums));
}

#[inline(always)]
fn of_rows_in<T: Real, S: Simd>(
    simd: S,
    rows: Lines<'_, T>,
    weights: &[T],
    shifts: &[T],
    ahead: Ahead,
    out: &mut Panel<T>,
) {
    let mut prefetcher = ahead.over(rows.len.div_ceil(Vector::<T, S>::LEN) * rows.count);
    for at in (0..rows.len).step_by(Vector::<T, S>::LEN) {
        let shift = load(simd, shifts, at);
        let mut sums = [splat::<T, S>(simd, 0.0); MOMENTS];
        for (row, &weight) in weights[..rows.count].iter().enumerate() {
            prefetcher.turn();
            let value = load(simd, rows.values, row * rows.stride + at);
            add_terms::<T, S>(&mut sums, Vector::<T, S>::splat(simd, weight), value, shift);
        }
        for (moment, sum) in sums.into_iter().enumerate() {
            store::<T, S>(load(simd, out.line(moment), at) + sum, out.line_mut(moment), at);
        }
    }
}

/// The same, given one line for each column. The padding of `weights` must be zero.
pub(crate) fn of_columns<T: Real>(
    level: Level,
    columns: Lines<'_, T>,
    weights: &[T],
    shifts: &[T],
    sums: &mut Panel<T>,
) {
    dispatch!(level, simd => of_columns_in(simd, columns, weights, shifts, sums));
}

#[inline(always)]
fn of_columns_in<T: Real, S: Simd>(
    simd: S,
    columns: Lines<'_, T>,
    weights: &[T],
    shifts: &[T],
    out: &mut Panel<T>,
) {
    let lanes = Vector::<T, S>::LEN;
    let len = columns.len.next_multiple_of(lanes);
    for (column, &shift) in shifts[..columns.count].iter().enumerate() {
        let (values, shift) = (columns.line(column, len), Vector::<T, S>::splat(simd, shift));
        let mut sums = [splat::<T, S>(simd, 0.0); MOMENTS];
        for at in (0..len).step_by(lanes) {
            add_terms::<T, S>(&mut sums, load(simd, weights, at), load(simd, values, at), shift);
        }
        for (moment, sum) in sums.into_iter().enumerate() {
            out.line_mut(moment)[column] += sum.reduce_sum();
        }
    }
}
