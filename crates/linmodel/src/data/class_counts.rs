//! How much there is of each class.

use serde::{Deserialize, Serialize};

use super::additive::{Additive, additive};
use super::labels::Labels;
use crate::error::{Error, Result, expect_at_most};

/// As many as a file may have. Out-of-fold scores take 8 bytes for each class of each row.
const MOST_CLASSES: usize = 10_000;

/// The largest weight that counts in full as so many repeats of its row.
const MOST_REPEATS: f64 = 5.0;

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

/// The rows of positive weight in one class.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ClassTotals {
    rows: f64,
    weight: f64,
    squared_weight: f64,
}
additive!(ClassTotals: rows, weight, squared_weight);

impl ClassTotals {
    /// For each class, the totals of the rows that `counts`.
    pub(crate) fn of(labels: &Labels, counts: impl Fn(usize) -> bool) -> Vec<Self> {
        let mut totals = vec![Self::default(); labels.classes()];
        for (_, class, weight) in labels.weighted_rows().filter(|&(row, ..)| counts(row)) {
            totals[class].add(Self { rows: 1.0, weight, squared_weight: weight * weight });
        }
        totals
    }
}

impl ClassCounts {
    /// Takes every class of two or more rows as learnable.
    pub(crate) fn of(labels: &Labels) -> Self {
        let totals = ClassTotals::of(labels, |_| true);
        Self::new(&totals, totals.iter().map(|class| class.rows >= 2.0).collect())
    }

    /// From the totals of each fold. A class is learnable if two folds have it.
    pub(crate) fn of_folds(folds: &[Vec<ClassTotals>]) -> Self {
        let mut totals = Vec::new();
        folds.iter().for_each(|fold| totals.add(fold.clone()));
        let learnable =
            |class: usize| folds.iter().filter(|fold| fold[class].rows > 0.0).count() >= 2;
        Self::new(&totals, (0..totals.len()).map(learnable).collect())
    }

    fn new(totals: &[ClassTotals], learnable: Vec<bool>) -> Self {
        Self {
            rows: totals.iter().map(|class| class.rows).collect(),
            weights: totals.iter().map(|class| class.weight).collect(),
            squared_weights: totals.iter().map(|class| class.squared_weight).collect(),
            learnable,
        }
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
        let classes = values.iter().zip(&self.learnable);
        classes.filter_map(|(value, learnable)| learnable.then_some(value)).sum()
    }

    /// The weight of the rows that count in out-of-fold sums.
    pub(crate) fn weight(&self) -> f64 {
        self.learnable_sum(&self.weights)
    }

    /// The weight of the row that a unit of weight typically lies in.
    fn typical_weight(&self) -> f64 {
        self.learnable_sum(&self.squared_weights) / self.weight()
    }

    /// How many observations a unit of weight is worth.
    ///
    /// Weights of a few units count as repeats. Fractions and large weights, as in a survey, say how much a row matters
    /// and not how often its label was seen, so they are scaled to Kish's effective number of rows. Past
    /// [`MOST_REPEATS`] the first reading fades into the second.
    pub(crate) fn evidence_per_weight(&self) -> f64 {
        let typical = self.typical_weight();
        typical.min(MOST_REPEATS.powi(2) / typical).max(1.0) / typical
    }

    /// Whether a few rows of heavy and unequal weights stand for many. To hold one out would hide a whole cell of the table.
    pub(crate) fn is_table_of_counts(&self) -> bool {
        const FEWEST_CELLS: f64 = 40.0;
        let (typical, mean) =
            (self.typical_weight(), self.weight() / self.learnable_sum(&self.rows));
        let unequal = typical > mean * (1.0 + 1e-9);
        self.rows.iter().sum::<f64>() < FEWEST_CELLS && typical > MOST_REPEATS && unequal
    }

    /// The observations that count in out-of-fold sums.
    pub(crate) fn observations(&self) -> f64 {
        self.weight() * self.evidence_per_weight()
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
