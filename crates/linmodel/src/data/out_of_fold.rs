//! What models that never saw a row made of it.

use ndarray::Array2;

use super::labels::Labels;
use super::queries::Queries;
use crate::error::Result;

/// The scores of each row under a model that was fitted without it.
///
/// Every estimator produces one. For a model of your own, see [`Validation::of`](crate::Validation::of).
#[derive(Clone, Debug)]
pub struct OutOfFold {
    /// Rows × outputs. Two classes, regression and ranking have one output.
    pub scores: Array2<f64>,
    /// The weight of each row in the measures, unless all are 1. It is 0 for a row that was never held out,
    /// whose scores mean nothing.
    pub weights: Option<Vec<f64>>,
    /// The rows among which a ranker's scores can be compared: the queries, or their parts if there were
    /// too few to hold out whole.
    pub queries: Option<Queries>,
}

impl OutOfFold {
    /// Scores for every row.
    pub fn new(scores: Array2<f64>, weights: Option<&[f64]>) -> Self {
        Self { scores, weights: weights.map(<[f64]>::to_vec), queries: None }
    }

    /// `labels` with the weights of the rows that were held out.
    pub fn held_out<'a>(&'a self, labels: &Labels<'a>) -> Result<Labels<'a>> {
        labels.weighted(self.weights.as_deref())
    }

    /// The first score of each row.
    pub fn values(&self) -> Vec<f64> {
        self.scores.rows().into_iter().flat_map(|row| row.first().copied()).collect()
    }
}
