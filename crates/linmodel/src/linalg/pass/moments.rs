//! Weighted means and variances of the columns.

use serde::{Deserialize, Serialize};

use super::block::{Block, with_lines};
use crate::error::{Error, Result, expect_count};
use crate::linalg::features::{ColumnIndex, Features, Stored, with_entries};
use crate::linalg::kernel::moments::{MOMENTS, of_columns, of_rows};
use crate::linalg::kernel::vector::update;
use crate::linalg::kernel::{Panel, Real, prefetch};
use crate::linalg::simd::level;

/// The values that the sums keep for one column of a sparse matrix.
const SLOT: usize = 1 + MOMENTS;

/// The sums of more sparse columns than this are fetched a row ahead.
const CACHED_COLUMNS: usize = 1 << 16;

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

/// Sums over the rows of a weight `h` times powers of `z = x - centres`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Powers {
    /// `Σ h`.
    pub total: f64,
    /// `Σ h z`.
    pub firsts: Vec<f64>,
    /// `Σ h z²`.
    pub seconds: Vec<f64>,
}

impl Moments {
    pub(crate) fn about(&self, centres: &[f64]) -> Powers {
        let total = self.weight;
        let (mut firsts, mut seconds) = (vec![0.0; centres.len()], vec![0.0; centres.len()]);
        update(&mut firsts, &self.means, centres, move |_, mean, centre| total * (mean - centre));
        update(&mut seconds, &self.scatters, &firsts, move |_, scatter, first| {
            scatter + if total > 0.0 { first * (first / total) } else { 0.0 }
        });
        Powers { total, firsts, seconds }
    }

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
    /// Dense: a line for each moment. Sparse: one line, with each column's shift and then the moments
    /// of its stored values, so that a value costs one cache line.
    sums: Panel<T>,
    is_sparse: bool,
    /// Zeros, in which a sparse row that may repeat a column is added up.
    row: Vec<f64>,
}

impl<'a, T: Real> MomentSums<'a, T> {
    pub(crate) fn new(x: &Features<'_>, shifts: &'a Panel<T>) -> Self {
        let (columns, is_sparse) = (x.columns(), x.is_sparse());
        let (count, len) = if is_sparse { (1, SLOT * columns) } else { (MOMENTS, columns) };
        let mut sums = Panel::zeros(count, len);
        if is_sparse {
            let slots = sums.line_mut(0).iter_mut().step_by(SLOT);
            slots.zip(shifts.line(0)).for_each(|(slot, &shift)| *slot = shift);
        }
        Self { shifts, weight: 0.0, sums, is_sparse, row: Vec::new() }
    }

    /// Adds a block of the matrix given to [`Self::new`]. The padding of `weights` must be zero.
    pub(crate) fn add(&mut self, block: &Block<'_, T>, weights: &[T]) {
        // One by one, as a full sparse column adds them, so that it is left with exactly no zeros.
        self.weight = weights.iter().fold(self.weight, |total, weight| total + weight.wide());
        let (shifts, sums) = (self.shifts.line(0), &mut self.sums);
        match block {
            Block::Rows(rows, ahead) => {
                with_lines!(*rows, lines => of_rows(level(), lines, weights, shifts, *ahead, sums))
            }
            Block::Columns(columns) => of_columns(level(), *columns, weights, shifts, sums),
            Block::Sparse(csr, rows) => with_entries!(csr, indices, values => {
                let (ahead, sums) = (csr.span(rows.clone()).len(), sums.line_mut(0).as_chunks_mut().0);
                for (row, &weight) in rows.clone().zip(weights) {
                    let span = csr.span(row..row + 1);
                    prefetch(indices.as_ptr().wrapping_add(span.start + ahead), span.len());
                    prefetch(values.as_ptr().wrapping_add(span.start + ahead), span.len());
                    if sums.len() > CACHED_COLUMNS && row + 1 < rows.end {
                        for index in &indices[csr.span(row + 1..row + 2)] {
                            prefetch(sums.as_ptr().wrapping_add(index.get()), 1);
                        }
                    }
                    add_entries(&indices[span.clone()], &values[span], weight, sums, &mut self.row);
                }
            }),
        }
    }

    /// The shifts among sparse sums are spoiled, so nothing more can be added.
    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.weight += other.weight;
        self.sums.add(&other.sums);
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
            let [first, second, occupied] = if self.is_sparse {
                let [first, second, occupied] =
                    [1, 2, 3].map(|moment| self.sums.line(0)[SLOT * column + moment].wide());
                let zeros = (weight - occupied).max(0.0);
                [first - zeros * shift, second + zeros * shift * shift, occupied]
            } else {
                [0, 1, 2].map(|moment| self.sums.line(moment)[column].wide())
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

fn add_entries<T: Real>(
    indices: &[impl ColumnIndex],
    values: &[impl Stored],
    weight: T,
    sums: &mut [[T; SLOT]],
    row: &mut Vec<f64>,
) {
    let columns = sums.len();
    let mut add = |column: usize, value: f64| {
        if value != 0.0 {
            let [shift, first, second, occupied] = sums[column];
            let deviation = T::of(value) - shift;
            let weighted = weight * deviation;
            sums[column] =
                [shift, first + weighted, second + weighted * deviation, occupied + weight];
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
        let pass = self
            .pass::<f64>(1, 1)
            .with_overhead(((if self.is_sparse() { 2 * SLOT } else { 1 }) * self.columns()) as f64);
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

    /// [`Self::moments`], which also finds any value that is not finite.
    pub(crate) fn checked_moments(&self, weights: Option<&[f64]>) -> Result<Moments> {
        let moments = self.moments(weights);
        match moments.scatters.iter().position(|scatter| !scatter.is_finite()) {
            Some(column) => self.check_finite().and(Err(Error::ColumnTooLarge { column })),
            None => Ok(moments),
        }
    }
}
