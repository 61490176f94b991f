//! A boosted classifier of trees or stumps, from start to end: rounds and α by folds, then calibration.

use alpha_loss::Alpha;

use super::folds::{BoostFolds, Learner};
use super::rounds::{Course, Run};
use crate::data::{ClassCounts, Classes, Folds, Labels, OutOfFold};
use crate::error::{Error, Result};
use crate::estimator::Classifier;
use crate::linalg::{Features, parallel};
use crate::noise::{Link, ProbabilityOptions};
use crate::selection::{Calibrated, Cost, Grid, Loss, Trial, Tuner, Validation, unless_too_few};

/// Fewer nats than this are no evidence for more rounds, or for a larger α.
const LEAST_GAIN: f64 = 1.5;
/// Nor is this share of what has been learnt. Separable classes would otherwise go on for ever, ever
/// surer of the same predictions.
const LEAST_SHARE: f64 = 1e-3;
/// A larger α costs another search, and has nothing to gain on a lower mean rate of flips.
const HARMLESS_FLIPS: f64 = 0.02;

/// A boosted classifier, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BoostFit<L, S> {
    /// Fitted to all the rows.
    pub model: Classifier<L, S>,
    /// The α used, if the loss has one.
    pub alpha: Option<Alpha>,
    /// The rounds that were run: fewer than asked for if no further one could help.
    pub rounds: usize,
    /// `None` if no folds were needed, or the classes have too few rows for them.
    pub validation: Option<Validation>,
}

impl<S> BoostFit<u32, S> {
    pub(super) fn named<L>(self, classes: Classes<L>) -> BoostFit<L, S> {
        let Self { model, alpha, rounds, validation } = self;
        BoostFit { model: model.named(classes), alpha, rounds, validation }
    }
}

/// One fit, with its data checked and binned.
pub(super) struct Classification<'a, L> {
    pub learner: L,
    pub course: &'a Course<'a>,
    pub x: Features<'a>,
    pub labels: Labels<'a>,
    /// In observations.
    pub weights: &'a [f64],
    pub loss: Loss,
    pub options: ProbabilityOptions,
    pub folds: Folds<'a>,
    /// Whether the loss's own link will not do, even with nothing to choose.
    pub calibrate: bool,
    /// Whether to fail if the rows are too few for folds.
    pub validate: bool,
    /// Whether every row needs an out-of-fold score. A choice needs only the first folds.
    pub all_folds: bool,
}

/// The best rounds for one loss, and what the first folds made of them.
pub(super) struct Tuned {
    rounds: usize,
    calibrated: Calibrated,
    levels: Vec<f64>,
}

struct Search<'s, 'a, L> {
    of: &'s Classification<'a, L>,
    folds: BoostFolds<'s, L>,
    trials: Vec<Trial>,
}

impl<'a, L: Learner> Classification<'a, L> {
    pub fn fit(&self) -> Result<BoostFit<u32, L::Model>> {
        if self.labels.class_weights().iter().filter(|&&weight| weight > 0.0).count() < 2 {
            return Err(Error::OneClass);
        }
        let fit_all = |loss: &Loss, rounds| {
            let mut run = self.learner.start(loss, self.weights.to_vec(), true)?;
            run.advance(self.course, rounds).map(|()| run)
        };
        let known = self.course.pace.rounds.filter(|_| !matches!(self.loss, Loss::Auto));
        let adopts = known.is_none() || self.calibrate || self.options.denoise;
        let search = || match self.validate {
            true => self.search().map(Some),
            false if adopts => unless_too_few(self.search()),
            false => Ok(None),
        };
        let (found, early) = parallel::join(search, || known.map(|all| fit_all(&self.loss, all)));
        let found = found?;
        let (loss, rounds) = match &found {
            Some((_, loss, tuned)) => (loss.clone(), tuned.rounds),
            None => (self.loss.clone(), self.course.untuned_rounds()),
        };
        let (run, found) = parallel::join(
            || early.unwrap_or_else(|| fit_all(&loss, rounds)),
            || found.map(|(search, loss, tuned)| search.complete(&loss, tuned)).transpose(),
        );
        let (run, found, classes) = (run?, found?, self.labels.classes());

        let (link, shifts) = match found.as_ref().filter(|_| adopts) {
            Some((search, Tuned { calibrated, levels, .. })) => (
                Some(calibrated.calibration.link_of_booster(self.options)?),
                search.folds.shifts(&run, levels),
            ),
            None => (Link::of_loss(&*loss.function(), classes), Vec::new()),
        };
        let validation = found.map(|(search, tuned)| {
            tuned.calibrated.validation(&self.labels, self.options.balanced, search.trials)
        });
        let rounds = run.rounds();
        let scorer = self.learner.finish(run, &shifts);
        Ok(BoostFit {
            model: Classifier::new(scorer, link.unwrap_or_else(|| Link::logistic(classes))),
            alpha: loss.alpha(),
            rounds,
            validation: validation.transpose()?,
        })
    }

