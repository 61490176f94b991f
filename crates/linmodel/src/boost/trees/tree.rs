//! One tree, as the moves that take a row to its leaf.

use fearless_simd::{prelude::*, u8x64};
use serde::{Deserialize, Serialize};

use crate::boost::histogram::{Block, LANES, Variable, in_range};

/// A leaf's number fits in a byte.
pub(super) const MAX_LEAVES: usize = 256;

/// Rows in leaf `from` whose bin of a variable lies in a range go to leaf `to`.
///
/// A split is one move or, for a set of levels, several that differ only in their range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Written", into = "Written")]
pub struct Move {
    /// The leaf that is split.
    pub from: u8,
    /// The new leaf.
    pub to: u8,
    /// A position in [`Trees::variables`](super::Trees::variables).
    pub variable: u32,
    /// The first and last bin that move.
    pub bins: [u8; 2],
}

type Written = (u8, u8, u32, u8, u8);

impl From<Written> for Move {
    fn from((from, to, variable, first, last): Written) -> Self {
        Self { from, to, variable, bins: [first, last] }
    }
}

impl From<Move> for Written {
    fn from(Move { from, to, variable, bins: [first, last] }: Move) -> Self {
        (from, to, variable, first, last)
    }
}

/// Every row starts in leaf 0, makes the moves in order, and gets the value of the leaf where it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tree {
    /// The score that it adds to.
    pub output: usize,
    /// Each split makes the next leaf.
    pub moves: Vec<Move>,
    /// Of each leaf.
    pub values: Vec<f32>,
    /// How much of the training data each leaf held, as its summed curvature.
    pub weights: Vec<f32>,
}

impl Tree {
    /// The moves of each split.
    pub fn splits(&self) -> impl DoubleEndedIterator<Item = &[Move]> {
        self.moves.chunk_by(|a, b| a.to == b.to)
    }

    /// The values of the leaves, in a table that any byte may index.
    #[inline(always)]
    pub(super) fn value_table(&self) -> [f32; MAX_LEAVES] {
        let mut table = [0.0; MAX_LEAVES];
        table[..self.values.len()].copy_from_slice(&self.values);
        table
    }

    /// Why this cannot be a tree on these variables, if it cannot.
    pub(super) fn fault(&self, variables: &[Variable]) -> Option<&'static str> {
        let leaves = self.splits().count() + 1;
        let makes_next_leaf = |(moves, leaf): (&[Move], usize)| {
            let Move { from, to, variable, .. } = moves[0];
            let agree = moves.iter().all(|other| (other.from, other.variable) == (from, variable));
            usize::from(to) == leaf && from < to && agree
        };
        let has_its_bins = |step: &Move| {
            let (variable, [first, last]) = (variables.get(step.variable as usize), step.bins);
            first <= last && variable.is_some_and(|variable| usize::from(last) < variable.bins())
        };
        if !self.splits().zip(1..).all(makes_next_leaf) {
            Some("each split must move rows from one earlier leaf to the next new one")
        } else if !self.moves.iter().all(has_its_bins) {
            Some("a move must name a variable and a range of its bins")
        } else if self.values.len() != leaves || !self.values.iter().all(|value| value.is_finite())
        {
            Some("a tree needs a finite value for each leaf")
        } else if self.weights.len() != leaves
            || !self.weights.iter().all(|&weight| weight.is_finite() && weight > 0.0)
        {
            Some("a tree needs a positive weight for each leaf")
        } else {
            None
        }
    }

    /// The leaves of `N` vectors of rows, from row `first` of a block whose variables are all dense.
    ///
    /// Every row is put to every move. That is more tests than a path has, but none of them branches.
    #[inline(always)]
    pub(super) fn leaves<S: Simd, const N: usize>(
        &self,
        simd: S,
        block: &Block,
        first: usize,
    ) -> [u8x64<S>; N] {
        let mut leaves = [u8x64::splat(simd, 0); N];
        for step in &self.moves {
            let bins = &block.dense(step.variable as usize)[first..][..N * LANES];
            let to = u8x64::splat(simd, step.to);
            for (leaves, bins) in leaves.iter_mut().zip(bins.chunks_exact(LANES)) {
                let moves = leaves.simd_eq(step.from) & in_range(simd, bins, step.bins);
                *leaves = moves.select(to, *leaves);
            }
        }
        leaves
    }
}
