//! The walk over α and C. It sees the rows only through sums.
//!
//! A setting's cost is the out-of-fold log-loss of the given labels under its best link, in nats, with the price of
//! that link's parameters. C moves in half decades for as long as the cost falls, and α doubles for as long as it does.

use std::cell::RefCell;

use alpha_loss::Alpha;
use serde::Serialize;

use super::held_out::{Ask, Request, SLOTS};
use super::{AutoTrainer, Comparison, Loss};
use crate::calibrate::{Census, ScoreQuery, ScoreSums, Z_95};
use crate::sweep::Precision;
use crate::{Calibration, CrossFit, Error, LinearModel, Link, Problem, Reading, Result, Solution};

pub(crate) fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name)
        .ok()
        .and_then(|v| v.parse().ok())
        .unwrap_or(default)
}

const LARGER_ALPHAS: [f64; 3] = [2.0, 4.0, 8.0];
/// How far C may move from its first value, in half decades.
const FARTHEST_STEP: i32 = 10;
/// The deviation of a weak prior on that distance, which ends the walk where the cost is flat.
const STEP_DEVIATION: f64 = 6.0;

/// One point of the tuning curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// α, unless the loss is [`Loss::Other`].
    pub alpha: Option<f64>,
    /// C.
    pub c: f64,
    /// The mean out-of-fold log-loss of the given labels under the best link, plus the price of its parameters.
    pub criterion: f64,
    /// Whether this is the one used. A larger α is not, unless it is clearly better than α = 1.
    pub chosen: bool,
}

pub(super) struct Choice {
    pub(super) loss: Loss,
    pub(super) c: f64,
    /// The mean of the folds' models.
    pub(super) start: LinearModel,
    /// Where the rows keep its scores.
    pub(super) slot: usize,
    pub(super) calibration: Calibration,
    pub(super) candidates: Vec<Candidate>,
    pub(super) comparison: Option<Comparison>,
}

/// A cross-validated setting.
#[derive(Clone)]
struct Trial {
    loss: Loss,
    step: i32,
    slot: usize,
    start: LinearModel,
    calibration: Calibration,
    cost: f64,
    /// The cost under the loss's own link.
    plain_cost: f64,
}

struct Search<'a, 'p> {
    trainer: &'a AutoTrainer<'a>,
    problem: &'a Problem<'p>,
    ask: RefCell<&'a mut Ask<'a>>,
    census: Census,
    /// Each fold's C is this much larger, so that its penalty weighs the same per row as the final model's.
    /// Their scores then have the same scale, and the link carries over.
    fold_factor: f64,
    first_c: f64,
    /// Logistic regression at the C of least log-loss.
    baseline: Option<Trial>,
    /// The best of the losses already walked, and the best of the present one.
    champion: Option<Trial>,
    leader: Option<Trial>,
    candidates: Vec<Candidate>,
}

pub(super) fn choose<'a>(
    trainer: &'a AutoTrainer<'a>,
    problem: &'a Problem,
    folds: &[u8],
    ask: &'a mut Ask<'a>,
) -> Result<Choice> {
    let fold_count = folds.iter().max().map_or(0, |&last| usize::from(last) + 1);
    let census = Census::of_folds(&ask(&Request::Census { folds: fold_count })?, fold_count);
    if census.learnable_classes() < 2 {
        return Err(Error::TooFewToCrossValidate);
    }
    let mut search = Search {
        trainer,
        problem,
        ask: RefCell::new(ask),
        first_c: trainer
            .c
            .unwrap_or_else(|| first_c(problem, &census, trainer.l1_ratio)),
        fold_factor: fold_count as f64 / (fold_count - 1) as f64,
        census,
        baseline: None,
        champion: None,
        leader: None,
        candidates: Vec::new(),
    };
    search.run(CrossFit::new(problem, folds)?)
}

