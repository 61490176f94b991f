//! Summaries of a resolved column.

use super::Gaps;
use crate::table::{Cell, Column};

/// Rows of weight 0 count only towards `gaps`.
pub struct Statistics {
    pub gaps: usize,
    pub fill: Gaps,
    pub lowest: f64,
    pub highest: f64,
}

impl Statistics {
    pub fn new(column: &Column, weights: Option<&[f64]>) -> Self {
        match weights {
            Some(weights) => Self::weighted(column, |row| weights[row]),
            None => Self::weighted(column, |_| 1.0),
        }
    }

    /// The sum runs in row order, so the mean does not depend on how the file was cut into runs.
    fn weighted(column: &Column, weight: impl Fn(usize) -> f64) -> Self {
        let (mut sum, mut total, mut lowest, mut highest) =
            (0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY);
        let (mut gaps, mut indicator) = (0, false);
        for (at, run) in column.runs().iter().enumerate() {
            let start = column.start(at);
            run.for_each(|row, cell| match (cell, weight(start + row)) {
                (Cell::Text(_), weight) => {
                    (gaps, indicator) = (gaps + 1, indicator || weight > 0.0)
                }
                (Cell::Number(value), weight) if weight > 0.0 => {
                    (sum, total) = (sum + weight * value, total + weight);
                    lowest = if value < lowest { value } else { lowest };
                    highest = if value > highest { value } else { highest };
                }
                _ => {}
            });
        }
        // The bounds undo rounding, and any overflow of the sum.
        let fill = (sum / total).max(lowest).min(highest);
        Self { gaps, fill: Gaps { fill, indicator }, lowest, highest }
    }

    /// A single value among gaps is not constant: whether it is there may matter.
    pub fn is_constant(&self) -> bool {
        self.lowest > self.highest || (self.lowest == self.highest && !self.fill.indicator)
    }
}
