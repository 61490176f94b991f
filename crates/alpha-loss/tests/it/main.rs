//! The losses against high-precision tables, the paper's statements, and bad input.

mod bounds;
mod calibration;
mod properties;
mod reference;
mod refusals;

use alpha_loss::{Alpha, AlphaLoss};

fn loss(alpha: f64) -> AlphaLoss {
    AlphaLoss::new(Alpha::new(alpha).unwrap())
}
