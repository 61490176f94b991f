//! The training matrix as bin numbers, laid out for summing a pair of numbers per row by bin.

use std::ops::{Add, AddAssign, Range, Sub};

use rayon::prelude::*;

use super::cuts::{Cuts, MAX_BINS};
use crate::error::{Result, expect_setting};
use crate::linalg::Features;

/// Full columns are stored this many abreast: their histograms fit in the first cache together,
/// and a repeated bin does not wait for its own last addition.
pub(super) const TILE: usize = 8;
/// A column with fewer non-zeros than this lists their rows instead. Lists jump about among the rows,
/// so they pay less once those outgrow the second cache.
const fn listed_density(rows: usize) -> f64 {
    if rows <= 1 << 16 { 0.65 } else { 0.25 }
}
/// Rows that are binned, and stored, together.
const BLOCK: usize = 2048;
/// Blocks of rows that one task adds to a histogram.
const BLOCKS_PER_TASK: usize = 32;

/// What a row, or a set of rows, asks of the next stump.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
pub(super) struct Pull {
    /// The weight times the value that the stump should take.
    pub target: f64,
    pub weight: f64,
}

impl Add for Pull {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { target: self.target + other.target, weight: self.weight + other.weight }
    }
}

impl Sub for Pull {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { target: self.target - other.target, weight: self.weight - other.weight }
    }
}

impl AddAssign for Pull {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

pub(super) type Histogram = [Pull; MAX_BINS];

/// A column of many zeros. Its rows outside the bin of zero are listed by bin, in fours.
pub(super) struct Listed {
    pub column: usize,
    zero_bin: u8,
    fours: Range<usize>,
}

pub(crate) struct Binned {
    pub rows: usize,
    pub cuts: Cuts,
    /// The full columns, in the order of their tiles.
    pub tiled: Vec<usize>,
    /// For each block of rows, one tile after another.
    blocks: Vec<Vec<[u8; TILE]>>,
    pub listed: Vec<Listed>,
    /// Four rows of one bin. The number `rows`, one past the last row, fills the gaps.
    fours: Vec<[u32; 4]>,
    bin_of_four: Vec<u8>,
}

/// A value of a listed column.
struct Entry {
    slot: u32,
    row_in_block: u16,
    bin: u8,
}

#[derive(Clone, Copy)]
enum Home {
    Constant,
    Tiled { slot: u32 },
    Listed { slot: u32, zero_bin: u8 },
}

impl Binned {
    pub fn new(x: &Features, weights: &[f64]) -> Result<Self> {
        let rows = x.rows() as f64;
        expect_setting(rows < u32::MAX.into(), "the number of rows", rows, "below 2^32 - 1")?;
        let cuts = Cuts::new(x, weights)?;
        let (mut tiled, mut listed) = (Vec::new(), Vec::new());
        let mut home = |column: usize| {
            if cuts.of(column).is_empty() {
                Home::Constant
            } else if cuts.densities[column] >= listed_density(x.rows()) {
                tiled.push(column);
                Home::Tiled { slot: tiled.len() as u32 - 1 }
            } else {
                let zero_bin = cuts.bin(column, 0.0);
                listed.push(Listed { column, zero_bin, fours: 0..0 });
                Home::Listed { slot: listed.len() as u32 - 1, zero_bin }
            }
        };
        let homes: Vec<Home> = (0..x.columns()).map(&mut home).collect();
        let (rows, fours, bin_of_four) = (x.rows(), Vec::new(), Vec::new());
        let mut binned = Self { rows, cuts, tiled, blocks: Vec::new(), listed, fours, bin_of_four };
        let blocks = (0..rows).into_par_iter().step_by(BLOCK);
        let (blocks, entries): (Vec<_>, Vec<_>) = blocks
            .map(|first| binned.read_block(x, &homes, first..rows.min(first + BLOCK)))
            .unzip();
        binned.blocks = blocks;
        binned.list(&entries);
        Ok(binned)
    }

    fn read_block(
        &self,
        x: &Features,
        homes: &[Home],
        rows: Range<usize>,
    ) -> (Vec<[u8; TILE]>, Vec<Entry>) {
        let length = rows.len();
        let mut tiles = Vec::with_capacity(self.tiled.len().div_ceil(TILE) * length);
        for columns in self.tiled.chunks(TILE) {
            let zero_bin = |lane| columns.get(lane).map_or(0, |&column| self.cuts.bin(column, 0.0));
            tiles.resize(tiles.len() + length, std::array::from_fn(zero_bin));
        }
        let mut entries = Vec::new();
        for (at, row) in rows.enumerate() {
            x.for_each_non_zero(row, |column, value| match homes[column] {
                Home::Constant => {}
                Home::Tiled { slot } => {
                    let (tile, lane) = (slot as usize / TILE, slot as usize % TILE);
                    tiles[tile * length + at][lane] = self.cuts.bin(column, value);
                }
                Home::Listed { slot, zero_bin } => {
                    let bin = self.cuts.bin(column, value);
                    if bin != zero_bin {
                        entries.push(Entry { slot, row_in_block: at as u16, bin });
                    }
                }
            });
        }
        (tiles, entries)
    }

