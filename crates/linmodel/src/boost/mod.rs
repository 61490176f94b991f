//! Boosting on decision stumps: AdaBoost, LogitBoost and α-loss boosting.
//!
//! Every method, [`RankBoost`](crate::rank::RankBoost) too, finds its stumps in histograms of up to
//! 256 bins a column. More than two classes are boosted each against the rest.

mod bins;
mod classifier;
mod cuts;
mod rounds;
mod run;
mod search;
mod stumps;

pub use classifier::{BoostFit, Booster, HeldOut, Method};
pub use stumps::{Steps, Stumps};

pub(crate) use rounds::{Course, UNTUNED_ROUNDS};
pub(crate) use run::{Rule, Run};
