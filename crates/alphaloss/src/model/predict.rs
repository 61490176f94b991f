//! A classifier's probabilities and decisions.

use linmodel::Features;
use ndarray::{Array2, ArrayView1, array};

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
        let probabilities = self.predict_proba(x)?;
        let class = |row| &*self.classes()[self.decide(row, None) as usize];
        Ok(probabilities.rows().into_iter().map(class).collect())
    }

    /// The likeliest class of one row or, of two classes, the positive one from `threshold` up.
    pub fn decide(&self, probabilities: ArrayView1<f64>, threshold: Option<f64>) -> u32 {
        let likelier = |best, class| {
            if probabilities[class] > probabilities[best] { class } else { best }
        };
        match threshold.filter(|_| probabilities.len() == 2) {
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
