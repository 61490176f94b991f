//! A trained model: its predictions, its parts and its files.

use std::path::PathBuf;

use alphaloss::Predictor;
use datasets::Input;
use datasets::encoding::{Inputs, Rule};
use linmodel::rank::{Metric, Queries};
use ndarray::{Array, Array2, Axis, Dimension, aview1};
use numpy::{Element, IntoPyArray, PyArray, PyArray1, PyArray2, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use crate::advice::told;
use crate::error::{Result, invalid};
use crate::table::{Data, Source};
use crate::threads;

type Table<'py> = Bound<'py, PyArray2<f64>>;

/// A result, and what the encoder had to say about the rows.
pub type Noted<T> = (T, Vec<String>);

/// The model of the command line. It pickles as its JSON.
#[pyclass(frozen, module = "alphaloss._core")]
pub struct Model(pub alphaloss::Model);

impl Model {
    /// What `finish` makes of the scores of `data`.
    fn scored<'py, T: Element, D: Dimension>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
        finish: impl FnOnce(Array2<f64>) -> Result<Array<T, D>> + Send,
    ) -> Result<Noted<Bound<'py, PyArray<T, D>>>> {
        let (model, source) = (&self.0, data.borrow()?);
        let (found, notes) = threads::run_sized(py, threads, source.size(), |_| match &source {
            Source::Matrix(matrix) => Ok((finish(model.scores(matrix.features()?)?)?, Vec::new())),
            Source::Table(frame) => {
                let mut scores = Array2::zeros((0, model.predictor().intercepts().len()));
                let mut batches =
                    model.encoding().batches(Input::Frame(frame), &Default::default())?;
                for rows in &mut batches {
                    scores.append(Axis(0), model.scores_of(&rows?)?.view())?;
                }
                Ok((finish(scores)?, batches.diagnostics()))
            }
        })?;
        Ok((found.into_pyarray(py), notes.iter().map(told).collect()))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_json(json: &str) -> Result<Self> {
        Ok(Self(alphaloss::Model::from_json(json.as_bytes())?))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self(alphaloss::Model::load(path)?))
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.0.save(path)?)
    }

    fn to_onnx(&self) -> Result<Vec<u8>> {
        Ok(self.0.to_onnx()?)
    }

    fn scores<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Noted<Table<'py>>> {
        self.scored(py, data, threads, Ok)
    }

    fn decisions<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Noted<Table<'py>>> {
        let finish = |scores: Array2<f64>| Ok(self.0.decisions(scores.view())?);
        self.scored(py, data, threads, finish)
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Noted<Table<'py>>> {
        let finish = |scores: Array2<f64>| Ok(self.0.link()?.probabilities(scores.view())?);
        self.scored(py, data, threads, finish)
    }

    fn log_probabilities<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Noted<Table<'py>>> {
        let finish = |scores: Array2<f64>| Ok(self.0.link()?.log_probabilities(scores.view())?);
        self.scored(py, data, threads, finish)
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Noted<Bound<'py, PyArray1<u32>>>> {
        let finish = |scores: Array2<f64>| Ok(self.0.classify(scores.view(), None)?.into());
        self.scored(py, data, threads, finish)
    }

    /// The task and the record of training, as JSON.
    fn training(&self) -> Result<String> {
        let mut training = self.0.training().clone();
        (training.means, training.standard_errors) = Default::default();
        Ok(serde_json::to_string(&(self.0.task(), training))?)
    }

    fn threshold(&self) -> Option<f64> {
        self.0.threshold()
    }

    fn classes(&self) -> &[String] {
        self.0.classes()
    }

    /// Outputs × features, unless the model is boosted.
    fn weights<'py>(&self, py: Python<'py>) -> Option<Table<'py>> {
        match self.0.predictor() {
            Predictor::Linear(linear) => Some(linear.weights.to_pyarray(py)),
            Predictor::Ranker(ranker) => {
                Some(aview1(ranker.weights()).insert_axis(Axis(0)).to_pyarray(py))
            }
            _ => None,
        }
    }

    /// For trees, each feature's share of the loss saved. A category's is at its first feature.
    fn importances<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        let Predictor::Trees(trees) = self.0.predictor() else { return None };
        let mut shares = vec![0.0; trees.columns()];
        for (variable, &share) in trees.variables().iter().zip(trees.importances()) {
            shares[variable.column()] = share.into();
        }
        Some(shares.into_pyarray(py))
    }

    fn intercepts<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.0.predictor().intercepts().into_pyarray(py)
    }

    fn features(&self) -> usize {
        self.0.encoding().features()
    }

    fn feature_names(&self) -> Vec<String> {
        self.0.encoding().feature_names()
    }

    /// For a model of a table: each column but the label and query, and its number of features.
    fn columns(&self) -> Vec<(String, usize)> {
        let encoding = self.0.encoding();
        let Inputs::Table { width, columns, .. } = encoding.inputs() else {
            return Vec::new();
        };
        let unused = |position| Some((format!("unused column {position}"), 0));
        let mut found: Vec<_> = (1..=*width).map(unused).collect();
        for field in [encoding.label(), encoding.query()].into_iter().flatten() {
            found[field.position - 1] = None;
        }
        for column in columns {
            found[column.position - 1] = Some((column.name.clone(), column.rule.features()));
        }
        found.into_iter().flatten().collect()
    }

    /// Whether every column that is used is one of numbers, whose first feature is its value.
    fn is_numeric(&self) -> bool {
        let Inputs::Table { columns, .. } = self.0.encoding().inputs() else {
            return true;
        };
        columns
            .iter()
            .all(|column| matches!(column.rule, Rule::Number { .. } | Rule::Boolean { .. }))
    }

    /// Whether every column that is used, if it holds finite numbers, is its own only feature.
    fn is_plain(&self) -> bool {
        let Inputs::Table { columns, .. } = self.0.encoding().inputs() else {
            return true;
        };
        columns.iter().all(|column| {
            matches!(column.rule, Rule::Number { .. } | Rule::Boolean { .. })
                && column.rule.features() == 1
                && self.0.encoding().missing_codes(column).next().is_none()
        })
    }
}

/// The mean NDCG@10 of the queries that have a relevant row, each weighing the mean of its rows.
#[pyfunction]
pub fn ndcg(
    py: Python<'_>,
    grades: PyReadonlyArray1<'_, f64>,
    scores: PyReadonlyArray1<'_, f64>,
    queries: Option<Vec<u32>>,
    weights: Option<Vec<f64>>,
    threads: Option<usize>,
) -> Result<Option<f64>> {
    let (grades, scores) = (grades.as_slice()?, scores.as_slice()?);
    if weights.iter().flatten().any(|weight| !(weight.is_finite() && *weight >= 0.0)) {
        return Err(invalid("sample_weight must hold finite numbers of at least 0".into()));
    }
    threads::run_sized(py, threads, grades.len(), |_| {
        let queries =
            queries.map_or_else(|| Queries::single(grades.len()), |ids| Queries::new(&ids));
        let values = Metric::ndcg(10).measure(grades, scores, &queries)?;
        let Some(weights) = weights else { return Ok(values.mean()) };
        let (mut sum, mut total) = (0.0, 0.0);
        for (value, rows) in values.0.iter().zip(queries.iter()) {
            let Some(value) = value else { continue };
            let weight = rows.iter().map(|&row| weights[row]).sum::<f64>() / rows.len() as f64;
            (sum, total) = (sum + weight * value, total + weight);
        }
        Ok((total > 0.0).then(|| sum / total))
    })
}
