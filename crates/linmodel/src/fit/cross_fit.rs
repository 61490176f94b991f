//! Cross-validation in which all folds share every pass and each setting starts from the last.

use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss};
use ndarray::Array2;

use super::fitter::Fitter;
use super::problem::Problem;
use super::settings::Settings;
use super::solution::Solution;
use crate::error::{Result, expect_count};
use crate::solver::Summary;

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

/// The cross-validation of one α and C.
#[derive(Clone, Debug)]
pub struct GridPoint {
    /// The loss parameter.
    pub alpha: Alpha,
    /// The inverse strength of the penalty.
    pub c: f64,
    /// The out-of-fold scores, as rows × outputs.
    pub scores: Array2<f64>,
    /// How each fold's fit ended.
    pub summaries: Vec<Summary>,
}

/// Cross-validates α-loss at every pair of `alphas` and `cs`, which are fastest in ascending order.
///
/// The results go through `alphas` for each C in turn. `settings` gives all but the loss and C.
///
/// ```
/// use alpha_loss::Alpha;
/// use linmodel::{Labels, Problem, Settings, Setup, cross_validate};
///
/// let x = ndarray::Array2::from_shape_fn((40, 1), |(row, _)| row as f64);
/// let ids: Vec<u32> = (0..40).map(|row| u32::from(row >= 20)).collect();
/// let folds: Vec<u8> = (0..40).map(|row| row % 4).collect();
/// let problem = Problem::new(&x, Labels::new(&ids, 2, None)?, &Setup::default())?;
/// let alphas = [Alpha::ONE, Alpha::new(2.0)?];
/// let grid = cross_validate(&problem, &folds, &alphas, &[0.1, 1.0], &Settings::default())?;
/// assert!(grid.iter().all(|point| point.scores[[0, 0]] < 0.0 && point.scores[[39, 0]] > 0.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn cross_validate(
    problem: &Problem<'_>,
    folds: &[u8],
    alphas: &[Alpha],
    cs: &[f64],
    settings: &Settings,
) -> Result<Vec<GridPoint>> {
    let mut path = CrossFit::new(problem, folds)?;
    let mut grid = Vec::with_capacity(alphas.len() * cs.len());
    for &c in cs {
        // The first α follows the path in C, and the others branch off it.
        let mut branch: Option<CrossFit<'_>> = None;
        for (index, &alpha) in alphas.iter().enumerate() {
            let fit =
                if index == 0 { &mut path } else { branch.get_or_insert_with(|| path.clone()) };
            let loss = Arc::new(AlphaLoss::new(alpha));
            let solutions = fit.solve(&Settings { loss, c, ..settings.clone() })?;
            grid.push(GridPoint {
                alpha,
                c,
                scores: fit.out_of_fold_scores(&solutions)?,
                summaries: solutions.iter().map(|solution| solution.summary).collect(),
            });
        }
    }
    Ok(grid)
}
