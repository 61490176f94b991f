//! The histograms of some variables, over the rows on one side of a split.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{dispatch, mask16x32, prelude::*, u8x64, u16x32};

use super::binned::Binned;
use super::block::{BLOCK, Block, LANES, in_range};
use super::gradients::{Gradients, Sums};
use super::part::Part;
use super::split::Split;
use super::tasks::in_round;
use super::variable::MAX_BINS;
use crate::linalg::level;

/// Variables are summed this many abreast, so that a repeated bin need not wait for its last sum.
const ABREAST: usize = 4;
/// A task adds at least this many values for each cell of the histogram that it must clear and merge.
const ADDITIONS_PER_CELL: f64 = 16.0;
/// The rows of a leaf are counted in this many vectors, spread evenly.
const COUNTED_VECTORS: usize = 64;

/// The sums of each bin of a part's variables. For a number they are cumulative.
pub(in crate::boost) type Histogram = Vec<Sums>;

/// The rows to sum over.
#[derive(Clone, Copy)]
pub(in crate::boost) struct Rows<'a> {
    /// `None` is all of them.
    side: Option<Side<'a>>,
    pub total: Sums,
    /// About how many they are.
    pub count: usize,
}

#[derive(Clone, Copy)]
struct Side<'a> {
    leaves: &'a [u8],
    leaf: u8,
    split: &'a Split,
    moved: bool,
}

impl<'a> Rows<'a> {
    pub fn all(gradients: &Gradients) -> Self {
        let count = gradients.active.iter().map(|bits| bits.count_ones() as usize).sum();
        Self { side: None, total: gradients.total, count }
    }

    /// The side of a leaf's split that seems to have fewer rows. The guess affects only speed.
    pub fn smaller_side(
        binned: &Binned,
        gradients: &Gradients,
        leaves: &'a [u8],
        leaf: u8,
        split: &'a Split,
    ) -> Self {
        let (mut all, mut moved) = (0, 0);
        let block_step = binned.blocks.len().div_ceil(COUNTED_VECTORS / 4);
        let step = (gradients.active.len() / block_step).div_ceil(COUNTED_VECTORS).max(1);
        for (index, block) in binned.blocks.iter().enumerate().step_by(block_step) {
            let (bins, first) = (binned.bins(block, split.variable), index * BLOCK);
            dispatch!(level(), simd => for at in (0..block.length).step_by(step * LANES) {
                let members = in_leaf(simd, &leaves[first + at..], leaf)
                    & gradients.active[(first + at) / LANES];
                all += members.count_ones() as usize;
                moved += (members & moves(simd, split, &bins[at..])).count_ones() as usize;
            });
        }
        let count = moved.min(all - moved) * step * block_step;
        let moved = 2 * moved <= all;
        let total = split.sides[usize::from(moved)];
        Self { side: Some(Side { leaves, leaf, split, moved }), total, count }
    }

    /// Whether these are the rows that a split moves.
    pub fn are_moved(&self) -> bool {
        self.side.is_some_and(|side| side.moved)
    }

    /// Lists those of one block that have anything to add.
    fn list<'b>(
        &self,
        binned: &Binned,
        gradients: &Gradients,
        index: usize,
        list: &'b mut [u16],
    ) -> &'b [u16] {
        let (block, first) = (&binned.blocks[index], index * BLOCK);
        let active = &gradients.active[first / LANES..][..block.length / LANES];
        let side = self.side.map(|side| (side, binned.bins(block, side.split.variable)));
        let mut count = 0;
        dispatch!(level(), simd => {
            let mut numbers = u16x32::from_fn(simd, |lane| lane as u16);
            for (vector, &active) in active.iter().enumerate() {
                let (at, mut bits) = (vector * LANES, active);
                if let Some((side, bins)) = &side {
                    let others = if side.moved { 0 } else { u64::MAX };
                    bits &= in_leaf(simd, &side.leaves[first + at..], side.leaf)
                        & (moves(simd, side.split, &bins[at..]) ^ others);
                }
                for half in [bits as u32, (bits >> 32) as u32] {
                    let chosen = numbers.compress(mask16x32::from_bitmask(simd, half.into()));
                    chosen.store_slice(&mut list[count..count + LANES / 2]);
                    count += half.count_ones() as usize;
                    numbers += (LANES / 2) as u16;
                }
            }
        });
        &list[..count]
    }
}

#[inline(always)]
fn in_leaf<S: Simd>(simd: S, leaves: &[u8], leaf: u8) -> u64 {
    u8x64::from_slice(simd, &leaves[..LANES]).simd_eq(leaf).to_bitmask()
}

