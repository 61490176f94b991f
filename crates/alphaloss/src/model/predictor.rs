//! The part of a model that turns features into scores.

use linmodel::boost::{Stumps, Trees};
use linmodel::rank::LinearRanker;
use linmodel::{Features, LinearModel};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// What turns features into scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Predictor {
    /// Weights and intercepts, in the units of the input.
    Linear(LinearModel),
    /// Weights on features whose heavy tails are compressed.
    Ranker(LinearRanker),
    /// Boosted decision stumps.
    Stumps(Stumps),
    /// Gradient-boosted trees.
    Trees(Trees),
}

impl Predictor {
    /// The number of features that it takes.
    pub fn features(&self) -> usize {
        match self {
            Self::Linear(linear) => linear.weights.ncols(),
            Self::Ranker(ranker) => ranker.weights().len(),
            Self::Stumps(stumps) => stumps.columns(),
            Self::Trees(trees) => trees.columns(),
        }
    }

    /// What the features add to, for each output. Except for trees, the scores of a row of zeros.
    pub fn intercepts(&self) -> Vec<f64> {
        match self {
            Self::Linear(linear) => linear.intercepts.to_vec(),
            Self::Ranker(_) => vec![0.0],
            Self::Stumps(stumps) => stumps.intercepts().to_vec(),
            Self::Trees(trees) => trees.intercepts().to_vec(),
        }
    }

    /// What this value of one feature adds to an output. Zero adds nothing. Trees have no such terms.
    pub(crate) fn term(&self, feature: usize, value: f64, output: usize) -> Option<f64> {
        Some(match self {
            Self::Linear(linear) => linear.weights[[output, feature]] * value,
            Self::Ranker(ranker) => ranker.term(feature, value),
            Self::Stumps(stumps) => {
                let found = stumps.steps().binary_search_by_key(&feature, |steps| steps.column);
                found.map_or(0.0, |at| stumps.steps()[at].at(value)[output])
            }
            Self::Trees(_) => return None,
        })
    }

    pub(crate) fn scores(&self, x: Features<'_>) -> linmodel::Result<Array2<f64>> {
        match self {
            Self::Linear(linear) => linear.scores(x),
            Self::Ranker(ranker) => ranker.scores(x),
            Self::Stumps(stumps) => stumps.scores(x),
            Self::Trees(trees) => trees.scores(x),
        }
    }
}
