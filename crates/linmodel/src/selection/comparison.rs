//! Two models compared row by row, which is far sharper than comparing their totals.

use serde::Serialize;

use crate::data::ClassCounts;
use crate::linalg::ByClass;
use crate::metrics::{Estimate, Z_95};
use crate::noise::{Link, Scored};

/// The chosen model against plain logistic regression, out of fold and on the labels as given.
///
/// The baseline has its own best C, or the given one. The intervals do not allow for the choice having been made on
/// the same rows. Wrong labels hide part of any gain in accuracy: at a flip rate of ρ, a share 2ρ of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The baseline's C.
    pub baseline_c: f64,
    /// The baseline's accuracy.
    pub baseline_accuracy: f64,
    /// The baseline's log-loss.
    pub baseline_log_loss: f64,
    /// The chosen model's log-loss, before any charge.
    pub log_loss: f64,
    /// The chosen model's accuracy less the baseline's.
    pub accuracy_gain: Estimate,
    /// The baseline's log-loss less the chosen model's, which is charged a nat for each parameter of its link.
    /// At α = 1 any gain comes from the link alone.
    pub log_loss_gain: Estimate,
}

impl Comparison {
    /// Whether the chosen model's log-loss is clearly the lower.
    pub fn helped(&self) -> bool {
        self.log_loss_gain.low > 0.0
    }

    pub(crate) fn less_log_loss_gain(mut self, amount: f64) -> Self {
        let Estimate { value, low, high } = &mut self.log_loss_gain;
        [value, low, high].into_iter().for_each(|gain| *gain -= amount);
        self
    }

    pub(crate) fn from_sums(sums: &[f64], class_counts: &ClassCounts, baseline_c: f64) -> Self {
        let mean = |index: usize| sums[index] / class_counts.weight();
        let gain = |first: usize| {
            let value = mean(first + 1);
            let variance = (mean(first + 2) - value * value).max(0.0);
            let margin = Z_95 * (variance / class_counts.observations()).sqrt();
            Estimate { value, low: value - margin, high: value + margin }
        };
        Self {
            baseline_c,
            baseline_accuracy: mean(0),
            baseline_log_loss: -mean(3),
            log_loss: -mean(3) - mean(4),
            accuracy_gain: gain(0),
            log_loss_gain: gain(3),
        }
    }
}

/// For being right, then for the log-likelihood: the weighted sums of the baseline's, the gain, and the gain squared.
pub(crate) fn tally(
    [(baseline, baseline_link), (chosen, chosen_link)]: [(Scored, &Link); 2],
) -> Vec<f64> {
    baseline.add_blocks(6, |block, sums| {
        let chances = [
            baseline_link.chances(block.scores.clone()),
            chosen_link.chances(ByClass::of_scores(chosen.scores, block.rows.iter().copied())),
        ];
        let leaders = chances[0].probabilities.leaders().zip(chances[1].probabilities.leaders());
        for (row, leaders) in leaders.enumerate() {
            let (label, weight) = (block.labels[row], block.weights[row]);
            let right = [leaders.0, leaders.1].map(|leader| f64::from(leader == label));
            let logs = chances.each_ref().map(|chances| chances.log(label, row));
            for (sums, [before, after]) in sums.chunks_mut(3).zip([right, logs]) {
                sums[0] += weight * before;
                sums[1] += weight * (after - before);
                sums[2] += weight * (after - before).powi(2);
            }
        }
    })
}
