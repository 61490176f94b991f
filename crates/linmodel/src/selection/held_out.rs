//! The side of selection that touches rows. Only models, links and sums cross to the side that decides.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::comparison::PairedSums;
use crate::data::{Additive, ClassTotals, Labels, check_numbers};
use crate::error::{Error, Result};
use crate::linalg::{Features, LinearModel, Precision};
use crate::noise::{Link, ScoreQuery, ScoreSource, ScoreSum, Scored};

/// The sets of scores kept at once: the baseline's, two leaders' and the newest.
pub(crate) const SLOTS: usize = 4;

/// What selection asks of the rows. The answers of parts of the data add up to that of the whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum FoldRequest {
    /// The rows, weight and squared weight of each class in each fold.
    ClassCounts {
        /// The number of folds in all the data.
        folds: usize,
    },
    /// Scores each row by the model of its fold, and keeps the scores.
    Score {
        /// Where to keep them.
        slot: usize,
        /// One for each fold.
        models: Vec<LinearModel>,
        /// Whether single precision will do.
        single: bool,
        /// The classes whose rows count in later sums.
        learnable: Vec<bool>,
    },
    /// Keeps scores that were made elsewhere, for all the rows at once.
    Keep { slot: usize, scores: Array2<f64>, learnable: Vec<bool> },
    /// Sums over the scores in a slot.
    Sums(usize, ScoreQuery),
    /// Sums of the differences, row by row, between the predictions from two slots.
    Compare([(usize, Link); 2]),
}

/// The answer to a [`FoldRequest`] of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "one is made for each pass over the rows")]
pub(crate) enum FoldSum {
    /// Folds × classes.
    ClassCounts(Vec<Vec<ClassTotals>>),
    Score,
    Sums(ScoreSum),
    Compare(PairedSums),
}

impl FoldSum {
    pub(crate) fn try_add(&mut self, other: Self) -> Result<()> {
        match (self, other) {
            (Self::ClassCounts(sum), Self::ClassCounts(term)) => sum.add(term),
            (Self::Score, Self::Score) => {}
            (Self::Sums(sum), Self::Sums(term)) => sum.try_add(term)?,
            (Self::Compare(sum), Self::Compare(term)) => sum.add(term),
            _ => return Err(Error::WrongResponse),
        }
        Ok(())
    }
}

/// The scores that the rows keep in a slot.
pub(crate) struct Slot<'a>(pub &'a Ask<'a>, pub usize);

impl ScoreSource for Slot<'_> {
    fn answer(&self, query: ScoreQuery) -> Result<ScoreSum> {
        match self.0(FoldRequest::Sums(self.1, query))? {
            FoldSum::Sums(sum) => Ok(sum),
            _ => Err(Error::WrongResponse),
        }
    }
}

/// Sends a request to all the rows and adds up the answers.
pub(crate) type Ask<'a> = dyn Fn(FoldRequest) -> Result<FoldSum> + 'a;

/// Some of the rows, with their folds and their out-of-fold scores under a few settings.
pub(crate) struct HeldOutRows<'a> {
    x: Features<'a>,
    labels: Labels<'a>,
    folds: &'a [u8],
    learnable: Vec<bool>,
    scores: [Array2<f64>; SLOTS],
}

impl<'a> HeldOutRows<'a> {
    /// `labels` and `folds` have an entry for each row of `x`.
    pub(crate) fn new(x: Features<'a>, labels: Labels<'a>, folds: &'a [u8]) -> Self {
        Self { x, labels, folds, learnable: Vec::new(), scores: Default::default() }
    }

    /// These rows' part of the answer.
    pub(crate) fn answer(&mut self, request: FoldRequest) -> Result<FoldSum> {
        Ok(match request {
            FoldRequest::ClassCounts { folds } => {
                let totals = |fold| {
                    ClassTotals::of(&self.labels, |row| usize::from(self.folds[row]) == fold)
                };
                FoldSum::ClassCounts((0..folds).map(totals).collect())
            }
            FoldRequest::Score { slot, models, single, learnable } => {
                let precision = if single { Precision::Single } else { Precision::Double };
                // The old scores are freed first.
                self.scores[slot] = Array2::default((0, 0));
                let scores = self.x.chosen_scores(
                    &models.iter().collect::<Vec<_>>(),
                    Some(self.folds),
                    precision,
                );
                self.answer(FoldRequest::Keep { slot, scores, learnable })?
            }
            FoldRequest::Keep { slot, scores, learnable } => {
                check_numbers("scores", scores.view())?;
                (self.scores[slot], self.learnable) = (scores, learnable);
                FoldSum::Score
            }
            FoldRequest::Sums(slot, query) => FoldSum::Sums(self.scored(slot)?.answer(query)?),
            FoldRequest::Compare([(first, first_link), (second, second_link)]) => {
                let models =
                    [(self.scored(first)?, &first_link), (self.scored(second)?, &second_link)];
                FoldSum::Compare(PairedSums::of(models)?)
            }
        })
    }

    pub(crate) fn scored(&self, slot: usize) -> Result<Scored<'_>> {
        Scored::new(self.labels, self.scores[slot].view(), &self.learnable)
    }

    pub(crate) fn scores(&self, slot: usize) -> ArrayView2<'_, f64> {
        self.scores[slot].view()
    }

    pub(crate) fn keep_only(&mut self, slots: [usize; 2]) {
        for slot in (0..SLOTS).filter(|slot| !slots.contains(slot)) {
            self.scores[slot] = Array2::default((0, 0));
        }
    }

    pub(crate) fn into_scores(mut self, slot: usize) -> Array2<f64> {
        std::mem::take(&mut self.scores[slot])
    }
}
