//! A fitted flip model, with its cost and standard errors.

use alpha_loss::{logit, sigmoid};

use super::model::{Flips, NoiseModel};
use crate::metrics::{Estimate, Z_95};

#[derive(Clone, Debug)]
pub(crate) struct Fitted {
    pub(crate) model: NoiseModel,
    /// Minus the log of the marginal likelihood, by Laplace's approximation: fit plus the price of the parameters.
    pub(crate) cost: f64,
    /// The standard error of `ln scale`, of each offset and of the logit of each rate.
    pub(super) errors: Vec<f64>,
    /// The expected observations of each true class, if the model has flips.
    pub(crate) true_counts: Vec<f64>,
}

impl Fitted {
    /// The rate of each class.
    pub(super) fn rates(&self) -> Vec<Estimate> {
        let estimate = |(class, &value): (usize, &f64)| {
            let margin = Z_95
                * self
                    .model
                    .flips
                    .rate_of(class)
                    .map_or(0.0, |rate| self.errors[1 + self.model.classes() + rate]);
            Estimate {
                value,
                low: sigmoid(logit(value) - margin),
                high: sigmoid(logit(value) + margin),
            }
        };
        self.model.rates.iter().enumerate().map(estimate).collect()
    }

    /// The model with its logits shrunk by a standard error, since few rows can make any slope look like a step.
    pub(super) fn softened(&self) -> NoiseModel {
        let (mut model, factor) = (self.model.clone(), (-self.errors[0]).exp());
        model.scale *= factor;
        model.offsets.iter_mut().for_each(|offset| *offset *= factor);
        model
    }

    /// The cost with prior log-odds added: `belief` for there being flips at all, and some for a shared rate,
    /// which is the safest guess since it leaves the predictions alone.
    pub(crate) fn cost_given(&self, belief: f64) -> f64 {
        const FOR_SHARED_RATE: f64 = 2.5;
        self.cost
            + match self.model.flips {
                Flips::None => belief,
                Flips::Shared => 0.0,
                Flips::Only(_) | Flips::PerClass => FOR_SHARED_RATE,
            }
    }
}
