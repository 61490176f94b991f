//! What a classifier's out-of-fold scores show.

use super::comparison::Comparison;
use super::search::Trial;
use crate::data::{ClassCounts, Labels, OutOfFold};
use crate::error::{Error, Result};
use crate::metrics::Quality;
use crate::noise::{Audit, Calibration, Link, ProbabilityOptions};

/// No fold learns a class of fewer rows, so its AUC would say nothing of the model.
const FEWEST_ROWS_FOR_AUC: f64 = 10.0;

/// What cross-validation found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// The tuning curve. A cost is the mean out-of-fold log-loss of the given labels under the best link, plus
    /// the price of its parameters.
    pub trials: Vec<Trial>,
    /// The chosen setting's scores.
    pub out_of_fold: OutOfFold,
    /// Turns those into probabilities of the labels as given.
    pub link: Link,
    /// How well they predict the labels as given, which are all there is to check against, also with `denoise`.
    pub quality: Quality,
    /// A linear model against plain logistic regression, if anything was left to choose.
    pub comparison: Option<Comparison>,
    /// The doubtful rows and the flip rates.
    pub audit: Audit,
}

impl Validation {
    /// Calibrates, measures and audits any model by its out-of-fold scores.
    ///
    /// ```
    /// use linmodel::{Labels, OutOfFold, Validation};
    ///
    /// // The sign of the score gives the class, but every seventh label is flipped.
    /// let scores = ndarray::Array2::from_shape_fn((700, 1), |(row, _)| row as f64 - 349.5);
    /// let ids: Vec<u32> = (0..700).map(|row| u32::from((row >= 350) != (row % 7 == 3))).collect();
    /// let found = Validation::of(&Labels::new(&ids, 2, None)?, OutOfFold::new(scores, None))?;
    /// assert!(found.audit.rows.flagged[3] && !found.audit.rows.flagged[4]);
    /// # Ok::<(), linmodel::Error>(())
    /// ```
    pub fn of(labels: &Labels, out_of_fold: OutOfFold) -> Result<Self> {
        Calibrated::new(labels, out_of_fold, None, None)?.validation(labels, false, Vec::new())
    }

    /// With no trials and no comparison.
    pub(crate) fn new(
        labels: &Labels,
        out_of_fold: OutOfFold,
        link: Link,
        audit: Audit,
    ) -> Result<Self> {
        let held_out = out_of_fold.held_out(labels)?;
        let (rows, all) = (ClassCounts::of(&held_out).rows, 0..labels.classes());
        let large: Vec<_> =
            all.clone().filter(|&class| rows[class] >= FEWEST_ROWS_FOR_AUC).collect();
        let auc_classes = if large.len() >= 2 { large } else { all.collect() };
        let quality = link.quality_among(&held_out, out_of_fold.scores.view(), &auc_classes)?;
        Ok(Self { trials: Vec::new(), out_of_fold, link, quality, comparison: None, audit })
    }
}

/// `None` if the rows are too few to cross-validate.
pub(crate) fn unless_too_few<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(Error::TooFewToCrossValidate) => Ok(None),
        found => found.map(Some),
    }
}

/// Out-of-fold scores with their calibration.
pub(crate) struct Calibrated {
    pub out_of_fold: OutOfFold,
    pub calibration: Calibration,
}

impl Calibrated {
    /// `own` is the model's uncalibrated link, and `earlier` a calibration of similar scores to start from.
    pub(crate) fn new(
        labels: &Labels,
        out_of_fold: OutOfFold,
        own: Option<Link>,
        earlier: Option<&Calibration>,
    ) -> Result<Self> {
        let held_out = out_of_fold.held_out(labels)?;
        let calibration =
            Calibration::fit_near(&held_out, out_of_fold.scores.view(), own, earlier)?;
        Ok(Self { out_of_fold, calibration })
    }

    /// The cost of a [`Trial`].
    pub(crate) fn mean_cost(&self) -> f64 {
        self.calibration.cost() / self.calibration.class_counts.observations()
    }

    pub(crate) fn validation(
        self,
        labels: &Labels,
        balanced: bool,
        trials: Vec<Trial>,
    ) -> Result<Validation> {
        let Self { out_of_fold, calibration } = self;
        let link = calibration.link(ProbabilityOptions { denoise: false, balanced })?;
        let audit = calibration.audit(&out_of_fold.held_out(labels)?, out_of_fold.scores.view())?;
        Ok(Validation {
            trials: Trial::sorted(trials),
            ..Validation::new(labels, out_of_fold, link, audit)?
        })
    }
}
