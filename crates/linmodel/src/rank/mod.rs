//! Learning to rank: linear rankers, RankBoost, and the pairs, queries and metrics behind them.

mod boosted;
mod fenwick;
mod fitter;
mod linear;
mod metrics;
mod model;
mod pairs;
mod queries;
mod risk;
mod training;

pub use boosted::RankBoost;
pub use linear::Ranker;
pub use metrics::{Gain, Metric, PerQuery};
pub use model::LinearRanker;
pub use pairs::Pairs;
pub use queries::Queries;
pub use training::RankFit;

use crate::error::{Error, Result, expect_count};

/// Fails unless there is a finite grade or score for each of `rows` rows.
fn expect_finite(what: &'static str, values: &[f64], rows: usize) -> Result<()> {
    expect_count(what, rows, values.len())?;
    match values.iter().position(|value| !value.is_finite()) {
        Some(row) => Err(Error::NonFiniteTarget { row, value: values[row] }),
        None => Ok(()),
    }
}
