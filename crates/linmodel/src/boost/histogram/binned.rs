//! The training matrix as bin numbers, a byte a cell, made once for every fold and setting.

use std::borrow::Cow;

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::block::{BLOCK, Block, LANES, in_range};
use super::part::Part;
use super::reader::Reader;
use super::split::Split;
use super::tasks::in_round;
use super::variable::{ColumnGroup, Variable, Variables};
use crate::error::{Result, expect_at_most};
use crate::linalg::Features;
use crate::linalg::{level, parallel};

/// The dense variables whose histograms are made and searched together, within the first cache.
const VARIABLES_PER_PART: usize = 16;
/// Gradients are rounded to about 2^30 steps in all, and each row needs at least a few.
const MOST_ROWS: usize = 1 << 27;

pub(in crate::boost) struct Binned {
    pub rows: usize,
    pub columns: usize,
    pub variables: Vec<Variable>,
    pub parts: Vec<Part>,
    pub(super) blocks: Vec<Block>,
    dense: usize,
}

impl Binned {
    /// Rows of weight zero are binned too, but have no say in the thresholds.
    pub fn new(x: &Features, weights: &[f64], groups: &[ColumnGroup]) -> Result<Self> {
        let rows = x.rows();
        expect_at_most("rows to boost", rows, MOST_ROWS, "train on a sample of them")?;
        let Variables { all: variables, dense } = Variables::learn(x, weights, groups)?;
        let count = dense.div_ceil(VARIABLES_PER_PART);
        let dense_part = |part| part * dense / count..(part + 1) * dense / count;
        let mut parts: Vec<Part> =
            (0..count).map(|part| Part::new(&variables, dense_part(part))).collect();
        let mut sparse = Part::new(&variables, dense..variables.len());

        let reader = Reader::new(&variables, sparse.starts());
        let blocks = parallel::blocks(0..rows, BLOCK).collect();
        let blocks = parallel::map(blocks, f64::INFINITY, |rows| reader.read(x, rows));
        let blocks: Vec<Block> = blocks.into_iter().collect::<Result<_>>()?;
        if dense < variables.len() {
            let values: usize = blocks.iter().map(Block::sparse_values).sum();
            sparse.sparse_values_per_row = Some(values as f64 / rows as f64);
            parts.push(sparse);
        }
        Ok(Self { rows, columns: x.columns(), variables, parts, blocks, dense })
    }

    /// The length of an array over the rows.
    pub fn padded_rows(&self) -> usize {
        self.rows.next_multiple_of(LANES)
    }

    /// About how many bytes a pass over every variable reads.
    pub fn size(&self) -> usize {
        self.dense * self.rows
    }

    /// About how many cycles it takes to sum one part over so many rows and to search it.
    pub fn cycles_per_part(&self, rows: usize) -> f64 {
        self.parts.iter().map(|part| part.cycles(rows)).sum::<f64>() / self.parts.len() as f64
    }

    /// Each of a block's rows' bin of a variable.
    #[inline]
    pub(super) fn bins<'a>(&self, block: &'a Block, variable: usize) -> Cow<'a, [u8]> {
        match variable.checked_sub(self.dense) {
            Some(index) => block.expanded(index, self.variables[variable].zero_bin()),
            None => block.dense(variable).into(),
        }
    }

    /// Of the rows in leaf `from`, puts those that `split` moves in leaf `to`.
    pub fn apply(&self, split: &Split, from: u8, to: u8, leaves: &mut [u8]) {
        let blocks = leaves.chunks_mut(BLOCK).zip(&self.blocks).collect();
        in_round(blocks, (BLOCK / 8) as f64, |(leaves, block)| {
            let bins = self.bins(block, split.variable);
            dispatch!(level(), simd => for &range in &split.moved {
                for (leaves, bins) in leaves.chunks_exact_mut(LANES).zip(bins.chunks_exact(LANES)) {
                    let before = u8x64::from_slice(simd, leaves);
                    let moves = before.simd_eq(from) & in_range(simd, bins, range);
                    moves.select(u8x64::splat(simd, to), before).store_slice(leaves);
                }
            });
        });
    }
}
