//! Every measure of a classifier at once.

use ndarray::ArrayView2;

use super::{
    Confusion, ReliabilityBin, Truth, auc, brier_score, calibration_error, log_loss,
    reliability_curve,
};
use crate::{Link, Result};

/// How well scores and their link predict some labels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// Gives accuracy, the majority-class baseline, precision, recall and F1.
    pub confusion: Confusion,
    /// See [`log_loss`].
    pub log_loss: f64,
    /// See [`auc`]. For more than two classes, the mean over those that occur of each against the rest.
    /// `None` if all rows have one class.
    pub auc: Option<f64>,
    /// See [`brier_score`].
    pub brier_score: f64,
    /// See [`calibration_error`].
    pub calibration_error: f64,
    /// See [`reliability_curve`].
    pub reliability: Vec<ReliabilityBin>,
}

impl Quality {
    /// Measures `scores` (rows × outputs), as `link` reads them, against `truth`.
    pub fn of(truth: &Truth, scores: ArrayView2<f64>, link: &Link) -> Result<Self> {
        // Each step frees its table before the next makes one, which matters with millions of rows.
        let confusion = Confusion::new(truth, &link.predict(scores)?)?;
        let binary_auc = (truth.classes() == 2).then(|| auc(truth, 1, scores.column(0)));
        let log_probabilities = link.log_probabilities(scores)?;
        let log_loss = log_loss(truth, log_probabilities.view())?;
        let auc = binary_auc.unwrap_or_else(|| mean_auc(truth, log_probabilities.view()))?;
        let probabilities = log_probabilities.mapv_into(f64::exp);
        let reliability = reliability_curve(truth, probabilities.view())?;
        Ok(Self {
            confusion,
            log_loss,
            auc,
            brier_score: brier_score(truth, probabilities.view())?,
            calibration_error: calibration_error(&reliability)?,
            reliability,
        })
    }
}

fn mean_auc(truth: &Truth, log_probabilities: ArrayView2<f64>) -> Result<Option<f64>> {
    let mut areas = Vec::new();
    for class in 0..truth.classes() {
        areas.extend(auc(truth, class, log_probabilities.column(class))?);
    }
    Ok(super::truth::ratio(areas.iter().sum(), areas.len() as f64))
}
