//! How much of each class the scores leave little doubt of.

use serde::{Deserialize, Serialize};

use super::block::{Block, Statistic};
use super::model::NoiseModel;
use crate::data::additive;
use crate::error::{Result, expect_count};
use crate::linalg::kernel::vector::{dot, sum_of};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Certainty {
    pub(super) model: NoiseModel,
    /// For each class, the probability above which it is near-certain.
    pub(super) thresholds: Vec<f64>,
}

/// The expected weight of a true class.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CertainWeight {
    pub(super) near_certain: f64,
    pub(super) all: f64,
}
additive!(CertainWeight: near_certain, all);

impl Statistic for Certainty {
    type Sum = Vec<CertainWeight>;

    fn zero(&self, classes: usize) -> Result<Self::Sum> {
        expect_count("classes", self.model.classes(), classes)?;
        Ok(vec![CertainWeight::default(); classes])
    }

    fn add(&self, block: &Block, sums: &mut Self::Sum) {
        let prior = self.model.believe(block).prior;
        for ((sum, chances), &threshold) in sums.iter_mut().zip(prior.lines()).zip(&self.thresholds)
        {
            sum.near_certain += sum_of(&block.weights, chances, move |weight, chance| {
                if chance > threshold { weight * chance } else { 0.0 }
            });
            sum.all += dot(&block.weights, chances);
        }
    }
}
