//! Features that are known by number, as in svmlight.

use serde::{Deserialize, Serialize};

use super::require;
use crate::{Csr, Result, limits};

/// Below this, unused indices cost too little to leave out.
const FEW_COLUMNS: usize = 1 << 16;

/// The index in the file of each feature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Indices {
    /// Every index from `first` on.
    Range {
        /// 0 or 1.
        first: u32,
        /// The number of features.
        count: usize,
    },
    /// Rising indices, for hashed features that use few of those possible.
    List(Vec<u32>),
}

impl Indices {
    /// From a matrix whose columns are the file's indices.
    pub(crate) fn learn(matrix: &Csr) -> Self {
        if matrix.columns > FEW_COLUMNS.max(matrix.indices.len()) {
            let mut used = matrix.indices.clone();
            used.sort_unstable();
            used.dedup();
            return Self::List(used);
        }
        let first = u32::from(rows_with_zero(matrix).next().is_none());
        Self::Range { first, count: matrix.columns.saturating_sub(first as usize) }
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        match self {
            Self::Range { count, .. } => *count,
            Self::List(indices) => indices.len(),
        }
    }

    pub(super) fn index(&self, feature: usize) -> usize {
        match self {
            Self::Range { first, .. } => *first as usize + feature,
            Self::List(indices) => indices[feature] as usize,
        }
    }

    /// A row that shows a file to count from 0 where training counted from 1.
    ///
    /// A rare index 0 is only a feature that training never saw.
    pub(crate) fn shifted_row(&self, matrix: &Csr) -> Option<usize> {
        let common = (matrix.indptr.len() / 10).max(3);
        let shifted = matches!(self, Self::Range { first: 1, .. })
            && rows_with_zero(matrix).count() >= common;
        rows_with_zero(matrix).next().filter(|_| shifted)
    }

    /// Turns the file's indices into features, and returns how many values had none.
    pub(crate) fn apply(&self, matrix: &mut Csr) -> usize {
        let (stored, rows, features) =
            (matrix.indices.len(), 0..matrix.indptr.len() - 1, self.features());
        match *self {
            Self::Range { first, .. } => {
                let mut highest = 0;
                for index in &mut matrix.indices {
                    *index = index.wrapping_sub(first);
                    highest = highest.max(*index);
                }
                matrix.columns = features;
                if highest as usize >= features {
                    *matrix = matrix.rebuild(rows, features, |feature| {
                        ((feature as usize) < features).then_some(feature)
                    });
                }
            }
            Self::List(ref indices) => {
                *matrix = matrix.rebuild(rows, features, |index| {
                    Some(indices.binary_search(&index).ok()? as u32)
                })
            }
        }
        stored - matrix.indices.len()
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Range { first, .. } => require(*first <= 1, "the first index is neither 0 nor 1"),
            Self::List(indices) => {
                require(indices.is_sorted_by(|a, b| a < b), "the indices do not rise")?;
                limits::check(
                    "a feature index",
                    indices.last().map_or(0, |&last| last as usize),
                    limits::FEATURE_INDEX,
                )
            }
        }
    }
}

fn rows_with_zero(matrix: &Csr) -> impl Iterator<Item = usize> {
    let has_zero = |row: &[u32]| row[0] < row[1] && matrix.indices[row[0] as usize] == 0;
    matrix.indptr.windows(2).enumerate().filter_map(move |(at, row)| has_zero(row).then_some(at))
}
