//! Finds the cells that dwarf the rest of their columns, so that a user can be told.

use super::checks::check_weights;
use super::outliers::Columns;
use crate::error::Result;
use crate::linalg::{Features, Picker};

/// The farthest cell of a column whose outliers make it over ten times as wide as its other cells do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WildCell {
    /// Its row.
    pub row: usize,
    /// Its column.
    pub column: usize,
    /// Its value.
    pub value: f64,
    /// The rows in which the column has an outlier, this one included.
    pub outliers: Vec<usize>,
    /// The least and the greatest of the other cells.
    pub others: (f64, f64),
}

impl WildCell {
    /// One for each such column of `x`, among the rows of positive weight.
    ///
    /// ```
    /// let mut x = ndarray::Array2::from_shape_fn((100, 2), |(row, _)| 1.0 + (row % 7) as f64);
    /// x[[12, 1]] = 9999.0;
    /// let cell = linmodel::WildCell::find((&x).into(), None)?.remove(0);
    /// assert_eq!((cell.row, cell.column, cell.outliers, cell.others), (12, 1, vec![12], (1.0, 7.0)));
    /// # Ok::<(), linmodel::Error>(())
    /// ```
    pub fn find(x: Features<'_>, weights: Option<&[f64]>) -> Result<Vec<Self>> {
        check_weights(x.rows(), weights)?;
        let Columns { moments, mut trimmed } =
            Columns::of(&x, weights, x.checked_moments(weights)?)?;
        trimmed.retain(|whole| whole.is_wild);
        if trimmed.is_empty() {
            return Ok(Vec::new());
        }
        let columns: Vec<_> = trimmed.iter().map(|whole| whole.bounds.column as u32).collect();
        let start = |&column: &u32| {
            let (column, others) = (column as usize, (f64::INFINITY, f64::NEG_INFINITY));
            Self { row: 0, column, value: moments.means[column], outliers: Vec::new(), others }
        };
        let (picker, mut cells) =
            (Picker::new(&x, &columns), Vec::from_iter(columns.iter().map(start)));
        let mut values = vec![0.0; columns.len() + 1];
        for row in (0..x.rows()).filter(|&row| weights.is_none_or(|weights| weights[row] > 0.0)) {
            picker.read_row(row, &mut values);
            for ((cell, whole), &value) in cells.iter_mut().zip(&trimmed).zip(&values) {
                let distance = |value: f64| (value - moments.means[cell.column]).abs();
                if value == 0.0 && moments.density(cell.column) < 0.5 || whole.bounds.contain(value)
                {
                    cell.others = (cell.others.0.min(value), cell.others.1.max(value));
                } else {
                    cell.outliers.push(row);
                    if distance(value) > distance(cell.value) {
                        (cell.row, cell.value) = (row, value);
                    }
                }
            }
        }
        Ok(cells)
    }
}
