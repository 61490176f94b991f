//! A trained model: an encoding, a predictor and, for classes, a link.

mod explain;
mod file;
mod layout;
mod odds;
mod predict;
mod predictor;
mod training;

use std::ops::Range;

use datasets::{Encoding, Rows};
use linmodel::{Features, Link};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

pub use explain::{Contribution, Explainer, Explanation};
pub use file::FORMAT_VERSION;
pub(crate) use layout::columns_of;
pub use odds::{OddsCaveat, OddsRatio, OddsRatios};
pub use predictor::Predictor;
pub use training::{Effect, Training};

use crate::{Error, Result, Task, features};

/// Everything needed to score new data as the training data was scored.
///
/// The encoding turns a file into features, the predictor turns features into scores, and a
/// classifier's link turns scores into probabilities and classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(Parts);

/// The parts, in the order and under the names that they have in a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts {
    format: String,
    version: u64,
    task: Task,
    training: Training,
    encoding: Encoding,
    predictor: Predictor,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    link: Option<Link>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
}

impl Model {
    pub(crate) fn new(
        task: Task,
        training: Training,
        encoding: Encoding,
        predictor: Predictor,
        link: Option<Link>,
    ) -> Self {
        Self(Parts {
            format: file::FORMAT_NAME.into(),
            version: FORMAT_VERSION,
            task,
            training,
            encoding,
            predictor,
            link,
            threshold: None,
        })
    }

    pub(crate) fn set_link_to_true_labels(&mut self, link: Link) {
        self.0.link = Some(link);
        // The rates were those of the inferred labels.
        (self.0.training.denoise, self.0.training.flip_rates) = (true, Vec::new());
    }

    /// What the model is for.
    pub fn task(&self) -> Task {
        self.0.task
    }

    /// How the model came about.
    pub fn training(&self) -> &Training {
        &self.0.training
    }

    /// Reads new data as the training data was read.
    pub fn encoding(&self) -> &Encoding {
        &self.0.encoding
    }

    /// The weights, stumps or trees.
    pub fn predictor(&self) -> &Predictor {
        &self.0.predictor
    }

    /// Turns a classifier's scores into probabilities and classes. Other models have none.
    pub fn link(&self) -> Result<&Link> {
        self.0.link.as_ref().ok_or(Error::NoClasses)
    }

    /// A classifier's classes as the training data spelt them. Of two, the second is the positive one.
    pub fn classes(&self) -> &[String] {
        self.0.encoding.classes()
    }

    /// The scores of encoded rows, as rows × outputs. More than two classes have an output each, and
    /// every other model has one. A regression's score is its prediction.
    pub fn scores<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>> {
        Ok(self.0.predictor.scores(x.into())?)
    }

    /// The [`scores`](Self::scores) of rows that this model's encoding has read. An error names the line.
    pub fn scores_of(&self, rows: &Rows) -> Result<Array2<f64>> {
        self.scores_of_part(rows, 0..rows.matrix.dim().0)
    }

    /// [`scores_of`](Self::scores_of) for those of the rows that lie in `range`.
    pub fn scores_of_part(&self, rows: &Rows, range: Range<usize>) -> Result<Array2<f64>> {
        let (start, count) = (range.start, rows.matrix.dim().0);
        let part = (start > 0 || range.end < count)
            .then(|| rows.matrix.select(&Vec::from_iter(start..range.end.min(count))));
        let scores = self.0.predictor.scores(features(part.as_ref().unwrap_or(&rows.matrix))?);
        scores.map_err(|error| match error {
            linmodel::Error::ScoreOverflow { row } => {
                Error::ScoreOverflow(rows.origins.place(start + row))
            }
            error => error.into(),
        })
    }
}
