//! A boosted classifier from start to end: rounds and α by folds, then calibration.

use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss, Deviance};

use super::model::Stumps;
use super::run::{OneVsRest, Rule, StumpRun};
use crate::boost::classification::{Choice, HeldOut, Training};
use crate::boost::rounds::{Pace, Run, Schedule};
use crate::data::{Folds, Labels};
use crate::error::{Error, Result, expect_setting};
use crate::linalg::{Features, parallel};
use crate::noise::{Link, ProbabilityOptions};
use crate::selection::{HoldOut, Loss, Trial};
use crate::solver::Progress;

/// What an automatic α tries, in this order.
const ALPHAS: [f64; 3] = [1.0, 4.0, 16.0];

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

/// The settings of a boosted classifier.
///
/// ```
/// use linmodel::boost::{Booster, Method};
/// use linmodel::Labels;
/// use ndarray::{Array2, array};
///
/// // The middle of the range is the positive class, which no line can tell.
/// let x = Array2::from_shape_fn((300, 1), |(row, _)| row as f64);
/// let labels: Vec<u32> = (0..300).map(|row| u32::from((100..200).contains(&row))).collect();
/// let fit = Booster::new(Method::AdaBoost).fit(&x, &Labels::new(&labels, 2, None)?)?;
///
/// let scores = fit.stumps.scores(&array![[20.0], [150.0], [280.0]])?;
/// assert_eq!(fit.link.predict(scores.view())?, [0, 1, 0]);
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
    /// What the probabilities describe. `balanced` also gives the classes equal weight in training.
    pub reading: ProbabilityOptions,
    /// Whether to calibrate even when nothing is to be chosen. If not, no folds are fitted, and
    /// the loss's own link gives probabilities that are often too sure or too timid.
    pub calibrate: bool,
    /// How the rows are split for cross-validation. Of a large data set, only the first folds are fitted.
    pub folds: Folds<'a>,
    /// Hears of each round, and can cancel.
    pub progress: Option<Progress>,
}

/// A boosted classifier, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BoostFit {
    /// Gives the scores.
    pub stumps: Stumps,
    /// Turns scores into probabilities and classes.
    pub link: Link,
    /// The α of [`Method::Alpha`], given or chosen.
    pub alpha: Option<Alpha>,
    /// The rounds that were run: fewer than asked for if no further stump could help.
    pub rounds: usize,
    /// `None` if no folds were query for, or the classes have too few rows for them.
    pub held_out: Option<HeldOut>,
    /// The held-out log-loss, summed and calibrated, of each α and number of rounds tried.
    pub trials: Vec<Trial>,
}

impl Booster<'_> {
    /// Automatic rounds, full steps and calibrated probabilities.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            rounds: None,
            learning_rate: 1.0,
            reading: ProbabilityOptions::default(),
            calibrate: true,
            folds: Folds::default(),
            progress: None,
        }
    }

    /// Fits the classes and row weights of `labels`.
    pub fn fit<'a>(&self, x: impl Into<Features<'a>>, labels: &Labels) -> Result<BoostFit> {
        self.fit_features(x.into(), labels)
    }

    fn fit_features(&self, x: Features, labels: &Labels) -> Result<BoostFit> {
        let (losses, &Self { rounds, learning_rate, .. }) = (self.losses()?, self);
        let pace = Pace { rounds, learning_rate, schedule: Schedule::STUMPS };
        let training = Training::new(&x, labels, &[], pace, self.reading, self.progress.as_ref())?;
        let start = |loss: &Loss, weights: Vec<f64>| Ok(runs(labels, loss, weights.into()));
        let final_fit = |loss: &Loss, rounds| {
            let mut runs = start(loss, training.weights.clone())?;
            runs.advance(&training.course, rounds).map(|()| runs)
        };

        let settled = self.rounds.filter(|_| losses.len() == 1);
        let needs_folds = settled.is_none() || self.calibrate || self.reading.denoise;
        let search = || training.choose(&HoldOut::new(labels, &self.folds)?, &losses, &start);
        let (choice, early) = parallel::join(
            || needs_folds.then(search),
            || settled.map(|rounds| final_fit(&losses[0], rounds)),
        );
        let choice = match choice {
            None | Some(Err(Error::TooFewToCrossValidate)) => training.untuned(&losses[0]),
            Some(choice) => choice?,
        };
        let runs = early.unwrap_or_else(|| final_fit(&choice.loss, choice.rounds))?;
        let (link, shifts) = training.link(&choice, &runs)?;
        let mut stumps = Stumps::new(x.columns(), &runs);
        stumps.shift(&shifts);
        let Choice { loss, held_out, trials, .. } = choice;
        Ok(BoostFit {
            stumps,
            link,
            alpha: loss.alpha().filter(|_| matches!(self.method, Method::Alpha(_))),
            rounds: runs.iter().map(|run| run.stumps.len()).max().unwrap_or(0),
            held_out,
            trials,
        })
    }

    /// The loss of each booster to try.
    fn losses(&self) -> Result<Vec<Loss>> {
        Ok(match self.method {
            Method::AdaBoost => vec![Loss::Alpha(Alpha::HALF)],
            Method::LogitBoost => vec![Loss::Other(Arc::new(Deviance))],
            Method::Alpha(None) => {
                ALPHAS.into_iter().flat_map(Alpha::new).map(Loss::Alpha).collect()
            }
            Method::Alpha(Some(alpha)) => {
                let allowed = "at least 0.5 for boosting, whose steps can raise a steeper loss";
                expect_setting(alpha.get() >= 0.5, "alpha", alpha.get(), allowed)?;
                vec![Loss::Alpha(alpha)]
            }
        })
    }
}

/// A run for each output.
fn runs<'a>(labels: &Labels<'a>, loss: &Loss, weights: Arc<[f64]>) -> Vec<StumpRun<'a>> {
    let classes = labels.classes() as u32;
    let run = |positive| {
        let labels = OneVsRest { ids: labels.ids(), positive };
        let discrete = |alpha| Rule::Discrete(AlphaLoss::new(alpha), labels);
        StumpRun::new(loss.alpha().map_or(Rule::Logit(labels), discrete), weights.clone())
    };
    (u32::from(classes == 2)..classes).map(run).collect()
}
