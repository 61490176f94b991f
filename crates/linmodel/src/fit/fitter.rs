//! Leads the solver from one setting to the next, for all the rows or for folds of them.

use std::sync::Arc;

use alpha_loss::{Form, Squared};

use super::continuation::{self, Origin};
use super::settings::{Aim, MOST_WEIGHTS, Settings};
use super::solution::Solution;
use crate::data::Folds;
use crate::error::{Error, Result, expect_at_most};
use crate::linalg::LinearModel;
use crate::linalg::kernel::vector::dot;
use crate::objective::{DataSource, DataStatistics, PointwiseFit, separating_column};
use crate::solver::{Control, Penalty, Solver, Stop, Summary};

/// A rounded hinge at least this wide needs no more precision than a smooth loss.
const WIDE_CORNER: f64 = 0.25;

/// Best scores grow with α, but a penalty holds them back: a start is scaled by no more than this,
/// and any larger α counts as the second.
const LARGEST_RESCALING: f64 = 2.0;
const LARGEST_ALPHA: f64 = 1e3;

/// One model of all the rows.
pub(crate) fn fit<'a>(
    statistics: &DataStatistics,
    rows: Arc<dyn DataSource + 'a>,
    settings: &Settings,
    start: Option<LinearModel>,
) -> Result<Solution> {
    let separating = match settings.c.is_infinite() {
        true => separating_column(statistics, &*settings.loss, |suspects| rows.signs(suspects))?,
        false => None,
    };
    let mut fitter = Fitter {
        statistics: statistics.clone(),
        rows,
        totals: vec![dot(&statistics.class_weights, &statistics.class_factors)],
        certifies: separating.is_none(),
        start,
        solver: None,
    };
    let mut solution = fitter.solve(settings)?.swap_remove(0);
    if separating.is_some() && solution.summary.stop != (Stop::Separable { column: None }) {
        solution.summary.stop = Stop::Separable { column: separating };
    }
    Ok(solution)
}

#[derive(Clone)]
pub(crate) struct Fitter<'a> {
    statistics: DataStatistics,
    rows: Arc<dyn DataSource + 'a>,
    /// The weight of each model's training rows. If there are several models, each leaves out a fold.
    totals: Vec<f64>,
    /// False for folds, which only rank settings, and where there is no optimum.
    certifies: bool,
    start: Option<LinearModel>,
    /// The solver, and the form of the last loss that it was given.
    solver: Option<(Solver, Form)>,
}

impl<'a> Fitter<'a> {
    /// One model for each fold, which leaves that fold out.
    pub(crate) fn of_folds(
        statistics: &DataStatistics,
        rows: Arc<dyn DataSource + 'a>,
        fold_weights: &[Vec<f64>],
    ) -> Result<Self> {
        let balanced = |weights: &Vec<f64>| dot(weights, &statistics.class_factors);
        let held_out: Vec<_> = fold_weights.iter().map(balanced).collect();
        let follows_time = rows.follows_time();
        let count = held_out.len() - usize::from(follows_time);
        let others = |fold| {
            held_out
                .iter()
                .enumerate()
                .filter(move |&(other, _)| Folds::trains(follows_time, fold, other))
        };
        let totals: Vec<f64> =
            (0..count).map(|fold| others(fold).map(|(_, weight)| weight).sum()).collect();
        if count < 2 || totals.contains(&0.0) {
            return Err(Error::Unsupported(
                "cross-validation needs rows of positive weight in two folds or more",
            ));
        }
        Ok(Self {
            statistics: statistics.clone(),
            rows,
            totals,
            certifies: false,
            start: None,
            solver: None,
        })
    }

    /// All the rows, over those of the average fold's model.
    pub(crate) fn shortfall(&self) -> f64 {
        Folds::shortfall(self.rows.follows_time(), self.models())
    }

    pub(crate) fn models(&self) -> usize {
        self.totals.len()
    }

    pub(crate) fn solve(&mut self, settings: &Settings) -> Result<Vec<Solution>> {
        expect_at_most(
            "weights to fit at once (columns × classes × folds)",
            self.models().saturating_mul(self.statistics.space.dimension()),
            MOST_WEIGHTS,
            "use fewer columns or classes, or fix alpha and C so that no folds are needed",
        )?;
        let origin = match (&self.solver, &self.start) {
            (Some((_, form)), _) => Origin::Fitted(*form),
            (None, Some(_)) => Origin::Given,
            (None, None) => Origin::Cold,
        };
        let settings = match self.statistics.classifies() {
            true => settings,
            false => &settings.with(Squared, settings.tol),
        };
        let summaries =
            continuation::follow(origin, settings, |stage, aim| self.stage(stage, aim))?;
        let models = self.solver.iter().flat_map(|(solver, _)| solver.models());
        Ok(models.zip(summaries).map(|(model, summary)| Solution { model, summary }).collect())
    }

    /// A warm start that a sample reached has no summaries.
    fn stage(&mut self, settings: &Settings, aim: Aim) -> Result<Vec<Summary>> {
        let (loss, tol) = (&*settings.loss, settings.tol);
        let (statistics, models, form) = (&self.statistics, self.models(), loss.form());
        let data_fit = PointwiseFit::new(statistics, self.rows.clone(), models > 1, loss);
        let penalty = Penalty::new(settings.c * data_fit.unit, settings.l1_ratio);
        // A narrow corner magnifies the rounding errors of the scores.
        let exactness = match form {
            Form::RoundedHinge { width } => tol * (width / WIDE_CORNER).min(1.0),
            _ => tol,
        };
        let control = Control {
            tol,
            certify: self.certifies && aim == Aim::Optimum,
            polish: statistics.is_tiny_and_flat(),
            max_iterations: settings.max_iterations,
            precision: statistics.precision(exactness, models),
            progress: settings.progress.as_ref(),
        };
        let is_cold = self.solver.is_none() && self.start.is_none();
        let (solver, last_form) = self.solver.get_or_insert_with(|| {
            let start =
                self.start.take().unwrap_or_else(|| statistics.null_model(best_score_factor(form)));
            (Solver::new(statistics.space.clone(), &start, models), form)
        });
        if is_cold {
            if solver.warm_up(&data_fit, penalty, &control)? && aim == Aim::WarmStart {
                return Ok(Vec::new());
            }
        } else if *last_form != form {
            solver.forget_steps();
            let factor = best_score_factor(form) / best_score_factor(*last_form);
            if factor.is_normal() && factor != 1.0 {
                solver.try_scaling(
                    &data_fit,
                    penalty,
                    factor.min(LARGEST_RESCALING),
                    control.precision,
                )?;
            }
            *last_form = form;
        }
        let mut summaries = solver.solve(&data_fit, penalty, &control)?;
        for (summary, total) in summaries.iter_mut().zip(&self.totals) {
            if !summary.objective.is_finite() {
                return Err(Error::Unsupported(
                    "the loss is not finite at the starting model; start from another",
                ));
            }
            summary.objective *= data_fit.unit / total;
            summary.duality_gap = summary.duality_gap.map(|gap| gap * data_fit.unit / total);
            summary.gradient_norm *= data_fit.unit / total;
        }
        Ok(summaries)
    }
}

/// The best score over the log-odds, as far as the form tells; otherwise 0.
fn best_score_factor(form: Form) -> f64 {
    match form {
        Form::Alpha { q, gain } => 1.0 / ((1.0 - q).max(LARGEST_ALPHA.recip()) * gain),
        _ => 0.0,
    }
}
