//! Rows that have been read but not yet encoded.

mod cells;
mod column;
mod origins;
mod texts;

pub use cells::{Builder, Cell, Cells};
pub use column::Column;
pub use origins::Origins;
use rayon::prelude::*;
pub use texts::{Interner, Texts};

use crate::Matrix;

#[derive(Debug)]
pub struct Table {
    /// One for each column that was asked for, all cut into runs at the same rows.
    pub columns: Vec<Column>,
    /// The features, where the file holds them as a matrix already.
    pub matrix: Option<Matrix>,
    pub origins: Origins,
}

impl Table {
    pub fn new(columns: usize, origins: Origins) -> Self {
        Self { columns: vec![Column::default(); columns], matrix: None, origins }
    }

    pub fn len(&self) -> usize {
        self.origins.len()
    }

    /// Adds one run to each column.
    pub fn push(&mut self, runs: Vec<Cells>) {
        self.columns.iter_mut().zip(runs).for_each(|(column, run)| column.push(run));
    }

    /// Keeps only `rows`, which must rise.
    pub fn retain(&mut self, rows: &[usize]) {
        self.columns.par_iter_mut().for_each(|column| *column = column.select(rows));
        self.matrix = self.matrix.take().map(|matrix| matrix.select(rows));
        self.origins = self.origins.select(rows);
    }
}
