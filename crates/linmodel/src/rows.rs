//! Where the rows are. Fitting sees them only through this, so it is the same here and on a cluster.

use std::sync::Arc;

use crate::error::Result;
use crate::separation::{Signs, Suspects};
use crate::shard::{Job, Shard, Weighting};
use crate::solver::{Curvature, CurvatureRequest, Evaluation};

/// Answers as a [`Shard`] of all the rows would.
pub(crate) trait Rows: Send + Sync {
    /// Roughly the cost, in processor cycles, of one pass that gives each row this many scores.
    fn pass_cycles(&self, scores: usize) -> f64;

    /// The weight of each class in each fold, as folds × classes.
    fn fold_weights(&self) -> Result<Vec<Vec<f64>>>;

    fn evaluate(&self, jobs: &[Job<'_>], weighting: Weighting<'_>) -> Result<Vec<Evaluation>>;

    fn curvature(
        &self,
        job: &Job<'_>,
        weighting: Weighting<'_>,
        request: &CurvatureRequest<'_>,
    ) -> Result<Vec<Curvature>>;

    fn signs(&self, suspects: &Suspects) -> Result<Signs>;

    /// One in so many of the rows, if a pass over those is cheaper.
    fn sample(&self, one_in: usize) -> Option<Arc<dyn Rows + '_>>;
}

/// Rows in this process.
pub(crate) struct Local<'a> {
    pub shard: Shard<'a>,
    pub folds: Option<Arc<[u8]>>,
}

impl Local<'_> {
    fn folded(&self) -> Shard<'_> {
        Shard { folds: self.folds.as_deref(), ..self.shard }
    }
}

impl Rows for Local<'_> {
    fn pass_cycles(&self, scores: usize) -> f64 {
        self.shard.x.pass_cycles(scores) / self.shard.one_in as f64
    }

    fn fold_weights(&self) -> Result<Vec<Vec<f64>>> {
        Ok(self.folded().class_weights())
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
        Ok(suspects.signs_in(&self.shard))
    }

    fn sample(&self, one_in: usize) -> Option<Arc<dyn Rows + '_>> {
        Some(Arc::new(Local { shard: Shard { one_in, ..self.shard }, folds: self.folds.clone() }))
    }
}
