//! What travels to the partitions.

use alpha_loss::{Alpha, AlphaLoss, Deviance, Form, Hinge, MarginLoss, Squared, SquaredHinge};
use serde::{Deserialize, Serialize};

use crate::data::Bounds;
use crate::error::{Error, Result};
use crate::linalg::Precision;
use crate::objective::{Job, RoundedHinge, Suspects};
use crate::selection::FoldRequest;
use crate::solver::Point;

/// One round's request to every partition. It holds models and settings, never rows, and only the
/// release that wrote it can read it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request(pub(super) Query);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Query {
    Totals,
    CellsWithin(Vec<Bounds>),
    FoldWeights,
    Evaluate {
        jobs: Vec<SentJob>,
        class_factors: Vec<f64>,
        precision: Precision,
    },
    Curvature {
        job: SentJob,
        class_factors: Vec<f64>,
        precision: Precision,
        centres: Vec<f64>,
        gram_columns: Option<Vec<u32>>,
        sample_rows: f64,
        totals: Vec<f64>,
    },
    Signs(Suspects),
    HeldOut(Vec<FoldRequest>),
}

/// A [`Job`] that owns its parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SentJob {
    loss: SentLoss,
    held_out: Option<u8>,
    values: Vec<f64>,
    intercepts: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum SentLoss {
    Alpha(f64),
    Deviance,
    Squared,
    SquaredHinge,
    Hinge,
    RoundedHinge(f64),
}

const CUSTOM_LOSS: Error =
    Error::Unsupported("a loss of your own cannot be sent to partitions; fit it in one process");

impl SentJob {
    pub(super) fn new(job: &Job<'_>) -> Result<Self> {
        let loss = match job.loss.form() {
            Form::Alpha { q, gain: 1.0 } => SentLoss::Alpha(1.0 / (1.0 - q)),
            form if form == Deviance.form() => SentLoss::Deviance,
            Form::Squared => SentLoss::Squared,
            Form::SquaredHinge => SentLoss::SquaredHinge,
            Form::Hinge => SentLoss::Hinge,
            Form::RoundedHinge { width } => SentLoss::RoundedHinge(width),
            _ => return Err(CUSTOM_LOSS),
        };
        Ok(Self {
            loss,
            held_out: job.held_out,
            values: job.point.values.to_vec(),
            intercepts: job.point.intercepts.clone(),
        })
    }

    fn loss(&self) -> Result<Box<dyn MarginLoss>> {
        Ok(match self.loss {
            SentLoss::Alpha(alpha) => {
                Box::new(AlphaLoss::new(Alpha::new(alpha).map_err(|_| CUSTOM_LOSS)?))
            }
            SentLoss::Deviance => Box::new(Deviance),
            SentLoss::Squared => Box::new(Squared),
            SentLoss::SquaredHinge => Box::new(SquaredHinge),
            SentLoss::Hinge => Box::new(Hinge),
            SentLoss::RoundedHinge(width) => Box::new(RoundedHinge { width }),
        })
    }

    /// Lends `run` the jobs that these stand for.
    pub(super) fn lend<R>(sent: &[Self], run: impl FnOnce(&[Job<'_>]) -> R) -> Result<R> {
        let mut parts = Vec::new();
        for (model, job) in sent.iter().enumerate() {
            let point = Point { model, values: &job.values, intercepts: job.intercepts.clone() };
            parts.push((job.loss()?, job.held_out, point));
        }
        let jobs = parts.iter().map(|(loss, held_out, point)| Job {
            loss: &**loss,
            held_out: *held_out,
            point,
        });
        Ok(run(&jobs.collect::<Vec<_>>()))
    }
}
