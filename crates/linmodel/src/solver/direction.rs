//! The directions in which a search can go.

use super::context::Context;
use super::data_fit::Evaluation;
use super::lbfgs::Lbfgs;
use super::preconditioner::Preconditioner;
use crate::linalg::kernel::vector::{dot, update, update_over};

/// Writes the preconditioned L-BFGS step, or the proximal Newton step, against `slopes`.
pub(super) fn quasi_newton(
    values: &[f64],
    history: &Lbfgs,
    slopes: &[f64],
    preconditioner: &Preconditioner,
    context: &Context<'_>,
    direction: &mut [f64],
) {
    let Context { space, strengths, .. } = context;
    // Scale the preconditioner to the curvature that the last step met.
    let factor = history.newest().map_or(1.0, |pair| match &preconditioner.lasso {
        Some(lasso) => lasso.curvature_along(&pair.step) / pair.curvature,
        None => {
            update_over(direction, [&pair.change], |_, [change]| change);
            preconditioner.solve(direction, strengths, 1.0);
            pair.curvature / dot(&pair.change, direction)
        }
    });
    let factor = if factor.is_normal() { factor } else { 1.0 };
    if let Some(lasso) = &preconditioner.lasso {
        return lasso.step(values, slopes, &strengths.l1, factor, direction);
    }
    update_over(direction, [slopes], |_, [slope]| -slope);
    // Under an L1 penalty a weight leaves zero only downhill.
    let restrict = |direction: &mut [f64], uphill: f64| {
        if strengths.has_l1() {
            update(direction, values, slopes, |step, value, slope| {
                let stuck = (value == 0.0) & ((slope == 0.0) | (step * slope * uphill > 0.0));
                if stuck { 0.0 } else { step }
            });
        }
    };
    history.apply(direction, |vector| {
        restrict(vector, 0.0);
        preconditioner.solve(vector, strengths, factor);
        restrict(vector, 0.0);
    });
    restrict(direction, 1.0);
    if context.traits.shift_invariant {
        space.remove_common_shift(direction, if strengths.has_l1() { space.columns() } else { 0 });
    }
}

/// Writes an L-BFGS step of the intercepts alone, which is Newton's unless a softmax couples them.
pub(super) fn of_intercepts(
    history: &Lbfgs,
    at: &Evaluation,
    context: &Context<'_>,
    direction: &mut [f64],
) {
    let space = context.space;
    let mut steps = space.intercepts(&at.gradient);
    history.apply(&mut steps, |steps| {
        // A row's curvature is taken to be 1 where the loss is straight at all of them.
        let usable = |h: f64| if h > 0.0 { h } else { context.traits.rows as f64 };
        steps.iter_mut().zip(&at.curvatures).for_each(|(step, &h)| *step /= usable(h));
    });
    direction.fill(0.0);
    for (line, step) in direction.chunks_mut(space.stride()).zip(steps) {
        line[space.columns()] = -step;
    }
    if context.traits.shift_invariant {
        space.remove_common_shift(direction, space.columns());
    }
}
