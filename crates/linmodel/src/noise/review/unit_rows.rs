//! The rows' features, standardised and cut to unit length, so that one prior suits text, pixels and tables.

use ndarray::{Array2, Axis, aview1};

use crate::data::{Columns, Scaling};
use crate::error::Result;
use crate::linalg::parallel::{self, blocks};
use crate::linalg::{Features, LinearModel};

const BLOCK_ROWS: usize = 256;
const CYCLES_PER_VALUE: f64 = 8.0;

/// A view of the caller's matrix; nothing is copied.
pub(super) struct UnitRows<'a> {
    x: Features<'a>,
    /// Zero for a column that is mostly zero, which keeps sparse rows sparse.
    centres: Vec<f64>,
    scales: Vec<f64>,
    /// The columns whose centre is not zero.
    centred: Vec<usize>,
    /// Of each standardised row, or 1 if it has none.
    lengths: Vec<f64>,
}

impl<'a> UnitRows<'a> {
    pub(super) fn new(x: Features<'a>) -> Result<Self> {
        let moments = Columns::of(&x, None, x.checked_moments(None)?)?.moments;
        let centred: Vec<usize> =
            (0..x.columns()).filter(|&column| moments.density(column) > 0.5).collect();
        let mut centres = vec![0.0; x.columns()];
        centred.iter().for_each(|&column| centres[column] = moments.means[column]);
        let scales = Scaling::Auto.scales(&moments)?;
        let mut rows = Self { x, centres, scales, centred, lengths: Vec::new() };
        let cycles = CYCLES_PER_VALUE * (BLOCK_ROWS * x.stored() / x.rows().max(1)) as f64;
        let lengths = parallel::map(blocks(0..x.rows(), BLOCK_ROWS).collect(), cycles, |block| {
            let mut entries = Vec::new();
            let length = |row| {
                rows.standardise(row, &mut entries);
                let length = entries.iter().map(|(_, value)| value * value).sum::<f64>().sqrt();
                if length.is_normal() { length } else { 1.0 }
            };
            block.map(length).collect::<Vec<_>>()
        });
        rows.lengths = lengths.concat();
        Ok(rows)
    }

    pub(super) fn columns(&self) -> usize {
        self.x.columns()
    }

    fn standardise(&self, row: usize, entries: &mut Vec<(usize, f64)>) {
        entries.clear();
        entries.extend(self.centred.iter().map(|&column| (column, -self.centres[column])));
        // Rows are nearly always in order of column, so the next centred one is tried first.
        let mut next = 0;
        self.x.for_each_in_row(row, |column, value| {
            if self.centres[column] != 0.0 {
                if self.centred.get(next) != Some(&column) {
                    next = self.centred.partition_point(|&other| other < column);
                }
                entries[next].1 += value;
                next += 1;
            } else if value != 0.0 {
                entries.push((column, value));
            }
        });
        entries.iter_mut().for_each(|(column, value)| *value /= self.scales[*column]);
    }

    /// The `(column, value)` pairs of a row.
    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let mut entries = Vec::new();
        self.standardise(row, &mut entries);
        entries.into_iter().map(move |(column, value)| (column, value / self.lengths[row]))
    }

    /// The product of every row with `weights` (outputs × columns).
    pub(super) fn scores(&self, weights: Array2<f64>) -> Result<Array2<f64>> {
        let weights = weights / aview1(&self.scales);
        let intercepts = -weights.dot(&aview1(&self.centres));
        let scores = LinearModel { weights, intercepts }.scores(self.x)?;
        Ok(scores / aview1(&self.lengths).insert_axis(Axis(1)))
    }
}
