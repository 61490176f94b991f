//! Fits one flip model by Newton's method, under weak priors that also say how well the data supports it.

use std::f64::consts::TAU;

use alpha_loss::{logit, sigmoid, softplus};
use ndarray::{Array2, Axis};

use super::derivatives::{Derivatives, Layout};
use super::fitted::Fitted;
use super::hessian::Factor;
use super::location::Location;
use super::model::{Flips, MOST_PAIRED, NoiseModel};
use super::priors::link as prior;
use super::sums::ScoreSource;
use crate::data::ClassCounts;
use crate::error::Result;
use crate::linalg::kernel::vector::dot;

const FIRST_RATE: f64 = 0.08;
const MAX_STEPS: usize = 60;
const MAX_HALVINGS: usize = 8;
const LONGEST_STEP: f64 = 2.0;
/// Over a step this short the quadratic model is exact enough to go unchecked.
const SHORT_STEP: f64 = 0.02;
/// In nats, for each class after the first, up to [`MOST_PAIRED`].
const TOLERANCE: f64 = 0.01;
/// A step that gains this share of the tolerance for each parameter is the last.
const CRAWL: f64 = 0.05;

/// A model with the negative log-posterior and its derivatives, by the rates' logits, `ln scale` and the offsets.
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
            scale: prior::LOGIT_SPREAD / self.location.spread,
            centres: self.location.centres.clone(),
            offsets: log_weights.iter().map(|log_weight| log_weight - mean).collect(),
            rates: vec![0.0; classes],
            destinations: None,
        }
    }

    pub(super) fn fit(&self, flips: Flips, start: &NoiseModel) -> Result<Fitted> {
        let guess = self.first_guess();
        let mut model = NoiseModel { flips, ..start.clone() };
        let classes = start.classes();
        if matches!(flips, Flips::Only(_) | Flips::PerClass) && classes > 2 {
            let even = || (1.0 - Array2::<f64>::eye(classes)) / (classes - 1) as f64;
            model.destinations.get_or_insert_with(even);
        }
        let learns_destinations = model.destinations.is_some();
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
        let mut curvature = point.at.hessian.factorise();
        let parameters = flips.parameters(classes) as f64;
        let mut last_gain = f64::INFINITY;
        for _ in 0..MAX_STEPS {
            let Some(factor) = &curvature else { break };
            let gradient = point.at.gradient.to_vec();
            let step = factor.solve(&gradient);
            let gain = dot(&step, &gradient) / 2.0;
            let negligible = (TOLERANCE * parameters).max(1e-5 * point.at.value);
            if !learns_destinations || last_gain < negligible {
                if step.iter().all(|change| change.abs() < SHORT_STEP) {
                    point.model = moved(&point.model, &step, 1.0);
                    point.at.value -= gain;
                    break;
                }
                if gain < TOLERANCE * (classes.min(MOST_PAIRED) - 1) as f64 {
                    break;
                }
            }
            let Some(next) = self.descend(&point, &step, &guess)? else {
                break;
            };
            last_gain = point.at.value - next.at.value;
            point = next;
            curvature = point.at.hessian.factorise();
            // The rates of many small classes crawl, for gains that are nothing beside their price.
            if learns_destinations && last_gain < CRAWL * TOLERANCE * parameters {
                break;
            }
        }
        Ok(conclude(point, curvature))
    }

    /// The first point along `step`, halving it, that is lower.
    fn descend(&self, from: &Point, step: &[f64], guess: &NoiseModel) -> Result<Option<Point>> {
        let before_offsets = &step[..Layout::of(&from.model).offsets];
        let longest = before_offsets.iter().fold(0.0, |most, change| change.abs().max(most));
        let mut length = (LONGEST_STEP / longest).min(1.0);
        for _ in 0..MAX_HALVINGS {
            let mut model = moved(&from.model, step, length);
            if let Some(destinations) = &mut model.destinations {
                let counts = destination_counts(&from.at.pairs);
                *destinations = &counts / &counts.sum_axis(Axis(0));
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
        let raw = self.sums.total(model.clone())?.times(self.class_counts.evidence_per_weight());
        let mut at = by_logits(&model, raw);
        let (classes, layout) = (model.classes(), Layout::of(&model));

        let mut add_normal = |index: usize, distance: f64, deviation: f64| {
            at.value += (distance / deviation).powi(2) / 2.0 + deviation.ln() + TAU.ln() / 2.0;
            at.gradient[index] += distance / deviation.powi(2);
            *at.hessian.at(index, index) += deviation.powi(-2);
        };
        add_normal(layout.scale, (model.scale / guess.scale).ln(), prior::LOG_SCALE_DEVIATION);
        for class in 0..classes {
            // Nothing speaks for a class that is left out of the sums, so the prior must hold its offset.
            let deviation =
                if self.class_counts.learnable[class] { prior::OFFSET_DEVIATION } else { 0.1 };
            add_normal(
                layout.offsets + class,
                model.offsets[class] - guess.offsets[class],
                deviation,
            );
        }
        for (index, rate) in model.free_rates().enumerate() {
            at.value +=
                softplus(-logit(rate)) + prior::RATE * softplus(logit(rate)) - prior::RATE.ln();
            at.gradient[index] += (1.0 + prior::RATE) * rate - 1.0;
            *at.hessian.at(index, index) += (1.0 + prior::RATE) * rate * (1.0 - rate);
        }
        if let Some(destinations) = &model.destinations {
            let shares = destinations.iter().filter(|&&share| share > 0.0);
            at.value -= prior::DESTINATION
                * shares.map(|share| (share * (classes - 1) as f64).ln()).sum::<f64>();
        }
        Ok(Point { model, at })
    }
}

/// The model after going `length` of the way against `step`.
fn moved(model: &NoiseModel, step: &[f64], length: f64) -> NoiseModel {
    let (mut model, layout) = (model.clone(), Layout::of(model));
    model.scale *= (-length * step[layout.scale]).exp();
    for class in 0..model.classes() {
        model.offsets[class] -= length * step[layout.offsets + class];
        if let Some(rate) = model.flips.rate_of(class) {
            model.rates[class] = sigmoid(logit(model.rates[class]) - length * step[rate]);
        }
    }
    model
}

/// The expected flips of each class to each other label, with the prior's added: one step of EM.
fn destination_counts(pairs: &Array2<f64>) -> Array2<f64> {
    let mut counts = pairs + prior::DESTINATION;
    counts.diag_mut().fill(0.0);
    counts
}

/// The chain rule from the rates to their logits.
fn by_logits(model: &NoiseModel, mut at: Derivatives) -> Derivatives {
    for (index, rate) in model.free_rates().enumerate() {
        let slope = rate * (1.0 - rate);
        at.hessian.scale(index, slope);
        at.gradient[index] *= slope;
        *at.hessian.at(index, index) += (1.0 - 2.0 * rate) * at.gradient[index];
    }
    at
}

fn conclude(Point { model, at }: Point, curvature: Option<Factor>) -> Fitted {
    let (class_sizes, overlaps) = (at.chances.to_vec(), at.overlaps());
    let Derivatives { value, pairs, .. } = at;
    let rates = model.flips.rates(model.classes());
    let Some(factor) = curvature else {
        let rate_errors = vec![f64::INFINITY; rates];
        return Fitted { model, cost: f64::INFINITY, rate_errors, class_sizes, overlaps };
    };
    // The floor keeps a nearly singular Hessian from passing for a posterior wider than the prior.
    let price = |pivot: f64| pivot.max(prior::OFFSET_DEVIATION.recip()).ln() - TAU.ln() / 2.0;
    let mut cost = value + factor.pivots().map(price).sum::<f64>();
    let growth = |count: f64| (count / prior::DESTINATION).ln() / 2.0;
    for counts in destination_counts(&pairs).columns() {
        cost +=
            counts.iter().filter(|&&count| count > 0.0).map(|&count| growth(count)).sum::<f64>();
        cost -= growth(counts.sum() / (model.classes() - 1) as f64);
    }
    let rate_errors = factor.variances(rates).into_iter().map(f64::sqrt).collect();
    Fitted { model, cost, rate_errors, class_sizes, overlaps }
}
