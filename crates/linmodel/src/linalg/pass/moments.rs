//! Weighted means and variances of the columns.

use serde::{Deserialize, Serialize};

use super::block::{Block, with_lines};
use crate::error::{Error, Result, expect_count};
use crate::linalg::features::{ColumnIndex, Features, Stored, with_entries};
use crate::linalg::kernel::moments::{MOMENTS, of_columns, of_rows};
use crate::linalg::kernel::{Panel, Real};
use crate::linalg::simd::level;

/// Weighted statistics of every column over some rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Moments {
    /// The weight of the rows.
    pub weight: f64,
    pub means: Vec<f64>,
    /// `Σ v (x - mean)²`.
    pub scatters: Vec<f64>,
    /// The weight of the rows in which the column is not zero.
    pub occupied: Vec<f64>,
}

impl Moments {
    pub(crate) fn variance(&self, column: usize) -> f64 {
        self.scatters[column] / self.weight
    }

    /// The share of the weight in which a column is not zero.
    pub(crate) fn density(&self, column: usize) -> f64 {
        (self.occupied[column] / self.weight).min(1.0)
    }
}

/// Sums of deviations from a fixed point among the rows, which keeps offset columns exact.
pub(crate) struct MomentSums<'a, T> {
    shifts: &'a Panel<T>,
    weight: f64,
    sums: Sums<T>,
    /// Zeros, in which a sparse row that may repeat a column is added up.
    row: Vec<f64>,
}

enum Sums<T> {
    /// One line for each moment.
    Dense(Panel<T>),
    /// For each column its shift, then the moments of its stored values: one cache line a value.
    Sparse(Vec<[f64; 1 + MOMENTS]>),
}

impl<'a, T: Real> MomentSums<'a, T> {
    pub(crate) fn new(x: &Features<'_>, shifts: &'a Panel<T>) -> Self {
        let sums = if x.is_sparse() {
            let start = |shift: &T| [shift.wide(), 0.0, 0.0, 0.0];
            Sums::Sparse(shifts.line(0)[..x.columns()].iter().map(start).collect())
        } else {
            Sums::Dense(Panel::zeros(MOMENTS, x.columns()))
        };
        Self { shifts, weight: 0.0, sums, row: Vec::new() }
    }

