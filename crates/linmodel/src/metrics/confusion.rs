//! The confusion matrix, and the measures that follow from it.

use ndarray::{Array2, ArrayView2};

use crate::data::{Labels, check_ids, ratio};
use crate::error::{Error, Result, expect_count};

/// The weight of rows with each true and predicted class.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion(Array2<f64>);

impl Confusion {
    /// Counts `predicted` against `labels`, which needs a row of positive weight.
    pub fn new(labels: &Labels, predicted: &[u32]) -> Result<Self> {
        expect_count("predictions", labels.ids().len(), predicted.len())?;
        check_ids(predicted, labels.classes())?;
        labels.weighted_rows().next().ok_or(Error::NothingToMeasure)?;
        let mut counts = Array2::zeros((labels.classes(), labels.classes()));
        for (row, class, weight) in labels.weighted_rows() {
            counts[[class, predicted[row] as usize]] += weight;
        }
        Ok(Self(counts))
    }

    /// A row for each true class and a column for each predicted one.
    pub fn counts(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }

    /// The share of rows predicted right.
    pub fn accuracy(&self) -> f64 {
        self.0.diag().sum() / self.0.sum()
    }

    /// The accuracy of always predicting the largest class.
    pub fn majority_accuracy(&self) -> f64 {
        self.0.rows().into_iter().map(|row| row.sum()).fold(0.0, f64::max) / self.0.sum()
    }

    /// The mean recall of the classes that occur.
    pub fn balanced_accuracy(&self) -> f64 {
        let recalls: Vec<f64> =
            (0..self.0.nrows()).filter_map(|class| self.recall(class)).collect();
        recalls.iter().sum::<f64>() / recalls.len() as f64
    }

    /// The share of rows predicted as `class` that belong to it; `None` if it is never predicted.
    pub fn precision(&self, class: usize) -> Option<f64> {
        ratio(*self.0.get([class, class])?, self.0.column(class).sum())
    }

    /// The share of the rows of `class` predicted as such; `None` if it has no rows.
    pub fn recall(&self, class: usize) -> Option<f64> {
        ratio(*self.0.get([class, class])?, self.0.row(class).sum())
    }

    /// The harmonic mean of precision and recall; `None` if `class` neither occurs nor is predicted.
    pub fn f1(&self, class: usize) -> Option<f64> {
        ratio(
            2.0 * self.0.get([class, class])?,
            self.0.row(class).sum() + self.0.column(class).sum(),
        )
    }
}
