//! A boosted classifier from start to end: rounds and α by folds, then calibration.

use alpha_loss::{Alpha, AlphaLoss, Deviance};
use ndarray::Array2;

use super::rounds::{Course, UNTUNED_ROUNDS};
use super::run::{OneVsRest, Rule, Run};
use super::stumps::Stumps;
use crate::data::{Folds, Labels};
use crate::error::{Error, Result, expect_count, expect_setting};
use crate::linalg::Features;
use crate::linalg::kernel::vector::dot;
use crate::noise::{Calibration, Link, ProbabilityOptions};
use crate::selection::{Best, HoldOut, Trial};
use crate::solver::Progress;

/// What an automatic α tries, in this order.
const ALPHAS: [f64; 3] = [1.0, 4.0, 16.0];
/// The evidence, in nats, that a larger α must bring.
const EVIDENCE_FOR_ALPHA: f64 = 1.0;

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

/// Scores from models that never saw the row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeldOut {
    /// Rows × outputs.
    pub scores: Array2<f64>,
    /// The weight of each row; 0 for rows that no fitted fold held out, whose scores mean nothing.
    pub weights: Vec<f64>,
    /// What the scores say about the labels.
    pub calibration: Calibration,
    /// The mean score of each output, to which the folds' models and the final one are all moved.
    /// A single round can shift every score, so a link would not otherwise carry over between them.
    levels: Vec<f64>,
}

