//! A checked view of the three arrays of a compressed sparse row matrix.

use std::ops::Range;

use crate::error::{Error, Result, expect_count};
use crate::linalg::parallel::Split;
use crate::linalg::simd::vectorized;

/// Row pointers or column indices: a slice of `u32`, `i32`, `u64`, `i64` or `usize`.
#[derive(Clone, Copy, Debug)]
pub struct CsrIndices<'a> {
    width: Width<'a>,
    signed: bool,
}

/// Signed indices are read as unsigned ones, which makes the negative ones too large to pass.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Width<'a> {
    Narrow(&'a [u32]),
    Wide(&'a [u64]),
}

macro_rules! indices_from {
    ($($index:ty),*) => {$(
        impl<'a> From<&'a [$index]> for CsrIndices<'a> {
            fn from(indices: &'a [$index]) -> Self {
                let width = match <$index>::BITS {
                    32 => Width::Narrow(bytemuck::cast_slice(indices)),
                    _ => Width::Wide(bytemuck::cast_slice(indices)),
                };
                Self { width, signed: <$index>::MIN != 0 }
            }
        }
    )*};
}
indices_from!(u32, i32, u64, i64, usize);

impl CsrIndices<'_> {
    fn len(&self) -> usize {
        match self.width {
            Width::Narrow(indices) => indices.len(),
            Width::Wide(indices) => indices.len(),
        }
    }

    /// The value as the caller wrote it.
    #[inline(always)]
    fn at(&self, position: usize) -> i128 {
        match (self.width, self.signed) {
            (Width::Narrow(indices), false) => indices[position].into(),
            (Width::Narrow(indices), true) => (indices[position] as i32).into(),
            (Width::Wide(indices), false) => indices[position].into(),
            (Width::Wide(indices), true) => (indices[position] as i64).into(),
        }
    }

    /// Whether every value in `span` lies in `0..limit`.
    fn all_below(&self, span: Range<usize>, limit: usize) -> bool {
        let limit = match (self.width, self.signed) {
            (Width::Narrow(_), true) => (limit as u64).min(1 << 31),
            _ => limit as u64,
        };
        let largest = |span: Range<usize>| {
            vectorized(
                #[inline(always)]
                || match self.width {
                    Width::Narrow(indices) => {
                        u64::from(indices[span].iter().fold(0, |top, &index| index.max(top)))
                    }
                    Width::Wide(indices) => {
                        indices[span].iter().fold(0, |top, &index| index.max(top))
                    }
                },
            )
        };
        let split = Split::new(0.25 * span.len() as f64, 1.0, 1);
        span.is_empty() || split.reduce(span, &largest, &u64::max) < limit
    }
}

/// The stored values of a sparse matrix: a slice of `f32` or `f64`.
#[derive(Clone, Copy, Debug)]
pub enum CsrValues<'a> {
    /// Single precision.
    F32(&'a [f32]),
    /// Double precision.
    F64(&'a [f64]),
}

impl<'a> From<&'a [f32]> for CsrValues<'a> {
    fn from(values: &'a [f32]) -> Self {
        Self::F32(values)
    }
}

impl<'a> From<&'a [f64]> for CsrValues<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self::F64(values)
    }
}

/// A type of column index.
pub(crate) trait ColumnIndex: Copy + Into<u64> {
    #[inline(always)]
    fn get(self) -> usize {
        self.into() as usize
    }
}
impl ColumnIndex for u32 {}
impl ColumnIndex for u64 {}

/// Evaluates `$body` with the column indices and values of a [`CsrView`] as typed slices.
macro_rules! with_entries {
    ($csr:expr, $indices:ident, $values:ident => $body:expr) => {{
        use $crate::linalg::features::CsrValues::{F32, F64};
        use $crate::linalg::features::Width::{Narrow, Wide};
        match $csr.entries() {
            (Narrow($indices), F32($values)) => $body,
            (Narrow($indices), F64($values)) => $body,
            (Wide($indices), F32($values)) => $body,
            (Wide($indices), F64($values)) => $body,
        }
    }};
}
pub(crate) use with_entries;

/// A borrowed sparse matrix in compressed sparse row form, as SciPy and sprs store it.
///
/// The indices of a row may come in any order; repeated ones add up.
///
/// ```
/// use linmodel::{CsrView, Features};
///
/// let (pointers, indices, values) = ([0u32, 2, 3], [2u32, 0, 1], [1.0f32, 4.0, 2.0]);
/// let x = Features::from(CsrView::new(3, &pointers[..], &indices[..], &values[..])?);
/// assert_eq!((x.rows(), x.columns()), (2, 3));
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CsrView<'a> {
    columns: usize,
    pointers: CsrIndices<'a>,
    indices: CsrIndices<'a>,
    values: CsrValues<'a>,
}

impl<'a> CsrView<'a> {
    /// Checks the structure. Row `i` holds the entries at `pointers[i]..pointers[i + 1]`.
    pub fn new(
        columns: usize,
        pointers: impl Into<CsrIndices<'a>>,
        indices: impl Into<CsrIndices<'a>>,
        values: impl Into<CsrValues<'a>>,
    ) -> Result<Self> {
        Self { columns, pointers: pointers.into(), indices: indices.into(), values: values.into() }
            .checked()
    }

    fn checked(self) -> Result<Self> {
        let stored = with_entries!(self, _indices, values => values.len());
        expect_count("sparse column indices", stored, self.indices.len())?;
        if self.pointers.len() == 0 {
            return Err(Error::BadRowPointer { row: 0, stored });
        }
        let mut previous = 0;
        for position in 0..self.pointers.len() {
            let pointer = self.pointers.at(position);
            if pointer < previous || pointer > stored as i128 {
                let row = position.saturating_sub(1);
                return Err(Error::BadRowPointer { row, stored });
            }
            previous = pointer;
        }
        let columns = self.columns;
        if !self.indices.all_below(self.span(0..self.rows()), columns) {
            for row in 0..self.rows() {
                let mut indices = self.span(row..row + 1).map(|entry| self.indices.at(entry));
                if let Some(column) = indices.find(|index| !(0..columns as i128).contains(index)) {
                    return Err(Error::BadColumnIndex { row, column, columns });
                }
            }
        }
        Ok(self)
    }

    pub(crate) fn rows(&self) -> usize {
        self.pointers.len() - 1
    }

    /// Every column index of every row is below this.
    pub(crate) fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn value_bytes(&self) -> usize {
        match self.values {
            CsrValues::F32(_) => 4,
            CsrValues::F64(_) => 8,
        }
    }

    /// Where the entries of some rows lie.
    #[inline(always)]
    pub(crate) fn span(&self, rows: Range<usize>) -> Range<usize> {
        match self.pointers.width {
            Width::Narrow(pointers) => pointers[rows.start].get()..pointers[rows.end].get(),
            Width::Wide(pointers) => pointers[rows.start].get()..pointers[rows.end].get(),
        }
    }

    /// The column indices, narrow or wide, and the values.
    #[inline(always)]
    pub(crate) fn entries(&self) -> (Width<'a>, CsrValues<'a>) {
        (self.indices.width, self.values)
    }
}
