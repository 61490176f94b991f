//! Boosted stumps for classes.

use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss, Deviance};

use super::model::Stumps;
use super::run::{OneVsRest, Rule, StumpRun};
use crate::boost::classification::{BoostFit, Classification};
use crate::boost::folds::Learner;
use crate::boost::rounds::{Course, Pace, Schedule};
use crate::boost::weights::observations;
use crate::data::{Classes, Folds, Labels, outputs_for};
use crate::error::{Result, expect_setting};
use crate::estimator::setters;
use crate::linalg::Features;
use crate::noise::ProbabilityOptions;
use crate::selection::Loss;
use crate::solver::Progress;

/// How rows are weighed and stumps are sized.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// Votes of ±1 under exponential weights.
    AdaBoost,
    /// Newton steps on the deviance.
    LogitBoost,
    /// AdaBoost's steps under the weights of α-loss, for α of at least ½. Above 1 it gives up on
    /// rows that stay wrong. `None` chooses α by folds.
    Alpha(Option<Alpha>),
}

/// Trains boosted stumps. More than two classes are boosted each against the rest.
///
/// ```
/// use linmodel::boost::{Booster, Method};
/// use ndarray::{Array2, array};
///
/// // The middle of the range is the positive class, which no line can tell.
/// let x = Array2::from_shape_fn((300, 1), |(row, _)| row as f64);
/// let labels: Vec<bool> = (0..300).map(|row| (100..200).contains(&row)).collect();
/// let fit = Booster::new(Method::AdaBoost).fit(&x, &labels)?;
/// assert_eq!(fit.model.predict(&array![[20.0], [150.0], [280.0]])?, [false, true, false]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct Booster<'a> {
    /// The method.
    pub method: Method,
    /// The number of stumps for each output. `None` chooses it by folds.
    pub rounds: Option<usize>,
    /// The share of each step that is taken: above 0 and at most 1.
    pub learning_rate: f64,
    /// A weight for each row.
    pub weights: Option<&'a [f64]>,
    /// Gives the classes equal total weight, and makes the probabilities assume equal priors.
    pub balanced: bool,
    /// Makes the probabilities describe the true labels, rather than the labels as given.
    pub denoise: bool,
    /// Whether to calibrate even when nothing is to be chosen. If not, no folds are fitted, and
    /// the loss's own link gives probabilities that are often too sure or too timid.
    pub calibrate: bool,
    /// Fits every fold, and fails if the rows are too few. Otherwise a large data set has only its
    /// first folds fitted.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Hears of each round, and can cancel.
    pub progress: Option<Progress>,
}

setters!(Booster: denoise, validate, folds, weights, progress);

impl Booster<'_> {
    /// Automatic rounds, full steps and calibrated probabilities.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            rounds: None,
            learning_rate: 1.0,
            weights: None,
            balanced: false,
            denoise: false,
            calibrate: true,
            validate: false,
            folds: Folds::default(),
            progress: None,
        }
    }

    /// Fits one label for each row of `x`.
    pub fn fit<'x, L: Ord + Clone>(
        &self,
        x: impl Into<Features<'x>>,
        labels: &[L],
    ) -> Result<BoostFit<L, Stumps>> {
        let x = x.into();
        let (classes, fit) =
            Classes::lend(labels, self.weights, |labels| self.fit_labels(x, labels))?;
        Ok(fit.named(classes))
    }

    /// As [`Self::fit`], for classes that are already numbered. The weights are those of `labels`.
    pub fn fit_labels(&self, x: Features, labels: Labels) -> Result<BoostFit<u32, Stumps>> {
        let Self { rounds, learning_rate, balanced, denoise, calibrate, validate, folds, .. } =
            *self;
        let (loss, weights) = (self.loss()?, observations(&x, &labels, balanced)?);
        let pace = Pace { rounds, learning_rate, schedule: Schedule::STUMPS };
        let classification = Classification {
            learner: StumpLearner { labels, columns: x.columns() },
            course: &Course::new(&x, &weights, &[], pace, self.progress.as_ref())?,
            x,
            labels,
            weights: &weights,
            loss,
            options: ProbabilityOptions { denoise, balanced },
            folds,
            calibrate,
            validate,
            all_folds: validate,
        };
        let fit = classification.fit()?;
        Ok(BoostFit { alpha: fit.alpha.filter(|_| matches!(self.method, Method::Alpha(_))), ..fit })
    }

    fn loss(&self) -> Result<Loss> {
        Ok(match self.method {
            Method::AdaBoost => Loss::Alpha(Alpha::HALF),
            Method::LogitBoost => Loss::Other(Arc::new(Deviance)),
            Method::Alpha(None) => Loss::Auto,
            Method::Alpha(Some(alpha)) => {
                let allowed = "at least 0.5 for boosting, whose steps can raise a steeper loss";
                expect_setting(alpha.get() >= 0.5, "alpha", alpha.get(), allowed)?;
                Loss::Alpha(alpha)
            }
        })
    }
}

struct StumpLearner<'a> {
    labels: Labels<'a>,
    columns: usize,
}

impl<'a> Learner for StumpLearner<'a> {
    /// One for each output.
    type Run = Vec<StumpRun<'a>>;
    type Model = Stumps;

    fn outputs(&self) -> usize {
        outputs_for(self.labels.classes())
    }

    fn start(&self, loss: &Loss, weights: Vec<f64>, _: bool) -> Result<Self::Run> {
        let (classes, weights) = (self.labels.classes(), Arc::<[f64]>::from(weights));
        let run = |positive: usize| {
            let labels = OneVsRest { ids: self.labels.ids(), positive: positive as u32 };
            let discrete = |alpha| Rule::Discrete(AlphaLoss::new(alpha), labels);
            StumpRun::new(loss.alpha().map_or(Rule::Logit(labels), discrete), weights.clone())
        };
        Ok((classes - self.outputs()..classes).map(run).collect())
    }

    fn score(&self, runs: &Self::Run, row: usize, output: usize) -> f64 {
        runs[output].scores[row]
    }

    fn finish(&self, runs: Self::Run, shifts: &[f64]) -> Stumps {
        let mut stumps =
            Stumps::new(self.columns, &Vec::from_iter(runs.iter().map(|run| &run.stumps[..])));
        stumps.shift(shifts);
        stumps
    }
}
