//! Why a model scored a row as it did, and how sure its figures are.

use alphaloss::{OddsCaveat, Remedy, Scored};
use datasets::{Input, Target};
use linmodel::Features;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::advice::{advised, told};
use crate::error::Result;
use crate::model::{Model, Noted};
use crate::table::{Data, Source};
use crate::threads;

type Vector<'py, T> = Bound<'py, PyArray1<T>>;
/// The values, columns and row ends of a CSR matrix.
type Csr<'py> = (Vector<'py, f64>, Vector<'py, u32>, Vector<'py, usize>);
/// The names, the contributions, and each row's base, score and output.
type Explained<'py> =
    (Vec<String>, Csr<'py>, Vector<'py, f64>, Vector<'py, f64>, Vector<'py, usize>);

#[derive(Default)]
struct SparseRows {
    values: Vec<f64>,
    columns: Vec<u32>,
    ends: Vec<usize>,
}

impl SparseRows {
    fn push(&mut self, column: usize, value: f64) {
        self.columns.push(column as u32);
        self.values.push(value);
    }

    fn end_row(&mut self) {
        self.ends.push(self.values.len());
    }

    fn into_csr(self, py: Python<'_>) -> Csr<'_> {
        (self.values.into_pyarray(py), self.columns.into_pyarray(py), self.ends.into_pyarray(py))
    }
}

/// Shows `visit` the encoded rows a batch at a time, and returns what the encoder had to say.
fn for_each_batch(
    py: Python<'_>,
    model: &alphaloss::Model,
    data: Data<'_>,
    threads: Option<usize>,
    mut visit: impl FnMut(Features<'_>) -> Result<()> + Send,
) -> Result<Vec<String>> {
    let source = data.borrow()?;
    threads::run_sized(py, threads, source.size(), |_| match &source {
        Source::Matrix(matrix) => visit(matrix.features()?).map(|()| Vec::new()),
        Source::Table(frame) => {
            let mut batches = model.encoding().batches(Input::Frame(frame), &Default::default())?;
            for rows in &mut batches {
                visit(alphaloss::features(&rows?.matrix)?)?;
            }
            Ok(batches.diagnostics().iter().map(told).collect())
        }
    })
}

/// The features of `data`.
#[pyfunction]
pub fn encode<'py>(
    py: Python<'py>,
    model: &Model,
    data: Data<'_>,
    threads: Option<usize>,
) -> Result<Noted<Csr<'py>>> {
    let mut rows = SparseRows::default();
    let notes = for_each_batch(py, &model.0, data, threads, |x| {
        // Refuses what scoring refuses.
        model.0.scores(x)?;
        for row in 0..x.rows() {
            x.for_each_non_zero(row, |column, value| rows.push(column, value));
            rows.end_row();
        }
        Ok(())
    })?;
    Ok((rows.into_csr(py), notes))
}

/// Every contribution to every row's score.
#[pyfunction]
pub fn explain<'py>(
    py: Python<'py>,
    model: &Model,
    data: Data<'_>,
    threads: Option<usize>,
) -> Result<Noted<Explained<'py>>> {
    let (explainer, mut rows) = (model.0.explainer(), SparseRows::default());
    let (mut bases, mut scores, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
    let notes = for_each_batch(py, &model.0, data, threads, |x| {
        for row in explainer.explain(x, usize::MAX)? {
            row.contributions.iter().for_each(|each| rows.push(each.name, each.value));
            rows.end_row();
            bases.push(row.base);
            scores.push(row.score);
            outputs.push(row.output);
        }
        Ok(())
    })?;
    let (bases, scores) = (bases.into_pyarray(py), scores.into_pyarray(py));
    let names = explainer.names().to_vec();
    Ok(((names, rows.into_csr(py), bases, scores, outputs.into_pyarray(py)), notes))
}

/// The measures of `scores` with their intervals, as JSON. A classifier's `labels` are class numbers.
#[pyfunction]
pub fn evaluate(
    model: &Model,
    scores: PyReadonlyArray2<'_, f64>,
    labels: Vec<f64>,
    weights: Option<Vec<f64>>,
    queries: Option<Vec<u32>>,
    threads: Option<usize>,
) -> Result<String> {
    let target = match model.0.classes() {
        [] => Target::Numbers(labels),
        _ => Target::Classes(labels.into_iter().map(|id| id as u32).collect()),
    };
    let mut scored = Scored::new(scores.as_array().to_owned(), target);
    (scored.weights, scored.queries) = (weights, queries);
    threads::run(scores.py(), threads, |_| {
        Ok(serde_json::to_string(&scored.evaluate(&model.0, None, &[])?)?)
    })
}

/// The odds ratios as JSON, and their caveats.
#[pyfunction]
pub fn odds_ratios(model: &Model) -> Result<Noted<String>> {
    let found = model.0.odds_ratios()?;
    let told = |&caveat| {
        advised(caveat, (caveat == OddsCaveat::Penalised).then_some(Remedy::PlainLogistic))
    };
    Ok((serde_json::to_string(&found.ratios)?, found.caveats.iter().map(told).collect()))
}
