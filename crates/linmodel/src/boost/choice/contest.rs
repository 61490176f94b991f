//! A linear model against trees, row by row, on rows that neither saw.

use serde::Serialize;

use crate::data::{ClassCounts, Labels};
use crate::metrics::{Estimate, Z_95};
use crate::selection::Differences;

/// How a linear model and trees did on the same held-out rows.
///
/// The loss is the log-loss of the labels as given or, for numbers, the squared error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contest {
    /// The linear model's mean loss.
    pub linear_loss: f64,
    /// The trees' mean loss.
    pub trees_loss: f64,
    /// The first less the second.
    pub gain: Estimate,
    /// The rows compared: few, if the trees were dropped after a trial on a sample.
    pub rows: usize,
}

impl Contest {
    /// From each row's loss under the linear model and the trees. Rows of weight zero do not count.
    pub(super) fn new(rows: &Labels, linear: &[f64], trees: &[f64]) -> Self {
        let (mut differences, mut linear_sum) = (Differences::default(), 0.0);
        let counts = ClassCounts::of(rows);
        // A class of one row was never learnt, by either.
        let counted = rows.weighted_rows().filter(|&(_, class, _)| counts.learnable[class]);
        let mut compared = 0;
        for (row, _, weight) in counted {
            differences.record(weight, [-linear[row], -trees[row]]);
            linear_sum += weight * linear[row];
            compared += 1;
        }
        let (gain, linear_loss) = (differences.gain(&counts), linear_sum / counts.weight());
        Self { linear_loss, trees_loss: linear_loss - gain.value, gain, rows: compared }
    }

    /// Whether the trees lead by more than a standard error. Anything less is a tie, which goes to
    /// the simpler model.
    pub fn trees_win(&self) -> bool {
        self.gain.value > self.standard_error()
    }

    /// Whether they trail by as much.
    pub fn trees_lose(&self) -> bool {
        self.gain.value < -self.standard_error()
    }

    fn standard_error(&self) -> f64 {
        (self.gain.high - self.gain.value) / Z_95
    }
}
