//! The encoded features, in the narrowest storage that loses nothing.

use ndarray::{Array2, Axis};

use crate::{Result, limits, memory};

/// One row for each data row and one column for each feature. Every value is finite.
#[derive(Clone, Debug, PartialEq)]
pub enum Matrix {
    /// Dense bytes.
    U8(Array2<u8>),
    /// Dense, where single precision holds every value exactly.
    F32(Array2<f32>),
    /// Dense.
    F64(Array2<f64>),
    /// Mostly zeros.
    Sparse(Csr),
}

impl Matrix {
    /// The numbers of rows and columns.
    pub fn dim(&self) -> (usize, usize) {
        match self {
            Self::U8(array) => array.dim(),
            Self::F32(array) => array.dim(),
            Self::F64(array) => array.dim(),
            Self::Sparse(csr) => (csr.indptr.len() - 1, csr.columns),
        }
    }

    /// The memory that the values and their indices take.
    pub fn bytes(&self) -> usize {
        match self {
            Self::U8(array) => array.len(),
            Self::F32(array) => 4 * array.len(),
            Self::F64(array) => 8 * array.len(),
            Self::Sparse(Csr { indptr, values: Values::F32(values), .. }) => {
                4 * indptr.len() + 8 * values.len()
            }
            Self::Sparse(Csr { indptr, values: Values::F64(values), .. }) => {
                4 * indptr.len() + 12 * values.len()
            }
        }
    }

    /// Copies the given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::U8(array) => Self::U8(array.select(Axis(0), rows)),
            Self::F32(array) => Self::F32(array.select(Axis(0), rows)),
            Self::F64(array) => Self::F64(array.select(Axis(0), rows)),
            Self::Sparse(csr) => Self::Sparse(csr.rebuild(rows.iter().copied(), csr.columns, Some)),
        }
    }

    /// A dense copy in double precision.
    pub fn to_dense(&self) -> Array2<f64> {
        match self {
            Self::U8(array) => array.mapv(f64::from),
            Self::F32(array) => array.mapv(f64::from),
            Self::F64(array) => array.clone(),
            Self::Sparse(csr) => {
                let mut dense = Array2::zeros(self.dim());
                for (row, mut target) in dense.rows_mut().into_iter().enumerate() {
                    csr.row(row).for_each(|(column, value)| target[column as usize] = value);
                }
                dense
            }
        }
    }
}

/// Compressed sparse rows, with rising indices in each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Csr {
    /// The number of columns.
    pub columns: usize,
    /// Where each row starts in `indices` and `values`, then where the last one ends.
    pub indptr: Vec<u32>,
    /// The column of each value.
    pub indices: Vec<u32>,
    /// The values.
    pub values: Values,
}

/// The values of a sparse matrix.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Single precision holds every value exactly.
    F32(Vec<f32>),
    /// Double precision.
    F64(Vec<f64>),
}

impl Values {
    pub(crate) fn narrowest(values: Vec<f64>) -> Self {
        match Precision::of(&values) {
            Precision::F64 => Self::F64(values),
            _ => Self::F32(values.iter().map(|&value| value as f32).collect()),
        }
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> f64 {
        match self {
            Self::F32(values) => values[at].into(),
            Self::F64(values) => values[at],
        }
    }

    fn append(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::F32(ours), Self::F32(theirs)) => ours.extend(theirs),
            (Self::F64(ours), Self::F64(theirs)) => ours.extend(theirs),
            (Self::F64(ours), Self::F32(theirs)) => {
                ours.extend(theirs.iter().copied().map(f64::from))
            }
            (Self::F32(ours), Self::F64(theirs)) => {
                *self = Self::F64(
                    ours.iter().copied().map(f64::from).chain(theirs.iter().copied()).collect(),
                );
            }
        }
    }
}

impl Csr {
    pub(crate) fn empty(columns: usize) -> Self {
        Self { columns, indptr: vec![0], indices: Vec::new(), values: Values::F32(Vec::new()) }
    }

    fn row(&self, row: usize) -> impl Iterator<Item = (u32, f64)> {
        (self.indptr[row] as usize..self.indptr[row + 1] as usize)
            .map(|at| (self.indices[at], self.values.get(at)))
    }

