//! Where the margin form bends, and how steep it gets.

use crate::search::least_value;
use crate::{Alpha, AlphaLoss, MarginLoss};

/// Suprema over all margins: the Lipschitz constants of the loss and its first two derivatives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lipschitz {
    /// `sup |l'|`, which bounds F1. At most 1.
    pub value: f64,
    /// `sup |l''|`, which bounds F2. At most ¼.
    pub slope: f64,
    /// `sup |l'''|`, which bounds F3. At most 0.134.
    pub curvature: f64,
}

impl AlphaLoss {
    /// The margin `ln q` below which the loss is concave. There is none for α ≤ 1.
    pub fn inflection(&self) -> Option<f64> {
        (!self.is_convex()).then(|| self.alpha().q().ln())
    }

    /// The Lipschitz constants. There are none for α < 1, where every derivative is unbounded.
    ///
    /// ```
    /// # use alpha_loss::{Alpha, AlphaLoss};
    /// let logistic = AlphaLoss::new(Alpha::ONE).lipschitz().unwrap();
    /// assert_eq!((logistic.value, logistic.slope), (1.0, 0.25));
    /// ```
    pub fn lipschitz(&self) -> Option<Lipschitz> {
        if self.alpha() < Alpha::ONE {
            return None;
        }
        let q = self.alpha().q();
        let sharpest_bend = ((1.0 + 3.0 * q + ((1.0 + q) * (1.0 + 5.0 * q)).sqrt()) / 2.0).ln();
        // The peak of |l'''| solves a cubic, and lies within 2 of zero for every α ≥ 1.
        let margins: Vec<f64> = (-400..=400).map(|step| f64::from(step) / 100.0).collect();
        Some(Lipschitz {
            value: self.steepest_slope(f64::INFINITY),
            slope: self.at(sharpest_bend).curvature,
            curvature: -least_value(|z| -self.third_derivative(z).abs(), &margins),
        })
    }

    /// `sup |l'(z)|` over `|z| ≤ reach`.
    pub(crate) fn steepest_slope(&self, reach: f64) -> f64 {
        let steepest = self.inflection().map_or(-reach, |z| z.max(-reach));
        -self.at(steepest).slope
    }
}
