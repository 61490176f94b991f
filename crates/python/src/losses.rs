//! The functions of `alpha-loss`, over arrays.

use alpha_loss::{
    Alpha, AlphaLoss, Deviance, Exponential, Hinge, Logistic, MarginLoss, Squared, SquaredHinge,
    ZeroOne,
};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::{Result, invalid};
use crate::threads;

type Vector<'py> = Bound<'py, PyArray1<f64>>;

fn map<'py>(
    py: Python<'py>,
    count: usize,
    each: impl Fn(usize) -> Result<f64> + Sync + Send,
) -> Result<Vector<'py>> {
    let job = |_| (0..count).into_par_iter().with_min_len(4096).map(each).collect();
    let values: Vec<f64> = threads::run_sized(py, None, count, job)?;
    Ok(values.into_pyarray(py))
}

/// A loss, or one of its derivatives, at each margin.
#[pyfunction]
pub fn margin_loss<'py>(
    margins: PyReadonlyArray1<'py, f64>,
    loss: &str,
    alpha: f64,
    derivative: i64,
) -> Result<Vector<'py>> {
    let (py, margins) = (margins.py(), margins.as_slice()?);
    let tunable = AlphaLoss::new(Alpha::new(alpha)?);
    let chosen: &dyn MarginLoss = match loss {
        "alpha" => &tunable,
        "logistic" => &Logistic,
        "deviance" => &Deviance,
        "exponential" => &Exponential,
        "hinge" => &Hinge,
        "squared-hinge" => &SquaredHinge,
        "squared" => &Squared,
        "zero-one" => &ZeroOne,
        _ => {
            return Err(invalid(format!(
                "loss is {loss:?}, but must be alpha, logistic, deviance, exponential, hinge, \
                 squared-hinge, squared or zero-one"
            )));
        }
    };
    let at: &(dyn Fn(f64) -> f64 + Sync) = match (derivative, loss) {
        (0, _) => &|margin| chosen.value(margin),
        (1, _) => &|margin| chosen.at(margin).slope,
        (2, _) => &|margin| chosen.at(margin).curvature,
        (3, "alpha") => &|margin| tunable.third_derivative(margin),
        _ => {
            return Err(invalid(format!(
                "derivative is {derivative}, but must be 0, 1 or 2, or 3 for α-loss"
            )));
        }
    };
    map(py, margins.len(), |index| Ok(at(margins[index])))
}

/// The method of [`AlphaLoss`] called `name`, at each value.
#[pyfunction]
pub fn alpha_function<'py>(
    name: &str,
    values: PyReadonlyArray1<'py, f64>,
    alpha: f64,
) -> Result<Vector<'py>> {
    let (py, values) = (values.py(), values.as_slice()?);
    let loss = AlphaLoss::new(Alpha::new(alpha)?);
    let function: fn(&AlphaLoss, f64) -> Result<f64> = match name {
        "of_probability" => |loss, p| Ok(loss.of_probability(p)?),
        "best_score" => |loss, eta| Ok(loss.best_score(eta)?),
        "minimum_risk" => |loss, eta| Ok(loss.minimum_risk(eta)?),
        "psi" => |loss, excess| Ok(loss.psi(excess)?),
        "probability" => |loss, score| {
            let missing = || invalid("α = inf has no inverse link".into());
            loss.probability(score).ok_or_else(missing)
        },
        _ => return Err(invalid(format!("α-loss has no function {name:?}"))),
    };
    map(py, values.len(), |index| function(&loss, values[index]))
}

/// The α-loss of the softmax of each row of `scores`.
#[pyfunction]
pub fn softmax_loss<'py>(
    scores: PyReadonlyArray2<'py, f64>,
    classes: Vec<usize>,
    alpha: f64,
) -> Result<Vector<'py>> {
    let (py, scores) = (scores.py(), scores.as_array());
    let loss = AlphaLoss::new(Alpha::new(alpha)?);
    if classes.len() != scores.nrows() {
        let (rows, found) = (scores.nrows(), classes.len());
        return Err(invalid(format!("expected {rows} classes, found {found}")));
    }
    map(py, classes.len(), |row| {
        Ok(loss.of_scores(&scores.row(row).to_vec(), classes[row])?.value())
    })
}
