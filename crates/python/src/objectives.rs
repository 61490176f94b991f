//! α-loss and its link for other people's models, which give scores.

use alpha_loss::Alpha;
use linmodel::boost::alpha_derivatives;
use linmodel::{Calibration, Labels, Link, ProbabilityOptions};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::Result;
use crate::rows::slice;
use crate::threads;

type Table<'py, T> = Bound<'py, PyArray2<T>>;

/// The gradients and working curvatures, in the shape of `scores`.
#[pyfunction]
pub fn derivatives<'py>(
    alpha: f64,
    scores: PyReadonlyArray2<'py, f64>,
    ids: PyReadonlyArray1<'py, u32>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    threads: Option<usize>,
) -> Result<(Table<'py, f32>, Table<'py, f32>)> {
    let (py, scores, ids, weights) =
        (ids.py(), scores.as_array(), ids.as_slice()?, slice(&weights)?);
    let [gradients, curvatures] = threads::run_sized(py, threads, scores.len(), |_| {
        Ok(alpha_derivatives(Alpha::new(alpha)?, scores, ids, weights)?)
    })?;
    Ok((gradients.into_pyarray(py), curvatures.into_pyarray(py)))
}

/// The link that fits held-out scores, as JSON.
#[pyfunction]
pub fn calibrate(
    scores: PyReadonlyArray2<'_, f64>,
    ids: PyReadonlyArray1<'_, u32>,
    weights: Option<PyReadonlyArray1<'_, f64>>,
    denoise: bool,
    threads: Option<usize>,
) -> Result<String> {
    let (py, scores) = (ids.py(), scores.as_array());
    let labels = Labels::new(ids.as_slice()?, scores.ncols().max(2), slice(&weights)?)?;
    threads::run_sized(py, threads, scores.len(), |_| {
        let options = ProbabilityOptions { denoise, balanced: false };
        Ok(serde_json::to_string(&Calibration::fit(&labels, scores, None)?.link(options)?)?)
    })
}

/// The log-loss of the labels under the link that fits them.
#[pyfunction]
pub fn calibrated_log_loss(
    scores: PyReadonlyArray2<'_, f64>,
    ids: PyReadonlyArray1<'_, u32>,
    weights: Option<PyReadonlyArray1<'_, f64>>,
    threads: Option<usize>,
) -> Result<f64> {
    let (py, scores) = (ids.py(), scores.as_array());
    let labels = Labels::new(ids.as_slice()?, scores.ncols().max(2), slice(&weights)?)?;
    threads::run_sized(py, threads, scores.len(), |_| {
        let link = Calibration::fit(&labels, scores, None)?.link(ProbabilityOptions::default())?;
        Ok(linmodel::metrics::log_loss(&labels, link.log_probabilities(scores)?.view())?)
    })
}

/// The probabilities under a link that [`calibrate`] gave.
#[pyfunction]
pub fn link_probabilities<'py>(
    link: &str,
    scores: PyReadonlyArray2<'py, f64>,
    threads: Option<usize>,
) -> Result<Table<'py, f64>> {
    let (py, scores, link) = (scores.py(), scores.as_array(), serde_json::from_str::<Link>(link)?);
    let table = threads::run_sized(py, threads, scores.len(), |_| Ok(link.probabilities(scores)?))?;
    Ok(table.into_pyarray(py))
}
