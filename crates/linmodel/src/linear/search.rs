//! The walk over α and C. It sees the rows only through sums.
//!
//! A setting's cost is the out-of-fold log-loss of the given labels under its best fitted link, in nats, with the
//! price of that link's parameters. C moves in half decades for as long as the cost falls, first at α = 1 and then,
//! if that shows signs of flips, at larger α. Each fit starts from the one before.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use alpha_loss::Alpha;

use super::auto::AutoTrainer;
use crate::data::ClassCounts;
use crate::error::{Error, Result};
use crate::fit::{Fitter, Settings, Solution};
use crate::linalg::{LinearModel, Precision};
use crate::metrics::Z_95;
use crate::noise::{Calibration, Link, ProbabilityOptions, ScoreQuery, ScoreSums};
use crate::objective::{DataSource, DataStatistics};
use crate::selection::{Ask, Comparison, FoldRequest, Loss, SLOTS, Trial};

const LOGISTIC: Loss = Loss::Alpha(Alpha::ONE);
/// The cost changes so slowly with α that a finer ladder gains nothing measurable.
const LARGER_ALPHAS: [f64; 2] = [3.0, 8.0];
/// How far C may move from its first value, in half decades.
const FARTHEST_STEP: i32 = 12;
/// The deviations of a prior on that distance. It is firmer downwards, where a small table can buy a trace of
/// log-loss by predicting its largest class throughout.
const STEP_DEVIATIONS: (f64, f64) = (1.0, 2.5);
/// The nats by which a fitted link may trail plain logistic regression, whose C does its calibrating for free.
const HANDICAP: f64 = 2.0;
/// The folds need only rank the settings, which takes less than the final fit.
const FOLD_SLACK: f64 = 5.0;
const LOOSEST_FOLD_TOL: f64 = 1e-2;
const FOLD_ITERATIONS: usize = 300;

pub(crate) struct Choice {
    pub(crate) chosen: Rc<Candidate>,
    /// The best setting under a fitted link. It judges the labels even when plain logistic regression is chosen.
    pub(crate) judge: Rc<Candidate>,
    pub(crate) trials: Vec<Trial>,
    pub(crate) comparison: Option<Comparison>,
}

/// A cross-validated setting.
pub(crate) struct Candidate {
    pub(crate) loss: Loss,
    pub(crate) c: f64,
    /// The mean of the folds' models.
    pub(crate) start: LinearModel,
    /// Where the rows keep its scores, for as long as it lives.
    pub(crate) slot: Rc<usize>,
    pub(crate) calibration: Calibration,
    step: i32,
    /// The cost under the best fitted link.
    cost: f64,
    /// The cost without one, if this is logistic regression; otherwise infinite.
    plain_cost: f64,
}

struct Search<'a> {
    trainer: &'a AutoTrainer<'a>,
    statistics: &'a DataStatistics,
    path: Fitter<'a>,
    ask: RefCell<&'a mut Ask<'a>>,
    slots: [Rc<usize>; SLOTS],
    class_counts: ClassCounts,
    /// Each fold's C is this much larger, so that its penalty weighs the same per row as the final model's.
    /// Their scores then have the same scale, and the link carries over.
    fold_factor: f64,
    first_c: f64,
    /// Logistic regression at the C of least log-loss.
    baseline: Option<Rc<Candidate>>,
    latest: Option<Calibration>,
    trials: Vec<Trial>,
}

pub(crate) fn choose<'a>(
    trainer: &'a AutoTrainer<'a>,
    statistics: &'a DataStatistics,
    rows: Arc<dyn DataSource + 'a>,
    ask: &'a mut Ask<'a>,
) -> Result<Choice> {
    let fold_weights = rows.fold_weights()?;
    let fold_count = fold_weights.len();
    let class_counts =
        ClassCounts::of_folds(&ask(&FoldRequest::ClassCounts { folds: fold_count })?, fold_count);
    class_counts.check()?;
    if class_counts.is_table_of_counts() {
        return Err(Error::TooFewToCrossValidate);
    }
    let mut search = Search {
        trainer,
        statistics,
        path: Fitter::of_folds(statistics, rows, &fold_weights)?,
        ask: RefCell::new(ask),
        slots: std::array::from_fn(Rc::new),
        first_c: trainer.c.unwrap_or_else(|| first_c(statistics, &class_counts, trainer.l1_ratio)),
        fold_factor: fold_count as f64 / (fold_count - 1) as f64,
        class_counts,
        baseline: None,
        latest: None,
        trials: Vec::new(),
    };
    let judge = search.best_fitted()?;
    search.conclude(judge)
}

