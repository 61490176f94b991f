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
    pub(super) destinations: Array2<f64>,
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

    /// `P(label | true class)`.
    fn transition(&self, class: usize, label: usize) -> f64 {
        if class == label {
            1.0 - self.rates[class]
        } else {
            self.rates[class] * self.destinations[[label, class]]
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

        let mut changes =
            ByClass::of_scores(self.destinations.view(), block.labels.iter().copied());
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
        const LEAST_STAYING: f64 = 1e-3;
        let mut matrix = Array2::from_shape_fn(self.destinations.dim(), |(class, outcome)| {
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
        aview1(true_counts).dot(&self.remainder(trust)).to_vec()
    }

    /// The link that undoes the share `trust` of each class's flips, and multiplies each class's odds by at most 1.
    pub(super) fn link(&self, trust: &[f64], odds: &[f64]) -> Result<Link> {
        let (mut offsets, mut mixing): (Vec<f64>, _) = (self.plain_offsets().collect(), None);
        if self.rates.iter().zip(trust).all(|(&rate, &trust)| rate == 0.0 || trust == 1.0) {
            offsets.iter_mut().zip(odds).for_each(|(offset, odds)| *offset += odds.ln());
        } else {
            let matrix = self.remainder(trust) * aview1(odds);
            mixing = Some(matrix.rows().into_iter().map(|row| row.to_vec()).collect());
        }
        LinkForm::Softmax { scale: self.scale, offsets, mixing }.try_into()
    }

    fn plain_offsets(&self) -> impl Iterator<Item = f64> {
        self.offsets.iter().zip(&self.centres).map(|(offset, centre)| offset - self.scale * centre)
    }
}
