//! The side that holds rows.

use super::answer::Found;
use super::question::{Asked, SentJob};
use super::{Answer, Judge, Question};
use crate::error::{Result, expect_count};
use crate::metrics::Truth;
use crate::select::HeldOutRows;
use crate::shard::{Shard, Weighting};
use crate::solver::CurvatureRequest;
use crate::survey::Totals;
use crate::{Doubts, Features, Target};

/// Some of the rows, borrowed for one question. It may have no rows, or lack some classes.
#[derive(Clone, Copy)]
pub struct Partition<'a> {
    x: Features<'a>,
    truth: Truth<'a>,
    folds: &'a [u8],
}

impl<'a> Partition<'a> {
    /// `truth` numbers the classes as every other partition does. `folds` has the fold of each
    /// row, usually from [`Folds::assign_part`](crate::Folds::assign_part).
    pub fn new(x: impl Into<Features<'a>>, truth: Truth<'a>, folds: &'a [u8]) -> Result<Self> {
        let x = x.into();
        expect_count("labels", x.rows(), truth.ids().len())?;
        expect_count("fold numbers", x.rows(), folds.len())?;
        Ok(Self { x, truth, folds })
    }

    /// These rows' part of the answer to a question of a fit that they belong to.
    pub fn answer(&self, question: &Question) -> Result<Answer> {
        let shard = Shard {
            x: self.x,
            target: Target::Classes { ids: self.truth.ids(), count: self.truth.classes() },
            weights: self.truth.weights(),
            folds: Some(self.folds),
            one_in: 1,
        };
        Ok(Answer(match &question.0 {
            Asked::Totals => Found::Totals { partitions: 1, totals: Totals::of(&shard)? },
            Asked::FoldWeights => Found::Sums(shard.class_weights().concat()),
            Asked::Evaluate { jobs, class_factors, precision } => {
                let weighting = Weighting { class_factors, precision: *precision };
                Found::Evaluations(SentJob::lend(jobs, |jobs| shard.evaluate(jobs, weighting))?)
            }
            Asked::Curvature {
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
                Found::Curvatures(SentJob::lend(std::slice::from_ref(job), |jobs| {
                    shard.curvature(&jobs[0], weighting, &request)
                })?)
            }
            Asked::Signs(suspects) => Found::Sums(
                suspects.signs_in(&shard).into_iter().flatten().map(f64::from).collect(),
            ),
            Asked::HeldOut(requests) => {
                let mut rows = self.held_out();
                Found::Sums(
                    requests.iter().try_fold(Vec::new(), |_, request| rows.answer(request))?,
                )
            }
        }))
    }

    /// The audit of these rows, by the judge from a fit that they belonged to.
    pub fn doubts(&self, judge: &Judge) -> Result<Doubts> {
        judge.doubts(self.held_out())
    }

    fn held_out(&self) -> HeldOutRows<'a> {
        HeldOutRows::new(self.x, self.truth, self.folds)
    }
}
