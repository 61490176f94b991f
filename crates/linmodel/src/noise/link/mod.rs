//! The map from scores to probabilities.

mod chances;
mod quality;

use std::ops::Range;

use alpha_loss::{Form, MarginLoss};
use ndarray::{Array1, Array2, ArrayView2, array, s};
use serde::{Deserialize, Serialize};

use self::chances::Chances;
use crate::data::{check_numbers, outputs_for};
use crate::error::{Error, Result, expect_count};
use crate::linalg::parallel::{self, Split, blocks};
use crate::linalg::{ByClass, CYCLES_PER_CLASS, block_rows};

/// Turns a model's scores into probabilities and predictions that agree with them.
///
/// It serialises as its [`LinkForm`] and is checked when it is read.
///
/// ```
/// use alpha_loss::{Alpha, AlphaLoss, sigmoid};
/// use linmodel::Link;
/// use ndarray::array;
///
/// let link = Link::of_loss(&AlphaLoss::new(Alpha::new(2.0)?), 2).unwrap();
/// let probabilities = link.probabilities(array![[3.0]].view())?;
/// assert!((probabilities[[0, 1]] - sigmoid(1.5)).abs() < 1e-15);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "LinkForm", into = "LinkForm")]
pub struct Link(LinkForm);

/// The formula of a [`Link`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum LinkForm {
    /// `t = softmax(scale * scores + offsets)`, where the one score `s` of two classes stands for `(0, s)`.
    /// The probabilities are `t`, or the product `t * mixing` divided by its sum.
    Softmax {
        /// Positive.
        scale: f64,
        /// One for each class.
        offsets: Vec<f64>,
        /// A row for each true class and a column for each label: not negative, with a positive diagonal.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mixing: Option<Vec<Vec<f64>>>,
    },
    /// `t` as for `Softmax`. The probabilities are `(t + floor) * factors`, divided by their sum: what one flip rate
    /// makes of `t`, for classes too many to have a mixing matrix.
    Smoothed {
        /// Positive.
        scale: f64,
        /// One for each class.
        offsets: Vec<f64>,
        /// Positive.
        floor: f64,
        /// One for each class: positive, and at most 1.
        factors: Vec<f64>,
    },
    /// Two classes, with `(1 + score) / 2` for the positive one: the inverse link of the squared losses.
    Linear {
        /// The least probability of either class, which keeps log-loss finite. Between 0 and ½.
        floor: f64,
    },
}

impl TryFrom<LinkForm> for Link {
    type Error = Error;

    fn try_from(form: LinkForm) -> Result<Self> {
        let require = |holds: bool, rule| {
            if holds { Ok(()) } else { Err(Error::DamagedModel(rule)) }
        };
        let require_logits = |scale: f64, offsets: &[f64]| {
            require(
                scale.is_finite() && scale > 0.0,
                "the link's scale must be positive and finite",
            )?;
            require(
                offsets.len() >= 2,
                "the link needs an offset for each of two or more classes",
            )?;
            require(
                offsets.iter().all(|offset| offset.is_finite()),
                "the link's offsets must be finite",
            )
        };
        match &form {
            LinkForm::Linear { floor } => require(
                *floor > 0.0 && *floor < 0.5,
                "the link's floor must lie between 0 and 0.5",
            )?,
            LinkForm::Smoothed { scale, offsets, floor, factors } => {
                require_logits(*scale, offsets)?;
                require(floor.is_normal() && *floor > 0.0, "the link's floor must be positive")?;
                let is_factor = |factor: &f64| factor.is_normal() && (0.0..=1.0).contains(factor);
                require(
                    factors.len() == offsets.len() && factors.iter().all(is_factor),
                    "the link needs a factor in (0, 1] for each class",
                )?;
            }
            LinkForm::Softmax { scale, offsets, mixing } => {
                require_logits(*scale, offsets)?;
                for (class, row) in mixing.iter().flatten().enumerate() {
                    require(
                        row.len() == offsets.len(),
                        "the link's mixing matrix needs a column for each class",
                    )?;
                    require(
                        row.iter().all(|entry| (0.0..=1.0).contains(entry)),
                        "the link's mixing entries must lie in [0, 1]",
                    )?;
                    require(
                        row.get(class).is_some_and(|entry| entry.is_normal()),
                        "the link's mixing diagonal must be positive",
                    )?;
                }
                let square = mixing.as_ref().is_none_or(|rows| rows.len() == offsets.len());
                require(square, "the link's mixing matrix needs a row for each class")?;
            }
        }
        Ok(Self(form))
    }
}

