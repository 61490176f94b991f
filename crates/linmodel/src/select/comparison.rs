//! Two models compared row by row, which is far sharper than comparing their totals.

use serde::Serialize;

use crate::calibrate::{Census, Scored, Z_95};
use crate::link::argmax;
use crate::{Estimate, Link};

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

    pub(super) fn less_log_loss_gain(mut self, amount: f64) -> Self {
        let Estimate { value, low, high } = &mut self.log_loss_gain;
        [value, low, high].into_iter().for_each(|gain| *gain -= amount);
        self
    }

    pub(super) fn from_sums(sums: &[f64], census: &Census, baseline_c: f64) -> Self {
        let mean = |index: usize| sums[index] / census.weight();
        let gain = |first: usize| {
            let value = mean(first + 1);
            let variance = (mean(first + 2) - value * value).max(0.0);
            let margin = Z_95 * (variance / census.observations()).sqrt();
            Estimate { value, low: value - margin, high: value + margin }
        };
        Self {
            baseline_c,
            baseline_accuracy: mean(0),
            baseline_log_loss: -mean(3),
            accuracy_gain: gain(0),
            log_loss_gain: gain(3),
        }
    }
}

/// For being right, then for the log-likelihood: the weighted sums of the baseline's, the gain, and the gain squared.
pub(super) fn tally(
    [(baseline, baseline_link), (chosen, chosen_link)]: [(Scored, &Link); 2],
) -> Vec<f64> {
    baseline.add_blocks(6, |range| {
        let mut sums = vec![0.0; 6];
        let mut readers = [baseline_link.reader(), chosen_link.reader()];
        for row in baseline.rows(range) {
            let [before, after] =
                [(0, row.scores), (1, chosen.scores.row(row.index))].map(|(side, scores)| {
                    let log_probabilities = readers[side].log_probabilities(scores);
                    [
                        f64::from(argmax(log_probabilities) == row.label),
                        log_probabilities[row.label],
                    ]
                });
            for (measure, sums) in sums.chunks_mut(3).enumerate() {
                let gain = after[measure] - before[measure];
                sums[0] += row.weight * before[measure];
                sums[1] += row.weight * gain;
                sums[2] += row.weight * gain * gain;
            }
        }
        sums
    })
}