impl Search<'_> {
    fn best_fitted(&mut self) -> Result<Rc<Candidate>> {
        let loss = &self.trainer.loss;
        if loss.alpha() != Some(Alpha::ONE) {
            let step = if self.trainer.compares() { self.walk(&LOGISTIC, 0)?.step } else { 0 };
            self.trials.clear();
            // A nearly flat loss gives up on whole classes unless its penalty is weaker.
            let rise = loss.alpha().map_or(0.0, |alpha| (3.0 * alpha.q()).max(0.0).round());
            return self.walk(loss, step + rise as i32);
        }
        let mut best = self.walk(&LOGISTIC, 0)?;
        if matches!(loss, Loss::Auto) && best.calibration.best_for_truth().is_some() {
            // A bounded loss pulls less hard, so its best C is larger.
            let [robust, very_robust] =
                LARGER_ALPHAS.map(|alpha| Loss::Alpha(Alpha::new(alpha).unwrap_or(Alpha::ONE)));
            let candidate = self.walk(&robust, best.step + 1)?;
            if self.clearly_better(&candidate, &best)? {
                best = candidate;
                let probe = self.try_setting(&very_robust, best.step)?;
                if probe.cost < best.cost {
                    best = self.walk_from(probe, &[1])?;
                }
            }
        }
        Ok(best)
    }

    /// The best C for one loss, looking up from `step` and, if that does not help, down.
    fn walk(&mut self, loss: &Loss, step: i32) -> Result<Rc<Candidate>> {
        let first = self.try_setting(loss, step)?;
        self.walk_from(first, &[1, -1])
    }

    fn walk_from(&mut self, mut best: Rc<Candidate>, directions: &[i32]) -> Result<Rc<Candidate>> {
        if self.trainer.c.is_some() {
            return Ok(best);
        }
        // The fitted and the plain cost at each step, in ascending order of C.
        let (mut lowest, mut costs) = (best.step, vec![[best.cost, best.plain_cost]]);
        // With L1, a small C leaves no weights at all and the cost is flat.
        let mut empty = best.is_empty();
        for &direction in directions {
            loop {
                let edge: Vec<_> = if direction > 0 {
                    costs.iter().rev().take(3).collect()
                } else {
                    costs.iter().take(3).collect()
                };
                let step = if direction > 0 { lowest + costs.len() as i32 } else { lowest - 1 };
                let promising = (0..2).any(|kind| {
                    promises_more(&edge.iter().map(|costs| costs[kind]).collect::<Vec<_>>())
                });
                if !(promising || empty && direction > 0) || step.abs() > FARTHEST_STEP {
                    break;
                }
                let candidate = self.try_setting(&best.loss, step)?;
                costs.insert(
                    if direction > 0 { costs.len() } else { 0 },
                    [candidate.cost, candidate.plain_cost],
                );
                (lowest, empty) = (lowest.min(step), candidate.is_empty());
                if candidate.cost < best.cost {
                    best = candidate;
                }
            }
        }
        Ok(best)
    }

    fn try_setting(&mut self, loss: &Loss, step: i32) -> Result<Rc<Candidate>> {
        let c = self.trainer.c.unwrap_or(self.first_c * 10f64.powf(f64::from(step) / 2.0));
        let settings = Settings {
            tol: (FOLD_SLACK * self.trainer.tol).min(LOOSEST_FOLD_TOL),
            max_iterations: FOLD_ITERATIONS,
            ..self.trainer.settings(loss, c * self.fold_factor)
        };
        let solutions = self.path.solve(&settings)?;
        let start = mean_model(&solutions);
        let slot = self
            .slots
            .iter()
            .min_by_key(|slot| Rc::strong_count(slot))
            .unwrap_or(&self.slots[0])
            .clone();
        self.request(&FoldRequest::Score {
            slot: *slot,
            single: self.statistics.precision(settings.tol, solutions.len()) == Precision::Single,
            models: solutions.into_iter().map(|solution| solution.model).collect(),
            learnable: self.class_counts.learnable.clone(),
        })?;
        let mut own = Link::of_loss(&*settings.loss, self.class_counts.classes());
        if self.trainer.setup.balanced {
            // A balanced model's own link assumes equal priors, but the labels are judged with theirs.
            own = own.and_then(|link| link.with_odds(&self.class_counts.smoothed_counts()));
        }
        let calibration = Calibration::from_sums(
            &Slot { search: self, slot: *slot },
            &self.class_counts,
            own,
            self.latest.as_ref(),
        )?;
        self.latest = Some(calibration.clone());

        let (fitted, plain) = (calibration.best_for_labels().cost, calibration.own_cost());
        let cost = calibration.cost() / self.class_counts.observations();
        self.trials.push(Trial { alpha: loss.alpha().map(Alpha::get), setting: c, cost });
        let prior = (f64::from(step)
            / if step < 0 { STEP_DEVIATIONS.0 } else { STEP_DEVIATIONS.1 })
        .powi(2)
            / 2.0;
        let plain_cost =
            if loss.alpha() == Some(Alpha::ONE) { prior + plain } else { f64::INFINITY };
        let candidate = Rc::new(Candidate {
            loss: loss.clone(),
            c,
            start,
            slot,
            calibration,
            step,
            cost: prior + fitted,
            plain_cost,
        });
        if plain_cost < self.baseline.as_ref().map_or(f64::INFINITY, |baseline| baseline.plain_cost)
        {
            self.baseline = Some(candidate.clone());
        }
        Ok(candidate)
    }

    fn request(&self, request: &FoldRequest) -> Result<Vec<f64>> {
        self.ask.borrow_mut()(request)
    }

    fn compare(
        &self,
        candidate: &Candidate,
        other: &Candidate,
        other_link: Link,
    ) -> Result<Comparison> {
        let link = candidate.calibration.link(ProbabilityOptions::default())?;
        let sums = self
            .request(&FoldRequest::Compare([(*other.slot, other_link), (*candidate.slot, link)]))?;
        Ok(Comparison::from_sums(&sums, &self.class_counts, other.c))
    }

    /// Whether `candidate` costs less than `other` by half a standard error of their difference.
    fn clearly_better(&self, candidate: &Candidate, other: &Candidate) -> Result<bool> {
        let gain = self
            .compare(candidate, other, other.calibration.link(ProbabilityOptions::default())?)?
            .log_loss_gain;
        let error = (gain.high - gain.value) / Z_95 * self.class_counts.observations();
        Ok(other.cost - candidate.cost > error / 2.0)
    }

    fn conclude(mut self, judge: Rc<Candidate>) -> Result<Choice> {
        let denoises = self.trainer.denoise && judge.calibration.best_for_truth().is_some();
        let may_be_plain = self.trainer.loss.alpha() == Some(Alpha::ONE) && !denoises;
        let plain = self
            .baseline
            .as_ref()
            .filter(|baseline| may_be_plain && baseline.plain_cost + HANDICAP <= judge.cost);
        let chosen = plain.unwrap_or(&judge).clone();

        let baseline = self.baseline.as_ref().filter(|_| self.trainer.compares());
        let baseline =
            baseline.and_then(|baseline| Some((baseline, baseline.calibration.own.clone()?.0)));
        let comparison =
            baseline.map(|(baseline, link)| self.compare(&chosen, baseline, link)).transpose()?;
        // A link's parameters were fitted to the very rows compared, which flatters it by about a nat each.
        let optimism =
            chosen.calibration.link_parameters() as f64 / self.class_counts.observations();
        let comparison = comparison.map(|comparison| comparison.less_log_loss_gain(optimism));
        self.trials.sort_by(|a, b| {
            (a.alpha, a.setting)
                .partial_cmp(&(b.alpha, b.setting))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        Ok(Choice { chosen, judge, trials: self.trials, comparison })
    }
}

impl Candidate {
    fn is_empty(&self) -> bool {
        self.start.weights.iter().all(|&weight| weight == 0.0)
    }
}

/// Whether one more step is likely to gain anything that matters, given the costs from the outermost step inwards.
fn promises_more(costs: &[f64]) -> bool {
    let expected_gain = match *costs {
        [last, before, earlier] if earlier - before > before - last && before > last => {
            (before - last).powi(2) / (earlier - before)
        }
        [last, before, ..] => before - last,
        _ => return true,
    };
    // Less is lost in the solver's tolerance, or in chance.
    expected_gain > 1e-4 * costs[0] + (0.005 * costs[0]).min(0.25)
}

struct Slot<'s, 'a> {
    search: &'s Search<'a>,
    slot: usize,
}

impl ScoreSums for Slot<'_, '_> {
    fn sum(&self, query: &ScoreQuery) -> Result<Vec<f64>> {
        self.search.request(&FoldRequest::Sums(self.slot, query.clone()))
    }
}

/// A half decade at which the penalty is firm but not stifling, whatever the units of the columns and weights.
fn first_c(statistics: &DataStatistics, class_counts: &ClassCounts, l1_ratio: f64) -> f64 {
    let deviations = statistics.standard_deviations();
    let mut variances: Vec<f64> = deviations
        .iter()
        .zip(statistics.scales())
        .map(|(deviation, scale)| (deviation / scale).powi(2))
        .filter(|&variance| variance > 0.0)
        .collect();
    if variances.is_empty() {
        return 1.0;
    }
    let middle = (variances.len() - 1) / 2;
    let median = *variances.select_nth_unstable_by(middle, f64::total_cmp).1;
    // Capped, so that one column in huge units does not stifle the others.
    let row_variance: f64 = variances.iter().map(|variance| variance.min(20.0 * median)).sum();
    let observations = class_counts.observations();
    let for_l2 = 0.5 / row_variance;
    // An L1 penalty of 1/C just silences a column whose gradient is noise.
    let for_l1 = (variances.len() as f64 / (row_variance * observations)).sqrt();
    let c = class_counts.evidence_per_weight() * ((1.0 - l1_ratio) * for_l2 + l1_ratio * for_l1);
    10f64.powf((2.0 * c.log10()).round().clamp(-180.0, 180.0) / 2.0)
}

fn mean_model(solutions: &[Solution]) -> LinearModel {
    let mut mean = solutions[0].model.clone();
    for solution in &solutions[1..] {
        mean.weights += &solution.model.weights;
        mean.intercepts += &solution.model.intercepts;
    }
    mean.weights /= solutions.len() as f64;
    mean.intercepts /= solutions.len() as f64;
    mean
}
