//! The features of each kind of column.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{FeatureKind, Levels, Vocabulary, is_default, require};
use crate::table::{Cell, Cells};
use crate::{DateOrder, Result};

/// How the cells of a column become features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Rule {
    /// The number, then any indicator of a gap.
    Number {
        /// What a gap becomes.
        #[serde(rename = "gaps")]
        missing: Missing,
        /// The unit or currency written beside each number. Durations have `days`, and times have
        /// `h:mm:ss` and count in seconds.
        #[serde(default, skip_serializing_if = "is_default")]
        unit: String,
    },
    /// 0 for false and 1 for true, then any indicator of a gap.
    Boolean {
        /// What a gap becomes.
        #[serde(rename = "gaps")]
        missing: Missing,
    },
    /// Days since the start of 1970, then the sine and cosine of each cycle (0 for a gap), then any indicator of a gap.
    Date {
        /// What a gap becomes.
        #[serde(rename = "gaps")]
        missing: Missing,
        /// The order of day and month in the training file, if it mattered.
        #[serde(default, skip_serializing_if = "is_default")]
        order: Option<DateOrder>,
        /// The cycles that the training dates cover.
        cycles: Vec<Cycle>,
    },
    /// One indicator for each level. An unseen level sets none.
    Category(Levels),
    /// One TF-IDF weight for each term.
    Words(Vocabulary),
    /// Each number of a list, then any indicator of a missing list.
    Vector {
        /// What a gap becomes at each place: the weighted mean of the training rows.
        fills: Vec<f64>,
        /// Whether the last feature is 1 for a missing list. It is if training had such.
        #[serde(default, skip_serializing_if = "is_default")]
        indicator: bool,
    },
}

/// What a missing value becomes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Missing {
    /// The weighted mean of the training rows, less any few that drag it away from all others.
    pub fill: f64,
    /// Whether the column's last feature is 1 for a gap. It is if training had gaps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub indicator: bool,
}

/// A period over which behaviour may repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cycle {
    /// 365.2425 days.
    Year,
    /// 7 days.
    Week,
    /// 24 hours.
    Day,
}

impl Cycle {
    /// The length in days.
    pub fn days(self) -> f64 {
        match self {
            Self::Year => 365.2425,
            Self::Week => 7.0,
            Self::Day => 1.0,
        }
    }
}

impl Rule {
    /// The number of features.
    pub fn features(&self) -> usize {
        match self {
            Self::Category(levels) => levels.values().len(),
            Self::Words(vocabulary) => vocabulary.terms().len(),
            Self::Vector { fills, indicator } => fills.len() + usize::from(*indicator),
            _ => {
                1 + 2 * self.cycles().len()
                    + usize::from(self.missing().is_some_and(|missing| missing.indicator))
            }
        }
    }

    /// What a gap becomes, in a column of numbers, booleans or dates.
    pub fn missing(&self) -> Option<Missing> {
        match self {
            Self::Number { missing, .. }
            | Self::Boolean { missing }
            | Self::Date { missing, .. } => Some(*missing),
            Self::Category(_) | Self::Words(_) | Self::Vector { .. } => None,
        }
    }

    pub(super) fn cycles(&self) -> &[Cycle] {
        if let Self::Date { cycles, .. } = self { cycles } else { &[] }
    }

    /// Whether a finite number is its own and only feature.
    pub(crate) fn is_plain(&self) -> bool {
        matches!(self, Self::Number { missing, unit } if !missing.indicator && unit.is_empty())
    }

    pub(super) fn feature_name(&self, column: &str, at: usize) -> String {
        match self {
            Self::Category(levels) if levels.values()[at].is_empty() => {
                format!("{column} (missing)")
            }
            Self::Category(levels) => format!("{column}={}", levels.values()[at]),
            Self::Words(vocabulary) => format!("{column}:{}", vocabulary.term_name(at)),
            Self::Vector { fills, .. } if at < fills.len() => format!("{column}[{at}]"),
            _ if at == 0 => column.to_owned(),
            _ => match self.cycles().get((at - 1) / 2) {
                Some(cycle) => format!(
                    "{column} ({} of {})",
                    ["cos", "sin"][at % 2],
                    format!("{cycle:?}").to_lowercase()
                ),
                None => format!("{column} (missing)"),
            },
        }
    }

    pub(super) fn feature_kind(&self, at: usize) -> FeatureKind {
        match self {
            Self::Words(_) => FeatureKind::Word,
            Self::Vector { fills, .. } if at < fills.len() => FeatureKind::Numeric,
            Self::Number { .. } | Self::Date { .. } if at == 0 => FeatureKind::Numeric,
            _ => FeatureKind::Indicator,
        }
    }

    /// Calls `put(row, feature, value)` for resolved cells, with rising features within a row.
    #[inline(always)]
    pub(super) fn emit(&self, cells: &Cells, mut put: impl FnMut(usize, usize, f64)) {
        match self {
            Self::Words(vocabulary) => vocabulary.emit(cells, put),
            Self::Vector { fills, indicator } => {
                let vectors = cells.vectors.as_ref().expect("resolved lists are vectors");
                cells.for_each(|row, cell| {
                    for (at, (value, &fill)) in vectors.row(row).zip(fills).enumerate() {
                        put(row, at, if value.is_nan() { fill } else { value });
                    }
                    if *indicator && matches!(cell, Cell::Text(_)) {
                        put(row, fills.len(), 1.0);
                    }
                });
            }
            Self::Category(_) => cells.for_each(|row, cell| {
                if let Cell::Number(level) = cell {
                    put(row, level as usize, 1.0);
                }
            }),
            Self::Number { missing, .. }
            | Self::Boolean { missing }
            | Self::Date { missing, .. } => {
                let cycles = self.cycles();
                cells.for_each(|row, cell| {
                    put(row, 0, if let Cell::Number(value) = cell { value } else { missing.fill })
                });
                if cycles.is_empty() && !missing.indicator {
                    return;
                }
                cells.for_each(|row, cell| match cell {
                    Cell::Number(days) => {
                        for (at, cycle) in cycles.iter().enumerate() {
                            let (sin, cos) = (TAU * (days / cycle.days()).fract()).sin_cos();
                            put(row, 1 + 2 * at, sin);
                            put(row, 2 + 2 * at, cos);
                        }
                    }
                    Cell::Text(_) if missing.indicator => put(row, 1 + 2 * cycles.len(), 1.0),
                    Cell::Text(_) => {}
                });
            }
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Category(levels) => levels.check(),
            Self::Words(vocabulary) => vocabulary.check(),
            Self::Vector { fills, .. } => require(
                !fills.is_empty() && fills.iter().all(|fill| fill.is_finite()),
                "a vector's fill values are absent or not finite",
            ),
            _ => require(
                self.missing().is_some_and(|missing| missing.fill.is_finite()),
                "the fill value is not finite",
            ),
        }
    }
}