#[inline(always)]
fn moves<S: Simd>(simd: S, split: &Split, bins: &[u8]) -> u64 {
    let mut bits = 0;
    for &range in &split.moved {
        bits |= in_range(simd, bins, range).to_bitmask();
    }
    bits
}

impl Part {
    /// A histogram for each of `sets`, in one pass over the data. Variables that are not `used` get
    /// empty ones.
    pub fn histograms(
        &self,
        binned: &Binned,
        gradients: &Gradients,
        used: &[bool],
        sets: &[Rows],
    ) -> Vec<Histogram> {
        let used = &used[self.variables.clone()];
        let dense = 0..if self.sparse_values_per_row.is_some() { 0 } else { used.len() };
        let dense: Vec<usize> = dense.filter(|&position| used[position]).collect();
        let sum_blocks = |blocks: Range<usize>| {
            let mut histograms: Vec<_> = sets.iter().map(|_| self.zeros()).collect();
            let mut list = [0; BLOCK + LANES];
            for index in blocks {
                let block = &binned.blocks[index];
                let of_rows = &gradients.rows[index * BLOCK..][..block.length];
                for (set, histogram) in sets.iter().zip(&mut histograms) {
                    let rows = set.list(binned, gradients, index, &mut list);
                    self.add(block, &dense, of_rows, rows, histogram);
                }
            }
            histograms
        };
        let overhead = ADDITIONS_PER_CELL * (sets.len() * self.length()) as f64;
        let additions = self.additions(sets.iter().map(|set| set.count).sum());
        let blocks = binned.blocks.len();
        let tasks = (additions / overhead) as usize;
        let tasks = tasks.min(2 * rayon::current_num_threads()).clamp(1, blocks);
        let of_tasks = in_round((0..tasks).collect(), additions / tasks as f64, |task| {
            sum_blocks(task * blocks / tasks..(task + 1) * blocks / tasks)
        });
        let merge = |mut all: Vec<Histogram>, more: Vec<Histogram>| {
            for (all, more) in all.iter_mut().zip(more) {
                all.iter_mut().zip(more).for_each(|(all, more)| *all += more);
            }
            all
        };
        let mut histograms = of_tasks.into_iter().reduce(merge).unwrap_or_default();
        for (histogram, set) in histograms.iter_mut().zip(sets) {
            histogram.truncate(self.length());
            self.accumulate(used, set.total, histogram);
        }
        histograms
    }

    fn add(&self, block: &Block, dense: &[usize], of_rows: &[Sums], rows: &[u16], to: &mut [Sums]) {
        if self.sparse_values_per_row.is_some() {
            for &row in rows {
                let sums = of_rows[usize::from(row)];
                block.sparse_cells(row.into()).iter().for_each(|&cell| to[cell as usize] += sums);
            }
        }
        for positions in dense.chunks(ABREAST) {
            match *positions {
                [a, b, c, d] => self.add_dense(block, [a, b, c, d], of_rows, rows, to),
                [a, b, c] => self.add_dense(block, [a, b, c], of_rows, rows, to),
                [a, b] => self.add_dense(block, [a, b], of_rows, rows, to),
                _ => self.add_dense(block, [positions[0]], of_rows, rows, to),
            }
        }
    }

    #[inline(never)]
    fn add_dense<const N: usize>(
        &self,
        block: &Block,
        positions: [usize; N],
        of_rows: &[Sums],
        rows: &[u16],
        histogram: &mut [Sums],
    ) {
        let histogram = Cell::from_mut(histogram).as_slice_of_cells();
        let (mut cells, mut bins) = ([&histogram[..MAX_BINS]; N], [&[][..]; N]);
        for lane in 0..N {
            cells[lane] = &histogram[self.bounds[positions[lane]]..][..MAX_BINS];
            bins[lane] = &block.dense(self.variables.start + positions[lane])[..of_rows.len()];
        }
        for &row in rows {
            let sums = of_rows[usize::from(row)];
            for lane in 0..N {
                let cell = &cells[lane][usize::from(bins[lane][usize::from(row)])];
                cell.set(cell.get() + sums);
            }
        }
    }

    /// Makes the sums of numbers cumulative, and gives the bin of zero the rows that are left over.
    fn accumulate(&self, used: &[bool], total: Sums, histogram: &mut [Sums]) {
        for position in 0..self.numbers {
            let cells = &mut histogram[self.cells(position..position + 1)];
            if !used[position] {
                cells.fill(Sums::default());
                continue;
            }
            let mut running = Sums::default();
            for cell in &mut *cells {
                running += *cell;
                *cell = running;
            }
            if running != total {
                let from_zero = &mut cells[self.zero_bins[position].into()..];
                from_zero.iter_mut().for_each(|cell| *cell += total - running);
            }
        }
    }
}