    /// What the first fold alone makes of the first loss: its scores, and their link to the labels as given.
    pub fn first_fold(&self) -> Result<(OutOfFold, Link)> {
        let mut search = self.start_search()?;
        search.folds.keep_first();
        let Calibrated { out_of_fold, calibration } =
            search.try_setting(&self.loss, 0)?.1.calibrated;
        Ok((out_of_fold, calibration.link(ProbabilityOptions { denoise: false, ..self.options })?))
    }

    fn start_search(&self) -> Result<Search<'_, 'a, L>> {
        if ClassCounts::of(&self.labels).is_table_of_counts() {
            return Err(Error::TooFewToCrossValidate);
        }
        let Self { learner, course, x, labels, weights, folds, .. } = self;
        let folds = BoostFolds::new(learner, course, x, labels, weights, folds)?;
        Ok(Search { of: self, folds, trials: Vec::new() })
    }

    fn search(&self) -> Result<(Search<'_, 'a, L>, Loss, Tuned)> {
        let mut search = self.start_search()?;
        let best = search.search(&self.loss)?;
        Ok((search, best.loss, best.found))
    }

    fn calibrated(
        &self,
        loss: &Loss,
        scores: OutOfFold,
        near: Option<&Tuned>,
    ) -> Result<Calibrated> {
        let mut own = Link::of_loss(&*loss.function(), self.labels.classes());
        if self.options.balanced {
            // A balanced model's own link assumes equal priors, but the labels are judged with theirs.
            let counts = ClassCounts::of(&self.labels).smoothed_counts();
            own = own.and_then(|link| link.with_odds(&counts));
        }
        Calibrated::new(&self.labels, scores, own, near.map(|near| &near.calibrated.calibration))
    }
}

impl<L: Learner> Search<'_, '_, L> {
    fn complete(self, loss: &Loss, mut tuned: Tuned) -> Result<(Self, Tuned)> {
        if self.of.all_folds && !self.folds.are_complete() {
            let partial = std::mem::take(&mut tuned.calibrated.out_of_fold.scores);
            let all = self.folds.complete(loss, tuned.rounds, &tuned.levels, partial)?;
            tuned.calibrated = self.of.calibrated(loss, all, Some(&tuned))?;
        }
        Ok((self, tuned))
    }
}

impl<L: Learner> Tuner for Search<'_, '_, L> {
    type Found = Tuned;

    /// The rounds stand in for C, and each loss has a path of its own through them.
    fn grid(&self) -> Grid {
        Grid::fixed(1.0)
    }

    fn try_setting(&mut self, loss: &Loss, _: i32) -> Result<(Cost, Tuned)> {
        let (of, alpha) = (self.of, loss.alpha().map(Alpha::get));
        of.course.tune(self.folds.start(loss)?, of.learner.outputs(), |rounds, runs, best| {
            let (scores, levels) = self.folds.scores(runs);
            let calibrated = of.calibrated(loss, scores, best)?;
            self.trials.push(Trial { alpha, setting: rounds as f64, cost: calibrated.mean_cost() });
            let calibration = &calibrated.calibration;
            // Flips put a floor under the cost, so a gain is also weighed against what has been learnt.
            let learnt = (calibration.class_counts.entropy() - calibration.cost()).max(0.0);
            let cost = of.course.cost(calibration.cost(), calibration.cost().min(learnt));
            let cost = Cost {
                negligible: cost.negligible.max(LEAST_GAIN).max(LEAST_SHARE * learnt),
                ..cost
            };
            Ok((cost, Tuned { rounds, calibrated, levels }))
        })
    }

    fn suspects_flips(&self, logistic: &Tuned) -> bool {
        let calibration = &logistic.calibrated.calibration;
        let rates = calibration.flip_rates();
        let mean = rates.iter().map(|rate| rate.value).sum::<f64>() / rates.len() as f64;
        calibration.suspects_flips() && mean > HARMLESS_FLIPS
    }
}
