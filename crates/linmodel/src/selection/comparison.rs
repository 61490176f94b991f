//! Two models compared row by row, which is far sharper than comparing their totals.

use serde::{Deserialize, Serialize};

use crate::data::{ClassCounts, additive};
use crate::error::Result;
use crate::linalg::ByClass;
use crate::metrics::{Estimate, Z_95};
use crate::noise::{Block, Link, Scored, Statistic};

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

    /// `parameters` were fitted to the very rows compared, which flatters the chosen model by about a nat each.
    pub(crate) fn new(
        sums: &PairedSums,
        class_counts: &ClassCounts,
        baseline_c: f64,
        parameters: usize,
    ) -> Self {
        let (weight, likelihood) = (class_counts.weight(), &sums.log_likelihood);
        let optimism = parameters as f64 / class_counts.observations();
        let Estimate { value, low, high } = likelihood.gain(class_counts);
        Self {
            baseline_c,
            baseline_accuracy: sums.accuracy.first / weight,
            baseline_log_loss: -likelihood.first / weight,
            log_loss: -likelihood.first / weight - value,
            accuracy_gain: sums.accuracy.gain(class_counts),
            log_loss_gain: Estimate {
                value: value - optimism,
                low: low - optimism,
                high: high - optimism,
            },
        }
    }
}

/// Two models' predictions of the same rows.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PairedSums {
    pub accuracy: Differences,
    pub log_likelihood: Differences,
}
additive!(PairedSums: accuracy, log_likelihood);

/// The weighted sums of a measure of the first model, of the second's gain in it, and of that gain squared.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Differences {
    first: f64,
    gain: f64,
    squared_gain: f64,
}
additive!(Differences: first, gain, squared_gain);

impl Differences {
    /// The second model's mean gain.
    pub(crate) fn gain(&self, class_counts: &ClassCounts) -> Estimate {
        let value = self.gain / class_counts.weight();
        let variance = (self.squared_gain / class_counts.weight() - value * value).max(0.0);
        let margin = Z_95 * (variance / class_counts.observations()).sqrt();
        Estimate { value, low: value - margin, high: value + margin }
    }

    pub(crate) fn record(&mut self, weight: f64, [first, second]: [f64; 2]) {
        self.first += weight * first;
        self.gain += weight * (second - first);
        self.squared_gain += weight * (second - first).powi(2);
    }
}

impl PairedSums {
    /// Over the rows that count in the first model's scores.
    pub(crate) fn of(models: [(Scored, &Link); 2]) -> Result<Self> {
        let first = models[0].0;
        first.total(&Pair(models))
    }

    /// Whether the second model's lead, in nats, is over half a standard error of the difference.
    pub(crate) fn is_clear(&self, lead: f64, class_counts: &ClassCounts) -> bool {
        let gain = self.log_likelihood.gain(class_counts);
        lead > (gain.high - gain.value) / Z_95 * class_counts.observations() / 2.0
    }
}

struct Pair<'a, 'l>([(Scored<'a>, &'l Link); 2]);

impl Statistic for Pair<'_, '_> {
    type Sum = PairedSums;

    fn zero(&self, _: usize) -> Result<PairedSums> {
        Ok(PairedSums::default())
    }

    fn add(&self, block: &Block, sums: &mut PairedSums) {
        let [(_, first_link), (second, second_link)] = &self.0;
        let chances = [
            first_link.chances(block.scores.clone()),
            second_link.chances(ByClass::of_scores(second.scores, block.rows.iter().copied())),
        ];
        let leaders = chances[0].probabilities.leaders().zip(chances[1].probabilities.leaders());
        for (row, leaders) in leaders.enumerate() {
            let (label, weight) = (block.labels[row], block.weights[row]);
            sums.accuracy
                .record(weight, [leaders.0, leaders.1].map(|leader| f64::from(leader == label)));
            sums.log_likelihood
                .record(weight, chances.each_ref().map(|chances| chances.log(label, row)));
        }
    }
}
