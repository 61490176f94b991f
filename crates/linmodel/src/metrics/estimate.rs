//! A figure with its uncertainty.

use serde::Serialize;

/// The half-width of a 95% interval, in standard errors.
pub(crate) const Z_95: f64 = 1.96;

/// An estimate with a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The estimate.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

impl Estimate {
    /// Of a figure whose error is normal.
    pub fn normal(value: f64, standard_error: f64) -> Self {
        Self { value, low: value - Z_95 * standard_error, high: value + Z_95 * standard_error }
    }

    /// Wilson's interval for a share of so many independent `rows`.
    pub(crate) fn wilson(value: f64, rows: f64) -> Self {
        let pull = Z_95 * Z_95 / rows;
        let centre = (value + pull / 2.0) / (1.0 + pull);
        let spread = (value * (1.0 - value)).max(0.0);
        let half = (pull * spread + pull * pull / 4.0).sqrt() / (1.0 + pull);
        Self {
            value,
            low: (centre - half).min(value).max(0.0),
            high: (centre + half).max(value).min(1.0),
        }
    }
}
