//! Measuring many two-class models in one sweep of the data.

use anyhow::Result;
use linmodel::Labels;
use linmodel::metrics::Confusion;
use linmodel::{Features, LinearModel};
use ndarray::{ArrayView1, Axis, concatenate};

/// One model whose outputs are the scores of all of `models`.
pub fn side_by_side(models: &[LinearModel]) -> Result<LinearModel> {
    let weights: Vec<_> = models.iter().map(|model| model.weights.view()).collect();
    Ok(LinearModel {
        weights: concatenate(Axis(0), &weights)?,
        intercepts: models.iter().map(|model| model.intercepts[0]).collect(),
    })
}

/// The share of rows whose score has the sign of their class.
pub fn accuracy(scores: ArrayView1<f64>, classes: &[u32]) -> Result<f64> {
    let predicted: Vec<u32> = scores.iter().map(|&score| u32::from(score > 0.0)).collect();
    share_right(&predicted, classes)
}

pub fn share_right(predicted: &[u32], classes: &[u32]) -> Result<f64> {
    Ok(Confusion::new(&Labels::new(classes, 2, None)?, predicted)?.accuracy())
}

pub fn accuracies<'a>(
    models: &[LinearModel],
    x: impl Into<Features<'a>>,
    classes: &[u32],
) -> Result<Vec<f64>> {
    let scores = side_by_side(models)?.scores(x)?;
    scores.columns().into_iter().map(|scores| accuracy(scores, classes)).collect()
}
