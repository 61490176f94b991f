//! The two products of a block of dense lines with a few models, tiled in registers.
//!
//! For a row-major matrix [`dots`] gives scores and [`combine`] gradients; for a column-major one
//! they swap. Neither packs its input, which a general matrix product would spend most time on.

#![allow(clippy::needless_range_loop, reason = "tiles are indexed in step, by constants")]

use fearless_simd::{dispatch, prelude::*};

use super::math::{convert, load, splat, store};
use super::panel::{Lines, Panel};
use super::prefetch::{Ahead, Prefetcher};
use super::{Real, Vector};
use crate::linalg::features::Stored;
use crate::linalg::simd::Level;

/// The most models that share one tile.
const TILE_MODELS: usize = 5;

/// Calls `$tile::<T, E, S, WIDTH, MODELS>` with the widest tile that fits in the registers.
/// Values narrower than `T` come with one model only.
macro_rules! widest_tile {
    ($tile:ident, $models:expr, $($argument:expr),*) => {{
        let many_registers = size_of::<S::u8s>() == 64 || cfg!(target_arch = "aarch64");
        match ($models, many_registers) {
            _ if size_of::<E>() < size_of::<T>() => $tile::<T, E, S, 4, 1>($($argument),*),
            (1, _) => $tile::<T, E, S, 4, 1>($($argument),*),
            (2, _) => $tile::<T, E, S, 4, 2>($($argument),*),
            (3, true) => $tile::<T, E, S, 4, 3>($($argument),*),
            (4, true) => $tile::<T, E, S, 4, 4>($($argument),*),
            (_, true) => $tile::<T, E, S, 4, 5>($($argument),*),
            (3, false) => $tile::<T, E, S, 2, 3>($($argument),*),
            (4, false) => $tile::<T, E, S, 2, 4>($($argument),*),
            (_, false) => $tile::<T, E, S, 2, 5>($($argument),*),
        }
    }};
}

/// The first model and the number of models of each tile, as even as can be, and its share of `ahead`.
#[inline(always)]
fn model_tiles(models: usize, ahead: Ahead) -> impl Iterator<Item = (usize, usize, Ahead)> {
    let tiles = models.div_ceil(TILE_MODELS);
    (0..tiles).map(move |tile| {
        let first = tile * models / tiles;
        (first, (tile + 1) * models / tiles - first, ahead.part(tile, tiles))
    })
}

/// `out[k][i] += lines[i] · models[k]`. The padding of `models` must be zero.
pub(crate) fn dots<T: Real, E: Stored>(
    level: Level,
    lines: Lines<'_, E>,
    models: Lines<'_, T>,
    ahead: Ahead,
    out: &mut Panel<T>,
) {
    dispatch!(level, simd => dots_in(simd, lines, models, ahead, out));
}

#[inline(always)]
fn dots_in<T: Real, E: Stored, S: Simd>(
    simd: S,
    lines: Lines<'_, E>,
    models: Lines<'_, T>,
    ahead: Ahead,
    out: &mut Panel<T>,
) {
    for (first, count, ahead) in model_tiles(models.count, ahead) {
        widest_tile!(dots_tile, count, simd, lines, models, first, ahead, out);
    }
}

#[inline(always)]
fn dots_tile<T: Real, E: Stored, S: Simd, const LINES: usize, const MODELS: usize>(
    simd: S,
    lines: Lines<'_, E>,
    models: Lines<'_, T>,
    first_model: usize,
    ahead: Ahead,
    out: &mut Panel<T>,
) {
    let lanes = Vector::<T, S>::LEN;
    let vectors = lines.len.div_ceil(lanes);
    let len = vectors * lanes;
    let mut weights = [&[][..]; MODELS];
    for (k, weights) in weights.iter_mut().enumerate() {
        *weights = models.line(first_model + k, len);
    }
    let mut prefetcher = ahead.over(lines.count.div_ceil(LINES) * vectors);
    for first in (0..lines.count).step_by(LINES) {
        // A short last tile repeats its last line; those results fall in the padding of `out`.
        let mut tile = [&[][..]; LINES];
        for (i, line) in tile.iter_mut().enumerate() {
            *line = lines.line((first + i).min(lines.count - 1), len);
        }
        let mut sums = [[splat::<T, S>(simd, 0.0); LINES]; MODELS];
        for vector in 0..vectors {
            prefetcher.turn();
            let mut values = [splat::<T, S>(simd, 0.0); LINES];
            for i in 0..LINES {
                values[i] = convert::<T, E, S>(simd, tile[i], vector * lanes);
            }
            for k in 0..MODELS {
                let weight = load(simd, weights[k], vector * lanes);
                for i in 0..LINES {
                    sums[k][i] = values[i].mul_add(weight, sums[k][i]);
                }
            }
        }
        for k in 0..MODELS {
            let totals = lane_totals::<T, S, LINES>(sums[k]);
            let out = &mut out.line_mut(first_model + k)[first..first + LINES];
            for i in 0..LINES {
                out[i] += totals[i];
            }
        }
    }
}

