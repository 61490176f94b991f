//! Rust errors as Python exceptions.

use std::error::Error;
use std::io;

use alphaloss::Remedy;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::advice::advised;

/// Any error of the Rust crates.
pub struct Failure(Box<dyn Error + Send + Sync>);

pub type Result<T> = std::result::Result<T, Failure>;

/// A `ValueError`.
pub fn invalid(message: String) -> Failure {
    PyValueError::new_err(message).into()
}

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
            Err(mut error) => {
                if let Some(datasets::Error::At { place, .. }) = error.downcast_mut() {
                    // Only data frames are read, and Python counts their rows from 0.
                    (place.file, place.row) = (Some("X".into()), place.row.map(|row| row - 1));
                }
                error
            }
        };
        let mut causes = std::iter::successors(Some(&*error), |&cause| cause.source());
        match causes.find_map(|cause| cause.downcast_ref::<io::Error>()) {
            Some(cause) => io::Error::new(cause.kind(), error.to_string()).into(),
            None => PyValueError::new_err(advised(&error, remedies(&*error))),
        }
    }
}

fn remedies(error: &(dyn Error + 'static)) -> Vec<Remedy> {
    match error.downcast_ref::<datasets::Error>() {
        Some(error) => error.remedies().iter().copied().map(Remedy::Reading).collect(),
        None => error.downcast_ref().map(alphaloss::Error::remedies).unwrap_or_default(),
    }
}
