//! What can go wrong in building a document.

/// Data that does not fit the shape it was given.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A grid has the wrong number of values.
    #[error("a grid of {rows} rows and {columns} columns was given {values} values")]
    Shape {
        /// The rows stated.
        rows: usize,
        /// The columns stated.
        columns: usize,
        /// The values given.
        values: usize,
    },
    /// A picture is empty or too large for PNG.
    #[error("cannot encode the picture: {0}")]
    Picture(String),
}

/// The result of a function of this crate.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn require_shape(rows: usize, columns: usize, values: usize) -> Result<()> {
    if rows.checked_mul(columns) == Some(values) {
        Ok(())
    } else {
        Err(Error::Shape { rows, columns, values })
    }
}
