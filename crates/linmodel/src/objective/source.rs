//! Where the rows are. Fitting sees them only through this, so it is the same here and on a cluster.

use std::sync::Arc;

use super::job::{Job, Weighting};
use super::matrix::LabelledMatrix;
use super::separation::{Signs, Suspects};
use crate::error::Result;
use crate::solver::{Curvature, CurvatureRequest, Evaluation};

/// Answers as a [`LabelledMatrix`] of all the rows would.
pub(crate) trait DataSource: Send + Sync {
    /// Roughly the cost, in processor cycles, of one pass that gives each row this many scores.
    fn pass_cycles(&self, scores: usize) -> f64;

    /// The weight of each class in each fold, as folds × classes.
    fn fold_weights(&self) -> Result<Vec<Vec<f64>>>;

    fn follows_time(&self) -> bool {
        false
    }

    fn evaluate(&self, jobs: &[Job<'_>], weighting: Weighting<'_>) -> Result<Vec<Evaluation>>;

    fn curvature(
        &self,
        job: &Job<'_>,
        weighting: Weighting<'_>,
        request: &CurvatureRequest<'_>,
    ) -> Result<Vec<Curvature>>;

    fn signs(&self, suspects: &Suspects) -> Result<Signs>;

    /// One in so many of the rows, if a pass over those is cheaper.
    fn sample(&self, one_in: usize) -> Option<Arc<dyn DataSource + '_>>;
}

/// Rows in this process.
pub(crate) struct LocalRows<'a> {
    pub matrix: LabelledMatrix<'a>,
    pub folds: Option<Arc<[u8]>>,
}

impl LocalRows<'_> {
    fn folded(&self) -> LabelledMatrix<'_> {
        LabelledMatrix { folds: self.folds.as_deref(), ..self.matrix }
    }
}

impl DataSource for LocalRows<'_> {
    fn pass_cycles(&self, scores: usize) -> f64 {
        self.matrix.x.pass_cycles(scores) / self.matrix.one_in as f64
    }

    fn fold_weights(&self) -> Result<Vec<Vec<f64>>> {
        Ok(self.folded().class_weights())
    }

    fn follows_time(&self) -> bool {
        self.matrix.follows_time
    }

    fn evaluate(&self, jobs: &[Job<'_>], weighting: Weighting<'_>) -> Result<Vec<Evaluation>> {
        Ok(self.folded().evaluate(jobs, weighting))
    }

    fn curvature(
        &self,
        job: &Job<'_>,
        weighting: Weighting<'_>,
        request: &CurvatureRequest<'_>,
    ) -> Result<Vec<Curvature>> {
        Ok(self.folded().curvature(job, weighting, request))
    }

    fn signs(&self, suspects: &Suspects) -> Result<Signs> {
        Ok(suspects.signs_in(&self.matrix))
    }

    fn sample(&self, one_in: usize) -> Option<Arc<dyn DataSource + '_>> {
        Some(Arc::new(LocalRows {
            matrix: LabelledMatrix { one_in, ..self.matrix },
            folds: self.folds.clone(),
        }))
    }
}
