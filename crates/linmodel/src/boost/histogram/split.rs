//! A division of some rows in two.

use super::block::BinRange;
use super::gradients::Sums;

/// A division of a leaf's rows by their bins of one variable.
#[derive(Clone, Debug)]
pub(in crate::boost) struct Split {
    pub variable: usize,
    /// The bins whose rows move to a new leaf. Of a number, one range: those above a threshold.
    pub moved: Vec<BinRange>,
    /// The sums of the rows that stay, and of those that move.
    pub sides: [Sums; 2],
    pub gain: f32,
}

impl Split {
    /// The first of the best.
    pub fn best(splits: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        splits
            .into_iter()
            .flatten()
            .reduce(|best, next| if next.gain > best.gain { next } else { best })
    }
}
