//! How much there is of each class.

use super::labels::Labels;
use crate::error::{Error, Result, expect_at_most};

/// A link has a Hessian of twice this order and a mixing matrix of this order, and takes minutes to fit.
const MOST_CLASSES: usize = 1_024;

/// The rows and weight of each class.
#[derive(Clone, Debug)]
pub(crate) struct ClassCounts {
    /// Rows of positive weight.
    pub(crate) rows: Vec<f64>,
    pub(crate) weights: Vec<f64>,
    pub(crate) squared_weights: Vec<f64>,
    /// Whether the models that scored a class's rows had other rows of it to learn from.
    pub(crate) learnable: Vec<bool>,
}

impl ClassCounts {
    /// The rows, weight and squared weight of each class, as sums.
    pub(crate) fn tally(labels: &Labels, rows: impl Fn(usize) -> bool) -> Vec<f64> {
        let mut sums = vec![0.0; 3 * labels.classes()];
        for (_, class, weight) in labels.weighted_rows().filter(|&(row, ..)| rows(row)) {
            sums[3 * class] += 1.0;
            sums[3 * class + 1] += weight;
            sums[3 * class + 2] += weight * weight;
        }
        sums
    }

    /// From a tally, taking every class of two or more rows as learnable.
    pub(crate) fn from_sums(sums: &[f64]) -> Self {
        let column = |index: usize| sums.chunks(3).map(|class| class[index]).collect::<Vec<_>>();
        let learnable = column(0).iter().map(|&rows| rows >= 2.0).collect();
        Self { rows: column(0), weights: column(1), squared_weights: column(2), learnable }
    }

    /// From the tallies of the folds, one after another. A class is learnable if two folds have it.
    pub(crate) fn of_folds(sums: &[f64], folds: usize) -> Self {
        let width = sums.len() / folds;
        let across = |index: usize| sums.iter().skip(index).step_by(width);
        let totals: Vec<f64> = (0..width).map(|index| across(index).sum()).collect();
        let learnable =
            (0..width / 3).map(|class| across(3 * class).filter(|&&rows| rows > 0.0).count() >= 2);
        Self { learnable: learnable.collect(), ..Self::from_sums(&totals) }
    }

    pub(crate) fn classes(&self) -> usize {
        self.rows.len()
    }

    /// Fails unless a link can be fitted to these classes.
    pub(crate) fn check(&self) -> Result<()> {
        let remedy = "merge some, or fix alpha and C so that nothing is calibrated";
        expect_at_most("classes to calibrate", self.classes(), MOST_CLASSES, remedy)?;
        match self.learnable.iter().filter(|&&learnable| learnable).count() {
            0 | 1 => Err(Error::TooFewToCrossValidate),
            _ => Ok(()),
        }
    }

    fn learnable_sum(&self, values: &[f64]) -> f64 {
        values
            .iter()
            .zip(&self.learnable)
            .filter(|(_, learnable)| **learnable)
            .map(|(value, _)| value)
            .sum()
    }

    /// The weight of the rows that count in out-of-fold sums.
    pub(crate) fn weight(&self) -> f64 {
        self.learnable_sum(&self.weights)
    }

    /// How many observations a unit of weight is worth.
    ///
    /// Weights of a few units count as repeats. Fractions and large weights, as in a survey, say how much a row matters
    /// and not how often its label was seen, so they are scaled to Kish's effective number of rows.
    pub(crate) fn evidence_per_weight(&self) -> f64 {
        const REPEATS: std::ops::RangeInclusive<f64> = 1.0..=5.0;
        let typical = self.learnable_sum(&self.squared_weights) / self.weight();
        if REPEATS.contains(&typical) { 1.0 } else { typical.recip() }
    }

    /// Whether a few heavy rows stand for many. To hold one out would hide a whole cell of the table.
    pub(crate) fn is_table_of_counts(&self) -> bool {
        const FEWEST_CELLS: f64 = 40.0;
        self.rows.iter().sum::<f64>() < FEWEST_CELLS && self.evidence_per_weight() < 1.0
    }

    /// The observations that count in out-of-fold sums.
    pub(crate) fn observations(&self) -> f64 {
        self.weight() * self.evidence_per_weight()
    }

    /// For each class, the probability above which scores leave little doubt of it: 0.95, or more
    /// for a class so common that a row needs no evidence to get there.
    pub(crate) fn near_certain(&self) -> Vec<f64> {
        let total: f64 = self.weights.iter().sum();
        self.weights.iter().map(|weight| 1.0 - ((1.0 - weight / total) / 5.0).min(0.05)).collect()
    }

    /// The log-loss of knowing only how common each class is, in nats of evidence.
    pub(crate) fn entropy(&self) -> f64 {
        let total = self.weight();
        let terms: Vec<f64> =
            self.weights.iter().map(|weight| weight * (total / weight).ln()).collect();
        self.learnable_sum(&terms) * self.evidence_per_weight()
    }

    /// The observations of each class, and at least half of one.
    pub(crate) fn smoothed_counts(&self) -> Vec<f64> {
        let per_weight = self.evidence_per_weight();
        self.weights.iter().map(|weight| (weight * per_weight).max(0.5)).collect()
    }
}
