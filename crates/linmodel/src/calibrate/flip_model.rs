//! The model of wrong labels: a softmax gives the true class, which then flips at a rate of its own.

use ndarray::{Array2, ArrayView1, aview1};
use serde::{Deserialize, Serialize};

use crate::link::{argmax, class_scores};
use crate::{Link, LinkForm, Result};

/// Scores are cut off here, so that their squares and sums stay finite.
pub(super) const LARGEST_SCORE: f64 = 1e12;

/// `P(true class) = softmax(scale * (scores - centres) + offsets)` and `P(label | true class)`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FlipModel {
    pub(super) scale: f64,
    pub(super) centres: Vec<f64>,
    pub(super) offsets: Vec<f64>,
    /// The share of each true class that has another label.
    pub(crate) rates: Vec<f64>,
    /// `[label, class]`: the share of a true class's flips that get a label. Zero on the diagonal.
    pub(super) destinations: Array2<f64>,
}

/// What a [`FlipModel`] makes of one row, by class.
pub(crate) struct RowBelief {
    /// The part of each logit that the scale multiplies, less that of the likeliest class.
    pub(super) scaled: Vec<f64>,
    /// `P(true class | scores)`.
    pub(crate) prior: Vec<f64>,
    /// `P(true class | scores, label)`.
    pub(crate) posterior: Vec<f64>,
    /// `P(label | scores)`.
    pub(super) likelihood: f64,
}

impl RowBelief {
    pub(crate) fn new(classes: usize) -> Self {
        let zeros = vec![0.0; classes];
        Self { scaled: zeros.clone(), prior: zeros.clone(), posterior: zeros, likelihood: 0.0 }
    }
}

impl FlipModel {
    pub(crate) fn classes(&self) -> usize {
        self.offsets.len()
    }

    pub(super) fn has_flips(&self) -> bool {
        self.rates.iter().any(|&rate| rate > 0.0)
    }

    /// `P(label | true class)`.
    fn transition(&self, class: usize, label: usize) -> f64 {
        if class == label {
            1.0 - self.rates[class]
        } else {
            self.rates[class] * self.destinations[[label, class]]
        }
    }

    pub(crate) fn believe(&self, scores: ArrayView1<f64>, label: usize, belief: &mut RowBelief) {
        // No row can cost more than this many nats, so one wild score cannot steer a fit.
        const DEEPEST_LOGIT: f64 = -200.0;
        let RowBelief { scaled, prior, posterior, likelihood } = belief;
        for (class, score) in class_scores(scores).enumerate() {
            scaled[class] =
                self.scale * (score.clamp(-LARGEST_SCORE, LARGEST_SCORE) - self.centres[class]);
            prior[class] = scaled[class] + self.offsets[class];
        }
        let top = argmax(&*prior);
        let (peak, top_scaled) = (prior[top], scaled[top]);
        let (mut total, mut joint) = (0.0, 0.0);
        for class in 0..prior.len() {
            let logit = prior[class] - peak;
            scaled[class] = if logit > DEEPEST_LOGIT { scaled[class] - top_scaled } else { 0.0 };
            prior[class] = if class == top { 1.0 } else { logit.max(DEEPEST_LOGIT).exp() };
            posterior[class] = prior[class] * self.transition(class, label);
            total += prior[class];
            joint += posterior[class];
        }
        let (per_total, per_joint) = (total.recip(), joint.recip());
        prior.iter_mut().for_each(|chance| *chance *= per_total);
        posterior.iter_mut().for_each(|chance| *chance *= per_joint);
        *likelihood = joint * per_total;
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
