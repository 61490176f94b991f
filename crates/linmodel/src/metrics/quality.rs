//! Every measure of a classifier at once.

use ndarray::{Array2, ArrayView2};

use super::confusion::Confusion;
use super::curves::auc;
use super::probability::{
    ReliabilityBin, brier_score, calibration_error, log_loss, reliability_curve,
};
use crate::data::{Labels, ratio};
use crate::error::Result;

/// How well scores and their link predict some labels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// Gives accuracy, the majority-class baseline, precision, recall and F1.
    pub confusion: Confusion,
    /// See [`log_loss`].
    pub log_loss: f64,
    /// See [`auc`]. For more than two classes, the mean over those that occur of each against the rest.
    /// `None` if all rows have one class. Out of fold, classes of under ten rows are left out if two others remain.
    pub auc: Option<f64>,
    /// See [`brier_score`].
    pub brier_score: f64,
    /// See [`calibration_error`].
    pub calibration_error: f64,
    /// See [`reliability_curve`].
    pub reliability: Vec<ReliabilityBin>,
}

impl Quality {
    /// `binary_auc` is that of the scores of two classes, which order the rows more finely than probabilities do.
    pub(crate) fn new(
        labels: &Labels,
        confusion: Confusion,
        binary_auc: Option<Result<Option<f64>>>,
        log_probabilities: Array2<f64>,
        auc_classes: &[usize],
    ) -> Result<Self> {
        let log_loss = log_loss(labels, log_probabilities.view())?;
        let auc = binary_auc
            .unwrap_or_else(|| mean_auc(labels, log_probabilities.view(), auc_classes))?;
        let probabilities = log_probabilities.mapv_into(f64::exp);
        let reliability = reliability_curve(labels, probabilities.view())?;
        Ok(Self {
            confusion,
            log_loss,
            auc,
            brier_score: brier_score(labels, probabilities.view())?,
            calibration_error: calibration_error(&reliability)?,
            reliability,
        })
    }
}

fn mean_auc(
    labels: &Labels,
    log_probabilities: ArrayView2<f64>,
    classes: &[usize],
) -> Result<Option<f64>> {
    let mut areas = Vec::new();
    for &class in classes {
        areas.extend(auc(labels, class, log_probabilities.column(class))?);
    }
    Ok(ratio(areas.iter().sum(), areas.len() as f64))
}
