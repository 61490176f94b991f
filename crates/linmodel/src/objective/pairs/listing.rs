//! Sums over pairs one by one, a cache-sized batch of margins at a time.

use std::ops::Range;

use alpha_loss::MarginLoss;

use super::Query;
use crate::linalg::kernel::loss::{Derivative, margins};
use crate::linalg::kernel::padded;
use crate::linalg::{hash, level, vectorized};

/// Margins that go to the loss in one call.
const BATCH: usize = 1024;
/// Partners are handled this many at a time, and a sample takes them in runs of this length.
const LANES: usize = 8;

/// One row against a run of rows of lower grade, as positions in the task's span.
struct Run {
    row: usize,
    partners: Range<usize>,
    /// The row's weight, times the number of pairs that each of these stands for.
    weight: f64,
}

/// Collects the pairs of any number of queries, so that short queries fill vectors too.
pub(super) struct Listing<'a> {
    loss: &'a dyn MarginLoss,
    wanted: Derivative,
    span: Query<'a>,
    runs: Vec<Run>,
    pairs: usize,
    margins: [f64; BATCH],
    weights: [f64; BATCH],
    total: f64,
    derivatives: Vec<f64>,
}

impl<'a> Listing<'a> {
    pub fn new(loss: &'a dyn MarginLoss, wanted: Derivative, span: Query<'a>) -> Self {
        Self {
            loss,
            wanted,
            derivatives: vec![0.0; span.scores.len()],
            span,
            runs: Vec::new(),
            pairs: 0,
            margins: [0.0; BATCH],
            weights: [0.0; BATCH],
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
            _ => ((hash(key) * stride as f64) as usize, LANES),
        };
        let weight = self.span.weights[row] * stride as f64;
        let mut start = first + skipped * length;
        while start < end {
            let partners = start..end.min(start + length);
            if self.pairs + partners.len() > BATCH {
                self.flush();
            }
            self.pairs += partners.len();
            self.runs.push(Run { row, partners, weight });
            start += stride * length;
        }
    }

    fn flush(&mut self) {
        vectorized(
            #[inline(always)]
            || self.gather(),
        );
        let length = padded::<f64>(self.pairs);
        self.weights[self.pairs..length].fill(0.0);
        let (signs, weights) = (&[1.0; BATCH][..length], &self.weights[..length]);
        self.total +=
            margins(level(), self.loss, self.wanted, signs, weights, &mut self.margins[..length])
                .loss;
        vectorized(
            #[inline(always)]
            || self.spread(),
        );
        self.runs.clear();
        self.pairs = 0;
    }

    #[inline(always)]
    fn gather(&mut self) {
        let mut at = 0;
        for Run { row, partners, weight } in &self.runs {
            let (score, batch) = (self.span.scores[*row], at..at + partners.len());
            let others =
                self.span.scores[partners.clone()].iter().zip(&self.span.weights[partners.clone()]);
            let pairs = self.margins[batch.clone()].iter_mut().zip(&mut self.weights[batch]);
            for ((margin, product), (other_score, other_weight)) in pairs.zip(others) {
                (*margin, *product) = (score - other_score, weight * other_weight);
            }
            at += partners.len();
        }
    }

    #[inline(always)]
    fn spread(&mut self) {
        let sign = if self.wanted == Derivative::Slope { -1.0 } else { 1.0 };
        let mut rest = &self.margins[..];
        for Run { row, partners, .. } in &self.runs {
            let terms;
            (terms, rest) = rest.split_at(partners.len());
            self.derivatives[partners.clone()]
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += sign * term);
            let (vectors, last) = terms.as_chunks::<LANES>();
            let sums = vectors.iter().fold([0.0; LANES], |sums, terms| {
                std::array::from_fn(|lane| sums[lane] + terms[lane])
            });
            self.derivatives[*row] += sums.iter().sum::<f64>() + last.iter().sum::<f64>();
        }
    }

    /// The summed loss, and its derivative in each score of the span.
    pub fn finish(mut self) -> (f64, Vec<f64>) {
        self.flush();
        (self.total, self.derivatives)
    }
}
