//! Training, through the function that the command line calls.

use std::collections::BTreeMap;

use alphaloss::{Choice, Examples, Fit, Options, Task, Warning};
use datasets::{Dataset, Diagnostic, Encoding, Input, LeftOut};
use linmodel::{LabelIssues, Target};
use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::advice::{told, warned};
use crate::error::{Result, invalid};
use crate::model::Model;
use crate::table::{Data, Source};
use crate::threads::{self, Interrupt};

/// Everything that belongs to the rows but their features: `alphaloss._base.Rows`.
#[derive(FromPyObject)]
pub struct Rows<'py>(
    Labels<'py>,
    Option<PyReadonlyArray1<'py, f64>>,
    Option<PyReadonlyArray1<'py, u32>>,
    Option<PyReadonlyArray1<'py, u32>>,
    Option<PyReadonlyArray1<'py, u8>>,
);

#[derive(FromPyObject)]
enum Labels<'py> {
    Classes(PyReadonlyArray1<'py, u32>, Vec<String>),
    Values(PyReadonlyArray1<'py, f64>),
}

type Vector<T> = Py<PyArray1<T>>;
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
        let is_on_identifiers = |note: &&Diagnostic| {
            matches!(note, Diagnostic::LeftOut { reason: LeftOut::Identifier, .. })
        };
        let doubts = fit.issues;
        let identifiers = notes
            .iter()
            .filter(is_on_identifiers)
            .map(|note| (format!(r#"{}, and "ignore" ends this warning"#, told(note)), false));
        let warnings = fit.warnings.iter().map(|warning| {
            (
                warned(warning),
                matches!(warning, Warning::NotConverged(_) | Warning::Separable { .. }),
            )
        });
        Ok(Self {
            model: Py::new(py, Model(fit.model))?,
            summary: serde_json::to_string(&fit.summary)?,
            warnings: identifiers.chain(warnings).collect(),
            notes: notes.iter().map(told).collect(),
            doubts: doubts.map(|doubts| doubt_arrays(py, doubts)),
        })
    }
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
    let source = data.borrow()?;
    let Rows(labels, weights, groups, queries, folds) = &rows;
    let (weights, folds) = (slice(weights)?, slice(folds)?);
    let (target, classes) = match labels {
        Labels::Classes(ids, names) => {
            let labels = linmodel::Labels::new(ids.as_slice()?, names.len(), weights)?;
            (Target::Classes(labels), Some(names.clone()))
        }
        Labels::Values(values) => {
            (linmodel::Values::new(values.as_slice()?, weights)?.into(), None)
        }
    };

    let (groups, queries) = (slice(groups)?, slice(queries)?);

    let job = |interrupt: Interrupt| {
        let table;
        let (features, mut encoding, notes) = match &source {
            Source::Matrix(matrix) => {
                let features = matrix.features()?;
                (features, Encoding::plain(features.columns()), Vec::new())
            }
            Source::Table(frame) => {
                table = Dataset::read(Input::Frame(frame), &reading(roles)?)?;
                let notes = table.diagnostics.clone();
                (alphaloss::features(&table.rows.matrix)?, table.encoding.clone(), notes)
            }
        };
        if let Some(classes) = classes {
            encoding = encoding.with_classes(classes)?;
        }
        let examples = Examples { features, target, groups, queries, folds };
        Ok((alphaloss::train(encoding, &examples, &options, interrupt.progress())?, notes))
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

fn reading(roles: BTreeMap<String, String>) -> Result<datasets::Options> {
    let mut options = datasets::Options { task: datasets::Task::Unlabelled, ..Default::default() };
    for (column, role) in roles {
        match role.as_str() {
            "text" => options.text.push(column),
            "categorical" => options.categorical.push(column),
            "use" => options.use_anyway.push(column),
            "ignore" => options.ignore.push(column),
            _ => {
                return Err(invalid(format!(
                    "columns[{column:?}] is {role:?}, but must be text, categorical, use or ignore"
                )));
            }
        }
    }
    Ok(options)
}

pub fn slice<'a, T: Element>(
    array: &'a Option<PyReadonlyArray1<'_, T>>,
) -> Result<Option<&'a [T]>> {
    Ok(array.as_ref().map(|array| array.as_slice()).transpose()?)
}

fn vector<T: Element>(py: Python<'_>, values: Vec<T>) -> Vector<T> {
    values.into_pyarray(py).unbind()
}
