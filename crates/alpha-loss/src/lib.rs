//! α-loss and the classical margin losses.

mod margin;

pub use margin::{Form, MarginLoss, Taylor};
