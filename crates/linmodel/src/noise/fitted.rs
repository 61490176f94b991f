//! A fitted noise model, with its cost and standard errors.

use alpha_loss::{logit, sigmoid};

use super::model::NoiseModel;
use crate::metrics::{Estimate, Z_95};

/// A class that overlaps others by more has too few near-certain rows for its flips to show as a plateau.
const MOST_OVERLAP: f64 = 0.15;

#[derive(Clone, Debug)]
pub(crate) struct Fitted {
    pub(crate) model: NoiseModel,
    /// Minus the log of the marginal likelihood, by Laplace's approximation: fit plus the price of the parameters.
    pub(crate) cost: f64,
    /// The standard error of the logit of each free rate.
    pub(super) rate_errors: Vec<f64>,
    /// The expected observations of each true class.
    pub(super) class_sizes: Vec<f64>,
    /// The mean chance that the scores give a row of each true class of being another.
    pub(super) overlaps: Vec<f64>,
}

impl Fitted {
    /// The rate of a class, moved by some standard `errors`.
    pub(super) fn rate_at(&self, class: usize, errors: f64) -> f64 {
        let error = self.model.flips.rate_of(class).map_or(0.0, |rate| self.rate_errors[rate]);
        sigmoid(logit(self.model.rates[class]) + errors * error)
    }

    /// The rate of each class.
    pub(super) fn rates(&self) -> Vec<Estimate> {
        let estimate = |(class, &value): (usize, &f64)| Estimate {
            value,
            low: self.rate_at(class, -Z_95),
            high: self.rate_at(class, Z_95),
        };
        self.model.rates.iter().enumerate().map(estimate).collect()
    }

    /// Whether the scores set a class apart well enough for its rate to be measured.
    pub(super) fn measures(&self, class: usize) -> bool {
        self.overlaps[class] < MOST_OVERLAP
    }
}