impl<'p> Search<'_, 'p> {
    fn run(&mut self, mut path: CrossFit<'p>) -> Result<Choice> {
        let logistic = Loss::Alpha(Alpha::ONE);
        let chosen = match &self.trainer.loss {
            Loss::Auto => {
                let mut best = self.walk(&logistic, 0, &mut path)?;
                let mut last = best.clone();
                for alpha in LARGER_ALPHAS.into_iter().flat_map(Alpha::new) {
                    self.champion = Some(best.clone());
                    let next = self.walk(
                        &Loss::Alpha(alpha),
                        last.step + knob("UP", 0.0) as i32,
                        &mut path,
                    )?;
                    if next.cost >= last.cost && knob("ALL", 0.0) == 0.0 {
                        break;
                    }
                    if next.cost < best.cost
                        && (best.loss.alpha() != Some(Alpha::ONE)
                            || self.clearly_better(&next, &best)?)
                    {
                        best = next.clone();
                    }
                    last = next;
                }
                best
            }
            loss if self.trainer.compares() && loss.alpha() != Some(Alpha::ONE) => {
                let step = self.walk(&logistic, 0, &mut path)?.step;
                self.candidates.clear();
                self.walk(loss, step, &mut path)?
            }
            loss => self.walk(loss, 0, &mut path)?,
        };
        self.conclude(chosen)
    }

    /// The best C for one loss: up from `from` while that helps, and otherwise down. Leaves `path` at the best.
    fn walk(&mut self, loss: &Loss, from: i32, path: &mut CrossFit<'p>) -> Result<Trial> {
        let mut best = self.try_setting(loss, from, path)?;
        self.note_baseline(&best);
        let (mut best_cost_step, mut plain_step) = (from, from);
        let directions = if self.trainer.c.is_some() {
            &[][..]
        } else {
            &[1, -1]
        };
        for &direction in directions {
            let mut edge = from;
            let mut walker = None;
            // With L1, a small C leaves no weights at all and the cost is flat.
            let mut empty = direction > 0 && best.start.weights.iter().all(|&weight| weight == 0.0);
            while (best_cost_step == edge
                || loss.alpha() == Some(Alpha::ONE) && plain_step == edge
                || empty)
                && (edge + direction).abs() <= FARTHEST_STEP
            {
                edge += direction;
                self.leader = Some(best.clone());
                let moving: &mut CrossFit = walker.get_or_insert_with(|| path.clone());
                let trial = self.try_setting(loss, edge, moving)?;
                empty &= trial.start.weights.iter().all(|&weight| weight == 0.0);
                if self.note_baseline(&trial) {
                    plain_step = edge;
                }
                if trial.cost < best.cost {
                    (best, best_cost_step) = (trial, edge);
                    path.clone_from(moving);
                }
            }
        }
        self.leader = None;
        Ok(best)
    }

    /// Keeps `trial` as the baseline if it is the best logistic regression so far.
    fn note_baseline(&mut self, trial: &Trial) -> bool {
        let better = trial.loss.alpha() == Some(Alpha::ONE)
            && self
                .baseline
                .as_ref()
                .is_none_or(|baseline| trial.plain_cost < baseline.plain_cost);
        if better {
            self.baseline = Some(trial.clone());
        }
        better
    }

    fn c_at(&self, step: i32) -> f64 {
        self.first_c * 10f64.powf(f64::from(step) / 2.0)
    }

    fn try_setting(&mut self, loss: &Loss, step: i32, path: &mut CrossFit<'p>) -> Result<Trial> {
        let c = self.c_at(step);
        let mut settings = self.trainer.settings(loss, c * self.fold_factor);
        settings.tol = settings.tol.max(knob("FOLDTOL", 1e-4));
        let t0 = std::time::Instant::now();
        let solutions = path.solve(&settings)?;
        let t1 = t0.elapsed();
        let passes = solutions.iter().map(|s| s.summary.passes).max();
        let start = mean_model(&solutions);

        let kept = [&self.baseline, &self.champion, &self.leader];
        let slot = (0..SLOTS)
            .find(|&slot| {
                kept.iter()
                    .copied()
                    .flatten()
                    .all(|trial| trial.slot != slot)
            })
            .unwrap_or(0);
        self.request(&Request::Score {
            slot,
            single: self.problem.precision(settings.tol, solutions.len()) == Precision::Single,
            models: solutions
                .into_iter()
                .map(|solution| solution.model)
                .collect(),
            learnable: self.census.learnable.clone(),
        })?;
        let own = Link::of_loss(&*settings.loss, self.census.classes());
        // A balanced model's own link assumes equal priors, and the labels are judged with theirs.
        let own = if self.trainer.setup.balanced {
            own.and_then(|link| link.with_odds(&self.census.smoothed_counts()))
        } else {
            own
        };
        let calibration = Calibration::from_sums(&Slot { search: self, slot }, &self.census, own)?;

        let prior = (f64::from(step) / STEP_DEVIATION).powi(2) / 2.0;
        let plain_cost = prior
            + calibration
                .own
                .as_ref()
                .map_or(f64::INFINITY, |(_, cost)| *cost);
        let criterion =
            calibration.cost() / (self.census.weight() * self.census.evidence_per_weight());
        if knob("TRACE", 0.0) > 0.0 {
            eprintln!(
                "a {:?} step {step} c {c:.4} passes {passes:?} {t1:.1?} link {:.1?} plain {plain_cost:.1} {:.1?} {:.3?}",
                loss.alpha().map(Alpha::get),
                t0.elapsed() - t1,
                calibration.fits.iter().map(|f| f.cost).collect::<Vec<_>>(),
                &calibration.fits.last().unwrap().model.rates[..2]
            );
        }
        self.candidates.push(Candidate {
            alpha: loss.alpha().map(Alpha::get),
            c,
            criterion,
            chosen: false,
        });
        Ok(Trial {
            loss: loss.clone(),
            step,
            slot,
            start,
            cost: prior + calibration.cost(),
            plain_cost,
            calibration,
        })
    }

    fn request(&self, request: &Request) -> Result<Vec<f64>> {
        self.ask.borrow_mut()(request)
    }

    fn compare(&self, trial: &Trial, other: &Trial, other_link: Link) -> Result<Comparison> {
        let sums = self.request(&Request::Compare([
            (other.slot, other_link),
            (trial.slot, trial.calibration.link(Reading::default())?),
        ]))?;
        Ok(Comparison::from_sums(
            &sums,
            &self.census,
            self.c_at(other.step),
        ))
    }

    /// Whether `trial` costs less than `other` by a standard error of their difference.
    fn clearly_better(&self, trial: &Trial, other: &Trial) -> Result<bool> {
        let gain = self
            .compare(trial, other, other.calibration.link(Reading::default())?)?
            .log_loss_gain;
        let error = (gain.high - gain.value) / Z_95
            * self.census.weight()
            * self.census.evidence_per_weight();
        Ok(other.cost - trial.cost > knob("Z", 1.0) * error)
    }

    fn conclude(&mut self, chosen: Trial) -> Result<Choice> {
        let baseline = self.baseline.as_ref().filter(|_| self.trainer.compares());
        let plain =
            baseline.and_then(|baseline| Some((baseline, baseline.calibration.own.clone()?.0)));
        let comparison = plain
            .map(|(baseline, link)| self.compare(&chosen, baseline, link))
            .transpose()?;
        let (alpha, c) = (chosen.loss.alpha().map(Alpha::get), self.c_at(chosen.step));
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates
            .iter_mut()
            .for_each(|candidate| candidate.chosen = (candidate.alpha, candidate.c) == (alpha, c));
        candidates.sort_by(|a, b| {
            a.alpha
                .unwrap_or(0.0)
                .total_cmp(&b.alpha.unwrap_or(0.0))
                .then(a.c.total_cmp(&b.c))
        });
        Ok(Choice {
            loss: chosen.loss,
            c,
            start: chosen.start,
            slot: chosen.slot,
            calibration: chosen.calibration,
            candidates,
            comparison,
        })
    }
}

