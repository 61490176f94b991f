//! Whether labels that defy near-certain scores are flips, or right labels in the model's blind spots.
//!
//! Both make the same plateau, so only priors can tell them apart. A flip rate is equally likely to be anything that
//! leaves the right label the commonest. Blind spots are small where the model admits little overlap. One rate that fits
//! all classes is taken for flips. Unequal rates are all flips, or, as likely, each has a cause of its own. A class's
//! odds of flips are then in proportion to its size, since right labels have their plateaus in rare classes.

use alpha_loss::{logit, sigmoid, softplus};

use super::fitted::Fitted;
use super::model::Flips;
use super::priors::{causes as prior, link};
use crate::data::ClassCounts;
use crate::linalg::argmax;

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

/// What is believed of unequal rates before any label is seen.
pub(super) struct Causes {
    /// The chance that flips cause them all.
    all_flips: f64,
    /// Otherwise, each class's odds that flips cause its own.
    odds: Vec<f64>,
}

impl Causes {
    pub(super) fn of_audit(class_counts: &ClassCounts) -> Self {
        let counts = class_counts.smoothed_counts();
        let mean = counts.iter().sum::<f64>() / counts.len() as f64;
        let odds = counts.iter().map(|count| count / mean).collect();
        Self { all_flips: prior::ALL_FLIPS, odds }
    }

    /// For moving a boundary. A line has large blind spots in a rare class, beside any flips, so the flips of just
    /// one other class must not vouch for the whole rate.
    pub(super) fn of_line(class_counts: &ClassCounts) -> Self {
        let all_flips = if class_counts.classes() == 2 { 0.0 } else { prior::ALL_FLIPS };
        Self { all_flips, ..Self::of_audit(class_counts) }
    }

    /// The same for a model that can bend to a rare class.
    pub(super) fn of_booster(class_counts: &ClassCounts) -> Self {
        Self {
            all_flips: prior::ALL_FLIPS,
            odds: vec![prior::BOOSTER_ODDS; class_counts.classes()],
        }
    }
}

/// An account for each of the `fits`. What their chances leave is that of the scores being useless, which is as
/// likely beforehand as flips. Such scores would otherwise fit "one true class, and the rest are flips".
pub(super) fn weigh(fits: &[Fitted], class_counts: &ClassCounts, causes: &Causes) -> Vec<Account> {
    let costs: Vec<_> = fits.iter().map(|fit| cost_and_trust(fit, causes)).collect();
    let useless = class_counts.entropy();
    let least = costs.iter().fold(useless, |least, (cost, _)| least.min(*cost));
    let support = |cost: f64| (least - cost).exp();
    let total = support(useless) + costs.iter().map(|(cost, _)| support(*cost)).sum::<f64>();
    costs
        .into_iter()
        .map(|(cost, trust)| Account { chance: support(cost) / total, trust })
        .collect()
}

/// The place of the likeliest account, unless that is that nothing is flipped or that the scores are useless.
pub(super) fn likeliest_flips(accounts: &[Account]) -> Option<usize> {
    let chances = || accounts.iter().map(|account| &account.chance);
    let (best, useless) = (argmax(chances()), 1.0 - chances().sum::<f64>());
    (best > 0 && accounts[best].chance > useless).then_some(best)
}

/// The cost of a fit once the link's prior on its rates is exchanged for those of the two causes.
fn cost_and_trust(fit: &Fitted, causes: &Causes) -> (f64, Vec<f64>) {
    let mut trust = vec![1.0; causes.odds.len()];
    let cost = match fit.model.flips {
        _ if !fit.cost.is_finite() => f64::INFINITY,
        Flips::None => fit.cost + prior::FOR_FLIPS,
        Flips::Shared => fit.cost - support_for_flips(fit, 0).ln(),
        flips => {
            // The logarithms of two Bayes factors.
            let (mut all_flips, mut own_causes) = (0.0, 0.0);
            for class in (0..trust.len()).filter(|&class| flips.rate_of(class).is_some()) {
                let (support, odds) = (support_for_flips(fit, class), causes.odds[class]);
                let either = odds * support + support_for_blind_spots(fit, class);
                trust[class] = odds * support / either;
                all_flips += support.ln();
                own_causes += (either / (odds + 1.0)).ln();
            }
            let mut support = own_causes;
            if flips == Flips::PerClass {
                let log_odds = logit(causes.all_flips) + all_flips - own_causes;
                let chance = sigmoid(log_odds);
                trust.iter_mut().for_each(|trust| *trust += chance * (1.0 - *trust));
                support += softplus(log_odds) + (1.0 - causes.all_flips).ln();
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
