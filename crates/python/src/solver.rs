//! `linmodel`'s solvers with nothing around them, so that benchmarks can time them on NumPy arrays.

use std::sync::Arc;
use std::time::Instant;

use alpha_loss::{Alpha, AlphaLoss};
use linmodel::{
    Batch, CrossFit, Labels, LinearModel, Problem, Run, Scaling, Schedule, Settings, Setup,
    Solution,
};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::error::Result;
use crate::matrix::{Borrowed, Matrix};
use crate::threads;

type Weights<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray1<f64>>);

fn weights(py: Python<'_>, model: LinearModel) -> Weights<'_> {
    (model.weights.into_pyarray(py), model.intercepts.into_pyarray(py))
}

fn unscaled<'a>(x: Borrowed<'a>, ids: &'a [u32]) -> Result<Problem<'a>> {
    let count = ids.iter().max().map_or(0, |&last| last as usize + 1);
    let setup = Setup { scaling: Scaling::None, ..Setup::default() };
    Ok(Problem::new(x.features()?, Labels::new(ids, count, None)?, &setup)?)
}

/// The model and the passes of a fit for each C in turn, on all rows or without each of the `folds`.
#[pyfunction]
#[pyo3(signature = (x, ids, cs, *, alpha, l1_ratio, threads, tol = None, folds = None))]
#[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
pub fn solve<'py>(
    x: Matrix<'py>,
    ids: PyReadonlyArray1<'py, u32>,
    cs: Vec<f64>,
    alpha: f64,
    l1_ratio: f64,
    threads: usize,
    tol: Option<f64>,
    folds: Option<Vec<u8>>,
) -> Result<Vec<(Weights<'py>, usize)>> {
    let (py, x, ids) = (ids.py(), x.borrow()?, ids.as_slice()?);
    let defaults = Settings::new(AlphaLoss::new(Alpha::new(alpha)?));
    let solutions = threads::run_sized(py, Some(threads), x.size(), |interrupt| {
        let problem = unscaled(x, ids)?;
        let mut cross_fit = folds.map(|folds| CrossFit::new(&problem, &folds)).transpose()?;
        let tol = tol.unwrap_or(defaults.tol);
        let mut settings = Settings { l1_ratio, tol, progress: interrupt.progress(), ..defaults };
        let mut solutions = Vec::new();
        for c in cs {
            settings.c = c;
            match &mut cross_fit {
                Some(cross_fit) => solutions.extend(cross_fit.solve(&settings)?),
                None => solutions.push(problem.fit(&settings, None)?),
            }
        }
        Ok(solutions)
    })?;
    let convert = |Solution { model, summary }| (weights(py, model), summary.passes);
    Ok(solutions.into_iter().map(convert).collect())
}

/// Unpenalised full-batch descent for each `(alpha, rate, seed)`: the models after the last step,
/// and the seconds from the start of the first step to the end of the last.
#[pyfunction]
pub fn descend<'py>(
    x: Matrix<'py>,
    ids: PyReadonlyArray1<'py, u32>,
    runs: Vec<(f64, f64, u64)>,
    steps: usize,
    threads: usize,
) -> Result<(Vec<Weights<'py>>, f64)> {
    let (py, x, ids) = (ids.py(), x.borrow()?, ids.as_slice()?);
    let run = |(alpha, rate, seed)| {
        let loss = Arc::new(AlphaLoss::new(Alpha::new(alpha)?));
        Ok(Run { loss, rate, seed })
    };
    let runs = runs.into_iter().map(run).collect::<Result<Vec<_>>>()?;
    let schedule = Schedule { steps, batch: Batch::Full, c: f64::INFINITY };
    let (models, seconds) = threads::run(py, Some(threads), |_| {
        let problem = unscaled(x, ids)?;
        let start = Instant::now();
        let models = linmodel::descend(&problem, &runs, &schedule, |_, _| ())?;
        Ok((models, start.elapsed().as_secs_f64()))
    })?;
    Ok((models.into_iter().map(|model| weights(py, model)).collect(), seconds))
}
