//! What a split can ask about: a number, which may be missing, or a category.

use std::mem::replace;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::thresholds::thresholds;
use crate::error::{Error, Result};
use crate::linalg::{ColumnSample, Features, parallel};

/// A bin number fits in a byte.
pub(in crate::boost) const MAX_BINS: usize = 256;
/// Every leaf pays for every bin. So once the columns would have more than this many in all, a column of
/// a short table gets one for so many rows, but no fewer than the last number.
const FREE_BINS: usize = 4096;
const ROWS_PER_BIN: usize = 32;
const FEWEST_BINS: usize = 48;
/// Thresholds come from about this many non-zero values of a column: over a hundred for each bin.
const SAMPLE: usize = 1 << 15;
/// A sparse value takes seven bytes and a dense one takes one, so below this share of non-zeros
/// the sparse form is the smaller.
const SPARSE_DENSITY: f64 = 1.0 / 7.0;
/// Finding a row's sparse values takes as long as summing this many dense ones.
const FEWEST_SPARSE: usize = 16;
/// More sparse columns than this get coarser bins.
const MANY_SPARSE: usize = 1000;

/// Columns that encode one column of a table. Trees treat them as that one column again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnGroup {
    /// A one-hot category: at most one of these columns is not zero. A split takes any set of them.
    Category(Range<usize>),
    /// A number whose missing values are filled in. Each split sends them to the better side.
    WithMissing {
        /// The number.
        column: usize,
        /// A later column, which is not zero where the number is missing.
        indicator: usize,
    },
}

/// How one or more columns give each row a bin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Variable {
    /// The bin is the number of thresholds below the value. Missing values have the next bin after
    /// those.
    Number {
        /// The column, from 0.
        column: usize,
        /// In increasing order.
        thresholds: Vec<f64>,
        /// The column that is not zero where the value is missing.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        indicator: Option<usize>,
    },
    /// The bin is the position, from 1, of the column that is not zero, and 0 if there is none.
    Category {
        /// The first column, from 0.
        column: usize,
        /// The number of columns.
        levels: usize,
    },
}

impl Variable {
    /// The first column.
    pub fn column(&self) -> usize {
        let (Self::Number { column, .. } | Self::Category { column, .. }) = self;
        *column
    }

    /// The number of bins.
    pub fn bins(&self) -> usize {
        match self {
            Self::Number { thresholds, indicator, .. } => {
                thresholds.len() + 1 + usize::from(indicator.is_some())
            }
            Self::Category { levels, .. } => levels.saturating_add(1),
        }
    }

    /// A number's thresholds; none for a category.
    pub fn thresholds(&self) -> &[f64] {
        if let Self::Number { thresholds, .. } = self { thresholds } else { &[] }
    }

    /// Every column that it reads.
    pub(in crate::boost) fn columns(&self) -> impl Iterator<Item = usize> + use<> {
        let (count, indicator) = match *self {
            Self::Number { indicator, .. } => (1, indicator),
            Self::Category { levels, .. } => (levels, None),
        };
        (self.column()..self.column().saturating_add(count)).chain(indicator)
    }

    pub(super) fn is_category(&self) -> bool {
        matches!(self, Self::Category { .. })
    }

    pub(super) fn zero_bin(&self) -> u8 {
        self.thresholds().partition_point(|&threshold| threshold < 0.0) as u8
    }
}

/// The variables of a matrix: dense numbers, categories, and then sparse numbers.
pub(super) struct Variables {
    pub all: Vec<Variable>,
    /// How many come before the sparse ones.
    pub dense: usize,
}

impl Variables {
    /// Rows of weight zero have no say, and a constant column gives no variable.
    pub fn learn(x: &Features, weights: &[f64], groups: &[ColumnGroup]) -> Result<Self> {
        let (mut grouped, mut indicators) = (vec![false; x.columns()], vec![None; x.columns()]);
        let mut claim = |column: usize| match grouped
            .get_mut(column)
            .map(|taken| replace(taken, true))
        {
            Some(false) => Ok(()),
            _ => Err(Error::Unsupported("column groups must lie in the matrix and not overlap")),
        };
        let mut categories = Vec::new();
        for group in groups {
            match *group {
                ColumnGroup::Category(ref columns) => {
                    columns.clone().try_for_each(&mut claim)?;
                    categories.extend(columns.clone().step_by(MAX_BINS - 1).map(|column| {
                        let levels = (columns.end - column).min(MAX_BINS - 1);
                        Variable::Category { column, levels }
                    }));
                }
                ColumnGroup::WithMissing { column, indicator } if column < indicator => {
                    claim(column).and(claim(indicator))?;
                    indicators[column] = Some(indicator);
                }
                ColumnGroup::WithMissing { .. } => {
                    return Err(Error::Unsupported("an indicator must follow its number's column"));
                }
            }
        }

        let rows = weights.iter().filter(|&&weight| weight > 0.0).count();
        let ungrouped = grouped.iter().filter(|&&taken| !taken).count();
        let most_bins =
            (rows / ROWS_PER_BIN).max(FREE_BINS / ungrouped.max(1)).clamp(FEWEST_BINS, MAX_BINS);
        let samples = x.sample_columns(weights, SAMPLE)?;
        let is_sparse = |sample: &ColumnSample| sample.density < SPARSE_DENSITY;
        let numbers = samples.iter().zip(&grouped).filter(|(_, grouped)| !**grouped);
        let are_many = numbers.filter(|(sample, _)| is_sparse(sample)).count() > MANY_SPARSE;
        let samples = samples.into_iter().enumerate().collect();
        let cycles = 40.0 * x.stored() as f64 / x.columns() as f64;
        let numbers = parallel::map(samples, cycles, |(column, mut sample)| {
            let indicator = indicators[column];
            if grouped[column] && indicator.is_none() {
                return None;
            }
            let bins = most_bins - usize::from(indicator.is_some());
            let is_dense = indicator.is_some() || !is_sparse(&sample);
            let thresholds = thresholds(&mut sample, bins, rows, are_many && !is_dense);
            let variable = Variable::Number { column, thresholds, indicator };
            (variable.bins() > 1).then_some((variable, is_dense))
        });
        let (mut dense, mut sparse): (Vec<_>, Vec<_>) =
            numbers.into_iter().flatten().partition(|(_, is_dense)| *is_dense);
        if sparse.len() < FEWEST_SPARSE {
            dense.append(&mut sparse);
        }
        let mut all: Vec<Variable> = dense.into_iter().map(|(variable, _)| variable).collect();
        all.extend(categories);
        let dense = all.len();
        all.extend(sparse.into_iter().map(|(variable, _)| variable));
        Ok(Self { all, dense })
    }
}
