//! What a model learns from, borrowed from a data set or from the caller's own arrays.

use datasets::{Csr, Dataset, Matrix, Values};
use linmodel::{CsrValues, CsrView, Features, Target};

use crate::{Error, Result};

/// Encoded rows and their labels. Each slice has one entry for each row.
#[derive(Clone, Copy)]
pub struct Examples<'a> {
    /// The matrix.
    pub features: Features<'a>,
    /// Classes to tell apart, or numbers to rank by or to predict.
    pub target: Target<'a>,
    /// Weight 2 is the same as a repeated row.
    pub weights: Option<&'a [f64]>,
    /// Rows that share an id stay in one fold.
    pub groups: Option<&'a [u32]>,
    /// A ranker compares rows that share an id. Without ids it compares all rows.
    pub queries: Option<&'a [u32]>,
    /// The fold of each row, from 0, in place of seeded folds.
    pub folds: Option<&'a [u8]>,
}

impl<'a> Examples<'a> {
    /// Rows of equal weight, unrelated to each other.
    pub fn new(features: impl Into<Features<'a>>, target: Target<'a>) -> Self {
        Self {
            features: features.into(),
            target,
            weights: None,
            groups: None,
            queries: None,
            folds: None,
        }
    }

    /// The rows of a data set that has labels.
    pub fn of(data: &'a Dataset) -> Result<Self> {
        let rows = &data.rows;
        let target = match &rows.target {
            datasets::Target::Classes(ids) => {
                Target::Classes { ids, count: data.encoding.classes().len() }
            }
            datasets::Target::Numbers(values) => Target::Values(values),
            datasets::Target::None => return Err(Error::Mismatch("it has no labels")),
        };
        Ok(Self {
            weights: rows.weights.as_deref(),
            groups: rows.groups.as_deref(),
            queries: rows.queries.as_deref(),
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
