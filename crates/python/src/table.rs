//! The columns of a data frame, as `alphaloss._frames` hands them over.

use arrow_array::ffi_stream::ArrayStreamReader;
use arrow_array::{ArrayReader, ArrayRef, new_empty_array};
use arrow_schema::FieldRef;
use datasets::{Frame, Series};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::Result;
use crate::matrix::{Borrowed, Matrix};

/// What a model learns from or scores.
#[derive(FromPyObject)]
pub enum Data<'py> {
    Matrix(Matrix<'py>),
    Table(Vec<(String, Cells<'py>)>),
}

type Gaps<'py> = Option<PyReadonlyArray1<'py, bool>>;

#[derive(FromPyObject)]
pub enum Cells<'py> {
    Numbers {
        numbers: PyReadonlyArray1<'py, f64>,
    },
    Singles {
        singles: PyReadonlyArray1<'py, f32>,
    },
    Vectors {
        vectors: PyReadonlyArray2<'py, f64>,
    },
    Arrow {
        #[pyo3(from_py_with = import)]
        arrow: Chunks,
    },
    Integers {
        integers: PyReadonlyArray1<'py, i64>,
        gaps: Gaps<'py>,
    },
    Booleans {
        booleans: PyReadonlyArray1<'py, i64>,
        gaps: Gaps<'py>,
    },
    Timestamps {
        microseconds: PyReadonlyArray1<'py, i64>,
        gaps: Gaps<'py>,
    },
    Texts {
        codes: PyReadonlyArray1<'py, i64>,
        texts: Vec<String>,
    },
}

/// An Arrow column, in at least one chunk.
pub struct Chunks {
    field: FieldRef,
    arrays: Vec<ArrayRef>,
}

/// Takes the stream from a capsule of Arrow's PyCapsule interface. The values are not copied.
fn import(capsule: &Bound<'_, PyAny>) -> PyResult<Chunks> {
    let stream = capsule.cast::<PyCapsule>()?.pointer_checked(Some(c"arrow_array_stream"))?;
    let read = || -> Result<Chunks> {
        // SAFETY: by that interface, a capsule of this name holds a valid `ArrowArrayStream`, and its
        // destructor allows for the stream having been moved out.
        let reader = unsafe { ArrayStreamReader::from_raw(stream.as_ptr().cast()) }?;
        let field = reader.field().clone();
        let mut arrays = reader.collect::<std::result::Result<Vec<_>, _>>()?;
        if arrays.is_empty() {
            arrays.push(new_empty_array(field.data_type()));
        }
        Ok(Chunks { field, arrays })
    };
    Ok(read()?)
}

/// The memory of [`Data`], which other threads may read.
pub enum Source<'a> {
    Matrix(Borrowed<'a>),
    Table(Frame<'a>),
}

impl Data<'_> {
    pub fn borrow(&self) -> Result<Source<'_>> {
        match self {
            Self::Matrix(matrix) => Ok(Source::Matrix(matrix.borrow()?)),
            Self::Table(columns) => {
                let mut frame = Frame::default();
                for (name, cells) in columns {
                    frame.push(name, cells.series()?)?;
                }
                Ok(Source::Table(frame))
            }
        }
    }
}

impl Source<'_> {
    /// The number of values to read. A table has no bound, since a cell may hold any amount of text.
    pub fn size(&self) -> usize {
        match self {
            Self::Matrix(matrix) => matrix.size(),
            Self::Table(_) => usize::MAX,
        }
    }
}

impl Cells<'_> {
    fn series(&self) -> Result<Series<'_>> {
        Ok(match self {
            Self::Numbers { numbers } => Series::Numbers(numbers.as_slice()?.into()),
            Self::Singles { singles } => Series::Singles(singles.as_slice()?.into()),
            Self::Vectors { vectors } => {
                Series::Vectors { values: vectors.as_slice()?.into(), width: vectors.shape()[1] }
            }
            Self::Arrow { arrow: Chunks { field, arrays } } => {
                let mut series = Series::from_arrow(field, &arrays[0]);
                for array in &arrays[1..] {
                    series.append(Series::from_arrow(field, array));
                }
                series
            }
            Self::Integers { integers, gaps } => {
                Series::Integers(present(integers, gaps).collect())
            }
            Self::Booleans { booleans, gaps } => {
                Series::Booleans(present(booleans, gaps).map(|cell| Some(cell? != 0)).collect())
            }
            Self::Timestamps { microseconds, gaps } => {
                Series::Timestamps(present(microseconds, gaps).collect())
            }
            Self::Texts { codes, texts } => {
                Series::Coded { codes: codes.as_slice()?.into(), texts: texts.clone() }
            }
        })
    }
}

fn present<'a>(
    values: &'a PyReadonlyArray1<'_, i64>,
    gaps: &'a Gaps<'_>,
) -> impl Iterator<Item = Option<i64>> + 'a {
    let gaps = gaps.as_ref().map(|gaps| gaps.as_array());
    let cells = values.as_array().into_iter().enumerate();
    cells.map(move |(row, &value)| gaps.is_none_or(|gaps| !gaps[row]).then_some(value))
}
