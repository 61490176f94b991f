//! Weighted first and second moments of the columns of a dense block.

use fearless_simd::{dispatch, prelude::*};

use super::math::{convert, load, splat, store};
use super::panel::{Lines, Panel};
use super::prefetch::{Ahead, Prefetcher};
use super::{Real, Vector};
use crate::linalg::features::Stored;
use crate::linalg::simd::Level;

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
pub(crate) fn of_rows<T: Real, E: Stored>(
    level: Level,
    rows: Lines<'_, E>,
    weights: &[T],
    shifts: &[T],
    ahead: Ahead,
    sums: &mut Panel<T>,
) {
    dispatch!(level, simd => of_rows_in(simd, rows, weights, shifts, ahead, sums));
}

#[inline(always)]
fn of_rows_in<T: Real, E: Stored, S: Simd>(
    simd: S,
    rows: Lines<'_, E>,
    weights: &[T],
    shifts: &[T],
    ahead: Ahead,
    out: &mut Panel<T>,
) {
    const STRIP: usize = 4;
    let lanes = Vector::<T, S>::LEN;
    let vectors = rows.len.div_ceil(lanes);
    let (whole, weights) = (vectors / STRIP, &weights[..rows.count]);
    let ahead = &mut ahead.over((whole + vectors % STRIP) * rows.count);
    for strip in 0..whole {
        of_strip::<T, E, S, STRIP>(simd, rows, weights, shifts, strip * STRIP * lanes, ahead, out);
    }
    for vector in whole * STRIP..vectors {
        of_strip::<T, E, S, 1>(simd, rows, weights, shifts, vector * lanes, ahead, out);
    }
}

/// Several vectors of columns abreast, so that no sum waits for its own last addition.
#[inline(always)]
fn of_strip<T: Real, E: Stored, S: Simd, const VECTORS: usize>(
    simd: S,
    rows: Lines<'_, E>,
    weights: &[T],
    shifts: &[T],
    at: usize,
    prefetcher: &mut Prefetcher,
    out: &mut Panel<T>,
) {
    let lanes = Vector::<T, S>::LEN;
    let shifts = &shifts[at..][..VECTORS * lanes];
    let mut sums = [[splat::<T, S>(simd, 0.0); MOMENTS]; VECTORS];
    for (row, &weight) in weights.iter().enumerate() {
        prefetcher.turn();
        let values = &rows.values[row * rows.stride + at..][..VECTORS * lanes];
        for (vector, sums) in sums.iter_mut().enumerate() {
            let value = convert::<T, E, S>(simd, values, vector * lanes);
            let shift = load(simd, shifts, vector * lanes);
            add_terms::<T, S>(sums, Vector::<T, S>::splat(simd, weight), value, shift);
        }
    }
    for (vector, sums) in sums.into_iter().enumerate() {
        let at = at + vector * lanes;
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