impl From<Link> for LinkForm {
    fn from(link: Link) -> Self {
        link.0
    }
}

impl Link {
    /// The plain sigmoid or softmax of the scores, for at least two classes.
    pub fn logistic(classes: usize) -> Self {
        Self::scaled(1.0, classes)
    }

    /// The inverse link of `loss`. `None` for a loss whose scores must be calibrated instead:
    /// the hinge, α = ∞, a squared loss with more than two classes, or a loss of unknown form.
    pub fn of_loss(loss: &dyn MarginLoss, classes: usize) -> Option<Self> {
        match loss.form() {
            Form::Alpha { q, gain } if q < 1.0 => Some(Self::scaled(gain * (1.0 - q), classes)),
            Form::Squared | Form::SquaredHinge if classes == 2 => {
                Some(Self(LinkForm::Linear { floor: 1e-7 }))
            }
            _ => None,
        }
    }

    fn scaled(scale: f64, classes: usize) -> Self {
        Self(LinkForm::Softmax { scale, offsets: vec![0.0; classes.max(2)], mixing: None })
    }

    /// The formula and its numbers.
    pub fn form(&self) -> &LinkForm {
        &self.0
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        match &self.0 {
            LinkForm::Softmax { offsets, .. } | LinkForm::Smoothed { offsets, .. } => offsets.len(),
            LinkForm::Linear { .. } => 2,
        }
    }

    /// The number of scores in a row: one for two classes, otherwise one for each.
    pub fn outputs(&self) -> usize {
        outputs_for(self.classes())
    }

    /// The logarithms of [`probabilities`](Self::probabilities), which keep their digits far into the tails.
    pub fn log_probabilities(&self, scores: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.table(scores, |chances, class, row| chances.log(class, row))
    }

    /// The probability of each class (rows × classes) for `scores` (rows × outputs).
    pub fn probabilities(&self, scores: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.table(scores, |chances, class, row| chances.probabilities.at(class, row))
    }

    /// The likeliest class of each row; the first of them in a tie.
    pub fn predict(&self, scores: ArrayView2<f64>) -> Result<Vec<u32>> {
        let mut classes = vec![0; scores.nrows()];
        self.fill(scores, &mut classes, 1, |chances, out| {
            let leaders = chances.probabilities.leaders();
            out.iter_mut().zip(leaders).for_each(|(out, class)| *out = class as u32);
        })?;
        Ok(classes)
    }

    fn table(
        &self,
        scores: ArrayView2<f64>,
        cell: impl Fn(&Chances, usize, usize) -> f64 + Sync,
    ) -> Result<Array2<f64>> {
        let classes = self.classes();
        let mut table = Array2::zeros((scores.nrows(), classes));
        self.fill(scores, table.as_slice_mut().unwrap_or_default(), classes, |chances, out| {
            for class in 0..classes {
                for (row, out) in out.chunks_exact_mut(classes).enumerate() {
                    out[class] = cell(chances, class, row);
                }
            }
        })?;
        Ok(table)
    }

    /// Lets `write` fill `out`, which has `width` values for each row, a block at a time.
    fn fill<T: Send>(
        &self,
        scores: ArrayView2<f64>,
        out: &mut [T],
        width: usize,
        write: impl Fn(&Chances, &mut [T]) + Sync,
    ) -> Result<()> {
        self.check(scores)?;
        let (rows, block) = (scores.nrows(), block_rows(self.classes()));
        let row_cycles = CYCLES_PER_CLASS * self.classes() as f64;
        let size = Split::new(row_cycles * rows as f64, 1.0, block).piece_rows(rows);
        let pieces = blocks(0..rows, size).zip(out.chunks_mut(size * width)).collect();
        parallel::map(
            pieces,
            row_cycles * size as f64,
            |(piece, out): (Range<usize>, &mut [T])| {
                for (rows, out) in blocks(piece, block).zip(out.chunks_mut(block * width)) {
                    write(&self.chances(ByClass::of_scores(scores, rows)), out);
                }
            },
        );
        Ok(())
    }

