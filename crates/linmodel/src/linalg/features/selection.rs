//! An owned copy of a few rows.

use ndarray::{Array2, Axis};

use super::csr::CsrView;
use super::{Dense, Features, Storage};
use crate::error::Result;

/// Some rows of a matrix, stored as the matrix stores them.
pub(crate) enum Selection {
    F32(Array2<f32>),
    F64(Array2<f64>),
    U8(Array2<u8>),
    Sparse { columns: usize, pointers: Vec<usize>, indices: Vec<usize>, values: Vec<f64> },
}

impl Selection {
    pub(crate) fn new(x: &Features<'_>, rows: &[usize]) -> Self {
        match &x.0 {
            Storage::Dense(Dense::F32(view)) => Self::F32(view.select(Axis(0), rows)),
            Storage::Dense(Dense::F64(view)) => Self::F64(view.select(Axis(0), rows)),
            Storage::Dense(Dense::U8(view)) => Self::U8(view.select(Axis(0), rows)),
            Storage::Sparse(_) => Self::sparse(x, rows.iter().copied(), |_, value| value),
        }
    }

    /// Some rows in sparse form, with `change(column, value)` in place of each value that is not zero.
    pub(crate) fn sparse(
        x: &Features<'_>,
        rows: impl Iterator<Item = usize>,
        change: impl Fn(usize, f64) -> f64,
    ) -> Self {
        let (mut pointers, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in rows {
            x.for_each_non_zero(row, |column, value| {
                indices.push(column);
                values.push(change(column, value));
            });
            pointers.push(indices.len());
        }
        Self::Sparse { columns: x.columns(), pointers, indices, values }
    }

    pub(crate) fn features(&self) -> Result<Features<'_>> {
        Ok(match self {
            Self::F32(array) => array.into(),
            Self::F64(array) => array.into(),
            Self::U8(array) => array.into(),
            Self::Sparse { columns, pointers, indices, values } => {
                CsrView::new(*columns, &pointers[..], &indices[..], &values[..])?.into()
            }
        })
    }
}

impl Features<'_> {
    /// What `visit` makes of a copy of those of `rows` that the matrix has.
    pub fn with_rows<R>(
        &self,
        rows: std::ops::Range<usize>,
        visit: impl FnOnce(Features<'_>) -> Result<R>,
    ) -> Result<R> {
        let rows = Vec::from_iter(rows.start..rows.end.min(self.rows()));
        visit(Selection::new(self, &rows).features()?)
    }
}
