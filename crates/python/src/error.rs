//! Rust errors as Python exceptions.

use std::error::Error;
use std::io;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Any error of the Rust crates.
pub struct Failure(Box<dyn Error + Send + Sync>);

pub type Result<T> = std::result::Result<T, Failure>;

impl<E: Error + Send + Sync + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

/// A failure of the file system is the matching `OSError`, and any other is a `ValueError`.
impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        let error: Box<dyn Error> = match error.downcast::<PyErr>() {
            Ok(exception) => return *exception,
            Err(error) => error,
        };
        let mut causes = std::iter::successors(Some(&*error), |&cause| cause.source());
        match causes.find_map(|cause| cause.downcast_ref::<io::Error>()) {
            Some(cause) => io::Error::new(cause.kind(), error.to_string()).into(),
            None => PyValueError::new_err(error.to_string()),
        }
    }
}
