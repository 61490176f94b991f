//! Cross-validation in which all folds share every pass and each setting starts from the last.

use std::sync::Arc;

use ndarray::Array2;

use super::fitter::Fitter;
use super::problem::Problem;
use super::settings::Settings;
use super::solution::Solution;
use crate::error::{Result, expect_count};

/// One model for each fold, fitted to the rows of the other folds.
///
/// Clone it to branch a path. The penalty's units and the balancing of classes come from all rows.
#[derive(Clone)]
pub struct CrossFit<'a> {
    problem: Problem<'a>,
    fitter: Fitter<'a>,
    folds: Arc<[u8]>,
}

impl<'a> CrossFit<'a> {
    /// `folds` numbers the fold of each row, from 0.
    pub fn new(problem: &Problem<'a>, folds: &[u8]) -> Result<Self> {
        expect_count("fold numbers", problem.features().rows(), folds.len())?;
        let folds = Arc::<[u8]>::from(folds);
        let rows = problem.rows(Some(folds.clone()));
        let fold_weights = rows.fold_weights()?;
        let fitter = Fitter::of_folds(&problem.statistics, rows, &fold_weights)?;
        Ok(Self { problem: problem.clone(), fitter, folds })
    }

    /// Fits every fold's model, starting from its last solution.
    pub fn solve(&mut self, settings: &Settings) -> Result<Vec<Solution>> {
        self.fitter.solve(settings)
    }

    /// Each row's scores under the solution that did not see it, as rows × outputs.
    pub fn out_of_fold_scores(&self, solutions: &[Solution]) -> Result<Array2<f64>> {
        let problem = &self.problem;
        expect_count("solutions", self.fitter.models(), solutions.len())?;
        solutions
            .iter()
            .try_for_each(|solution| problem.statistics.check_model(&solution.model))?;
        let models: Vec<_> = solutions.iter().map(|solution| &solution.model).collect();
        let precision = problem.statistics.precision(1e-4, models.len());
        Ok(problem.features().chosen_scores(&models, Some(&self.folds), precision))
    }
}
