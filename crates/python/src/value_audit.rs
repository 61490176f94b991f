//! The audit of labels that are numbers.

use std::collections::BTreeMap;

use pyo3::prelude::*;

use crate::error::Result;
use crate::rows::Rows;
use crate::table::Data;
use crate::threads::{self, Interrupt};
use crate::train::{Vector, parse_options, vector, warnings};

/// The fields of `ValueIssues`.
type Issues = (Vector<f64>, Vector<f64>, Vector<bool>, bool);

/// Takes what `train` takes, and gives the findings and any warnings.
#[pyfunction]
pub fn audit_values(
    py: Python<'_>,
    data: Data<'_>,
    rows: Rows<'_>,
    options: &str,
    roles: BTreeMap<String, String>,
    threads: Option<usize>,
) -> Result<(Issues, Vec<(String, bool)>)> {
    let (options, source, rows) = (parse_options(options)?, data.borrow()?, rows.borrow()?);
    let job = |interrupt: Interrupt| {
        rows.with_examples(&source, roles, None, |encoding, examples| {
            Ok(alphaloss::audit_values(&encoding, examples, &options, interrupt.progress())?)
        })
    };
    let ((found, doubts), notes) = threads::run(py, threads, job)?;
    let (suggested, z) = (vector(py, found.suggested), vector(py, found.z));
    Ok(((suggested, z, vector(py, found.flagged), found.logarithmic), warnings(&doubts, &notes)))
}
