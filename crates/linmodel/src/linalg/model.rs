//! Fitted weights, and the scores that they give.

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Scores `weights · x + intercept`, in the units of the input.
///
/// Two classes, regression and ranking have one output; more classes have one output each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Saved", try_from = "Saved")]
pub struct LinearModel {
    /// Outputs × columns.
    pub weights: Array2<f64>,
    /// One for each output.
    pub intercepts: Array1<f64>,
}

/// The serialised form, which does not depend on how ndarray writes its arrays.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    weights: Vec<Vec<f64>>,
    intercepts: Vec<f64>,
}

impl From<LinearModel> for Saved {
    fn from(model: LinearModel) -> Self {
        Self {
            weights: model.weights.rows().into_iter().map(|row| row.to_vec()).collect(),
            intercepts: model.intercepts.to_vec(),
        }
    }
}

impl TryFrom<Saved> for LinearModel {
    type Error = Error;

    fn try_from(Saved { weights, intercepts }: Saved) -> Result<Self> {
        let uneven = Error::DamagedModel("it needs one equally long list of weights per intercept");
        let Some(columns) = weights.first().map(Vec::len) else {
            return Err(uneven);
        };
        if weights.len() != intercepts.len() || weights.iter().any(|row| row.len() != columns) {
            return Err(uneven);
        }
        Ok(Self {
            weights: Array2::from_shape_vec((weights.len(), columns), weights.concat())
                .map_err(|_| uneven)?,
            intercepts: intercepts.into(),
        })
    }
}
