//! A classifier's probabilities and decisions.

use alpha_loss::logit;
use linmodel::Features;
use linmodel::metrics::Goal;
use ndarray::{Array2, ArrayView1, ArrayView2, array, s};

use super::Model;
use crate::{Error, Result, Warning};

/// Far enough out for any link to reach its limits.
const EXTREME_SCORE: f64 = 1e100;

impl Model {
    /// The probability of each of the [`classes`](Self::classes), as rows × classes.
    pub fn predict_proba<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>> {
        Ok(self.link()?.probabilities(self.scores(x)?.view())?)
    }

    /// The class of each row. A ranker or a regression has [`scores`](Self::scores) instead.
    pub fn predict<'a>(&self, x: impl Into<Features<'a>>) -> Result<Vec<&str>> {
        let ids = self.classify(self.scores(x)?.view(), None)?;
        Ok(ids.into_iter().map(|id| &*self.classes()[id as usize]).collect())
    }

    /// The probability of the positive class from which it is predicted, if training chose one.
    pub fn threshold(&self) -> Option<f64> {
        self.0.threshold
    }

    pub(crate) fn set_threshold(&mut self, threshold: f64, goal: Goal) {
        (self.0.threshold, self.0.training.goal) = (Some(threshold), Some(goal));
    }

    /// What [`decide`](Self::decide) makes of each row of `scores`.
    pub fn classify(&self, scores: ArrayView2<f64>, threshold: Option<f64>) -> Result<Vec<u32>> {
        if threshold.or(self.threshold()).is_none() {
            return Ok(self.link()?.predict(scores)?);
        }
        let probabilities = self.link()?.probabilities(scores)?;
        Ok(probabilities.rows().into_iter().map(|row| self.decide(row, threshold)).collect())
    }

    /// Values (rows × outputs) whose sign, or largest entry, is the prediction.
    pub fn decisions(&self, scores: ArrayView2<f64>) -> Result<Array2<f64>> {
        let Some(threshold) = self.threshold() else { return Ok(self.link()?.decisions(scores)?) };
        let logs = self.link()?.log_probabilities(scores)?;
        let boundary = logit(threshold.clamp(f64::MIN_POSITIVE, 1f64.next_down()));
        Ok(&logs.slice(s![.., 1..]) - &logs.slice(s![.., ..1]) - boundary)
    }

    /// The likeliest class of one row or, of two classes, the positive one from `threshold` up,
    /// which is by default the model's own.
    pub fn decide(&self, probabilities: ArrayView1<f64>, threshold: Option<f64>) -> u32 {
        let likelier = |best, class| {
            if probabilities[class] > probabilities[best] { class } else { best }
        };
        match threshold.or(self.threshold()).filter(|_| probabilities.len() == 2) {
            Some(threshold) => u32::from(probabilities[1] >= threshold),
            None => (1..probabilities.len()).fold(0, likelier) as u32,
        }
    }

    /// Refuses a threshold unless there are two classes, and warns of one that no row can cross.
    ///
    /// Pass the `highest` probability of the positive class among some rows to hear if none of them did.
    pub fn check_threshold(&self, threshold: f64, highest: Option<f64>) -> Result<Option<Warning>> {
        let [_, positive] = self.classes() else {
            return Err(Error::ThresholdNeedsTwoClasses(self.classes().len()));
        };
        let limits =
            self.link()?.probabilities(array![[-EXTREME_SCORE], [EXTREME_SCORE]].view())?;
        let (floor, ceiling, class) = (limits[[0, 1]], limits[[1, 1]], positive.clone());
        if floor < ceiling && (threshold > ceiling || (0.0 < threshold && threshold <= floor)) {
            let (lowest, highest) = (floor, ceiling);
            return Ok(Some(Warning::ThresholdOutOfReach { threshold, class, lowest, highest }));
        }
        let short = highest.filter(|&highest| highest < threshold);
        Ok(short.map(|highest| Warning::NoRowReachesThreshold { threshold, class, highest }))
    }
}