    /// Adds a block of the matrix given to [`Self::new`]. The padding of `weights` must be zero.
    pub(crate) fn add(&mut self, block: &Block<'_, T>, weights: &[T]) {
        // One by one, as a full sparse column adds them, so that it is left with exactly no zeros.
        self.weight = weights.iter().fold(self.weight, |total, weight| total + weight.wide());
        let shifts = self.shifts.line(0);
        match (block, &mut self.sums) {
            (Block::Rows(rows, ahead), Sums::Dense(sums)) => {
                with_lines!(*rows, lines => of_rows(level(), lines, weights, shifts, *ahead, sums))
            }
            (Block::Columns(columns), Sums::Dense(sums)) => {
                of_columns(level(), *columns, weights, shifts, sums);
            }
            (Block::Sparse(csr, rows), Sums::Sparse(sums)) => {
                for (row, weight) in rows.clone().zip(weights) {
                    let span = csr.span(row..row + 1);
                    with_entries!(csr, indices, values => {
                        add_entries(&indices[span.clone()], &values[span], weight.wide(), sums, &mut self.row)
                    });
                }
            }
            _ => unreachable!("the sums were laid out for this matrix"),
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.weight += other.weight;
        match (&mut self.sums, &other.sums) {
            (Sums::Dense(sums), Sums::Dense(terms)) => sums.add(terms),
            (Sums::Sparse(sums), Sums::Sparse(terms)) => {
                for (sums, terms) in sums.iter_mut().zip(terms) {
                    (1..=MOMENTS).for_each(|moment| sums[moment] += terms[moment]);
                }
            }
            _ => unreachable!("the sums were laid out for one matrix"),
        }
        self
    }

    pub(crate) fn finish(self) -> Moments {
        let (weight, columns) = (self.weight, self.shifts.lines().len);
        let mut moments = Moments {
            weight,
            means: Vec::with_capacity(columns),
            scatters: Vec::with_capacity(columns),
            occupied: Vec::with_capacity(columns),
        };
        for column in 0..columns {
            let shift = self.shifts.line(0)[column].wide();
            let [first, second, occupied] = match &self.sums {
                Sums::Dense(sums) => std::array::from_fn(|moment| sums.line(moment)[column].wide()),
                Sums::Sparse(sums) => {
                    let [_, first, second, occupied] = sums[column];
                    let zeros = (weight - occupied).max(0.0);
                    [first - zeros * shift, second + zeros * shift * shift, occupied]
                }
            };
            let offset = if weight > 0.0 { first / weight } else { 0.0 };
            let scatter = second - first * offset;
            moments.means.push(shift + offset);
            // Not `max`, which would hide the NaN of a column that holds one.
            moments.scatters.push(if scatter < 0.0 { 0.0 } else { scatter });
            moments.occupied.push(occupied);
        }
        moments
    }
}

fn add_entries(
    indices: &[impl ColumnIndex],
    values: &[impl Stored],
    weight: f64,
    sums: &mut [[f64; 1 + MOMENTS]],
    row: &mut Vec<f64>,
) {
    let columns = sums.len();
    let mut add = |column: usize, value: f64| {
        if value != 0.0 {
            let sums = &mut sums[column];
            let deviation = value - sums[0];
            sums[1] += weight * deviation;
            sums[2] += weight * deviation * deviation;
            sums[3] += weight;
        }
    };
    let entries = indices.iter().zip(values).map(|(index, value)| (index.get(), value.wide()));
    let neighbours = indices.iter().zip(indices.iter().skip(1));
    if neighbours.fold(true, |rising, (a, b)| rising & (a.get() < b.get())) {
        return entries.for_each(|(column, value)| add(column, value));
    }
    row.resize(columns, 0.0);
    entries.clone().for_each(|(column, value)| row[column] += value);
    entries.for_each(|(column, _)| add(column, std::mem::take(&mut row[column])));
}

impl Features<'_> {
    /// The mean of each column under row weights.
    pub fn means(&self, weights: Option<&[f64]>) -> Result<Vec<f64>> {
        weights.map_or(Ok(()), |weights| expect_count("weights", self.rows(), weights.len()))?;
        Ok(self.checked_moments(weights)?.means)
    }

    /// The statistics of the columns under row weights, in one pass.
    pub(crate) fn moments(&self, weights: Option<&[f64]>) -> Moments {
        let mut shifts = Panel::<f64>::zeros(1, self.columns());
        let counts = |row: &usize| weights.is_none_or(|weights| weights[*row] > 0.0);
        if let Some(row) = (0..self.rows()).find(counts) {
            self.read_row(row, &mut shifts.line_mut(0)[..self.columns()]);
        }
        let new_sums = || (MomentSums::new(self, &shifts), Panel::default());
        let pass = self.pass::<f64>(1, 1).with_overhead(self.moments_overhead());
        let (sums, _) = pass.fold(
            new_sums,
            |(sums, panel), rows, block| {
                panel.reshape(1, rows.len());
                let line = &mut panel.line_mut(0)[..rows.len()];
                match weights {
                    Some(weights) => line.copy_from_slice(&weights[rows]),
                    None => line.fill(1.0),
                }
                sums.add(block, panel.line(0));
            },
            |left, right| (left.0.merged(right.0), left.1),
        );
        sums.finish()
    }

    /// The cycles that one more set of [`MomentSums`] costs.
    pub(crate) fn moments_overhead(&self) -> f64 {
        self.columns() as f64 * if self.is_sparse() { 8.0 } else { 1.0 }
    }

    /// [`Self::moments`], which also finds any value that is not finite.
    pub(crate) fn checked_moments(&self, weights: Option<&[f64]>) -> Result<Moments> {
        let moments = self.moments(weights);
        match moments.scatters.iter().position(|scatter| !scatter.is_finite()) {
            Some(column) => self.check_finite().and(Err(Error::ColumnTooLarge { column })),
            None => Ok(moments),
        }
    }
}
