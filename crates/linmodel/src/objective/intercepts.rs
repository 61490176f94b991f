//! How far the intercepts of a good model can go, which the duality gap needs to know.
//!
//! A convex loss of a class's mean row is at most the class's mean loss. So in a model that is no
//! worse than the present one, the margin of that mean row is not far below 0. The mean row in turn
//! lies within `√(all weight / the class's weight)` deviations of the centre of each column.

use super::statistics::DataStatistics;
use crate::solver::InterceptBound;

/// For outputs whose `intercepts` have these `slopes`. `most_shortfall` bounds the weighted sum of
/// any class's margins below 0, in the units of the classes' balanced weights.
pub(super) fn of_classifier(
    statistics: &DataStatistics,
    is_softmax: bool,
    intercepts: &[f64],
    slopes: &[f64],
    most_shortfall: f64,
) -> InterceptBound {
    let DataStatistics { class_weights: weights, class_factors: factors, space, .. } = statistics;
    let mut by_weight: Vec<_> = (0..weights.len()).collect();
    by_weight.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let mut bound = InterceptBound { gain: 0.0, uncertainties: vec![0.0; slopes.len()] };
    let (mut steepest, mut lowered) = (0.0_f64, 0.0);
    for (output, (&slope, intercept)) in slopes.iter().zip(intercepts).enumerate() {
        let own = if slopes.len() == 1 { 1 } else { output };
        if weights[own] == 0.0 {
            // A class without rows has no best intercept, and its share of the loss is its slope.
            bound.gain += slope.abs();
            continue;
        }
        bound.gain += slope * intercept;
        // Its own class resists a lower intercept, and any other class a higher one.
        let class = match slope > 0.0 {
            true => own,
            false if is_softmax => {
                lowered -= slope;
                continue;
            }
            false => by_weight[usize::from(by_weight[0] == own)],
        };
        bound.uncertainties[output] = slope.abs() * (space.moments.weight / weights[class]).sqrt();
        steepest = steepest.max(slope.abs() / (weights[class] * factors[class]));
    }
    bound.gain += steepest * most_shortfall;
    if is_softmax {
        // A margin is a difference of two scores, so the other outputs share the uncertainty.
        let total: f64 = bound.uncertainties.iter().sum();
        for (output, &slope) in slopes.iter().enumerate() {
            if slope < 0.0 && weights[output] > 0.0 {
                bound.uncertainties[output] = total * -slope / lowered;
            }
        }
    }
    bound
}

/// The best intercept gives the mean row the mean target.
pub(super) fn of_regression(mean_target: f64, intercept: f64, slope: f64) -> InterceptBound {
    InterceptBound { gain: slope * (intercept - mean_target), uncertainties: vec![slope.abs()] }
}
