//! The check that stands in for a certificate where there is no penalty, or too slight a one.
//!
//! Newton's method sees only the curvature at one point. A row with a huge cell can hold nearly all
//! of a column's curvature there and none a short way on, so that a small Newton step proves nothing.

use super::context::Context;
use super::data_fit::CurvatureRequest;
use super::search::Search;
use super::space::Space;
use crate::error::Result;
use crate::linalg::Precision;

/// A column keeps at least this share of its curvature over a step that can be trusted. A Newton
/// step leaves 1/e of the curvature of a row in the tail of its loss.
const KEPT_SHARE: f64 = 0.9;

/// Whether every column, over all the rows, curves at the trial much as it does at the current point.
pub(super) fn holds(search: &Search<'_>, context: &Context<'_>) -> Result<bool> {
    let Context { space, strengths, data_fit, .. } = context;
    let request = CurvatureRequest {
        centres: &space.centres,
        gram_columns: None,
        sample_rows: 0.0,
        totals: &search.current.curvatures,
    };
    let at = |values| {
        data_fit.curvature(&space.point(search.model, values), &request, Precision::Double)
    };
    let (here, there) = (at(&search.state.values)?, at(search.trial())?);
    Ok(here.iter().zip(&there).map(|(here, there)| (&here.powers, &there.powers)).all(
        |(here, there)| {
            space.varying.iter().map(|&column| column as usize).all(|column| {
                let floor =
                    strengths.l2[column] + here.total * Space::floor(space.typical_square(column));
                there.seconds[column] + floor >= KEPT_SHARE * (here.seconds[column] + floor)
            })
        },
    ))
}
