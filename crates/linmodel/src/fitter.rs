//! Leads the solver from one setting to the next, for all the rows or for folds of them.

use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss, Form, Logistic, MarginLoss};

use crate::error::{Error, Result};
use crate::model::LinearModel;
use crate::problem::{Problem, Solution};
use crate::settings::Settings;
use crate::shard::{Shard, ShardRisk, Target};
use crate::solver::{Control, Penalty, Solver};
use crate::summary::Summary;
use crate::svm;

/// The tolerance of the fits that only lead the way to a loss that is not convex.
pub(crate) const WAYPOINT_TOL: f64 = 1e-2;

/// The most that `q = 1 - 1/α` rises from one fit to the next.
const LARGEST_Q_STEP: f64 = 0.5;

#[derive(Clone)]
pub(crate) struct Fitter<'a> {
    problem: Problem<'a>,
    folds: Option<Arc<[u8]>>,
    /// The weight of each model's training rows.
    totals: Vec<f64>,
    start: Option<LinearModel>,
    /// The solver, and the form of the last loss that it was given.
    solver: Option<(Solver, Form)>,
}

impl<'a> Fitter<'a> {
    /// One model for each fold, which leaves that fold out; or one model of all the rows.
    pub(crate) fn new(
        problem: &Problem<'a>,
        folds: Option<Arc<[u8]>>,
        start: Option<&LinearModel>,
    ) -> Self {
        let balanced_sum =
            |weights: &Vec<f64>| crate::kernel::vector::dot(weights, &problem.class_factors);
        let totals = match folds.as_deref() {
            None => vec![balanced_sum(&problem.class_weights)],
            folds => {
                let held_out: Vec<_> = Shard {
                    folds,
                    ..problem.shard
                }
                .class_weights()
                .iter()
                .map(balanced_sum)
                .collect();
                let others = |fold| {
                    held_out
                        .iter()
                        .enumerate()
                        .filter(move |(other, _)| *other != fold)
                };
                (0..held_out.len())
                    .map(|fold| others(fold).map(|(_, weight)| weight).sum())
                    .collect()
            }
        };
        Self {
            problem: problem.clone(),
            folds,
            totals,
            start: start.cloned(),
            solver: None,
        }
    }

    pub(crate) fn problem(&self) -> &Problem<'a> {
        &self.problem
    }

    pub(crate) fn totals(&self) -> &[f64] {
        &self.totals
    }

    pub(crate) fn solve(&mut self, settings: &Settings) -> Result<Vec<Solution>> {
        settings.check()?;
        let loss: &dyn MarginLoss = match self.problem.target() {
            Target::Values(_) => &alpha_loss::Squared,
            Target::Classes { .. } => &*settings.loss,
        };
        if self.folds.is_none() && let Some(solution) = svm::solve_dual(&self.problem, settings)? {
            return Ok(vec![solution]);
        }
        let summaries = match loss.form() {
            Form::Hinge => svm::narrow(settings, |stage| self.stage(&*stage.loss, stage, stage.tol))?,
            _ => self.lead_to(loss, settings)?,
        };
        let models = self.solver.iter().flat_map(|(solver, _)| solver.models());
        Ok(models.zip(summaries).map(|(model, summary)| Solution { model, summary }).collect())
    }

    /// Fits a smooth loss, by way of easier ones if it is not convex.
    fn lead_to(&mut self, loss: &dyn MarginLoss, settings: &Settings) -> Result<Vec<Summary>> {
        if !loss.is_differentiable() {
            return Err(Error::Unsupported(
                "this loss has no continuous slope, so it cannot be minimised by gradients",
            ));
        }
        let mut led = Vec::new();
        if self.solver.is_none() && self.start.is_none() && !loss.is_convex() {
            led.push(self.stage(
                &Logistic,
                settings,
                crate::solver::knob("WAY", WAYPOINT_TOL),
            )?);
        }
        if let (Some((_, Form::Alpha { q: from, .. })), Form::Alpha { q: to, .. }) =
            (&self.solver, loss.form())
        {
            let (from, steps) = (
                from.max(0.0),
                ((to - from.max(0.0)) / LARGEST_Q_STEP).ceil(),
            );
            for step in 1..steps as usize {
                let q = from + (to - from) * step as f64 / steps;
                let waypoint = AlphaLoss::new(Alpha::new(1.0 / (1.0 - q)).unwrap_or(Alpha::ONE));
                led.push(self.stage(
                    &waypoint,
                    settings,
                    crate::solver::knob("WAY", WAYPOINT_TOL),
                )?);
            }
        }
        let mut summaries = self.stage(loss, settings, settings.tol)?;
        for (model, summary) in summaries.iter_mut().enumerate() {
            summary.iterations += led
                .iter()
                .map(|stage| stage[model].iterations)
                .sum::<usize>();
            summary.passes += led.iter().map(|stage| stage[model].passes).sum::<usize>();
            tracing::debug!(model, ?summary, "fitted");
}
Ok(summaries)
}

fn stage(
        &mut self,
        loss: &dyn MarginLoss,
        settings: &Settings,
        tol: f64,
    ) -> Result<Vec<Summary>> {
        let (problem, models, form) = (&self.problem, self.totals.len(), loss.form());
        let risk = ShardRisk::new(problem, self.folds.as_deref(), loss);
        let penalty = Penalty::new(settings.c * risk.unit, settings.l1_ratio);
        let control = Control {
            tol,
            polish: problem.is_trifling(),
            max_iterations: settings.max_iterations,
            precision: problem.precision(tol, models),
            progress: settings.progress.as_ref(),
        };
        let is_cold = self.solver.is_none() && self.start.is_none();
        let (solver, last_form) = self.solver.get_or_insert_with(|| {
            let start = self
                .start
                .take()
                .unwrap_or_else(|| problem.null_model(best_score_factor(form)));
            (Solver::new(problem.space.clone(), &start, models), form)
        });
        if is_cold {
            solver.warm_up(&risk, penalty, &control)?;
        } else if *last_form != form {
            if crate::solver::knob("FORGET", 1.0) > 0.0 {
                solver.forget_steps();
            }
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