struct Slot<'s, 'a, 'p> {
    search: &'s Search<'a, 'p>,
    slot: usize,
}

impl ScoreSums for Slot<'_, '_, '_> {
    fn sum(&self, query: &ScoreQuery) -> Result<Vec<f64>> {
        self.search
            .request(&Request::Sums(self.slot, query.clone()))
    }
}

/// A half decade at which the penalty is firm but not stifling, whatever the units of the columns and weights.
fn first_c(problem: &Problem, census: &Census, l1_ratio: f64) -> f64 {
    let deviations = problem.standard_deviations();
    let mut variances: Vec<f64> = deviations
        .iter()
        .zip(problem.scales())
        .map(|(deviation, scale)| (deviation / scale).powi(2))
        .filter(|&variance| variance > 0.0)
        .collect();
    if variances.is_empty() {
        return 1.0;
    }
    let middle = (variances.len() - 1) / 2;
    let median = *variances.select_nth_unstable_by(middle, f64::total_cmp).1;
    // Capped, so that one column in huge units does not stifle the others.
    let row_variance: f64 = variances
        .iter()
        .map(|variance| variance.min(20.0 * median))
        .sum();
    let observations = census.weight() * census.evidence_per_weight();
    let for_l2 = knob("FIRST", 0.5) / row_variance;
    // An L1 penalty of 1/C just silences a column whose gradient is noise.
    let for_l1 = (variances.len() as f64 / (row_variance * observations)).sqrt();
    let c = census.evidence_per_weight() * ((1.0 - l1_ratio) * for_l2 + l1_ratio * for_l1);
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
