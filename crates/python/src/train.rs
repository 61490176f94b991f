//! Training, through the function that the command line calls.

use std::collections::BTreeMap;

use alphaloss::{Choice, Fit, Options, Task, Warning};
use datasets::{Diagnostic, LeftOut};
use linmodel::LabelIssues;
use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::advice::{told, warned};
use crate::error::Result;
use crate::model::Model;
use crate::rows::Rows;
use crate::table::Data;
use crate::threads::{self, Interrupt};

pub type Vector<T> = Py<PyArray1<T>>;
pub type DoubtArrays = (Vector<f64>, Vector<u32>, Vector<bool>);

/// A model, and what training found.
#[pyclass(frozen, get_all, module = "alphaloss._core")]
pub struct Trained {
    model: Py<Model>,
    /// As JSON.
    summary: String,
    /// Each with whether it is about convergence.
    warnings: Vec<(String, bool)>,
    /// What the encoder did with a table.
    notes: Vec<String>,
    doubts: Option<DoubtArrays>,
}

impl Trained {
    pub fn new(py: Python<'_>, fit: Fit, notes: &[Diagnostic]) -> Result<Self> {
        Ok(Self {
            model: Py::new(py, Model(fit.model))?,
            summary: serde_json::to_string(&fit.summary)?,
            warnings: warnings(&fit.warnings, notes),
            notes: notes.iter().map(told).collect(),
            doubts: fit.issues.map(|doubts| doubt_arrays(py, doubts)),
        })
    }
}

/// What to raise in Python, each with whether it is about convergence.
pub fn warnings(found: &[Warning], notes: &[Diagnostic]) -> Vec<(String, bool)> {
    let is_on_identifiers = |note: &&Diagnostic| {
        matches!(note, Diagnostic::LeftOut { reason: LeftOut::Identifier, .. })
    };
    let identifiers = notes
        .iter()
        .filter(is_on_identifiers)
        .map(|note| (format!(r#"{}, and "ignore" ends this warning"#, told(note)), false));
    let losses = notes.iter().filter(|note| note.loses_values()).map(|note| (told(note), false));
    let warnings = found.iter().map(|warning| {
        (warned(warning), matches!(warning, Warning::NotConverged(_) | Warning::Separable { .. }))
    });
    identifiers.chain(losses).chain(warnings).collect()
}

/// `options` is the JSON of [`Options`], and `roles` says what some columns of a table are.
#[pyfunction]
pub fn train(
    py: Python<'_>,
    data: Data<'_>,
    rows: Rows<'_>,
    options: &str,
    roles: BTreeMap<String, String>,
    threads: Option<usize>,
) -> Result<Trained> {
    let options = parse_options(options)?;
    let (source, rows) = (data.borrow()?, rows.borrow()?);
    let job = |interrupt: Interrupt| {
        rows.with_examples(&source, roles, Some(&options), |encoding, examples| {
            Ok(alphaloss::train(encoding, examples, &options, interrupt.progress())?)
        })
    };
    let one_solve = options.task != Task::Rank && options.c != Choice::Auto;
    let size = if one_solve { source.size() } else { usize::MAX };
    let (fit, notes) = threads::run_sized(py, threads, size, job)?;
    Trained::new(py, fit, &notes)
}

pub fn parse_options(json: &str) -> Result<Options> {
    Ok(serde_path_to_error::deserialize(json.parse::<serde_json::Value>()?)?)
}

pub fn doubt_arrays(py: Python<'_>, doubts: LabelIssues) -> DoubtArrays {
    (vector(py, doubts.p_wrong), vector(py, doubts.suggested), vector(py, doubts.flagged))
}

pub fn vector<T: Element>(py: Python<'_>, values: Vec<T>) -> Vector<T> {
    values.into_pyarray(py).unbind()
}
