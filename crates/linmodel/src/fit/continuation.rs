//! The easier losses by way of which a fit reaches one that has a corner or is not convex.

use alpha_loss::{Alpha, AlphaLoss, Form, Logistic, MarginLoss};

use super::hinge::narrow;
use super::settings::{Aim, Settings};
use crate::error::{Error, Result};
use crate::solver::Summary;

/// The tolerance of the fits that only lead the way.
const WARM_START_TOL: f64 = 0.1;

/// The most that `q = 1 - 1/α` rises from one fit to the next.
const LARGEST_Q_STEP: f64 = 0.5;

/// Where the models stand before a fit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// They know nothing yet.
    Cold,
    /// They are the caller's.
    Given,
    /// They were last fitted to a loss of this form.
    Fitted(Form),
}

/// Minimises the objective of `settings` by calling `stage`, which goes on from its last models,
/// with one smooth loss after another.
pub(crate) fn follow(
    origin: Origin,
    settings: &Settings,
    mut stage: impl FnMut(&Settings, Aim) -> Result<Vec<Summary>>,
) -> Result<Vec<Summary>> {
    settings.check()?;
    let loss = &*settings.loss;
    if loss.form() == Form::Hinge {
        return narrow(settings, &mut stage);
    }
    if !loss.is_differentiable() {
        return Err(Error::Unsupported(
            "this loss has no continuous slope, so it cannot be minimised by gradients",
        ));
    }
    let mut led = Vec::new();
    for alpha in intermediate_alphas(origin, loss) {
        led.push(stage(&settings.with(AlphaLoss::new(alpha), WARM_START_TOL), Aim::WarmStart)?);
    }
    let mut summaries = stage(settings, Aim::Optimum)?;
    for (model, summary) in summaries.iter_mut().enumerate() {
        led.iter()
            .flat_map(|stage| stage.get(model))
            .for_each(|earlier| summary.count_work_of(earlier));
        tracing::debug!(model, ?summary, "fitted");
    }
    Ok(summaries)
}

fn intermediate_alphas(origin: Origin, loss: &dyn MarginLoss) -> Vec<Alpha> {
    let (mut alphas, from) = match origin {
        Origin::Cold if !loss.is_convex() => (vec![Alpha::ONE], Logistic.form()),
        Origin::Fitted(form) => (Vec::new(), form),
        _ => return Vec::new(),
    };
    if let (Form::Alpha { q: from, .. }, Form::Alpha { q: to, .. }) = (from, loss.form()) {
        let from = from.max(0.0);
        let steps = ((to - from) / LARGEST_Q_STEP).ceil();
        let q = |step: usize| from + (to - from) * step as f64 / steps;
        alphas.extend((1..steps as usize).flat_map(|step| Alpha::new(1.0 / (1.0 - q(step)))));
    }
    alphas
}
