//! The models that estimators return.

use std::fmt;
use std::sync::Arc;

use alpha_loss::MarginLoss;
use ndarray::{Array2, ArrayView1};

use crate::data::Classes;
use crate::error::{Error, Result};
use crate::linalg::{Features, LinearModel, argmax};
use crate::noise::Link;

/// The part of a model that turns rows into scores: weights, stumps or trees.
pub trait Scorer {
    /// Rows × outputs.
    fn score(&self, x: Features<'_>) -> Result<Array2<f64>>;
}

impl Scorer for LinearModel {
    fn score(&self, x: Features<'_>) -> Result<Array2<f64>> {
        self.scores(x)
    }
}

/// Predicts labels of type `L` from the scores of an `S`.
#[derive(Clone)]
pub struct Classifier<L, S = LinearModel> {
    classes: Vec<L>,
    scorer: S,
    inverse: Inverse,
}

/// The way from scores to probabilities.
#[derive(Clone)]
enum Inverse {
    Link(Link),
    /// The user's own loss may know one.
    Loss(Arc<dyn MarginLoss>),
}

impl<S> Classifier<u32, S> {
    /// Its labels are the class numbers.
    pub(crate) fn new(scorer: S, link: Link) -> Self {
        Self { classes: (0..link.classes() as u32).collect(), scorer, inverse: Inverse::Link(link) }
    }

    pub(crate) fn uncalibrated(scorer: S, loss: &Arc<dyn MarginLoss>, classes: usize) -> Self {
        let inverse =
            Link::of_loss(&**loss, classes).map_or(Inverse::Loss(loss.clone()), Inverse::Link);
        Self { classes: (0..classes as u32).collect(), scorer, inverse }
    }

    pub(crate) fn named<L>(self, classes: Classes<L>) -> Classifier<L, S> {
        Classifier { classes: classes.into_labels(), scorer: self.scorer, inverse: self.inverse }
    }
}

impl<L> Classifier<L> {
    /// The weights and intercepts.
    pub fn linear(&self) -> &LinearModel {
        &self.scorer
    }
}

impl<L: Clone, S: Scorer> Classifier<L, S> {
    /// The labels in ascending order. A positive score favours the second of two.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// What gives the scores.
    pub fn scorer(&self) -> &S {
        &self.scorer
    }

    /// What turns scores into probabilities. `None` if [`Trainer`](crate::Trainer) fitted a loss that has no link.
    pub fn link(&self) -> Option<&Link> {
        match &self.inverse {
            Inverse::Link(link) => Some(link),
            Inverse::Loss(_) => None,
        }
    }

    /// The scorer and the link, which both serialise.
    pub fn into_parts(self) -> (S, Option<Link>) {
        let link = self.link().cloned();
        (self.scorer, link)
    }

    /// Rows × outputs: one output for two classes, otherwise one for each.
    pub fn scores<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>> {
        self.scorer.score(x.into())
    }

    /// The probability of each class, as rows × classes. For a loss of your own they come from
    /// [`MarginLoss::probability`], which covers two classes.
    pub fn predict_proba<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>> {
        let scores = self.scores(x)?;
        let loss = match &self.inverse {
            Inverse::Link(link) => return link.probabilities(scores.view()),
            Inverse::Loss(loss) => loss,
        };
        let both = |&score| {
            let positive = loss.probability(score).filter(|_| self.classes.len() == 2)?;
            Some([1.0 - positive, positive])
        };
        scores.iter().map(both).collect::<Option<Vec<_>>>().map(Array2::from).ok_or(
            Error::Unsupported("this loss has no inverse link; AutoTrainer calibrates its scores"),
        )
    }

    /// The likeliest label of each row.
    pub fn predict<'a>(&self, x: impl Into<Features<'a>>) -> Result<Vec<L>> {
        let scores = self.scores(x)?;
        let best = |scores: ArrayView1<'_, f64>| match scores.len() {
            1 => u32::from(scores[0] > 0.0),
            _ => argmax(scores) as u32,
        };
        let ids = match self.link() {
            Some(link) => link.predict(scores.view())?,
            None => scores.rows().into_iter().map(best).collect(),
        };
        Ok(ids.into_iter().map(|id| self.classes[id as usize].clone()).collect())
    }
}

impl<L: fmt::Debug, S: fmt::Debug> fmt::Debug for Classifier<L, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Classifier");
        fields.field("classes", &self.classes).field("scorer", &self.scorer).finish_non_exhaustive()
    }
}

/// Predicts one number for each row: a regression's value, or the score by which a ranker orders rows.
#[derive(Clone, Debug)]
pub struct NumericModel<S = LinearModel> {
    /// What gives the numbers.
    pub scorer: S,
}

impl<S: Scorer> NumericModel<S> {
    /// The number of each row.
    pub fn predict<'a>(&self, x: impl Into<Features<'a>>) -> Result<Vec<f64>> {
        Ok(self.scorer.score(x.into())?.into_iter().collect())
    }
}
