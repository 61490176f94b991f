//! The model of wrong labels: a softmax gives the true class, which then flips at a rate of its own.

use ndarray::{Array2, aview1};
use serde::{Deserialize, Serialize};

use super::block::Block;
use super::link::{Link, LinkForm};
use crate::error::Result;
use crate::linalg::ByClass;
use crate::linalg::kernel::vector::{exp_each, map, update};

/// Scores are cut off here, so that their squares and sums stay finite.
pub(super) const LARGEST_SCORE: f64 = 1e12;

/// The least share of a class that keeps its label in a link.
const LEAST_STAYING: f64 = 1e-3;

/// With more classes nothing is kept for a pair of them, so that time and memory stay linear in the classes: all flip
/// at one rate, to any label alike, and Newton's method leaves out what ties two offsets.
pub(super) const MOST_PAIRED: usize = 128;

/// Which classes have flips, and at how many different rates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Flips {
    None,
    /// One rate for all classes, with every wrong label as likely as another.
    Shared,
    /// Only this class.
    Only(usize),
    /// A rate and destinations for each class.
    PerClass,
}

impl Flips {
    pub(super) fn rates(self, classes: usize) -> usize {
        match self {
            Self::None => 0,
            Self::Shared | Self::Only(_) => 1,
            Self::PerClass => classes,
        }
    }

    /// The free parameters: the scale, all offsets but one, the rates and their destinations.
    pub(super) fn parameters(self, classes: usize) -> usize {
        let each_rate = if self == Self::Shared { 1 } else { classes - 1 };
        classes + each_rate * self.rates(classes)
    }

    /// Which of the rates a class has.
    pub(super) fn rate_of(self, class: usize) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Shared => Some(0),
            Self::Only(only) => (class == only).then_some(0),
            Self::PerClass => Some(class),
        }
    }
}

/// `P(true class) = softmax(scale * (scores - centres) + offsets)` and `P(label | true class)`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NoiseModel {
    pub(crate) flips: Flips,
    pub(super) scale: f64,
    pub(super) centres: Vec<f64>,
    pub(super) offsets: Vec<f64>,
    /// The share of each true class that has another label.
    pub(crate) rates: Vec<f64>,
    /// `[label, class]`: the share of a true class's flips that get a label. Zero on the diagonal.
    /// `None` if all other labels are equally likely.
    pub(super) destinations: Option<Array2<f64>>,
}

/// What a [`NoiseModel`] makes of a block of rows.
pub(crate) struct Posterior {
    /// The part of each logit that the scale multiplies, less the row's largest logit.
    pub(super) scaled: ByClass,
    /// `P(true class | scores)`.
    pub(crate) prior: ByClass,
    /// The derivative of `P(label | true class)` by the class's rate.
    pub(super) changes: ByClass,
    /// `P(true class | scores, label)`.
    pub(crate) posterior: ByClass,
    /// `P(label | scores)`.
    pub(super) likelihood: Vec<f64>,
}

impl NoiseModel {
    pub(crate) fn classes(&self) -> usize {
        self.offsets.len()
    }

    /// The rates that are parameters, each once.
    pub(super) fn free_rates(&self) -> impl Iterator<Item = f64> {
        let first = if let Flips::Only(class) = self.flips { class } else { 0 };
        self.rates[first..][..self.flips.rates(self.classes())].iter().copied()
    }

    /// The part of a score's logit that differs between rows.
    pub(super) fn scaled(&self, score: f64) -> f64 {
        self.scale * score.clamp(-LARGEST_SCORE, LARGEST_SCORE)
    }

    fn even_destination(&self) -> f64 {
        ((self.classes() - 1) as f64).recip()
    }

    /// The flip rate at which another label would be as common in a class as its own.
    pub(super) fn rate_limit(&self, class: usize) -> f64 {
        let largest = |shares: &Array2<f64>| shares.column(class).fold(0.0, |a, b| b.max(a));
        (1.0 + self.destinations.as_ref().map_or(self.even_destination(), largest)).recip()
    }

    /// `P(label | true class)`.
    fn transition(&self, class: usize, label: usize) -> f64 {
        if class == label {
            1.0 - self.rates[class]
        } else {
            let of_pair = |shares: &Array2<f64>| shares[[label, class]];
            self.rates[class] * self.destinations.as_ref().map_or(self.even_destination(), of_pair)
        }
    }

