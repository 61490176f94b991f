//! Learning to rank: linear rankers, RankBoost, and the pairs, queries and metrics behind them.

mod boosted;
mod linear;
mod model;
mod training;

pub use boosted::RankBoost;
pub use linear::Ranker;
pub use model::LinearRanker;
pub use training::RankFit;

pub use crate::data::Queries;
pub use crate::metrics::{Gain, Metric, PerQuery};
pub use crate::objective::Pairs;
