//! The fixed-setting trainers: right optima, on any storage, and clear refusals.

mod convergence;
mod descent;
mod folds;
mod generate;
mod newton;
mod optima;
mod refusals;
mod storage;
mod wide;

use alpha_loss::{Alpha, AlphaLoss};
use linmodel::{LinearModel, Settings};

fn alpha_loss(alpha: f64) -> AlphaLoss {
    AlphaLoss::new(Alpha::new(alpha).unwrap())
}

fn tight(settings: Settings) -> Settings {
    Settings { tol: 1e-14, ..settings }
}

#[track_caller]
fn assert_same_model(got: &LinearModel, want: &LinearModel, within: f64) {
    let (weights, intercepts) = (&got.weights - &want.weights, &got.intercepts - &want.intercepts);
    assert!(
        weights.iter().chain(&intercepts).all(|error| error.abs() <= within),
        "{got:?}\n{want:?}"
    );
}
