//! Boosting on decision stumps: AdaBoost, LogitBoost, α-loss boosting and RankBoost's rule.

mod classifier;
mod model;
mod run;

pub use classifier::{Booster, Method};
pub use model::{Steps, Stumps};
pub(crate) use run::{Rule, StumpRun};
