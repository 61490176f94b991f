//! How a value of α is written and drawn, the same way in every section.

use alpha_loss::{Alpha, AlphaLoss};
use report::{Axis, Series, significant};
use serde::Serializer;

pub const INFINITY: f64 = f64::INFINITY;

/// The loss for one of the experiments' own constants.
pub fn loss(alpha: f64) -> AlphaLoss {
    AlphaLoss::new(Alpha::new(alpha).expect("the experiments use positive values of alpha"))
}

pub fn number(alpha: f64) -> String {
    significant(alpha, 3)
}

pub fn name(alpha: f64) -> String {
    format!("α = {}", number(alpha))
}

/// Values that share a colour never share a plot.
pub fn colour(alpha: f64) -> usize {
    match alpha {
        1.0 => 0,
        2.0 => 1,
        0.5 | 1.1 => 2,
        1.5 => 3,
        4.0 | 1.2 => 4,
        _ => 5,
    }
}

pub fn line(alpha: f64, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
    Series::line(name(alpha), points).colour(colour(alpha))
}

/// An axis on which the given values stand evenly, at 0, 1, 2, …, so that ∞ has a place.
pub fn axis(alphas: &[f64]) -> Axis {
    Axis::new("α").ticks(along_axis(alphas.iter().map(|&alpha| number(alpha))))
}

/// Pairs one value for each α with its place on [`axis`].
pub fn along_axis<T>(values: impl IntoIterator<Item = T>) -> impl Iterator<Item = (f64, T)> {
    (0..).map(f64::from).zip(values)
}

/// JSON has no infinity, so that one value is written as `"inf"`.
pub fn to_json<S: Serializer>(alpha: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if alpha.is_finite() {
        serializer.serialize_f64(*alpha)
    } else {
        serializer.serialize_str("inf")
    }
}
