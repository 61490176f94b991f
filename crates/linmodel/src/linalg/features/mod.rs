//! The caller's matrix, borrowed in whatever form it has.

mod csr;
mod non_zeros;
mod picker;
mod selection;

use ndarray::{Array2, ArrayBase, ArrayView2, Ix2, ViewRepr};

pub(crate) use csr::{ColumnIndex, Width, with_entries};
pub use csr::{CsrIndices, CsrValues, CsrView};
pub(crate) use non_zeros::ColumnSample;
pub(crate) use picker::Picker;
pub(crate) use selection::Selection;

use crate::error::{Error, Result};

/// A borrowed matrix with one row for each example: dense `f32`, `f64` or `u8` in any order, or CSR.
///
/// Functions take `impl Into<Features>`, so pass an ndarray view, an `&Array2` or a [`CsrView`].
#[derive(Clone, Copy, Debug)]
pub struct Features<'a>(pub(crate) Storage<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage<'a> {
    Dense(Dense<'a>),
    Sparse(CsrView<'a>),
}

/// [`ArrayView2`] with its element type spelled out, without which its lifetime could not shrink.
type View<'a, E> = ArrayBase<ViewRepr<&'a E>, Ix2, E>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Dense<'a> {
    F32(View<'a, f32>),
    F64(View<'a, f64>),
    U8(View<'a, u8>),
}

/// Evaluates `$body` with `$view` bound to the array, whatever its element type.
macro_rules! with_view {
    ($dense:expr, $view:ident => $body:expr) => {
        match $dense {
            $crate::linalg::features::Dense::F32($view) => $body,
            $crate::linalg::features::Dense::F64($view) => $body,
            $crate::linalg::features::Dense::U8($view) => $body,
        }
    };
}
pub(crate) use with_view;

/// A type in which a matrix can be stored.
pub(crate) trait Stored: bytemuck::Pod + Into<f64> + Send + Sync {
    #[inline(always)]
    fn wide(self) -> f64 {
        self.into()
    }
}

macro_rules! dense_from {
    ($($element:ty => $variant:ident),*) => {$(
        impl Stored for $element {}

        impl<'a> From<ArrayView2<'a, $element>> for Features<'a> {
            fn from(view: ArrayView2<'a, $element>) -> Self {
                Self(Storage::Dense(Dense::$variant(view)))
            }
        }

        impl<'a> From<&'a Array2<$element>> for Features<'a> {
            fn from(array: &'a Array2<$element>) -> Self {
                array.view().into()
            }
        }
    )*};
}
dense_from!(f32 => F32, f64 => F64, u8 => U8);

impl<'a> From<CsrView<'a>> for Features<'a> {
    fn from(view: CsrView<'a>) -> Self {
        Self(Storage::Sparse(view))
    }
}

impl Dense<'_> {
    /// Whether the values of a column lie closer together than those of a row.
    pub(crate) fn is_column_major(&self) -> bool {
        with_view!(self, view => view.nrows() > 1
            && view.strides()[0] == 1
            && (view.ncols() == 1 || view.strides()[1] != 1))
    }
}

impl Features<'_> {
    /// The number of examples.
    pub fn rows(&self) -> usize {
        match &self.0 {
            Storage::Dense(dense) => with_view!(dense, view => view.nrows()),
            Storage::Sparse(csr) => csr.rows(),
        }
    }

    /// The number of features.
    pub fn columns(&self) -> usize {
        match &self.0 {
            Storage::Dense(dense) => with_view!(dense, view => view.ncols()),
            Storage::Sparse(csr) => csr.columns(),
        }
    }

    /// Whether only the values other than 0 are stored.
    pub fn is_sparse(&self) -> bool {
        matches!(self.0, Storage::Sparse(_))
    }

    /// The number of values held: all of them if dense, the non-zeros if sparse.
    pub(crate) fn stored(&self) -> usize {
        match &self.0 {
            Storage::Dense(_) => self.rows() * self.columns(),
            Storage::Sparse(csr) => csr.span(0..csr.rows()).len(),
        }
    }

    /// The bytes of one stored value, without its index.
    pub(crate) fn value_bytes(&self) -> usize {
        match &self.0 {
            Storage::Dense(Dense::U8(_)) => 1,
            Storage::Dense(Dense::F32(_)) => 4,
            Storage::Dense(Dense::F64(_)) => 8,
            Storage::Sparse(csr) => csr.value_bytes(),
        }
    }

    /// Visits each stored `(column, value)` of a row. A sparse row may be unsorted or repeat a column.
    #[inline]
    pub fn for_each_in_row(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        match &self.0 {
            Storage::Dense(dense) => with_view!(dense, view => {
                view.row(row).iter().enumerate().for_each(|(column, value)| visit(column, value.wide()))
            }),
            Storage::Sparse(csr) => with_entries!(csr, indices, values => {
                let span = csr.span(row..row + 1);
                for (column, value) in indices[span.clone()].iter().zip(&values[span]) {
                    visit(column.get(), value.wide());
                }
            }),
        }
    }

    /// Writes a whole row, zeros included.
    pub(crate) fn read_row(&self, row: usize, out: &mut [f64]) {
        match &self.0 {
            Storage::Dense(dense) => with_view!(dense, view => {
                ndarray::aview_mut1(out).zip_mut_with(&view.row(row), |to, from| *to = from.wide())
            }),
            Storage::Sparse(_) => {
                out.fill(0.0);
                self.for_each_in_row(row, |column, value| out[column] += value);
            }
        }
    }

    /// Names the first NaN or infinity. It is slow: call it once a sum has shown that there may be one.
    pub(crate) fn check_finite(&self) -> Result<()> {
        for row in 0..self.rows() {
            let mut fault = None;
            self.for_each_in_row(row, |column, value| {
                if !value.is_finite() {
                    fault.get_or_insert(Error::NonFiniteFeature { row, column, value });
                }
            });
            fault.map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}
