//! A trained model: its predictions, its parts and its files.

use std::path::PathBuf;

use alphaloss::Predictor;
use datasets::Input;
use datasets::encoding::{Column, Inputs, Rule};
use linmodel::rank::{Metric, Queries};
use ndarray::{Array2, Axis, aview1};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use crate::error::Result;
use crate::table::{Data, Source};
use crate::threads;

type Table<'py> = Bound<'py, PyArray2<f64>>;

/// The model of the command line. It pickles as its JSON.
#[pyclass(frozen, module = "alphaloss._core")]
pub struct Model(pub alphaloss::Model);

impl Model {
    /// What `finish` makes of the scores of `data`.
    fn scored<R: Send>(
        &self,
        py: Python<'_>,
        data: Data<'_>,
        threads: Option<usize>,
        finish: impl FnOnce(Array2<f64>) -> Result<R> + Send,
    ) -> Result<R> {
        let (model, source) = (&self.0, data.borrow()?);
        threads::run_sized(py, threads, source.size(), |_| match &source {
            Source::Matrix(matrix) => finish(model.scores(matrix.features()?)?),
            Source::Table(frame) => {
                let mut scores = Array2::zeros((0, model.predictor().intercepts().len()));
                for rows in model.encoding().batches(Input::Frame(frame), &Default::default())? {
                    scores.append(Axis(0), model.scores_of(&rows?)?.view())?;
                }
                finish(scores)
            }
        })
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
    ) -> Result<Table<'py>> {
        Ok(self.scored(py, data, threads, Ok)?.into_pyarray(py))
    }

    fn decisions<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Table<'py>> {
        let finish = |scores: Array2<f64>| Ok(self.0.link()?.decisions(scores.view())?);
        Ok(self.scored(py, data, threads, finish)?.into_pyarray(py))
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Table<'py>> {
        let finish = |scores: Array2<f64>| Ok(self.0.link()?.probabilities(scores.view())?);
        Ok(self.scored(py, data, threads, finish)?.into_pyarray(py))
    }

    fn log_probabilities<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Table<'py>> {
        let finish = |scores: Array2<f64>| Ok(self.0.link()?.log_probabilities(scores.view())?);
        Ok(self.scored(py, data, threads, finish)?.into_pyarray(py))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        data: Data<'_>,
        threads: Option<usize>,
    ) -> Result<Bound<'py, PyArray1<u32>>> {
        let finish = |scores: Array2<f64>| Ok(self.0.link()?.predict(scores.view())?);
        Ok(self.scored(py, data, threads, finish)?.into_pyarray(py))
    }

    /// The task and the record of training, as JSON.
    fn training(&self) -> Result<String> {
        Ok(serde_json::to_string(&(self.0.task(), self.0.training()))?)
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

    /// Whether every column that is used, if it holds finite numbers, is its own only feature.
    fn is_plain(&self) -> bool {
        let Inputs::Table { columns, .. } = self.0.encoding().inputs() else {
            return true;
        };
        columns.iter().all(|Column { rule, .. }| {
            matches!(rule, Rule::Number { .. } | Rule::Boolean { .. }) && rule.features() == 1
        })
    }
}

/// The mean NDCG@10 of the queries that have a relevant row, if any has.
#[pyfunction]
pub fn ndcg(
    py: Python<'_>,
    grades: PyReadonlyArray1<'_, f64>,
    scores: PyReadonlyArray1<'_, f64>,
    queries: Option<Vec<u32>>,
    threads: Option<usize>,
) -> Result<Option<f64>> {
    let (grades, scores) = (grades.as_slice()?, scores.as_slice()?);
    threads::run_sized(py, threads, grades.len(), |_| {
        let queries =
            queries.map_or_else(|| Queries::single(grades.len()), |ids| Queries::new(&ids));
        Ok(Metric::ndcg(10).measure(grades, scores, &queries)?.mean())
    })
}
