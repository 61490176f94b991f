//! Sums over pairs one by one, a cache-sized batch of margins at a time.

use std::ops::Range;

use alpha_loss::MarginLoss;

use super::Query;
use crate::rank::scatter;

/// Margins that go to the loss in one call.
const BATCH: usize = 1024;
/// A sample takes partners in runs of this length, which keeps the loops vectorised.
const SAMPLED_RUN: usize = 8;

/// One row against a run of rows of lower grade, as positions in the task's span.
struct Run {
    row: usize,
    partners: Range<usize>,
}

/// Collects the pairs of any number of queries, so that short queries fill vectors too.
pub(super) struct Listing<'a> {
    loss: &'a dyn MarginLoss,
    span: Query<'a>,
    runs: Vec<Run>,
    margins: Vec<f64>,
    weights: Vec<f64>,
    total: f64,
    gradient: Vec<f64>,
}

impl<'a> Listing<'a> {
    pub fn new(loss: &'a dyn MarginLoss, span: Query<'a>) -> Self {
        Self {
            loss,
            gradient: vec![0.0; span.scores.len()],
            span,
            runs: Vec::new(),
            margins: Vec::with_capacity(BATCH),
            weights: Vec::with_capacity(BATCH),
            total: 0.0,
        }
    }

    /// Adds the pairs in which `row` has the higher grade; its query starts at `first`.
    ///
    /// With a `stride` above 1 it takes one run of partners in every `stride`, from a start that
    /// `key` fixes. Every pair then has the same chance, and the sum is unbiased.
    pub fn add_row(&mut self, first: usize, row: usize, stride: usize, key: u64) {
        let end = first + self.span.places[row].lower as usize;
        let (skipped, length) = match stride {
            1 => (0, BATCH),
            _ => ((scatter(key) * stride as f64) as usize, SAMPLED_RUN),
        };
        let weight = self.span.weights[row] * stride as f64;
        for start in (first + skipped * length..end).step_by(stride * length) {
            let partners = start..end.min(start + length);
            if self.margins.len() + partners.len() > BATCH {
                self.flush();
            }
            let score = self.span.scores[row];
            self.margins.extend(
                self.span.scores[partners.clone()]
                    .iter()
                    .map(|other| score - other),
            );
            self.weights.extend(
                self.span.weights[partners.clone()]
                    .iter()
                    .map(|other| weight * other),
            );
            self.runs.push(Run { row, partners });
        }
    }

    fn flush(&mut self) {
        self.total += crate::rank::weighted_slopes(self.loss, &mut self.margins, &self.weights);
        let mut slopes = &self.margins[..];
        for Run { row, partners } in self.runs.drain(..) {
            let (of_run, rest) = slopes.split_at(partners.len());
            self.gradient[partners]
                .iter_mut()
                .zip(of_run)
                .for_each(|(sum, slope)| *sum -= slope);
            self.gradient[row] += ndarray::aview1(of_run).sum();
            slopes = rest;
        }
        self.margins.clear();
        self.weights.clear();
    }

    /// The summed loss, and its gradient in the scores of the span.
    pub fn finish(mut self) -> (f64, Vec<f64>) {
        self.flush();
        (self.total, self.gradient)
    }
}
