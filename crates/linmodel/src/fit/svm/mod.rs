//! Support vector machines: the hinge and the squared hinge.
//!
//! Descent on the [`dual`] visits little more than the support vectors, and wins where they are few or
//! the data is wide. Where it is slow, the gradient solver takes over, on a rounded hinge.

mod dual;
mod rows;

use std::sync::atomic::{AtomicBool, Ordering};

use alpha_loss::Form;
use ndarray::{Array1, Array2};

use self::dual::{Certificate, Dual, Geometry};
use super::settings::Settings;
use super::solution::Solution;
use crate::data::Target;
use crate::error::Result;
use crate::linalg::{LinearModel, parallel};
use crate::objective::{DataStatistics, LabelledMatrix};
use crate::solver::{Space, Status, Stop, Summary};

/// Beyond this many rows for each column, support vectors outnumber the columns on all but the easiest data.
const TALLEST: usize = 50;
/// The gradient solver has a Hessian, and beats the dual on hard problems, up to about this width.
const WIDEST_HESSIAN: usize = 4096;
/// A column this many deviations from zero loses too many digits in centring after the fact.
const LARGEST_OFFSET: f64 = 1e4;

/// A smaller duality gap is lost in rounding.
const LEAST_TOL: f64 = 1e-12;

/// When the dual gives way to the gradient solver.
#[derive(Clone, Copy)]
struct Patience {
    passes: usize,
    support_vectors: usize,
}

/// `None` if the dual does not suit the problem at all.
fn patience(matrix: &LabelledMatrix, space: &Space, settings: &Settings) -> Option<Patience> {
    let (x, form) = (matrix.x, settings.loss.form());
    let (rows, columns) = (x.rows(), space.varying.len());
    let near_zero = |&column: &u32| {
        space.centres[column as usize].abs()
            <= LARGEST_OFFSET * space.moments.variance(column as usize).sqrt()
    };
    let suits =
        matches!((form, matrix.target), (Form::Hinge | Form::SquaredHinge, Target::Classes(_)))
            && settings.l1_ratio == 0.0
            && settings.c.is_finite()
            && rows <= TALLEST * columns
            && space.varying.iter().all(near_zero);
    let patience = if rows <= columns || (columns > WIDEST_HESSIAN && form == Form::Hinge) {
        Patience { passes: 1000, support_vectors: rows }
    } else if form == Form::Hinge {
        Patience { passes: 200, support_vectors: 3 * columns }
    } else if columns <= WIDEST_HESSIAN {
        Patience { passes: 15, support_vectors: columns }
    } else {
        return None;
    };
    suits.then_some(patience)
}

/// The optimum, if descent on the dual suits the problem and finds it in good time.
pub(crate) fn solve_dual(
    matrix: &LabelledMatrix,
    statistics: &DataStatistics,
    settings: &Settings,
) -> Result<Option<Solution>> {
    let Some(patience) = patience(matrix, &statistics.space, settings) else {
        return Ok(None);
    };
    let (x, space, target) = (matrix.x, &statistics.space, matrix.target);
    let mut inverse_penalties = vec![0.0; x.columns()];
    for &column in &space.varying {
        inverse_penalties[column as usize] = space.scales[column as usize].powi(-2);
    }
    let variances: Vec<f64> =
        (0..x.columns()).map(|column| space.moments.variance(column)).collect();
    let geometry = Geometry::new(
        x,
        inverse_penalties,
        space.intercept.then_some((&space.centres, &variances)),
    );

    let gave_way = AtomicBool::new(false);
    let solve = |output: usize| {
        let positive = output + usize::from(space.outputs == 1);
        let sign = |row| {
            if target.class_of(row) == positive { 1.0 } else { -1.0 }
        };
        let weight = |row| matrix.weight_of(row) * statistics.class_factors[target.class_of(row)];
        let rows = (0..x.rows()).map(|row| (sign(row), settings.c * weight(row)));
        let dual = Dual::new(&geometry, settings.loss.form() == Form::SquaredHinge, rows);
        // Once one class has given way, so do all.
        let solved = match gave_way.load(Ordering::Relaxed) {
            true => None,
            false => descend(dual, settings, x.rows(), patience)?,
        };
        gave_way.fetch_or(solved.is_none(), Ordering::Relaxed);
        Ok(solved)
    };
    let all = || parallel::map((0..space.outputs).collect(), f64::INFINITY, solve);
    let solved = parallel::in_pool(f64::INFINITY, all).into_iter();
    let Some(solved) = solved.collect::<Result<Option<Vec<_>>>>()? else {
        return Ok(None);
    };
    let total = settings.c * space.moments.weight;
    let certificates = || solved.iter().map(|(certificate, ..)| certificate);
    let gap: f64 = certificates().map(|certificate| certificate.gap).sum();
    let weights = Array2::from_shape_fn((space.outputs, x.columns()), |(output, column)| {
        solved[output].0.weights[column]
    });
    let intercepts: Array1<f64> = certificates().map(|certificate| certificate.intercept).collect();
    let summary = Summary {
        stop: Stop::Converged,
        iterations: solved.iter().map(|&(_, stages, _)| stages).max().unwrap_or(0),
        passes: solved.iter().map(|&(.., passes)| passes).max().unwrap_or(0),
        objective: certificates().map(|certificate| certificate.objective).sum::<f64>() / total,
        duality_gap: Some(gap.max(0.0) / total),
        // The gradient that would certify the same gap under this penalty; the hinge has none of its own.
        gradient_norm: (2.0 * gap.max(0.0)).sqrt() / total,
    };
    Ok(Some(Solution { model: LinearModel { weights, intercepts }, summary }))
}

/// The certificate of the optimum, with the stages and passes that it took.
fn descend(
    mut dual: Dual,
    settings: &Settings,
    rows: usize,
    patience: Patience,
) -> Result<Option<(Certificate, usize, usize)>> {
    for stage in 1..=settings.max_iterations {
        dual.stage()?;
        if dual.support_vectors() > patience.support_vectors {
            break;
        }
        let mut certificate = dual.measure();
        let tol = settings.tol.max(LEAST_TOL);
        if certificate.gap <= tol * certificate.objective {
            certificate.gap = certificate.objective - dual.lower_bound();
        }
        let status = Status {
            passes: stage + dual.visits / rows,
            relative_gap: certificate.gap / certificate.objective,
        };
        status.report(settings.progress.as_ref())?;
        if status.relative_gap <= tol {
            return Ok(Some((certificate, stage, status.passes)));
        }
        if !status.relative_gap.is_finite() || status.passes > patience.passes {
            break;
        }
    }
    Ok(None)
}