    fn check(&self, scores: ArrayView2<f64>) -> Result<()> {
        expect_count("scores in a row", self.outputs(), scores.ncols())?;
        check_numbers("scores", scores)
    }

    pub(crate) fn chances(&self, scores: ByClass) -> Chances<'_> {
        Chances::new(&self.0, scores)
    }

    /// Values (rows × outputs) whose sign, or largest entry, is the prediction: the scores themselves where
    /// they have that property, and otherwise the log-odds of two classes or the log-probabilities of more.
    pub fn decisions(&self, scores: ArrayView2<f64>) -> Result<Array2<f64>> {
        let keeps_order = match &self.0 {
            LinkForm::Softmax { mixing, .. } => mixing.is_none() || self.classes() == 2,
            LinkForm::Smoothed { factors, .. } => {
                factors.iter().all(|&factor| factor == factors[0])
            }
            LinkForm::Linear { .. } => true,
        };
        let centred =
            self.shifts().is_some_and(|shifts| shifts.iter().all(|shift| shift.abs() < 1e-9));
        if centred && keeps_order {
            self.check(scores)?;
            return Ok(scores.to_owned());
        }
        let logs = self.log_probabilities(scores)?;
        Ok(match self.classes() {
            2 => &logs.slice(s![.., 1..]) - &logs.slice(s![.., ..1]),
            _ => logs,
        })
    }

    /// What to add to the scores for the boundary of two classes to lie at 0, or for the offsets of more to vanish.
    /// `None` if one of two classes is never predicted.
    fn shifts(&self) -> Option<Array1<f64>> {
        let (scale, offsets, mixing) = match &self.0 {
            LinkForm::Softmax { scale, offsets, mixing } => (scale, offsets, mixing.as_deref()),
            LinkForm::Smoothed { scale, offsets, .. } => (scale, offsets, None),
            LinkForm::Linear { .. } => return Some(array![0.0]),
        };
        let shifts = match (&offsets[..], mixing) {
            ([first, second], None) => array![second - first],
            ([first, second], Some([from_first, from_second])) => {
                array![
                    second - first + (from_second[1] - from_second[0]).ln()
                        - (from_first[0] - from_first[1]).ln()
                ]
            }
            _ => Array1::from(offsets.clone()),
        } / *scale;
        shifts.iter().all(|shift| shift.is_finite()).then_some(shifts)
    }

    /// Moves as much of the decision as it can out of the link, and returns what the scores must gain in exchange.
    pub(crate) fn centre(&mut self) -> Array1<f64> {
        let shifts = self.shifts().unwrap_or_else(|| Array1::zeros(self.outputs()));
        self.shift(&shifts);
        shifts
    }

    /// Makes the link give the same probabilities once the scores have gained `shifts`.
    pub(crate) fn shift(&mut self, shifts: &Array1<f64>) {
        match &mut self.0 {
            LinkForm::Softmax { scale, offsets, .. }
            | LinkForm::Smoothed { scale, offsets, .. }
                if offsets.len() == 2 =>
            {
                *offsets = vec![0.0, offsets[1] - offsets[0] - *scale * shifts[0]];
            }
            LinkForm::Softmax { scale, offsets, .. }
            | LinkForm::Smoothed { scale, offsets, .. } => {
                offsets
                    .iter_mut()
                    .zip(shifts)
                    .for_each(|(offset, shift)| *offset -= *scale * shift);
            }
            LinkForm::Linear { .. } => {}
        }
    }

    /// This link with the odds of each class multiplied by its factor; `None` unless it is a plain softmax.
    pub(crate) fn with_odds(&self, factors: &[f64]) -> Option<Self> {
        let LinkForm::Softmax { scale, offsets, mixing: None } = &self.0 else {
            return None;
        };
        let offsets =
            offsets.iter().zip(factors).map(|(offset, factor)| offset + factor.ln()).collect();
        LinkForm::Softmax { scale: *scale, offsets, mixing: None }.try_into().ok()
    }
}