    pub(crate) fn believe(&self, block: &Block) -> Posterior {
        // No row can cost more than this many nats, so one wild score cannot steer a fit.
        const DEEPEST_LOGIT: f64 = -200.0;
        let (mut prior, scale) = (block.scores.clone(), self.scale);
        for ((line, &centre), &offset) in prior.lines_mut().zip(&self.centres).zip(&self.offsets) {
            map(line, move |score| {
                scale * (score.clamp(-LARGEST_SCORE, LARGEST_SCORE) - centre) + offset
            });
        }
        prior.subtract_peaks();
        let mut scaled = prior.clone();
        for (line, &offset) in scaled.lines_mut().zip(&self.offsets) {
            map(line, move |logit| if logit > DEEPEST_LOGIT { logit - offset } else { 0.0 });
        }
        map(prior.values_mut(), |logit| logit.max(DEEPEST_LOGIT));
        exp_each(prior.values_mut());
        prior.normalise();

        let mut changes = match &self.destinations {
            Some(shares) => ByClass::of_scores(shares.view(), block.labels.iter().copied()),
            None => {
                let mut changes = ByClass::zeros(self.classes(), block.labels.len());
                changes.values_mut().fill(self.even_destination());
                changes
            }
        };
        for (row, &label) in block.labels.iter().enumerate() {
            changes.line_mut(label)[row] = -1.0;
        }
        let mut posterior = prior.clone();
        for ((chances, changes), &rate) in
            posterior.lines_mut().zip(changes.lines()).zip(&self.rates)
        {
            update(chances, changes, changes, move |chance, change, _| {
                chance * if change < 0.0 { 1.0 - rate } else { rate * change }
            });
        }
        Posterior { likelihood: posterior.normalise(), scaled, prior, changes, posterior }
    }

    /// `[class, outcome]`: what remains of the flips once the share `trust` of each class's is undone.
    ///
    /// The remainder is overlap, which comes first; the real flips then hide a part of it. Exact for two classes.
    fn remainder(&self, trust: &[f64]) -> Array2<f64> {
        let mut matrix =
            Array2::from_shape_fn((self.classes(), self.classes()), |(class, outcome)| {
                let visible = 1.0
                    - trust[class] * self.rates[class]
                    - trust[outcome] * self.transition(outcome, class);
                f64::from(class != outcome) * (1.0 - trust[class]) * self.transition(class, outcome)
                    / visible.max(LEAST_STAYING)
            });
        for (class, mut row) in matrix.rows_mut().into_iter().enumerate() {
            row[class] = (1.0 - row.sum()).max(LEAST_STAYING);
            row /= row.sum();
        }
        matrix
    }

    /// The size of each class once the share `trust` of each true class's flips is undone.
    pub(super) fn class_counts(&self, true_counts: &[f64], trust: &[f64]) -> Vec<f64> {
        if self.undoes_all(trust) {
            return true_counts.to_vec();
        }
        aview1(true_counts).dot(&self.remainder(trust)).to_vec()
    }

    /// The link that undoes the share `trust` of each class's flips, and multiplies each class's odds by at most 1.
    pub(super) fn link(&self, trust: &[f64], odds: &[f64]) -> Result<Link> {
        let (scale, mut offsets) = (self.scale, self.plain_offsets().collect::<Vec<_>>());
        if self.undoes_all(trust) {
            offsets.iter_mut().zip(odds).for_each(|(offset, odds)| *offset += odds.ln());
            LinkForm::Softmax { scale, offsets, mixing: None }
        } else if self.classes() > MOST_PAIRED {
            // A shared rate is undone wholly or not at all.
            let moved = self.transition(0, 1);
            let floor = moved / (self.transition(0, 0) - moved).max(LEAST_STAYING * moved);
            LinkForm::Smoothed { scale, offsets, floor, factors: odds.to_vec() }
        } else {
            let matrix = self.remainder(trust) * aview1(odds);
            let mixing = Some(matrix.rows().into_iter().map(|row| row.to_vec()).collect());
            LinkForm::Softmax { scale, offsets, mixing }
        }
        .try_into()
    }

    fn undoes_all(&self, trust: &[f64]) -> bool {
        self.rates.iter().zip(trust).all(|(&rate, &trust)| rate == 0.0 || trust == 1.0)
    }

    fn plain_offsets(&self) -> impl Iterator<Item = f64> {
        self.offsets.iter().zip(&self.centres).map(|(offset, centre)| offset - self.scale * centre)
    }
}
