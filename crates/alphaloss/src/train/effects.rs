//! Picks the features that move the scores most.

use linmodel::LinearModel;
use linmodel::boost::{Stumps, Trees};

use crate::Effect;

const MOST: usize = 20;

pub(super) fn of_linear(model: &LinearModel, deviations: &[f64]) -> Vec<Effect> {
    let many_classes = model.weights.nrows() > 1;
    strongest(model.weights.columns().into_iter().zip(deviations).enumerate().filter_map(
        |(feature, (weights, deviation))| {
            let (class, weight) =
                weights.iter().enumerate().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
            Some(Effect {
                feature,
                effect: weight * deviation,
                class: many_classes.then_some(class),
            })
        },
    ))
}

pub(super) fn of_stumps(stumps: &Stumps) -> Vec<Effect> {
    strongest(stumps.steps().iter().map(|steps| Effect {
        feature: steps.column,
        effect: steps.range(),
        class: None,
    }))
}

pub(super) fn of_trees(trees: &Trees) -> Vec<Effect> {
    strongest(trees.variables().iter().zip(trees.importances()).map(|(variable, &share)| Effect {
        feature: variable.column(),
        effect: share.into(),
        class: None,
    }))
}

pub(super) fn of_ranker(weights: &[f64], strengths: &[f64]) -> Vec<Effect> {
    let effects =
        weights.iter().zip(strengths).map(|(&weight, strength)| strength.copysign(weight));
    strongest(effects.enumerate().map(|(feature, effect)| Effect { feature, effect, class: None }))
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
