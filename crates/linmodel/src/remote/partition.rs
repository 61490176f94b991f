//! The side that holds rows.

use super::request::{Query, Request, SentJob};
use super::response::{Response, Sums};
use super::trainer::RemoteAuditor;
use crate::data::{Labels, cells_within};
use crate::error::{Result, expect_count};
use crate::linalg::Features;
use crate::noise::LabelIssues;
use crate::objective::{LabelledMatrix, Totals, Weighting};
use crate::selection::{FoldRequest, FoldSum, HeldOutRows};
use crate::solver::CurvatureRequest;

/// Some of the rows, borrowed for one request. It may have no rows, or lack some classes.
#[derive(Clone, Copy)]
pub struct Partition<'a> {
    x: Features<'a>,
    labels: Labels<'a>,
    folds: &'a [u8],
}

impl<'a> Partition<'a> {
    /// `labels` numbers the classes as every other partition does. `folds` has the fold of each
    /// row, usually from [`Folds::assign_part`](crate::Folds::assign_part).
    pub fn new(x: impl Into<Features<'a>>, labels: Labels<'a>, folds: &'a [u8]) -> Result<Self> {
        let x = x.into();
        expect_count("labels", x.rows(), labels.ids().len())?;
        expect_count("fold numbers", x.rows(), folds.len())?;
        Ok(Self { x, labels, folds })
    }

    /// These rows' part of the answer to a request of a fit that they belong to.
    pub fn answer(&self, request: &Request) -> Result<Response> {
        let matrix = LabelledMatrix::new(self.x, self.labels.into())?;
        let matrix = LabelledMatrix { folds: Some(self.folds), ..matrix };
        Ok(Response(match &request.0 {
            Query::Totals => Sums::Totals { partitions: 1, totals: Totals::of(&matrix)? },
            Query::CellsWithin(bounds) => {
                Sums::Cells(cells_within(&self.x, matrix.weights, bounds))
            }
            Query::FoldWeights => Sums::FoldWeights(matrix.class_weights()),
            Query::Evaluate { jobs, class_factors, precision } => {
                let weighting = Weighting { class_factors, precision: *precision };
                Sums::Evaluations(SentJob::lend(jobs, |jobs| matrix.evaluate(jobs, weighting))?)
            }
            Query::Curvature {
                job,
                class_factors,
                precision,
                centres,
                gram_columns,
                sample_rows,
                totals,
            } => {
                let weighting = Weighting { class_factors, precision: *precision };
                let request = CurvatureRequest {
                    centres,
                    gram_columns: gram_columns.as_deref(),
                    sample_rows: *sample_rows,
                    totals,
                };
                Sums::Curvatures(SentJob::lend(std::slice::from_ref(job), |jobs| {
                    matrix.curvature(&jobs[0], weighting, &request)
                })?)
            }
            Query::Signs(suspects) => Sums::Signs(suspects.signs_in(&matrix)),
            Query::HeldOut(requests) => {
                let mut rows = self.held_out();
                let answer = |_, request: &FoldRequest| rows.answer(request.clone());
                Sums::HeldOut(requests.iter().try_fold(FoldSum::Score, answer)?)
            }
        }))
    }

    /// The audit of these rows, by the auditor from a fit that they belonged to.
    pub fn doubts(&self, auditor: &RemoteAuditor) -> Result<LabelIssues> {
        auditor.doubts(self.held_out())
    }

    fn held_out(&self) -> HeldOutRows<'a> {
        HeldOutRows::new(self.x, self.labels, self.folds)
    }
}
