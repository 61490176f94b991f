//! Leads the solver from one setting of a linear ranker to the next.

use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::continuation::{self, Origin};
use super::settings::{Aim, Settings};
use crate::error::Result;
use crate::linalg::{Features, LinearModel, Precision};
use crate::objective::{Pairs, PairwiseFit};
use crate::solver::{Control, Penalty, Solver, Space, Summary};

/// Up to these rows and values a fit goes on to the last digits, whatever the tolerance.
const TINY_ROWS: usize = 300;
const TINY_VALUES: usize = 10_000;

/// One model for each set of pairs. Each solve goes on from the last.
#[derive(Clone)]
pub(crate) struct PairFitter<'a> {
    x: Features<'a>,
    pairs: &'a [Pairs],
    /// The weight of all the pairs, against which C counts in every fold.
    weight: f64,
    has_wild_cells: bool,
    solver: Solver,
    origin: Origin,
}

impl<'a> PairFitter<'a> {
    pub fn new(x: Features<'a>, space: &Arc<Space>, pairs: &'a [Pairs], weight: f64) -> Self {
        let zeros =
            LinearModel { weights: Array2::zeros((1, x.columns())), intercepts: Array1::zeros(1) };
        let solver = Solver::new(space.clone(), &zeros, pairs.len());
        let has_wild_cells = space.has_wild_cells;
        Self { x, pairs, weight, has_wild_cells, solver, origin: Origin::Cold }
    }

    pub fn models(&self) -> Vec<LinearModel> {
        self.solver.models()
    }

    pub fn solve(&mut self, settings: &Settings) -> Result<Vec<Summary>> {
        continuation::follow(self.origin, settings, |stage, aim| self.stage(stage, aim))
    }

    fn stage(&mut self, settings: &Settings, aim: Aim) -> Result<Vec<Summary>> {
        let loss = &*settings.loss;
        let fitted = Origin::Fitted(loss.form());
        if std::mem::replace(&mut self.origin, fitted) != fitted {
            self.solver.forget_steps();
        }
        let data_fit =
            PairwiseFit { x: self.x, pairs: self.pairs, loss, has_wild_cells: self.has_wild_cells };
        let control = Control {
            tol: settings.tol,
            certify: self.pairs.len() == 1 && aim == Aim::Optimum,
            polish: self.x.rows() <= TINY_ROWS && self.x.stored() <= TINY_VALUES,
            max_iterations: settings.max_iterations,
            precision: Precision::Double,
            progress: settings.progress.as_ref(),
        };
        let penalty = Penalty::new(settings.c * self.weight, settings.l1_ratio);
        self.solver.solve(&data_fit, penalty, &control)
    }
}
