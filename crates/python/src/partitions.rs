//! Fitting rows that stay on Dask's workers: the side that asks, and the side that answers.

use std::sync::mpsc;

use alphaloss::Options;
use datasets::Encoding;
use linmodel::Error::Cancelled;
use linmodel::remote::{Partition, Remote, Request, Response};
use linmodel::{Folds, Labels};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::ThreadPoolBuilder;

use crate::error::Result;
use crate::matrix::Matrix;
use crate::rows::slice;
use crate::threads;
use crate::train::{DoubtArrays, Trained, doubt_arrays, parse_options};

/// A partition's class numbers, the number of classes, its weights and its folds.
#[derive(FromPyObject)]
pub struct LabelArrays<'py>(
    PyReadonlyArray1<'py, u32>,
    usize,
    Option<PyReadonlyArray1<'py, f64>>,
    PyReadonlyArray1<'py, u8>,
);

/// Refuses options that cannot be met, before any data is read.
#[pyfunction]
pub fn check_partitioned(options: &str) -> Result<()> {
    Ok(parse_options(options)?.check_remote()?)
}

/// Fits the rows that `ask` reaches, and gives the auditor of their labels if it cross-validated.
///
/// `ask` takes a request to every partition and returns their answers, or sums of them. It runs on
/// this thread, where Ctrl-C and Dask's settings reach it.
#[pyfunction]
pub fn train_partitions(
    ask: Bound<'_, PyAny>,
    classes: Vec<String>,
    columns: Option<Vec<String>>,
    options: &str,
    threads: Option<usize>,
) -> Result<(Trained, Option<Vec<u8>>)> {
    let (py, ask, options) = (ask.py(), ask.unbind(), parse_options(options)?);
    let fit = |transport: &linmodel::remote::Transport<'_>| -> Result<_> {
        let remote = Remote::new(transport)?;
        let encoding = match columns {
            Some(names) => {
                Encoding::numeric(names.into_iter().zip(remote.means().iter().copied()))?
            }
            None => Encoding::plain(remote.means().len()),
        };
        Ok(alphaloss::train_remote(encoding.with_classes(classes)?, &remote, &options, None)?)
    };
    let round = |request: &Request| {
        let request = rmp_serde::to_vec_named(request)?;
        sum(&Python::attach(|py| ask.bind(py).call1((request,))?.extract::<Vec<PyBackedBytes>>())?)
    };

    // The solver's thread waits for each round, so no other job may need its pool.
    let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build()?;
    let mut outcome = None;
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, requests) = mpsc::channel::<(Request, mpsc::Sender<Response>)>();
            let outcome = &mut outcome;
            scope.spawn(move |_| {
                *outcome = Some(fit(&|request| {
                    let (reply, answer) = mpsc::channel();
                    sender.send((request.clone(), reply)).map_err(|_| Cancelled)?;
                    answer.recv().map_err(|_| Cancelled)
                }));
            });
            // A failed round drops its channel, which cancels the fit.
            requests.into_iter().try_for_each(|(request, reply)| -> Result<()> {
                Ok(reply.send(round(&request)?)?)
            })
        })
    })?;
    let (fit, auditor) = outcome.expect("the scope waits for its job")?;
    let auditor = auditor.as_ref().map(rmp_serde::to_vec_named).transpose()?;
    Ok((Trained::new(py, fit, &[])?, auditor))
}

/// The folds of one partition's rows. `before` and `totals` count each class's weighted rows.
#[pyfunction]
pub fn partition_folds<'py>(
    ids: PyReadonlyArray1<'py, u32>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    before: Vec<usize>,
    totals: Vec<usize>,
    options: &str,
) -> Result<Bound<'py, PyArray1<u8>>> {
    let Options { folds: count, seed, .. } = parse_options(options)?;
    let labels = Labels::new(ids.as_slice()?, totals.len(), slice(&weights)?)?;
    let folds = Folds { count, seed, ..Folds::default() };
    Ok(ids.py().detach(|| folds.assign_part(&labels, &before, &totals))?.into_pyarray(ids.py()))
}

/// One partition's answer.
#[pyfunction]
pub fn answer(
    py: Python<'_>,
    request: &[u8],
    x: Matrix<'_>,
    labels: LabelArrays<'_>,
) -> Result<Vec<u8>> {
    on_partition(py, &x, &labels, |partition| {
        Ok(rmp_serde::to_vec_named(&partition.answer(&rmp_serde::from_slice(request)?)?)?)
    })
}

/// The sum of some answers, in their order.
#[pyfunction]
pub fn sum_answers(py: Python<'_>, answers: Vec<PyBackedBytes>) -> Result<Vec<u8>> {
    py.detach(|| Ok(rmp_serde::to_vec_named(&sum(&answers)?)?))
}

/// The audit of one partition's rows.
#[pyfunction]
pub fn partition_doubts(
    py: Python<'_>,
    auditor: &[u8],
    x: Matrix<'_>,
    labels: LabelArrays<'_>,
) -> Result<DoubtArrays> {
    let doubts = on_partition(py, &x, &labels, |partition| {
        Ok(partition.doubts(&rmp_serde::from_slice(auditor)?)?)
    })?;
    Ok(doubt_arrays(py, doubts))
}

fn sum(answers: &[PyBackedBytes]) -> Result<Response> {
    let answers = answers.iter().map(|answer| Ok(rmp_serde::from_slice(answer)?));
    Ok(Response::sum(answers.collect::<Result<Vec<_>>>()?)?)
}

/// Runs `job` on this thread alone, since Dask has already shared out the cores among its tasks.
fn on_partition<R: Send>(
    py: Python<'_>,
    x: &Matrix<'_>,
    LabelArrays(ids, classes, weights, folds): &LabelArrays<'_>,
    job: impl FnOnce(Partition<'_>) -> Result<R> + Send,
) -> Result<R> {
    if rayon::current_thread_index().is_none() {
        threads::adopt_this_thread()?;
    }
    let (x, classes) = (x.borrow()?, *classes);
    let (ids, weights, folds) = (ids.as_slice()?, slice(weights)?, folds.as_slice()?);
    py.detach(|| job(Partition::new(x.features()?, Labels::new(ids, classes, weights)?, folds)?))
}
