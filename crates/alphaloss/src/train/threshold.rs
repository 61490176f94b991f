//! Chooses the threshold between two classes on out-of-fold probabilities.

use linmodel::Labels;
use linmodel::metrics::{Goal, OperatingPoint, operating_points};
use ndarray::{Axis, concatenate};

use super::Fit;
use crate::{Error, Result};

/// Saves the threshold in the model, and what it achieved in the summary.
pub(super) fn choose(fit: &mut Fit, labels: &Labels<'_>, goal: Goal) -> Result<()> {
    let points = out_of_fold_points(fit, labels)?;
    let highest = points.iter().filter_map(|point| point.precision).reduce(f64::max);
    let point = goal.best(&points).ok_or(match (goal, highest) {
        (Goal::Precision(wanted), Some(highest)) => Error::PrecisionOutOfReach { wanted, highest },
        _ => linmodel::Error::TooFewToCrossValidate.into(),
    })?;
    fit.model.set_threshold(point.threshold, goal);
    fit.summary.threshold = Some(point);
    Ok(())
}

fn out_of_fold_points(fit: &Fit, labels: &Labels<'_>) -> Result<Vec<OperatingPoint>> {
    let Some(held_out) = &fit.out_of_fold else { return Ok(Vec::new()) };
    let probabilities = fit.model.link()?.probabilities(held_out.scores.view())?;
    let (positive, weights) = (probabilities.column(1), held_out.weights.as_deref());
    let Some(issues) = fit.issues.as_ref().filter(|_| fit.model.training().denoise) else {
        return Ok(operating_points(&held_out.held_out(labels)?, positive)?);
    };
    // The decisions are about the true classes, so each row counts for both by their chances.
    let (given, p_wrong) = (labels.ids().iter(), issues.p_wrong.iter());
    let ids: Vec<u32> = given.clone().copied().chain(given.map(|id| 1 - id)).collect();
    let chances = p_wrong.clone().map(|wrong| 1.0 - wrong).chain(p_wrong.copied());
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row % weights.len()]);
    let weights: Vec<f64> = chances.enumerate().map(|(row, chance)| chance * weight(row)).collect();
    let twice = concatenate![Axis(0), positive, positive];
    Ok(operating_points(&Labels::new(&ids, 2, Some(&weights))?, twice.view())?)
}
