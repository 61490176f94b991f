//! Picks the features that move the scores most.

use std::collections::BTreeMap;

use datasets::Encoding;
use linmodel::LinearModel;
use linmodel::boost::{Stumps, Trees, Variable};

use crate::Effect;
use crate::model::columns_of;

const MOST: usize = 20;

pub(super) fn of_linear(model: &LinearModel, deviations: &[f64]) -> Vec<Effect> {
    let many_classes = model.weights.nrows() > 1;
    let effect = |(feature, deviation): (usize, &f64)| {
        let weights = model.weights.column(feature).into_iter().enumerate();
        let (class, weight) = weights.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
        Some(Effect { feature, effect: weight * deviation, class: many_classes.then_some(class) })
    };
    strongest(deviations.iter().enumerate().filter_map(effect))
}

pub(super) fn of_stumps(stumps: &Stumps) -> Vec<Effect> {
    strongest(stumps.steps().iter().map(|steps| classless(steps.column, steps.range())))
}

pub(super) fn of_trees(trees: &Trees, encoding: &Encoding) -> Vec<Effect> {
    let starts: Vec<usize> = columns_of(encoding).map(|(_, features)| features.start).collect();
    let mut shares = BTreeMap::new();
    for (variable, &share) in trees.variables().iter().zip(trees.importances()) {
        let mut feature = variable.column();
        // A category of many levels is several variables.
        if let Variable::Category { .. } = variable {
            feature = starts[starts.partition_point(|&start| start <= feature) - 1];
        }
        *shares.entry(feature).or_insert(0.0) += f64::from(share);
    }
    strongest(shares.into_iter().map(|(feature, share)| classless(feature, share)))
}

pub(super) fn of_ranker(weights: &[f64], strengths: &[f64]) -> Vec<Effect> {
    let effects =
        weights.iter().zip(strengths).map(|(&weight, strength)| strength.copysign(weight));
    strongest(effects.enumerate().map(|(feature, effect)| classless(feature, effect)))
}

fn classless(feature: usize, effect: f64) -> Effect {
    Effect { feature, effect, class: None }
}

fn strongest(effects: impl Iterator<Item = Effect>) -> Vec<Effect> {
    let mut leaders: Vec<Effect> = Vec::with_capacity(MOST + 1);
    for next in effects.filter(|next| next.effect.is_normal()) {
        let leads = |leader: &Effect| leader.effect.abs() >= next.effect.abs();
        if !leaders.get(MOST - 1).is_some_and(leads) {
            leaders.insert(leaders.partition_point(leads), next);
            leaders.truncate(MOST);
        }
    }
    leaders
}
