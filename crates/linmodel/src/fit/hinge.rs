//! Reaches the hinge through ever narrower rounded corners.

use super::settings::Settings;
use crate::error::Result;
use crate::objective::RoundedHinge;
use crate::solver::{Stop, Summary};

const FIRST_WIDTH: f64 = 1.0;
const NARROWING: f64 = 4.0;
/// A stage's share of the tolerance.
const STAGE_SHARE: f64 = 0.2;
/// Narrower than this, rounding errors in the margins swamp the slopes.
const LEAST_WIDTH: f64 = 1e-9;
/// A mean loss this small is zero for all purposes.
const NEGLIGIBLE: f64 = 1e-12;
/// The least relative distance to the optimum that the widths above can certify.
const LEAST_TOL: f64 = 1e-9;

/// Minimises the hinge objective of `settings` by calling `stage`, which goes on from its last models,
/// with ever narrower corners.
///
/// The rounded optimum lies above the exact one and is convex in the width, so the line through two
/// of its values bounds the exact optimum from below.
pub(crate) fn narrow(
    settings: &Settings,
    mut stage: impl FnMut(&Settings) -> Result<Vec<Summary>>,
) -> Result<Vec<Summary>> {
    let tol = settings.tol.max(LEAST_TOL);
    let rounded = |width, tol| settings.with(RoundedHinge { width }, tol);
    let (mut width, mut gap) = (FIRST_WIDTH, 0.1_f64);
    let mut summaries = stage(&rounded(width, (gap / 30.0).max(tol * STAGE_SHARE)))?;
    let mut floors = vec![None; summaries.len()];
    while gap > 0.7 * tol && summaries.iter().all(|summary| summary.stop != Stop::IterationLimit) {
        if width < LEAST_WIDTH {
            summaries.iter_mut().for_each(|summary| summary.stop = Stop::Stalled);
            break;
        }
        width /= NARROWING;
        gap = (gap.min(0.1) / 100.0).max(tol * STAGE_SHARE);
        let narrower = stage(&rounded(width, gap))?;
        for ((summary, mut next), floor) in summaries.iter_mut().zip(narrower).zip(&mut floors) {
            // A stage that stalls in a narrow corner bounds nothing, but the last floor still holds.
            let floor = match *floor {
                Some(floor) if next.stop == Stop::Stalled => floor,
                _ => *floor.insert(
                    next.objective - (summary.objective - next.objective) / (NARROWING - 1.0),
                ),
            };
            let slack = (next.objective - floor) / next.objective.max(NEGLIGIBLE);
            if next.stop == Stop::Stalled && slack <= tol {
                next.stop = Stop::Converged;
            }
            gap = gap.max(slack);
            next.count_work_of(summary);
            *summary = next;
        }
    }
    // A stage of no steps measures the exact objective.
    let exact = stage(&Settings { max_iterations: 0, ..settings.clone() })?;
    summaries
        .iter_mut()
        .zip(exact)
        .for_each(|(summary, exact)| summary.objective = exact.objective);
    Ok(summaries)
}
