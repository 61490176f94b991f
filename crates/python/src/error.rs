//! Rust errors as Python exceptions.

use std::error::Error;
use std::fmt::Display;
use std::io;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::reading_advice::advised;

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
            None => PyValueError::new_err(match error.downcast_ref::<datasets::Error>() {
                Some(error) => advised(error, error.remedies()),
                None => for_python(&error),
            }),
        }
    }
}

/// A message with the estimators' parameters in place of the command's options.
pub fn for_python(message: &impl Display) -> String {
    const SPELLINGS: &[(&str, &str)] = &[
        ("--alpha", "alpha"),
        ("--boost ", "method "),
        ("--denoise", "denoise"),
        ("--folds", "cv"),
        ("--ignore", r#"columns={name: "ignore"}"#),
        ("--l1-ratio", "l1_ratio"),
        ("--loss", "loss"),
        ("--rank", "a ranker"),
        ("--rounds", "rounds"),
        ("-C ", "C "),
    ];
    let respell = |text: String, &(option, parameter)| text.replace::<&str>(option, parameter);
    SPELLINGS.iter().fold(message.to_string(), respell)
}
