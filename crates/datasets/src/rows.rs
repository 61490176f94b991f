//! Encoded rows and what belongs to them.

use crate::Matrix;
use crate::table::{Column, Origins};

/// Encoded rows, in the order of the input.
#[derive(Clone, Debug)]
pub struct Rows {
    /// The features.
    pub matrix: Matrix,
    /// The labels.
    pub target: Target,
    /// Each row's weight, finite and at least 0.
    pub weights: Option<Vec<f64>>,
    /// Each row's group, numbered from 0 in order of first appearance in the input.
    pub groups: Option<Vec<u32>>,
    /// Each row's query, numbered like the groups.
    pub queries: Option<Vec<u32>>,
    /// Each row's time: its number, or its date in days since 1970.
    pub times: Option<Vec<f64>>,
    /// The columns that [`Options::keep`](crate::Options::keep) asked for.
    pub kept: Vec<KeptColumn>,
    /// Where each row stands in the input.
    pub origins: Origins,
}

/// The rows that were left out for lack of a label.
#[derive(Clone, Debug, Default)]
pub struct Unlabelled {
    /// The number of each among the data rows, from 1.
    pub data_rows: Vec<u64>,
    /// Their cells in the kept columns, if there are such rows.
    pub kept: Vec<KeptColumn>,
}

/// The label of each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Labels were not asked for.
    None,
    /// Indices into [`Encoding::classes`](crate::Encoding::classes). Of two classes, 1 is the positive.
    Classes(Vec<u32>),
    /// Finite numbers.
    Numbers(Vec<f64>),
}

/// A column as it is written in the input, less quotes and surrounding spaces.
#[derive(Clone, Debug)]
pub struct KeptColumn {
    /// The column's name in the input.
    pub name: String,
    pub(crate) cells: Column,
}

impl KeptColumn {
    /// The cell of a row.
    ///
    /// # Panics
    /// If the row is out of range.
    pub fn get(&self, row: usize) -> &str {
        self.cells.text(row)
    }
}
