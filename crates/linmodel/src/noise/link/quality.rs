//! How well a link's reading of some scores predicts their labels.

use ndarray::ArrayView2;

use super::Link;
use crate::data::Labels;
use crate::error::Result;
use crate::metrics::{Confusion, Quality, auc};

impl Link {
    /// Measures `scores` (rows × outputs) against `labels`.
    pub fn quality(&self, labels: &Labels, scores: ArrayView2<f64>) -> Result<Quality> {
        self.quality_among(labels, scores, &(0..labels.classes()).collect::<Vec<_>>())
    }

    /// The same, with only some classes in the mean AUC.
    pub(crate) fn quality_among(
        &self,
        labels: &Labels,
        scores: ArrayView2<f64>,
        auc_classes: &[usize],
    ) -> Result<Quality> {
        // Each step frees its table before the next makes one, which matters with millions of rows.
        let confusion = Confusion::new(labels, &self.predict(scores)?)?;
        let binary_auc = (labels.classes() == 2).then(|| auc(labels, 1, scores.column(0)));
        Quality::new(labels, confusion, binary_auc, self.log_probabilities(scores)?, auc_classes)
    }
}
