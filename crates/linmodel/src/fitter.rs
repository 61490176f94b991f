//! Leads the solver from one setting to the next, for all the rows or for folds of them.

use std::sync::Arc;

use alpha_loss::{Form, Squared};

use crate::error::{Error, Result, expect_at_most};
use crate::kernel::vector::dot;
use crate::model::LinearModel;
use crate::problem::Solution;
use crate::route::{self, Aim, Origin};
use crate::rows::Rows;
use crate::separation::separating_column;
use crate::settings::Settings;
use crate::shard::ShardRisk;
use crate::solver::{Control, Penalty, Solver};
use crate::summary::{Stop, Summary};
use crate::survey::Survey;

/// The solver holds some twenty numbers for each weight, so this many take about 40 GB.
const MOST_WEIGHTS: usize = 250_000_000;

/// One model of all the rows.
pub(crate) fn fit<'a>(
    survey: &Survey,
    rows: Arc<dyn Rows + 'a>,
    settings: &Settings,
    start: Option<&LinearModel>,
) -> Result<Solution> {
    let mut fitter = Fitter {
        survey: survey.clone(),
        rows,
        totals: vec![dot(&survey.class_weights, &survey.class_factors)],
        start: start.cloned(),
        solver: None,
    };
    let mut solution = fitter.solve(settings)?.swap_remove(0);
    if settings.c.is_infinite()
        && solution.summary.stop != (Stop::Separable { column: None })
        && let column @ Some(_) = separating_column(survey, &*fitter.rows, &*settings.loss)?
    {
        solution.summary.stop = Stop::Separable { column };
    }
    Ok(solution)
}

#[derive(Clone)]
pub(crate) struct Fitter<'a> {
    survey: Survey,
    rows: Arc<dyn Rows + 'a>,
    /// The weight of each model's training rows. If there are several models, each leaves out a fold.
    totals: Vec<f64>,
    start: Option<LinearModel>,
    /// The solver, and the form of the last loss that it was given.
    solver: Option<(Solver, Form)>,
}

impl<'a> Fitter<'a> {
    /// One model for each fold, which leaves that fold out.
    pub(crate) fn of_folds(
        survey: &Survey,
        rows: Arc<dyn Rows + 'a>,
        fold_weights: &[Vec<f64>],
    ) -> Result<Self> {
        let balanced = |weights: &Vec<f64>| dot(weights, &survey.class_factors);
        let held_out: Vec<_> = fold_weights.iter().map(balanced).collect();
        let others = |fold| held_out.iter().enumerate().filter(move |(other, _)| *other != fold);
        let totals: Vec<f64> =
            (0..held_out.len()).map(|fold| others(fold).map(|(_, weight)| weight).sum()).collect();
        if totals.contains(&0.0) {
            return Err(Error::Unsupported(
                "cross-validation needs rows of positive weight in two folds or more",
            ));
        }
        Ok(Self { survey: survey.clone(), rows, totals, start: None, solver: None })
    }

    pub(crate) fn models(&self) -> usize {
        self.totals.len()
    }

    pub(crate) fn solve(&mut self, settings: &Settings) -> Result<Vec<Solution>> {
        expect_at_most(
            "weights to fit at once (columns × classes × folds)",
            self.models().saturating_mul(self.survey.space.dimension()),
            MOST_WEIGHTS,
            "use fewer columns or classes, or fix alpha and C so that no folds are needed",
        )?;
        let origin = match (&self.solver, &self.start) {
            (Some((_, form)), _) => Origin::Fitted(*form),
            (None, Some(_)) => Origin::Given,
            (None, None) => Origin::Cold,
        };
        let settings = match self.survey.classifies() {
            true => settings,
            false => &settings.with(Squared, settings.tol),
        };
        let summaries = route::follow(origin, settings, |stage, aim| self.stage(stage, aim))?;
        let models = self.solver.iter().flat_map(|(solver, _)| solver.models());
        Ok(models.zip(summaries).map(|(model, summary)| Solution { model, summary }).collect())
    }

    /// A waypoint that a sample reached has no summaries.
    fn stage(&mut self, settings: &Settings, aim: Aim) -> Result<Vec<Summary>> {
        let (loss, tol) = (&*settings.loss, settings.tol);
        let (survey, models, form) = (&self.survey, self.models(), loss.form());
        let risk = ShardRisk::new(survey, self.rows.clone(), models > 1, loss);
        let penalty = Penalty::new(settings.c * risk.unit, settings.l1_ratio);
        // A narrow corner magnifies the rounding errors of the scores.
        let exactness = match form {
            Form::RoundedHinge { width } => tol * (4.0 * width).min(1.0),
            _ => tol,
        };
        let control = Control {
            tol,
            polish: survey.is_trifling(),
            max_iterations: settings.max_iterations,
            precision: survey.precision(exactness, models),
            progress: settings.progress.as_ref(),
        };
        let is_cold = self.solver.is_none() && self.start.is_none();
        let (solver, last_form) = self.solver.get_or_insert_with(|| {
            let start =
                self.start.take().unwrap_or_else(|| survey.null_model(best_score_factor(form)));
            (Solver::new(survey.space.clone(), &start, models), form)
        });
        if is_cold {
            if solver.warm_up(&risk, penalty, &control)? && aim == Aim::Waypoint {
                return Ok(Vec::new());
            }
        } else if *last_form != form {
            solver.forget_steps();
            let factor = best_score_factor(form) / best_score_factor(*last_form);
            if factor.is_normal() && factor != 1.0 {
                solver.try_scaling(&risk, penalty, factor.min(2.0), control.precision)?;
            }
            *last_form = form;
        }
        let mut summaries = solver.solve(&risk, penalty, &control)?;
        for (summary, total) in summaries.iter_mut().zip(&self.totals) {
            if !summary.objective.is_finite() {
                return Err(Error::Unsupported(
                    "the loss is not finite at the starting model; start from another",
                ));
            }
            summary.objective *= risk.unit / total;
            summary.gradient_norm *= risk.unit / total;
        }
        Ok(summaries)
    }
}

/// The best score over the log-odds, as far as the form tells; otherwise 0.
fn best_score_factor(form: Form) -> f64 {
    match form {
        Form::Alpha { q, gain } => 1.0 / ((1.0 - q).max(1e-3) * gain),
        _ => 0.0,
    }
}