    pub(crate) fn append(&mut self, mut parts: Vec<Self>) -> Result<()> {
        if self.indptr.len() == 1 && parts.len() == 1 {
            *self = parts.remove(0);
            return Ok(());
        }
        let mut stored = self.indices.len();
        for part in &parts {
            limits::check(
                "the number of non-zero values",
                stored + part.indices.len(),
                limits::NON_ZEROS,
            )?;
            self.columns = self.columns.max(part.columns);
            self.indptr.extend(part.indptr[1..].iter().map(|end| stored as u32 + end));
            stored += part.indices.len();
        }
        let more = stored - self.indices.len();
        memory::reserve(&mut self.indices, more);
        match &mut self.values {
            Values::F32(values) => memory::reserve(values, more),
            Values::F64(values) => memory::reserve(values, more),
        }
        rayon::join(
            || parts.iter().for_each(|part| self.indices.extend(&part.indices)),
            || parts.iter().for_each(|part| self.values.append(&part.values)),
        );
        Ok(())
    }

    /// A dense matrix if that is no larger and can be had without holding a large one twice.
    pub(crate) fn dense_if_full(self) -> Matrix {
        const SMALL: usize = 4 << 20;
        let shape = (self.indptr.len() - 1, self.columns);
        let cells = shape.0.saturating_mul(shape.1);
        let full = "every cell is stored";
        match self.values {
            Values::F32(values) if values.len() == cells => {
                Matrix::F32(Array2::from_shape_vec(shape, values).expect(full))
            }
            Values::F64(values) if values.len() == cells => {
                Matrix::F64(Array2::from_shape_vec(shape, values).expect(full))
            }
            _ if cells <= SMALL && 3 * self.indices.len() >= 2 * cells => {
                Matrix::F64(Matrix::Sparse(self).to_dense())
            }
            _ => Matrix::Sparse(self),
        }
    }

    /// The given rows, with each column moved to `place(column)` or dropped.
    pub(crate) fn rebuild(
        &self,
        rows: impl Iterator<Item = usize>,
        columns: usize,
        place: impl Fn(u32) -> Option<u32>,
    ) -> Self {
        let (mut indptr, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in rows {
            for (column, value) in
                self.row(row).filter_map(|(column, value)| Some((place(column)?, value)))
            {
                indices.push(column);
                values.push(value);
            }
            indptr.push(indices.len() as u32);
        }
        Self { columns, indptr, indices, values: Values::narrowest(values) }
    }
}

/// Adding this rounds to a whole number, in the lowest bits. Unlike a cast, it vectorises everywhere.
const ROUND: f64 = (1u64 << 52) as f64;

/// A type that can hold some values exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    U8,
    F32,
    F64,
}

impl Precision {
    /// The narrowest that holds all `values`, NaN aside.
    pub fn of(values: &[f64]) -> Self {
        let mut needed = Self::U8;
        for block in values.chunks(64) {
            let (mut wide, mut not_byte) = (false, false);
            for &value in block {
                wide |= (f64::from(value as f32) != value) & !value.is_nan();
                not_byte |=
                    ((value - 127.5).abs() > 127.5) | ((value + ROUND - ROUND - value).abs() > 0.0);
            }
            if wide {
                return Self::F64;
            } else if not_byte {
                needed = Self::F32;
            }
        }
        needed
    }
}

/// A type that dense matrices are stored in.
pub(crate) trait Element: Copy + Default + Send + Sync + Into<f64> {
    /// For a value that the type holds exactly.
    fn narrow(value: f64) -> Self;

    fn matrix(array: Array2<Self>) -> Matrix;
}

macro_rules! element {
    ($type:ty, $variant:ident, $narrow:expr) => {
        impl Element for $type {
            #[inline(always)]
            fn narrow(value: f64) -> Self {
                $narrow(value)
            }

            fn matrix(array: Array2<Self>) -> Matrix {
                Matrix::$variant(array)
            }
        }
    };
}
element!(u8, U8, |value: f64| (value + ROUND).to_bits() as u8);
element!(f32, F32, |value| value as f32);
element!(f64, F64, |value| value);
