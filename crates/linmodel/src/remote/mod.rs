//! Fits rows that stay in other processes, with the solver and the trainer that fit rows in this one.
//!
//! A fit asks a series of [`Request`]s. The caller's transport takes each to every [`Partition`]
//! and brings back the [`Response::sum`] of their answers. Both serialise, in any self-describing
//! format that keeps infinities. A partition holds no state, so a lost one is simply asked again.
//!
//! ```
//! use linmodel::remote::{Partition, Remote, Request, Response};
//! use linmodel::{AutoTrainer, Folds, Labels};
//! use ndarray::Array2;
//!
//! // Each partition holds one class.
//! let x = [-60.0, 10.0].map(|least| Array2::from_shape_fn((50, 1), |(row, _)| least + row as f64));
//! let labels = [Labels::new(&[0; 50], 2, None)?, Labels::new(&[1; 50], 2, None)?];
//! let folds = [
//!     Folds::default().assign_part(&labels[0], &[0, 0], &[50, 50])?,
//!     Folds::default().assign_part(&labels[1], &[50, 0], &[50, 50])?,
//! ];
//! let transport = |request: &Request| {
//!     let answer = |part: usize| Partition::new(&x[part], labels[part], &folds[part])?.answer(request);
//!     Response::sum([answer(0)?, answer(1)?])
//! };
//! let fit = AutoTrainer::default().fit_remote(&Remote::new(&transport)?)?;
//! assert!(fit.model.linear().weights[[0, 0]] > 0.0);
//! # Ok::<(), linmodel::Error>(())
//! ```

mod partition;
mod request;
mod response;
mod trainer;

use std::sync::Arc;

pub use partition::Partition;
pub use request::Request;
pub use response::Response;
pub use trainer::{RemoteAuditor, RemoteValidation};

use self::request::{Query, SentJob};
use self::response::Sums;
use crate::data::{Bounds, Columns};
use crate::error::{Error, Result};
use crate::objective::{
    DataSource, DataStatistics, Job, Setup, Signs, Suspects, Totals, Weighting,
};
use crate::selection::{FoldRequest, FoldSum};
use crate::solver::{Curvature, CurvatureRequest, Evaluation};

/// What a round costs besides its arithmetic, in processor cycles: some 30 ms, and 1 ms for each
/// partition. Nothing is timed, so that the model cannot depend on the cluster.
const ROUND_CYCLES: f64 = 1e8;
const PARTITION_CYCLES: f64 = 3e6;

/// Puts a request to every partition and sums the answers, always in the same order. It is called
/// on any thread, one call at a time. A transport that fails keeps the cause, and returns
/// [`Error::Cancelled`].
pub type Transport<'a> = dyn Fn(&Request) -> Result<Response> + Sync + 'a;

/// Puts a query to the partitions, and unwraps the kind of sums that answers it.
macro_rules! ask {
    ($remote:expr, $query:expr => $sums:path) => {
        match ($remote.transport)(&Request($query))?.0 {
            $sums(found) => Ok(found),
            _ => Err(Error::WrongResponse),
        }
    };
}

/// Labelled rows behind a transport.
#[derive(Clone)]
pub struct Remote<'a> {
    transport: &'a Transport<'a>,
    partitions: usize,
    totals: Totals,
}

impl<'a> Remote<'a> {
    /// Checks the rows and measures the columns, in one round.
    pub fn new(transport: &'a Transport<'a>) -> Result<Self> {
        match transport(&Request(Query::Totals))?.0 {
            Sums::Totals { partitions, totals } => Ok(Self { transport, partitions, totals }),
            _ => Err(Error::WrongResponse),
        }
    }

    /// The number of rows in all the partitions.
    pub fn rows(&self) -> usize {
        self.totals.extent.rows
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.totals.class_weights.len()
    }

    /// The weighted mean of each column.
    pub fn means(&self) -> &[f64] {
        &self.totals.moments.means
    }

    pub(crate) fn statistics(&self, setup: &Setup) -> Result<DataStatistics> {
        let measure =
            |bounds: &[Bounds]| ask!(self, Query::CellsWithin(bounds.to_vec()) => Sums::Cells);
        DataStatistics::new(self.totals.clone(), setup, |moments| {
            Columns::of_sums(moments, &measure)
        })
    }

    /// The answer to the last of `requests`; those before it compute the scores that it reads.
    pub(crate) fn held_out(&self, requests: Vec<FoldRequest>) -> Result<FoldSum> {
        ask!(self, Query::HeldOut(requests) => Sums::HeldOut)
    }
}

impl DataSource for Remote<'_> {
    fn pass_cycles(&self, scores: usize) -> f64 {
        ROUND_CYCLES
            + PARTITION_CYCLES * self.partitions as f64
            + self.totals.extent.cycles * scores as f64
    }

    fn fold_weights(&self) -> Result<Vec<Vec<f64>>> {
        ask!(self, Query::FoldWeights => Sums::FoldWeights)
    }

    fn evaluate(&self, jobs: &[Job<'_>], weighting: Weighting<'_>) -> Result<Vec<Evaluation>> {
        let query = Query::Evaluate {
            jobs: jobs.iter().map(SentJob::new).collect::<Result<_>>()?,
            class_factors: weighting.class_factors.to_vec(),
            precision: weighting.precision,
        };
        ask!(self, query => Sums::Evaluations)
    }

    fn curvature(
        &self,
        job: &Job<'_>,
        weighting: Weighting<'_>,
        request: &CurvatureRequest<'_>,
    ) -> Result<Vec<Curvature>> {
        let query = Query::Curvature {
            job: SentJob::new(job)?,
            class_factors: weighting.class_factors.to_vec(),
            precision: weighting.precision,
            centres: request.centres.to_vec(),
            gram_columns: request.gram_columns.map(<[_]>::to_vec),
            sample_rows: request.sample_rows,
            totals: request.totals.to_vec(),
        };
        ask!(self, query => Sums::Curvatures)
    }

    fn signs(&self, suspects: &Suspects) -> Result<Signs> {
        ask!(self, Query::Signs(suspects.clone()) => Sums::Signs)
    }

    /// A round on a sample costs about as much as a round on all the rows.
    fn sample(&self, _: usize) -> Option<Arc<dyn DataSource + '_>> {
        None
    }
}
