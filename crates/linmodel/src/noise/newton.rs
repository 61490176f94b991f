//! Fits one flip model by Newton's method, under weak priors that also say how well the data supports it.

use std::f64::consts::TAU;

use alpha_loss::{logit, sigmoid, softplus};
use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Mat, Side};
use ndarray::{Array1, Array2};

use super::derivatives::Derivatives;
use super::fitted::Fitted;
use super::location::Location;
use super::model::{Flips, NoiseModel};
use super::sums::ScoreSource;
use crate::data::ClassCounts;
use crate::error::Result;

/// The prior on `ln(scale * spread)` is normal. It keeps the scale finite when scores separate the classes.
const TYPICAL_LOGIT_SPREAD: f64 = 2.0;
const LOG_SCALE_DEVIATION: f64 = 1.0;
/// The prior on an offset is normal, about the logarithm of the class's share.
const OFFSET_DEVIATION: f64 = 2.5;
/// The prior on a flip rate is Beta(1, this).
const RATE_PRIOR: f64 = 3.0;
/// The prior on the destinations of a class's flips is Dirichlet, with this count for each.
const DESTINATION_PRIOR: f64 = 0.5;

const FIRST_RATE: f64 = 0.08;
const MAX_STEPS: usize = 60;
const MAX_HALVINGS: usize = 8;
const LONGEST_STEP: f64 = 2.0;
/// Over a step this short the quadratic model is exact enough to go unchecked.
const SHORT_STEP: f64 = 0.02;
/// In nats, for each class after the first.
const TOLERANCE: f64 = 0.01;
/// A step that gains this share of the tolerance for each parameter is the last.
const CRAWL: f64 = 0.05;

/// A model with the negative log-posterior and its derivatives, by `ln scale`, the offsets and the rates' logits.
struct Point {
    model: NoiseModel,
    at: Derivatives,
}

pub(super) struct Fitter<'a> {
    pub(super) sums: &'a dyn ScoreSource,
    pub(super) class_counts: &'a ClassCounts,
    pub(super) location: &'a Location,
}

impl Fitter<'_> {
    /// The model that the priors favour.
    pub(super) fn first_guess(&self) -> NoiseModel {
        let classes = self.class_counts.classes();
        let log_weights: Vec<f64> =
            self.class_counts.smoothed_counts().into_iter().map(f64::ln).collect();
        let mean = log_weights.iter().sum::<f64>() / classes as f64;
        NoiseModel {
            flips: Flips::None,
            scale: TYPICAL_LOGIT_SPREAD / self.location.spread,
            centres: self.location.centres.clone(),
            offsets: log_weights.iter().map(|log_weight| log_weight - mean).collect(),
            rates: vec![0.0; classes],
            destinations: (1.0 - Array2::<f64>::eye(classes)) / (classes - 1) as f64,
        }
    }

    pub(super) fn fit(&self, flips: Flips, start: &NoiseModel) -> Result<Fitted> {
        let guess = self.first_guess();
        let mut model = NoiseModel { flips, ..start.clone() };
        let highest = start.rates.iter().copied().fold(0.0, f64::max);
        for (class, rate) in model.rates.iter_mut().enumerate() {
            *rate = match flips.rate_of(class) {
                None => 0.0,
                Some(_) if *rate > 0.0 => *rate,
                Some(_) if highest > 0.0 => highest.min(FIRST_RATE) / 2.0,
                Some(_) => FIRST_RATE,
            };
        }
        let mut point = self.evaluate(model, &guess)?;
        let mut curvature = factorise(&point.at.hessian);
        let parameters = flips.parameters(start.classes()) as f64;
        let mut last_gain = f64::INFINITY;
        for _ in 0..MAX_STEPS {
            let Some(factor) = &curvature else { break };
            let solved = factor
                .solve(Mat::from_fn(point.at.gradient.len(), 1, |i, _| -point.at.gradient[i]));
            let step: Array1<f64> = solved.col(0).iter().copied().collect();
            let gain = -step.dot(&point.at.gradient) / 2.0;
            let negligible = (TOLERANCE * parameters).max(1e-5 * point.at.value);
            if !learns_destinations(&point.model) || last_gain < negligible {
                if step.iter().all(|change| change.abs() < SHORT_STEP) {
                    point.model = moved(&point.model, &step, 1.0);
                    point.at.value -= gain;
                    break;
                }
                if gain < TOLERANCE * (point.model.classes() - 1) as f64 {
                    break;
                }
            }
            let Some(next) = self.descend(&point, &step, &guess)? else {
                break;
            };
            last_gain = point.at.value - next.at.value;
            point = next;
            curvature = factorise(&point.at.hessian);
            // The rates of many small classes crawl, for gains that are nothing beside their price.
            if learns_destinations(&point.model) && last_gain < CRAWL * TOLERANCE * parameters {
                break;
            }
        }
        Ok(conclude(point, curvature))
    }

    /// The first point along `step`, halving it, that is lower.
    fn descend(
        &self,
        from: &Point,
        step: &Array1<f64>,
        guess: &NoiseModel,
    ) -> Result<Option<Point>> {
        let classes = from.model.classes();
        let longest = step
            .iter()
            .take(1)
            .chain(step.iter().skip(1 + classes))
            .fold(0.0, |most, change| change.abs().max(most));
        let mut length = (LONGEST_STEP / longest).min(1.0);
        for _ in 0..MAX_HALVINGS {
            let mut model = moved(&from.model, step, length);
            if learns_destinations(&model) {
                let counts = destination_counts(&from.at.pairs);
                model.destinations = &counts / &counts.sum_axis(ndarray::Axis(0));
            }
            let point = self.evaluate(model, guess)?;
            if point.at.value < from.at.value {
                return Ok(Some(point));
            }
            length /= 2.0;
        }
        Ok(None)
    }

    fn evaluate(&self, model: NoiseModel, guess: &NoiseModel) -> Result<Point> {
        let raw =
            self.sums.total(model.clone())?.completed(self.class_counts.evidence_per_weight());
        let mut at = by_logits(&model, raw);
        let classes = model.classes();

        let mut add_normal = |index: usize, distance: f64, deviation: f64| {
            at.value += (distance / deviation).powi(2) / 2.0 + deviation.ln() + TAU.ln() / 2.0;
            at.gradient[index] += distance / deviation.powi(2);
            at.hessian[[index, index]] += deviation.powi(-2);
        };
        add_normal(0, (model.scale / guess.scale).ln(), LOG_SCALE_DEVIATION);
        for class in 0..classes {
            // Nothing speaks for a class that is left out of the sums, so the prior must hold its offset.
            let deviation = if self.class_counts.learnable[class] { OFFSET_DEVIATION } else { 0.1 };
            add_normal(1 + class, model.offsets[class] - guess.offsets[class], deviation);
        }
        for (index, rate) in (1 + classes..).zip(model.free_rates()) {
            at.value +=
                softplus(-logit(rate)) + RATE_PRIOR * softplus(logit(rate)) - RATE_PRIOR.ln();
            at.gradient[index] += (1.0 + RATE_PRIOR) * rate - 1.0;
            at.hessian[[index, index]] += (1.0 + RATE_PRIOR) * rate * (1.0 - rate);
        }
        if learns_destinations(&model) {
            let shares = model.destinations.iter().filter(|&&share| share > 0.0);
            at.value -= DESTINATION_PRIOR
                * shares.map(|share| (share * (classes - 1) as f64).ln()).sum::<f64>();
        }
        Ok(Point { model, at })
    }
}

