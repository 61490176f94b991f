//! Leads the solver from one setting of a linear ranker to the next.

use std::sync::Arc;

use alpha_loss::{Form, Logistic, MarginLoss};
use ndarray::{Array1, Array2};

use super::Pairs;
use super::risk::PairRisk;
use crate::error::{Error, Result};
use crate::fitter::WAYPOINT_TOL;
use crate::solver::{Control, Penalty, Solver, Space};
use crate::sweep::Precision;
use crate::{Features, LinearModel, Settings, Summary, svm};

/// Up to these rows and values a fit goes on to the last digits, whatever the tolerance.
const TRIFLING: (usize, usize) = (300, 10_000);

/// One model for each set of pairs. Each solve goes on from the last.
#[derive(Clone)]
pub(super) struct PairFitter<'a> {
    x: Features<'a>,
    pairs: &'a [Pairs],
    /// The weight of all the pairs, against which C counts in every fold.
    weight: f64,
    solver: Solver,
    last_form: Option<Form>,
}

impl<'a> PairFitter<'a> {
    pub fn new(x: Features<'a>, space: &Arc<Space>, pairs: &'a [Pairs], weight: f64) -> Self {
        let zeros =
            LinearModel { weights: Array2::zeros((1, x.columns())), intercepts: Array1::zeros(1) };
        let solver = Solver::new(space.clone(), &zeros, pairs.len());
        Self { x, pairs, weight, solver, last_form: None }
    }

    pub fn models(&self) -> Vec<LinearModel> {
        self.solver.models()
    }

    pub fn solve(&mut self, settings: &Settings) -> Result<Vec<Summary>> {
        settings.check()?;
        let loss = &*settings.loss;
        if loss.form() == Form::Hinge {
            return svm::narrow(settings, |stage| self.stage(&*stage.loss, stage, stage.tol));
        }
        if !loss.is_differentiable() {
            return Err(Error::Unsupported(
                "a ranker needs the hinge, or a loss with a continuous slope",
            ));
        }
        if self.last_form.is_none() && !loss.is_convex() {
            self.stage(&Logistic, settings, WAYPOINT_TOL)?;
        }
        self.stage(loss, settings, settings.tol)
    }

    fn stage(
        &mut self,
        loss: &dyn MarginLoss,
        settings: &Settings,
        tol: f64,
    ) -> Result<Vec<Summary>> {
        if self.last_form.replace(loss.form()) != Some(loss.form()) {
            self.solver.forget_steps();
        }
        let risk = PairRisk { x: self.x, pairs: self.pairs, loss };
        let control = Control {
            tol,
            polish: self.x.rows() <= TRIFLING.0 && self.x.stored() <= TRIFLING.1,
            max_iterations: settings.max_iterations,
            precision: Precision::Double,
            progress: settings.progress.as_ref(),
        };
        self.solver.solve(
            &risk,
            Penalty::new(settings.c * self.weight, settings.l1_ratio),
            &control,
        )
    }
}
