//! What a model learns from, borrowed from a data set or from the caller's own arrays.

use datasets::{Csr, Dataset, Matrix, Values};
use linmodel::{CsrValues, CsrView, Features, Labels, Target};

use crate::{Error, Result};

/// Encoded rows and their labels. Each slice has one entry for each row.
#[derive(Clone, Copy)]
pub struct Examples<'a> {
    /// The matrix.
    pub features: Features<'a>,
    /// Classes to tell apart, or numbers to rank by or to predict, with the rows' weights.
    pub target: Target<'a>,
    /// Rows that share an id stay in one fold.
    pub groups: Option<&'a [u32]>,
    /// A ranker compares rows that share an id. Without ids it compares all rows.
    pub queries: Option<&'a [u32]>,
    /// Makes the folds follow time, so that each model is judged on later rows than it learnt from.
    pub times: Option<&'a [f64]>,
    /// The fold of each row, from 0, in place of seeded folds.
    pub folds: Option<&'a [u8]>,
    /// The data that the matrix encodes, from which an audit takes a second view of any text.
    pub source: Option<&'a Dataset>,
}

impl<'a> Examples<'a> {
    /// Rows that are unrelated to each other.
    pub fn new(features: impl Into<Features<'a>>, target: impl Into<Target<'a>>) -> Self {
        Self {
            features: features.into(),
            target: target.into(),

            groups: None,
            queries: None,
            times: None,
            folds: None,
            source: None,
        }
    }

    /// The rows of a data set that has labels.
    pub fn of(data: &'a Dataset) -> Result<Self> {
        let (rows, weights) = (&data.rows, data.rows.weights.as_deref());
        let target = match &rows.target {
            datasets::Target::Classes(ids) => {
                Target::from(Labels::new(ids, data.encoding.classes().len(), weights)?)
            }
            datasets::Target::Numbers(values) => linmodel::Values::new(values, weights)?.into(),
            datasets::Target::None => return Err(Error::Mismatch("it has no labels")),
        };
        Ok(Self {
            groups: rows.groups.as_deref(),
            queries: rows.queries.as_deref(),
            times: rows.times.as_deref(),
            source: Some(data),
            ..Self::new(features(&rows.matrix)?, target)
        })
    }
}

/// Borrows an encoded matrix as the solvers and models take it.
pub fn features(matrix: &Matrix) -> Result<Features<'_>> {
    Ok(match matrix {
        Matrix::U8(array) => array.into(),
        Matrix::F32(array) => array.into(),
        Matrix::F64(array) => array.into(),
        Matrix::Sparse(Csr { columns, indptr, indices, values }) => {
            let values = match values {
                Values::F32(values) => CsrValues::F32(values),
                Values::F64(values) => CsrValues::F64(values),
            };
            CsrView::new(*columns, &indptr[..], &indices[..], values)?.into()
        }
    })
}
