//! An audit that learns from rows that someone has checked.

mod correction;
mod probabilities;
mod regression;
mod reviewed;
mod sample;
mod unit_rows;
mod views;

use ndarray::{Array2, ArrayView2};

pub use self::probabilities::scores_of_probabilities;
pub use self::reviewed::{Checks, Mistake, NextRow, Reviewed};

use self::correction::{Correction, FirstAudit};
use self::sample::{Sample, Shuffle, percentiles};
use self::unit_rows::UnitRows;
use super::{Audit, ProbabilityOptions};
use crate::data::Labels;
use crate::error::{Error, Result, expect_count};
use crate::linalg::{Features, argmax};
use crate::metrics::Estimate;

/// Out-of-fold evidence about some labels, ready to be combined with any set of checked rows.
///
/// People and rules err in patterns, and a model trained on their labels learns the patterns too. Checked rows
/// show them. A review keeps no state: the same checks and seed always give the same result.
///
/// ```
/// use linmodel::{Labels, Review};
/// use ndarray::Array2;
///
/// // The class is the sign of x, but the labels put the boundary at 100, and the scores have learnt that.
/// let x = Array2::from_shape_fn((1000, 1), |(row, _)| row as f64 - 499.5);
/// let given: Vec<u32> = x.iter().map(|&x| u32::from(x > 100.0)).collect();
/// let scores = &x - 100.0;
/// let review = Review::new(&Labels::new(&given, 2, None)?, &[scores.view()], Some((&x).into()), 0)?;
///
/// let mut checked = vec![None; 1000];
/// assert_eq!(review.audit(&checked)?.audit.summary.flagged, 0);
/// for _round in 0..5 {
///     for next in review.audit(&checked)?.next_rows(20, &[]) {
///         checked[next.row] = Some(u32::from(x[[next.row, 0]] > 0.0));
///     }
/// }
/// let reviewed = review.audit(&checked)?;
/// assert!((90..110).contains(&reviewed.audit.summary.flagged));
/// assert!(reviewed.checks.wrong.is_some_and(|wrong| wrong.low <= 100.0 && 100.0 <= wrong.high));
/// # Ok::<(), linmodel::Error>(())
/// ```
pub struct Review<'a> {
    first: FirstAudit,
    audit: Audit,
    features: Option<UnitRows<'a>>,
    shuffle: Shuffle,
    /// The class that the out-of-fold models predict for each row.
    predicted: Vec<u32>,
    /// Each row's place, from 0 to 1, by the first audit's chance that its label is wrong.
    doubts: Vec<f64>,
    /// The same by the chance that its prediction is right.
    confidences: Vec<f64>,
}

impl<'a> Review<'a> {
    /// Each of the `views` holds the out-of-fold scores (rows × outputs) of a model of the labels as given.
    /// With the rows' features `x`, checked rows also teach the audit about the rows that resemble them.
    /// `seed` fixes which rows are the random ones.
    pub fn new(
        labels: &Labels,
        views: &[ArrayView2<f64>],
        x: Option<Features<'a>>,
        seed: u64,
    ) -> Result<Self> {
        let given = labels.ids();
        expect_count("rows", given.len(), x.map_or(given.len(), |x| x.rows()))?;
        let (scores, calibration) = views::blend(labels, views)?;
        let link = calibration.link(ProbabilityOptions::default())?;
        let posterior = calibration.posterior(labels, scores.view())?;
        let audit =
            Audit::of_posterior(calibration.summary_without_flags(), given, posterior.view());
        let chances = link.probabilities(scores.view())?;
        let predicted: Vec<u32> =
            chances.rows().into_iter().map(|row| argmax(row) as u32).collect();
        let of_predicted = |(row, &class): (usize, &u32)| posterior[[row, class as usize]];
        Ok(Self {
            doubts: percentiles(&audit.rows.p_wrong),
            confidences: percentiles(
                &predicted.iter().enumerate().map(of_predicted).collect::<Vec<_>>(),
            ),
            features: x.map(UnitRows::new).transpose()?,
            shuffle: Shuffle::new(given.len(), seed),
            first: FirstAudit::new(given.to_vec(), posterior, chances),
            predicted,
            audit,
        })
    }

    /// The audit once the true classes of the `checked` rows are known. There is one entry for each row.
    pub fn audit(&self, checked: &[Option<u32>]) -> Result<Reviewed> {
        expect_count("checked labels", self.predicted.len(), checked.len())?;
        self.audit_with(checked, &Sample::new(&self.shuffle, checked))
    }

    fn audit_with(&self, checked: &[Option<u32>], sample: &Sample) -> Result<Reviewed> {
        let given = &self.first.given;
        Labels::new(given, self.first.classes(), None)?.with_checked(checked)?;
        let (audit, posterior) = if checked.iter().any(Option::is_some) {
            let posterior = self.posterior(sample, checked)?;
            (Audit::of_posterior(self.audit.summary.clone(), given, posterior.view()), posterior)
        } else {
            (self.audit.clone(), self.first.posterior.clone())
        };
        let is_wrong = |row: usize, truth: u32| truth != given[row];
        let is_predicted = |row: usize, truth: u32| truth == self.predicted[row];
        let checks = Checks {
            checked: checked.iter().flatten().count(),
            found_wrong: sample::count(checked, is_wrong),
            random: sample.checked(),
            random_needed: sample.needed(),
            wrong: sample.total(is_wrong, &self.doubts),
            accuracy: sample.share(is_predicted, &self.confidences),
            mistakes: reviewed::mistakes(given, checked, posterior.view()),
        };
        Ok(Reviewed {
            audit,
            posterior,
            checks,
            checked: checked.to_vec(),
            shuffle: self.shuffle.clone(),
        })
    }

    /// The accuracy on true labels of the model that `train` makes of [`Reviewed::training_labels`], or `None` with too
    /// few random rows.
    ///
    /// `train` is given classes and weights, and returns its prediction for every row. It is called a few times, each
    /// with a part of the random rows left out and their checks hidden from the audit.
    pub fn accuracy_after_training<E: From<Error>>(
        &self,
        checked: &[Option<u32>],
        mut train: impl FnMut(&[u32], &[f64]) -> Result<Vec<u32>, E>,
    ) -> Result<Option<Estimate>, E> {
        const PARTS: usize = 4;
        expect_count("checked labels", self.predicted.len(), checked.len())?;
        let sample = Sample::new(&self.shuffle, checked);
        if sample.needed() > 0 {
            return Ok(None);
        }
        let mut predicted = vec![None; checked.len()];
        for part in 0..PARTS {
            let hidden = || sample.answers().skip(part).step_by(PARTS).map(|(row, _)| row);
            let mut shown = checked.to_vec();
            hidden().for_each(|row| shown[row] = None);
            let (ids, mut weights) = self.audit_with(&shown, &sample)?.training_labels();
            hidden().for_each(|row| weights[row] = 0.0);
            let classes = train(&ids, &weights)?;
            hidden().for_each(|row| predicted[row] = classes.get(row).copied());
        }
        Ok(sample.share(|row, truth| predicted[row] == Some(truth), &self.confidences))
    }

    fn posterior(&self, sample: &Sample, checked: &[Option<u32>]) -> Result<Array2<f64>> {
        let correction = Correction::fit(&self.first, self.features.as_ref(), checked, sample);
        let mut posterior = correction.posterior()?;
        for (mut chances, truth) in posterior.rows_mut().into_iter().zip(checked) {
            if let &Some(truth) = truth {
                chances.fill(0.0);
                chances[truth as usize] = 1.0;
            }
        }
        Ok(posterior)
    }
}