    /// Sorts the entries of every block by column and bin, by counting.
    fn list(&mut self, blocks: &[Vec<Entry>]) {
        let mut first_bins = vec![0];
        for listed in &self.listed {
            first_bins
                .push(first_bins[first_bins.len() - 1] + self.cuts.of(listed.column).len() + 1);
        }
        let key = |entry: &Entry| first_bins[entry.slot as usize] + entry.bin as usize;
        let mut cursors = vec![0_usize; first_bins[self.listed.len()]];
        blocks.iter().flatten().for_each(|entry| cursors[key(entry)] += 1);

        for (listed, bins) in self.listed.iter_mut().zip(first_bins.windows(2)) {
            let start = self.bin_of_four.len();
            for (bin, cursor) in cursors[bins[0]..bins[1]].iter_mut().enumerate() {
                let count = std::mem::replace(cursor, 4 * self.bin_of_four.len());
                self.bin_of_four.extend(std::iter::repeat_n(bin as u8, count.div_ceil(4)));
            }
            listed.fours = start..self.bin_of_four.len();
        }
        self.fours = vec![[self.rows as u32; 4]; self.bin_of_four.len()];
        let places = self.fours.as_flattened_mut();
        for (block, entries) in blocks.iter().enumerate() {
            for entry in entries {
                let cursor = &mut cursors[key(entry)];
                places[*cursor] = (block * BLOCK) as u32 + u32::from(entry.row_in_block);
                *cursor += 1;
            }
        }
    }

    /// About how many additions one set of histograms takes.
    pub fn size(&self) -> usize {
        self.tiled.len() * self.rows + 4 * self.fours.len()
    }

    fn tile_in<'a>(&self, block: &'a [[u8; TILE]], tile: usize) -> &'a [[u8; TILE]] {
        let length = block.len() / self.tiled.len().div_ceil(TILE);
        &block[tile * length..][..length]
    }

    /// Sums `pulls` by bin for each column of a tile.
    pub fn tile_histograms(&self, tile: usize, pulls: &[Pull]) -> Vec<Histogram> {
        let sum = |(blocks, pulls): (&[Vec<[u8; TILE]>], &[Pull])| {
            let mut histograms = vec![[Pull::default(); MAX_BINS]; TILE];
            let lanes = &mut histograms[..TILE];
            for (block, pulls) in blocks.iter().zip(pulls.chunks(BLOCK)) {
                for (&bins, &pull) in self.tile_in(block, tile).iter().zip(pulls) {
                    for lane in 0..TILE {
                        lanes[lane][bins[lane] as usize] += pull;
                    }
                }
            }
            histograms
        };
        let tasks = self.blocks.par_chunks(BLOCKS_PER_TASK);
        let parts: Vec<_> = tasks.zip(pulls.par_chunks(BLOCKS_PER_TASK * BLOCK)).map(sum).collect();
        let add = |mut all: Vec<Histogram>, part: Vec<Histogram>| {
            let cells = all.as_flattened_mut().iter_mut().zip(part.as_flattened());
            cells.for_each(|(all, &part)| *all += part);
            all
        };
        parts.into_iter().reduce(add).unwrap_or_default()
    }

    /// Writes, for each bin of a listed column, the sum of `pulls` up to and including that bin.
    /// `pulls` has one more, empty, element than there are rows.
    pub fn running_sums(&self, listed: &Listed, pulls: &[Pull], total: Pull, sums: &mut Histogram) {
        let mut running = Pull::default();
        let bins = &self.bin_of_four[listed.fours.clone()];
        for (four, &bin) in self.fours[listed.fours.clone()].iter().zip(bins) {
            let [a, b, c, d] = four.map(|row| pulls[row as usize]);
            running += (a + b) + (c + d);
            sums[bin as usize] = running;
        }
        let zero_bin = listed.zero_bin as usize;
        sums[zero_bin] = zero_bin.checked_sub(1).map_or(Pull::default(), |before| sums[before]);
        let zeros = total - running;
        let last_bin = self.cuts.of(listed.column).len();
        sums[zero_bin..=last_bin].iter_mut().for_each(|sum| *sum += zeros);
    }

    /// Adds `values[0]` to the score of each row at or below `bin`, and `values[1]` to the rest.
    pub fn add_step(&self, column: usize, bin: u8, values: [f64; 2], scores: &mut [f64]) {
        let value = |of_row: u8| values[usize::from(of_row > bin)];
        if let Ok(slot) = self.tiled.binary_search(&column) {
            let blocks = scores.par_chunks_mut(BLOCK).zip(&self.blocks);
            blocks.with_min_len(BLOCKS_PER_TASK).for_each(|(scores, block)| {
                for (score, bins) in scores.iter_mut().zip(self.tile_in(block, slot / TILE)) {
                    *score += value(bins[slot % TILE]);
                }
            });
            return;
        }
        let listed = &self.listed[self.listed.partition_point(|listed| listed.column < column)];
        let at_zero = value(listed.zero_bin);
        scores.iter_mut().for_each(|score| *score += at_zero);
        for four in listed.fours.clone() {
            for &row in &self.fours[four] {
                if let Some(score) = scores.get_mut(row as usize) {
                    *score += value(self.bin_of_four[four]) - at_zero;
                }
            }
        }
    }
}
