//! Reaches the hinge through ever narrower rounded corners.

use super::settings::{Aim, Settings};
use crate::error::Result;
use crate::objective::RoundedHinge;
use crate::solver::{Stop, Summary};

const FIRST_WIDTH: f64 = 1.0;
const NARROWING: f64 = 4.0;
/// Narrower than this, rounding errors in the margins swamp the slopes.
const LEAST_WIDTH: f64 = 1e-9;
/// The least relative distance to the optimum that such widths can certify.
const LEAST_TOL: f64 = 1e-9;
/// A stage is solved to this share of the gap that is left, within the limits that follow.
const SHARE_OF_GAP: f64 = 0.01;
const LOOSEST_TOL: f64 = 3e-3;
/// The last stage's share of the tolerance, and that of the rounding.
const STAGE_SHARE: f64 = 0.2;
const ROUNDING_SHARE: f64 = 0.7;
/// A mean loss this small is zero for all purposes.
const NEGLIGIBLE: f64 = 1e-12;

/// Minimises the hinge objective of `settings` by calling `stage`, which goes on from its last models,
/// with ever narrower corners.
pub(crate) fn narrow(
    settings: &Settings,
    stage: &mut dyn FnMut(&Settings, Aim) -> Result<Vec<Summary>>,
) -> Result<Vec<Summary>> {
    let tol = settings.tol.max(LEAST_TOL);
    let last_tol = STAGE_SHARE * tol;
    let mut solve = |width, tol: f64, aim, earlier: &[Summary]| {
        let mut summaries = stage(&settings.with(RoundedHinge { width }, tol.max(last_tol)), aim)?;
        summaries.iter_mut().zip(earlier).for_each(|(next, earlier)| next.count_work_of(earlier));
        Result::<_>::Ok(summaries)
    };
    let (mut width, mut gap) = (FIRST_WIDTH, f64::INFINITY);
    let mut summaries = solve(width, LOOSEST_TOL, Aim::Estimate, &[])?;
    let (stop, floors) = loop {
        if summaries.iter().any(|summary| summary.stop == Stop::IterationLimit) {
            break (Stop::IterationLimit, Vec::new());
        } else if width < LEAST_WIDTH {
            break (Stop::Stalled, Vec::new());
        }
        width /= NARROWING;
        let wider = summaries;
        summaries = solve(width, (SHARE_OF_GAP * gap).min(LOOSEST_TOL), Aim::Estimate, &wider)?;
        gap = relative_gap(&summaries, &floors(&wider, &summaries));
        if gap <= ROUNDING_SHARE * tol {
            summaries = solve(width, last_tol, Aim::Optimum, &summaries)?;
            let floors = floors(&wider, &summaries);
            gap = relative_gap(&summaries, &floors);
            if gap <= tol && summaries.iter().all(Summary::converged) {
                break (Stop::Converged, floors);
            }
        }
    };
    // A stage of no steps measures the exact objective, in double precision.
    let exact =
        stage(&Settings { max_iterations: 0, tol: LEAST_TOL, ..settings.clone() }, Aim::Estimate)?;
    for (model, (summary, exact)) in summaries.iter_mut().zip(exact).enumerate() {
        let proven = summary.duality_gap.and(floors.get(model));
        summary.duality_gap = proven.map(|floor| (exact.objective - floor).max(0.0));
        (summary.stop, summary.objective) = (stop, exact.objective);
    }
    Ok(summaries)
}

/// Bounds on the hinge's optima from below. A rounded optimum lies above the exact one and is convex
/// in the width, so at width 0 the line through two of its values lies below.
fn floors(wider: &[Summary], narrower: &[Summary]) -> Vec<f64> {
    let floor = |(wider, narrower): (&Summary, &Summary)| {
        let least = narrower.objective - narrower.duality_gap.unwrap_or(0.0);
        least - (wider.objective - least).max(0.0) / (NARROWING - 1.0)
    };
    wider.iter().zip(narrower).map(floor).collect()
}

fn relative_gap(summaries: &[Summary], floors: &[f64]) -> f64 {
    let gap = |(summary, floor): (&Summary, &f64)| {
        (summary.objective - floor) / summary.objective.max(NEGLIGIBLE)
    };
    summaries.iter().zip(floors).map(gap).fold(0.0, f64::max)
}