fn moved(model: &NoiseModel, step: &Array1<f64>, length: f64) -> NoiseModel {
    let (mut model, classes) = (model.clone(), model.classes());
    model.scale *= (length * step[0]).exp();
    for class in 0..classes {
        model.offsets[class] += length * step[1 + class];
        if let Some(rate) = model.flips.rate_of(class) {
            let change = length * step[1 + classes + rate];
            model.rates[class] = sigmoid(logit(model.rates[class]) + change);
        }
    }
    model
}

fn learns_destinations(model: &NoiseModel) -> bool {
    matches!(model.flips, Flips::Only(_) | Flips::PerClass) && model.classes() > 2
}

/// The expected flips of each class to each other label, with the prior's added: one step of EM.
fn destination_counts(pairs: &Array2<f64>) -> Array2<f64> {
    let mut counts = pairs + DESTINATION_PRIOR;
    counts.diag_mut().fill(0.0);
    counts
}

/// The chain rule from the rates to their logits.
fn by_logits(model: &NoiseModel, mut at: Derivatives) -> Derivatives {
    for (index, rate) in (1 + model.classes()..).zip(model.free_rates()) {
        let slope = rate * (1.0 - rate);
        at.hessian.row_mut(index).mapv_inplace(|entry| entry * slope);
        at.hessian.column_mut(index).mapv_inplace(|entry| entry * slope);
        at.gradient[index] *= slope;
        at.hessian[[index, index]] += (1.0 - 2.0 * rate) * at.gradient[index];
    }
    at
}

/// The Cholesky factor of the Hessian, shifted until it is safely positive definite.
fn factorise(hessian: &Array2<f64>) -> Option<Llt<f64>> {
    let shifted = |shift: f64| {
        Mat::from_fn(hessian.nrows(), hessian.ncols(), |i, j| {
            hessian[[i, j]] + shift * f64::from(i == j)
        })
        .llt(Side::Lower)
        .ok()
    };
    shifted(0.0).or_else(|| {
        let enough =
            (0..30).map(|power| 0.25 * 4f64.powi(power)).find(|&shift| shifted(shift).is_some())?;
        shifted(2.0 * enough)
    })
}

fn conclude(Point { model, at }: Point, curvature: Option<Llt<f64>>) -> Fitted {
    let true_counts = at.pairs.sum_axis(ndarray::Axis(0)).to_vec();
    let Some(factor) = curvature else {
        return Fitted {
            true_counts,
            cost: f64::INFINITY,
            errors: vec![f64::INFINITY; at.gradient.len()],
            model,
        };
    };
    // The floor keeps a nearly singular Hessian from passing for a posterior wider than the prior.
    let mut cost = at.value
        + factor
            .L()
            .diagonal()
            .column_vector()
            .iter()
            .map(|pivot| pivot.max(OFFSET_DEVIATION.recip()).ln() - TAU.ln() / 2.0)
            .sum::<f64>();
    if learns_destinations(&model) {
        let others = (model.classes() - 1) as f64;
        for counts in destination_counts(&at.pairs).columns() {
            let growth = |count: f64| (count / DESTINATION_PRIOR).ln() / 2.0;
            cost += counts
                .iter()
                .filter(|&&count| count > 0.0)
                .map(|&count| growth(count))
                .sum::<f64>();
            cost -= growth(counts.sum() / others);
        }
    }
    let covariance = factor.inverse();
    let errors = (0..covariance.nrows()).map(|index| covariance[(index, index)].sqrt()).collect();
    Fitted { model, cost, errors, true_counts }
}
