//! NumPy arrays and SciPy CSR matrices, borrowed without a copy.

use linmodel::{CsrIndices, CsrValues, CsrView, Features};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::Result;

/// What `alphaloss._inputs.matrix` returns. Its arrays are aligned.
#[derive(FromPyObject)]
pub enum Matrix<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
    U8(PyReadonlyArray2<'py, u8>),
    Csr { shape: (usize, usize), indptr: Indices<'py>, indices: Indices<'py>, data: Values<'py> },
}

#[derive(FromPyObject)]
pub enum Indices<'py> {
    Narrow(PyReadonlyArray1<'py, i32>),
    Wide(PyReadonlyArray1<'py, i64>),
}

#[derive(FromPyObject)]
pub enum Values<'py> {
    F64(PyReadonlyArray1<'py, f64>),
    F32(PyReadonlyArray1<'py, f32>),
}

/// The memory of a [`Matrix`], which other threads may read.
#[derive(Clone, Copy)]
pub enum Borrowed<'a> {
    Dense(Features<'a>),
    Csr(usize, CsrIndices<'a>, CsrIndices<'a>, CsrValues<'a>),
}

impl Matrix<'_> {
    pub fn borrow(&self) -> Result<Borrowed<'_>> {
        Ok(match self {
            Self::F64(array) => Borrowed::Dense(array.as_array().into()),
            Self::F32(array) => Borrowed::Dense(array.as_array().into()),
            Self::U8(array) => Borrowed::Dense(array.as_array().into()),
            Self::Csr { shape, indptr, indices, data } => {
                let values = match data {
                    Values::F64(values) => values.as_slice()?.into(),
                    Values::F32(values) => values.as_slice()?.into(),
                };
                Borrowed::Csr(shape.1, indptr.borrow()?, indices.borrow()?, values)
            }
        })
    }
}

impl Indices<'_> {
    fn borrow(&self) -> Result<CsrIndices<'_>> {
        Ok(match self {
            Self::Narrow(indices) => indices.as_slice()?.into(),
            Self::Wide(indices) => indices.as_slice()?.into(),
        })
    }
}

impl<'a> Borrowed<'a> {
    /// The number of stored values.
    pub fn size(&self) -> usize {
        match self {
            Self::Dense(x) => x.rows() * x.columns(),
            Self::Csr(.., CsrValues::F32(values)) => values.len(),
            Self::Csr(.., CsrValues::F64(values)) => values.len(),
        }
    }

    /// Checks a sparse structure, which takes threads: call it inside [`crate::threads::run`].
    pub fn features(self) -> Result<Features<'a>> {
        Ok(match self {
            Self::Dense(x) => x,
            Self::Csr(columns, pointers, indices, values) => {
                CsrView::new(columns, pointers, indices, values)?.into()
            }
        })
    }
}
