//! The directions in which a search can go.

use super::data_fit::Evaluation;
use super::lbfgs::Lbfgs;
use super::preconditioner::Preconditioner;
use super::search::{Context, State};
use crate::linalg::kernel::vector::{dot, scale, update};

/// Writes the preconditioned L-BFGS step, or the proximal Newton step, against `slopes`.
pub(super) fn quasi_newton(
    State { values, history }: &State,
    slopes: &[f64],
    preconditioner: &Preconditioner,
    context: &Context<'_>,
    direction: &mut [f64],
) {
    let Context { space, strengths, .. } = context;
    // Scale the preconditioner to the curvature that the last step met.
    let factor = history.newest().map_or(1.0, |pair| match preconditioner {
        Preconditioner::Lasso(lasso) => lasso.curvature_along(&pair.step) / pair.curvature,
        Preconditioner::Blocks { .. } => {
            direction.copy_from_slice(&pair.change);
            preconditioner.solve(direction);
            pair.curvature / dot(&pair.change, direction)
        }
    });
    let factor = if factor.is_normal() { factor } else { 1.0 };
    if let Preconditioner::Lasso(lasso) = preconditioner {
        return lasso.step(values, slopes, &strengths.l1, factor, direction);
    }
    direction.copy_from_slice(slopes);
    // Under an L1 penalty a weight leaves zero only downhill.
    let restrict = |direction: &mut [f64], uphill: f64| {
        if strengths.has_l1() {
            update(direction, values, slopes, |step, value, slope| {
                let stuck = (value == 0.0) & ((slope == 0.0) | (step * slope * uphill < 0.0));
                if stuck { 0.0 } else { step }
            });
        }
    };
    history.apply(direction, factor, |vector| {
        restrict(vector, 0.0);
        preconditioner.solve(vector);
        restrict(vector, 0.0);
    });
    restrict(direction, 1.0);
    if context.traits.shift_invariant {
        space.remove_common_shift(direction, if strengths.has_l1() { space.columns() } else { 0 });
    }
    scale(direction, -1.0);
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
    history.apply(&mut steps, 1.0, |steps| {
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
