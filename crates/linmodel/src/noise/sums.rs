//! Everything that calibration and the audit ask of the rows, wherever those are.

use serde::{Deserialize, Serialize};

use super::auditor::Auditor;
use super::block::{Block, Scored, Statistic};
use super::link::Link;
use super::location::{Location, ScoreMoments};
use super::model::NoiseModel;
use crate::data::Additive;
use crate::error::{Error, Result, expect_count};

/// The out-of-fold scores of one model.
pub(crate) trait ScoreSource {
    fn answer(&self, query: ScoreQuery) -> Result<ScoreSum>;
}

impl dyn ScoreSource + '_ {
    pub(crate) fn total<S: Sendable>(&self, statistic: S) -> Result<S::Sum> {
        S::sum_in(self.answer(statistic.into_query())?).ok_or(Error::WrongResponse)
    }
}

/// A statistic that can travel to rows in other processes.
pub(crate) trait Sendable: Statistic {
    fn into_query(self) -> ScoreQuery;
    fn sum_in(sum: ScoreSum) -> Option<Self::Sum>;
}

macro_rules! sendable {
    ($($statistic:ident),+) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub(crate) enum ScoreQuery {
            $($statistic($statistic)),+
        }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[allow(clippy::large_enum_variant, reason = "one is made for each pass over the rows")]
        pub(crate) enum ScoreSum {
            $($statistic(<$statistic as Statistic>::Sum)),+
        }

        impl ScoreSum {
            pub(crate) fn try_add(&mut self, other: Self) -> Result<()> {
                match (self, other) {
                    $((Self::$statistic(sum), Self::$statistic(term)) => sum.add(term),)+
                    _ => return Err(Error::WrongResponse),
                }
                Ok(())
            }
        }

        impl ScoreSource for Scored<'_> {
            fn answer(&self, query: ScoreQuery) -> Result<ScoreSum> {
                match query {
                    $(ScoreQuery::$statistic(query) => self.total(&query).map(ScoreSum::$statistic)),+
                }
            }
        }

        $(impl Sendable for $statistic {
            fn into_query(self) -> ScoreQuery {
                ScoreQuery::$statistic(self)
            }

            fn sum_in(sum: ScoreSum) -> Option<Self::Sum> {
                if let ScoreSum::$statistic(sum) = sum { Some(sum) } else { None }
            }
        })+
    };
}
sendable!(ScoreMoments, Location, Link, NoiseModel, Auditor);

/// The weighted log-loss under a link.
impl Statistic for Link {
    type Sum = f64;

    fn zero(&self, classes: usize) -> Result<f64> {
        expect_count("classes", self.classes(), classes).map(|()| 0.0)
    }

    fn add(&self, block: &Block, sum: &mut f64) {
        let chances = self.chances(block.scores.clone());
        let rows = block.labels.iter().zip(&block.weights).enumerate();
        *sum += rows.map(|(row, (&label, weight))| -weight * chances.log(label, row)).sum::<f64>();
    }
}
