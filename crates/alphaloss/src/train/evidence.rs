//! What an audit judges the labels by.

use datasets::Encoding;
use linmodel::{Labels, Progress, Target};

use super::{Fit, fit_as_given};
use crate::leakage::{self, Leak};
use crate::{Error, Examples, Options, Result, features};

/// The nats by which other columns must side with the labels on the rows that a leak misses.
const CLEAR_SUPPORT: f64 = 1.0;

/// What models that never saw a row make of it.
#[derive(Clone, Debug)]
pub struct Evidence {
    fit: Fit,
}

impl Evidence {
    /// Cross-validates a classifier on the labels as given, less any column that gives them away.
    pub fn from_models(
        encoding: &Encoding,
        examples: &Examples<'_>,
        options: &Options,
        progress: Option<Progress>,
    ) -> Result<Self> {
        let Target::Classes(labels) = examples.target else {
            return Err(Error::Mismatch("its labels are not classes"));
        };
        let options = Options { cross_validate: true, ..options.clone() };
        super::check(encoding, examples, &options)?;
        let mut leaks = leakage::find(encoding, examples.features, &labels);
        loop {
            let without_leaks =
                (!leaks.is_empty()).then(|| leakage::without(examples.features, &leaks));
            let features = without_leaks.as_ref().map_or(Ok(examples.features), features)?;
            let judged = Examples { features, ..*examples };
            let mut fit = fit_as_given(encoding.clone(), &judged, &options, progress.clone())?;
            let suspects = leaks.len();
            leaks.retain(|leak| is_confirmed(leak, &labels, &fit));
            if leaks.len() == suspects {
                fit.warnings.extend(leaks.iter().map(|leak| leak.warning(true)));
                return Ok(Self { fit });
            }
        }
    }

    /// The model that judges, and what training it found.
    pub fn into_fit(self) -> Fit {
        self.fit
    }
}

/// A column that misses a few labels is a flawed copy of them if the other columns bear those labels
/// out. Otherwise it is an honest predictor, and those are the wrong labels.
fn is_confirmed(leak: &Leak, labels: &Labels<'_>, without_it: &Fit) -> bool {
    let support = || {
        let scores =
            without_it.out_of_fold.as_ref()?.scores.select(ndarray::Axis(0), &leak.exceptions);
        let logs = without_it.model.link().ok()?.log_probabilities(scores.view()).ok()?;
        let sizes = labels.class_weights();
        let total: f64 = sizes.iter().sum();
        let gains = leak.exceptions.iter().zip(logs.rows()).map(|(&row, logs)| {
            let label = labels.ids()[row] as usize;
            logs[label] - (sizes[label] / total).ln()
        });
        Some(gains.sum::<f64>())
    };
    leak.exceptions.is_empty() || support().is_some_and(|nats| nats > CLEAR_SUPPORT)
}
