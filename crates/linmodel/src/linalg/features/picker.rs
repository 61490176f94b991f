//! Some of the columns of a matrix, read row by row.

use super::{Features, Storage, Stored, with_view};

/// Columns of a matrix in increasing order. Each is known by its place in that order, its slot.
pub(crate) struct Picker<'a> {
    x: Features<'a>,
    columns: &'a [u32],
    /// For a sparse matrix, the slot of each column, or one past the last if it is not picked.
    slots: Vec<u32>,
}

impl<'a> Picker<'a> {
    pub(crate) fn new(x: &Features<'a>, columns: &'a [u32]) -> Self {
        let mut slots = Vec::new();
        if x.is_sparse() {
            slots.resize(x.columns(), columns.len() as u32);
            (0..).zip(columns).for_each(|(slot, &column)| slots[column as usize] = slot);
        }
        Self { x: *x, columns, slots }
    }

    /// Writes a row's value for each slot. `out` has one more place, which is spoiled.
    pub(crate) fn read_row(&self, row: usize, out: &mut [f64]) {
        match &self.x.0 {
            Storage::Sparse(_) => {
                out.fill(0.0);
                let add = |column: usize, value| out[self.slots[column] as usize] += value;
                self.x.for_each_in_row(row, add);
            }
            Storage::Dense(_) if self.columns.len() == self.x.columns() => {
                self.x.read_row(row, &mut out[..self.columns.len()]);
            }
            Storage::Dense(dense) => with_view!(dense, view => {
                let row = view.row(row);
                out.iter_mut().zip(self.columns).for_each(|(to, &at)| *to = row[at as usize].wide())
            }),
        }
    }

    /// Visits each non-zero `(slot, value)` of a row once.
    #[inline]
    pub(crate) fn for_each_non_zero(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        match &self.x.0 {
            Storage::Sparse(_) => self.x.for_each_non_zero(row, |column, value| {
                let slot = self.slots[column] as usize;
                if slot < self.columns.len() {
                    visit(slot, value);
                }
            }),
            Storage::Dense(dense) => with_view!(dense, view => {
                let row = view.row(row);
                let values = self.columns.iter().map(|&column| row[column as usize].wide());
                values.enumerate().filter(|cell| cell.1 != 0.0).for_each(|(slot, value)| visit(slot, value))
            }),
        }
    }
}