/// The checked data of one fit.
struct Training<'a> {
    course: Course<'a>,
    labels: Labels<'a>,
    weights: Vec<f64>,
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
        let x = x.into();
        expect_count("labels", x.rows(), labels.ids().len())?;
        let candidates = self.candidates()?;
        let weights = self.training_weights(labels)?;
        let course =
            Course::new(&x, &weights, self.rounds, self.learning_rate, self.progress.as_ref())?;
        let training = Training { course, labels: *labels, weights };

        let settled = self.rounds.is_some() && candidates.len() == 1;
        let needs_folds = !settled || self.calibrate || self.reading.denoise;
        let final_fit = |alpha, rounds| {
            let mut runs = training.runs(alpha, &training.weights);
            training.course.advance(&mut runs, rounds).map(|()| runs)
        };
        let mut trials = Vec::new();
        let (tuned, early) = rayon::join(
            || match needs_folds.then(|| self.tune(&training, &candidates, &mut trials)).transpose()
            {
                Err(Error::TooFewToCrossValidate) => Ok(None),
                tuned => tuned,
            },
            || self.rounds.filter(|_| settled).map(|rounds| final_fit(candidates[0], rounds)),
        );
        let (alpha, rounds, held_out) = match tuned? {
            Some((alpha, best)) => (alpha, best.setting, Some(best.verdict)),
            None => (candidates[0], self.rounds.unwrap_or(UNTUNED_ROUNDS), None),
        };
        let runs = early.unwrap_or_else(|| final_fit(alpha, rounds))?;
        let link = match &held_out {
            Some(held_out) => held_out.calibration.link(self.reading)?,
            None => own_link(alpha, labels).unwrap_or_else(|| Link::logistic(labels.classes())),
        };
        let mut stumps = Stumps::new(x.columns(), &runs);
        let levels = held_out.iter().flat_map(|held_out| &held_out.levels);
        stumps.shift(levels.zip(&runs).map(|(level, run)| level - training.mean_score(run)));
        Ok(BoostFit {
            stumps,
            link,
            alpha: alpha.filter(|_| matches!(self.method, Method::Alpha(_))),
            rounds: runs.iter().map(|run| run.stumps.len()).max().unwrap_or(0),
            held_out,
            trials,
        })
    }

    /// The α of each booster to try; LogitBoost has none.
    fn candidates(&self) -> Result<Vec<Option<Alpha>>> {
        Ok(match self.method {
            Method::AdaBoost => vec![Some(Alpha::HALF)],
            Method::LogitBoost => vec![None],
            Method::Alpha(None) => ALPHAS.map(|alpha| Alpha::new(alpha).ok()).into(),
            Method::Alpha(Some(alpha)) => {
                let allowed = "at least 0.5 for boosting, whose steps can raise a steeper loss";
                expect_setting(alpha.get() >= 0.5, "alpha", alpha.get(), allowed)?;
                vec![Some(alpha)]
            }
        })
    }

    /// Row weights that sum to 1.
    fn training_weights(&self, labels: &Labels) -> Result<Vec<f64>> {
        let totals = labels.class_weights();
        let present = totals.iter().filter(|&&total| total > 0.0).count();
        match present {
            _ if labels.ids().is_empty() => return Err(Error::NoRows),
            0 => return Err(Error::ZeroWeights),
            1 => return Err(Error::OneClass),
            _ => {}
        }
        let all: f64 = totals.iter().sum();
        let mut weights = vec![0.0; labels.ids().len()];
        for (row, class, weight) in labels.weighted_rows() {
            let whole = if self.reading.balanced { present as f64 * totals[class] } else { all };
            weights[row] = weight / whole;
        }
        Ok(weights)
    }

    fn tune(
        &self,
        training: &Training,
        candidates: &[Option<Alpha>],
        trials: &mut Vec<Trial>,
    ) -> Result<(Option<Alpha>, Best<usize, HeldOut>)> {
        let labels = &training.labels;
        let folds = HoldOut::new(labels, &self.folds)?;
        let without = |fold| folds.without(fold, |row| training.weights[row]);
        let fold_weights: Vec<Vec<f64>> = (0..folds.fitted).map(without).collect();
        let held_out = Labels::new(labels.ids(), labels.classes(), Some(&folds.weights))?;

        let mut tune = |alpha: Option<Alpha>| {
            let mut runs: Vec<Run> =
                fold_weights.iter().flat_map(|weights| training.runs(alpha, weights)).collect();
            let outputs = runs.len() / fold_weights.len();
            training.course.tune(&mut runs, alpha.map(Alpha::get), trials, |runs| {
                let means: Vec<f64> = runs.iter().map(|run| training.mean_score(run)).collect();
                let level = |output| {
                    means.iter().skip(output).step_by(outputs).sum::<f64>()
                        / f64::from(folds.fitted)
                };
                let levels: Vec<f64> = (0..outputs).map(level).collect();
                let scores = folds.scores(outputs, |fold, row, output| {
                    let run = fold * outputs + output;
                    runs[run].scores[row] - means[run] + levels[output]
                });
                let calibration =
                    Calibration::fit(&held_out, scores.view(), own_link(alpha, labels))?;
                Ok((
                    calibration.cost(),
                    HeldOut { scores, weights: folds.weights.clone(), calibration, levels },
                ))
            })
        };
        let mut chosen = (candidates[0], tune(candidates[0])?);
        for &alpha in &candidates[1..] {
            let best = tune(alpha)?;
            if best.cost > chosen.1.cost - EVIDENCE_FOR_ALPHA {
                break;
            }
            chosen = (alpha, best);
        }
        Ok(chosen)
    }
}

impl Training<'_> {
    fn mean_score(&self, run: &Run) -> f64 {
        dot(&self.weights, &run.scores)
    }

    /// A run for each output.
    fn runs<'a>(&'a self, alpha: Option<Alpha>, weights: &'a [f64]) -> Vec<Run<'a>> {
        let classes = self.labels.classes() as u32;
        let run = |positive| {
            let labels = OneVsRest { ids: self.labels.ids(), positive, weights };
            let rule = alpha
                .map_or(Rule::Logit(labels), |alpha| Rule::Discrete(AlphaLoss::new(alpha), labels));
            Run::new(rule, weights.len())
        };
        (u32::from(classes == 2)..classes).map(run).collect()
    }
}

fn own_link(alpha: Option<Alpha>, labels: &Labels) -> Option<Link> {
    match alpha {
        Some(alpha) => Link::of_loss(&AlphaLoss::new(alpha), labels.classes()),
        None => Link::of_loss(&Deviance, labels.classes()),
    }
}
