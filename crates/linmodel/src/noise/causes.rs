//! Whether labels that defy near-certain scores are flips, or right labels in the model's blind spots.
//!
//! Both make the same plateau, so only priors can tell them apart. A flip rate is equally likely to be anything that
//! leaves the right label the commonest. Blind spots are small where the model admits little overlap. One rate that fits
//! all classes is taken for flips. Unequal rates are all flips, or, as likely, each has a cause of its own. A class's
//! odds of flips are then in proportion to its size, since right labels have their plateaus in rare classes.

use std::f64::consts::LN_2;

use alpha_loss::{sigmoid, softplus};

use super::fitted::Fitted;
use super::model::Flips;
use super::priors::{causes as prior, link};
use crate::data::ClassCounts;

/// Means over a rate's posterior take this many points either side of the estimate, this many standard errors apart.
const POINTS: i32 = 12;
const SPACING: f64 = 0.25;
/// Keeps the density of blind spots finite where the scores separate the classes.
const LEAST_BLIND_SPOTS: f64 = 1e-4;

/// One noise model as an account of the labels.
#[derive(Clone, Debug)]
pub(crate) struct Account {
    /// Its posterior probability.
    pub(super) chance: f64,
    /// For each class, the chance that its fitted rate is of flips.
    pub(super) trust: Vec<f64>,
}

/// Each class's odds that a rate of its own is of flips: its size over the mean size.
pub(super) fn odds_by_size(class_counts: &ClassCounts) -> Vec<f64> {
    let counts = class_counts.smoothed_counts();
    let mean = counts.iter().sum::<f64>() / counts.len() as f64;
    counts.iter().map(|count| count / mean).collect()
}

/// An account for each of the `fits`, given each class's `odds` of flips. What their chances leave is that of the
/// scores being useless, which is as likely beforehand as flips. Such scores would otherwise fit "one true class,
/// and the rest are flips".
pub(super) fn weigh(fits: &[Fitted], class_counts: &ClassCounts, odds: &[f64]) -> Vec<Account> {
    let costs: Vec<_> = fits.iter().map(|fit| cost_and_trust(fit, odds)).collect();
    let useless = class_counts.entropy();
    let least = costs.iter().fold(useless, |least, (cost, _)| least.min(*cost));
    let support = |cost: f64| (least - cost).exp();
    let total = support(useless) + costs.iter().map(|(cost, _)| support(*cost)).sum::<f64>();
    costs
        .into_iter()
        .map(|(cost, trust)| Account { chance: support(cost) / total, trust })
        .collect()
}

/// The cost of a fit once the link's prior on its rates is exchanged for those of the two causes.
fn cost_and_trust(fit: &Fitted, odds_of_flips: &[f64]) -> (f64, Vec<f64>) {
    let mut trust = vec![1.0; odds_of_flips.len()];
    let cost = match fit.model.flips {
        _ if !fit.cost.is_finite() => f64::INFINITY,
        Flips::None => fit.cost + prior::FOR_FLIPS,
        Flips::Shared => fit.cost - support_for_flips(fit, 0).ln(),
        flips => {
            // The logarithms of two Bayes factors.
            let (mut all_flips, mut own_causes) = (0.0, 0.0);
            for class in (0..trust.len()).filter(|&class| flips.rate_of(class).is_some()) {
                let (support, odds) = (support_for_flips(fit, class), odds_of_flips[class]);
                let either = odds * support + support_for_blind_spots(fit, class);
                trust[class] = odds * support / either;
                all_flips += support.ln();
                own_causes += (either / (odds + 1.0)).ln();
            }
            let mut support = own_causes;
            if flips == Flips::PerClass {
                let chance = sigmoid(all_flips - own_causes);
                trust.iter_mut().for_each(|trust| *trust += chance * (1.0 - *trust));
                support += softplus(all_flips - own_causes) - LN_2;
            }
            fit.cost + prior::FOR_SHARED_RATE - support
        }
    };
    (cost, trust)
}

fn support_for_flips(fit: &Fitted, class: usize) -> f64 {
    let limit = fit.model.rate_limit(class);
    support(fit, class, |rate| f64::from(rate < limit) / limit)
}

fn support_for_blind_spots(fit: &Fitted, class: usize) -> f64 {
    let mean = prior::BLIND_SPOTS * fit.overlaps[class] + LEAST_BLIND_SPOTS;
    support(fit, class, |rate| (-rate / mean).exp() / mean)
}

/// The Bayes factor of a prior `density` on a class's rate, against the prior under which it was fitted.
fn support(fit: &Fitted, class: usize, density: impl Fn(f64) -> f64) -> f64 {
    let (mut sum, mut total) = (0.0, 0.0);
    for errors in (-POINTS..=POINTS).map(|point| SPACING * f64::from(point)) {
        let (rate, weight) = (fit.rate_at(class, errors), (-errors * errors / 2.0).exp());
        let fitted_under = link::RATE * (1.0 - rate).powf(link::RATE - 1.0);
        sum += weight * density(rate) / fitted_under.max(f64::EPSILON);
        total += weight;
    }
    (sum / total).max(f64::MIN_POSITIVE.sqrt())
}