/// The sum of each vector's lanes. Folding vectors into each other halves the shuffles.
#[inline(always)]
fn lane_totals<T: Real, S: Simd, const N: usize>(mut vectors: [Vector<T, S>; N]) -> [T; N] {
    let lanes = Vector::<T, S>::LEN;
    let mut count = N;
    for _ in 0..lanes.ilog2() {
        for pair in 0..count.div_ceil(2) {
            let other = vectors[(2 * pair + 1).min(count - 1)];
            let (even, odd) = vectors[2 * pair].deinterleave(other);
            vectors[pair] = even + odd;
        }
        count = count.div_ceil(2);
    }
    let mut totals = [T::default(); N];
    for i in 0..N {
        totals[i] = vectors[i / lanes].as_slice()[i % lanes];
    }
    totals
}

/// `out[k] += Σ factors[k][i] lines[i]`, reading `group` lines side by side. The padding of `out`
/// takes whatever lies past the end of the lines.
pub(crate) fn combine<T: Real, E: Stored>(
    level: Level,
    lines: Lines<'_, E>,
    factors: Lines<'_, T>,
    group: usize,
    ahead: Ahead,
    out: &mut Panel<T>,
) {
    let groups = lines.count.div_ceil(group);
    for first in (0..lines.count).step_by(group) {
        let count = group.min(lines.count - first);
        let lines = Lines { values: &lines.values[first * lines.stride..], count, ..lines };
        let factors = Lines { values: &factors.values[first..], ..factors };
        let ahead = ahead.part(first / group, groups);
        dispatch!(level, simd => combine_in(simd, lines, factors, ahead, out));
    }
}

#[inline(always)]
fn combine_in<T: Real, E: Stored, S: Simd>(
    simd: S,
    lines: Lines<'_, E>,
    factors: Lines<'_, T>,
    ahead: Ahead,
    out: &mut Panel<T>,
) {
    for (first, count, ahead) in model_tiles(factors.count, ahead) {
        widest_tile!(combine_tile, count, simd, lines, factors, first, ahead, out);
    }
}

#[inline(always)]
fn combine_tile<T: Real, E: Stored, S: Simd, const VECTORS: usize, const MODELS: usize>(
    simd: S,
    lines: Lines<'_, E>,
    factors: Lines<'_, T>,
    first_model: usize,
    ahead: Ahead,
    out: &mut Panel<T>,
) {
    let lanes = Vector::<T, S>::LEN;
    let len = lines.len.next_multiple_of(lanes);
    let strips = len / (VECTORS * lanes) + len / lanes % VECTORS;
    let (mut at, ahead) = (0, &mut ahead.over(strips * lines.count));
    while at + VECTORS * lanes <= len {
        combine_strip::<T, E, S, VECTORS, MODELS>(
            simd,
            lines,
            factors,
            first_model,
            at,
            ahead,
            out,
        );
        at += VECTORS * lanes;
    }
    while at < len {
        combine_strip::<T, E, S, 1, MODELS>(simd, lines, factors, first_model, at, ahead, out);
        at += lanes;
    }
}

#[inline(always)]
fn combine_strip<T: Real, E: Stored, S: Simd, const VECTORS: usize, const MODELS: usize>(
    simd: S,
    lines: Lines<'_, E>,
    factors: Lines<'_, T>,
    first_model: usize,
    at: usize,
    prefetcher: &mut Prefetcher,
    out: &mut Panel<T>,
) {
    let lanes = Vector::<T, S>::LEN;
    let mut tile_factors = [&[][..]; MODELS];
    for (k, tile_factors) in tile_factors.iter_mut().enumerate() {
        *tile_factors = factors.line(first_model + k, lines.count);
    }
    let mut sums = [[splat::<T, S>(simd, 0.0); VECTORS]; MODELS];
    for i in 0..lines.count {
        prefetcher.turn();
        let strip = &lines.values[i * lines.stride + at..][..VECTORS * lanes];
        let mut values = [splat::<T, S>(simd, 0.0); VECTORS];
        for v in 0..VECTORS {
            values[v] = convert::<T, E, S>(simd, strip, v * lanes);
        }
        for k in 0..MODELS {
            let factor = Vector::<T, S>::splat(simd, tile_factors[k][i]);
            for v in 0..VECTORS {
                sums[k][v] = values[v].mul_add(factor, sums[k][v]);
            }
        }
    }
    for k in 0..MODELS {
        let out = &mut out.line_mut(first_model + k)[at..at + VECTORS * lanes];
        for v in 0..VECTORS {
            store::<T, S>(load(simd, out, v * lanes) + sums[k][v], out, v * lanes);
        }
    }
}
