//! The search for the best stump, shared by every booster.

use rayon::prelude::*;

use super::bins::{Binned, Pull, TILE};
use super::cuts::MAX_BINS;
use crate::linalg::vectorized;

/// A later split must beat an earlier one by this factor, so that rounding never breaks a tie.
const CLEARLY_BETTER: f64 = 1.0 + 1e-11;
/// A side lighter than this share of the whole is too little to give a region of its own.
const NEGLIGIBLE: f64 = 1e-6;
/// Additions that are worth a task of their own.
const TASK_SIZE: usize = 1 << 15;

/// A split of the rows at one threshold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub column: usize,
    /// The last bin of the lower side.
    pub bin: u8,
    /// The sums at or below the threshold, and above it.
    pub sides: [Pull; 2],
    merit: f64,
}

/// How much a constant on each side lowers the weighted squared error. For targets of ±1 this
/// is the Gini criterion.
#[inline(always)]
pub(super) fn least_squares([below, above]: [Pull; 2]) -> f64 {
    below.target * (below.target / below.weight) + above.target * (above.target / above.weight)
}

/// The split of the greatest positive `merit`; the first such, in a fixed order of columns.
/// `pulls` has one element for each row and an empty one after them.
pub(super) fn best_split(
    binned: &Binned,
    pulls: &[Pull],
    total: Pull,
    merit: impl Fn([Pull; 2]) -> f64 + Sync,
) -> Option<Split> {
    let lightest = NEGLIGIBLE * total.weight;
    let scan = |column: usize, running_sums: &[Pull], best: &mut Option<Split>| {
        let mut to_beat = best.map_or(0.0, |split| split.merit * CLEARLY_BETTER);
        let running_sums = &running_sums[..binned.cuts.of(column).len()];
        // Most columns have no better split, and a vector loop shows that quickly.
        let has_hope = vectorized(
            #[inline(always)]
            || {
                running_sums
                    .iter()
                    .fold(false, |any, &below| any | (merit([below, total - below]) > to_beat))
            },
        );
        if !has_hope {
            return;
        }
        for (bin, &below) in running_sums.iter().enumerate() {
            let sides = [below, total - below];
            let merit = merit(sides);
            if merit > to_beat && sides[0].weight > lightest && sides[1].weight > lightest {
                *best = Some(Split { column, bin: bin as u8, sides, merit });
                to_beat = merit * CLEARLY_BETTER;
            }
        }
    };
    let search_tile = |tile: usize| {
        let mut best = None;
        let columns = binned.tiled.iter().skip(tile * TILE);
        for (sums, &column) in binned.tile_histograms(tile, pulls).iter_mut().zip(columns) {
            let mut running = Pull::default();
            for sum in &mut sums[..binned.cuts.of(column).len()] {
                running += *sum;
                *sum = running;
            }
            scan(column, sums, &mut best);
        }
        best
    };
    let tasks = (binned.size() / TASK_SIZE).clamp(1, 64);
    let lists_per_task = binned.listed.len().div_ceil(tasks).max(1);
    let search_lists = |task: usize| {
        let (mut best, mut sums) = (None, [Pull::default(); MAX_BINS]);
        for listed in binned.listed.iter().skip(task * lists_per_task).take(lists_per_task) {
            binned.running_sums(listed, pulls, total, &mut sums);
            scan(listed.column, &sums, &mut best);
        }
        best
    };

    let tiles = binned.tiled.len().div_ceil(TILE);
    let parts = tiles + binned.listed.len().div_ceil(lists_per_task);
    let search = |part| {
        if part < tiles { search_tile(part) } else { search_lists(part - tiles) }
    };
    let found: Vec<_> =
        (0..parts).into_par_iter().with_min_len(parts.div_ceil(tasks).max(1)).map(search).collect();
    let better = |a: Split, b: Split| {
        if b.merit > a.merit * CLEARLY_BETTER { b } else { a }
    };
    found.into_iter().flatten().reduce(better)
}
