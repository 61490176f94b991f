//! The probability of each item's classes: the expectation step.

use ndarray::Array2;

use super::priors::{CORRELATION, LEAST_PROBABILITY};
use super::votes::Votes;
use crate::linalg::parallel::{self, Split};
use crate::linalg::vectorized;

/// The least likelihood of a vote, so that a product of [`VOTES_IN_A_PRODUCT`] cannot underflow.
pub(super) const LEAST_LIKELIHOOD: f32 = 1e-18;
const VOTES_IN_A_PRODUCT: usize = 16;
/// The processor cycles that a vote takes, besides about one for each class.
const CYCLES_PER_VOTE: usize = 6;

/// What is known of the classes before the votes, up to a factor.
#[derive(Clone, Copy)]
pub(super) enum Prior<'a> {
    Shared(&'a [f64]),
    /// Items × classes.
    OfEachItem(&'a [f64]),
}

pub(super) struct Beliefs<'a> {
    pub votes: &'a Votes,
    /// Items × classes.
    probabilities: Vec<f64>,
    /// The expected number of voted items in each class.
    pub totals: Vec<f64>,
    /// Whether each item has a second opinion. A vote that stands alone says nothing of its annotator.
    pub is_compared: Vec<bool>,
}

impl<'a> Beliefs<'a> {
    /// Each class's share of an item's votes.
    pub fn of_majority(votes: &'a Votes, has_model: bool) -> Self {
        let mut probabilities = vec![0.0; votes.items() * votes.classes];
        let mut totals = vec![0.0; votes.classes];
        for (item, row) in probabilities.chunks_exact_mut(votes.classes).enumerate() {
            let share = 1.0 / votes.on(item) as f64;
            for &column in votes.columns_of_item.get(item) {
                row[votes.labels[column as usize] as usize] += share;
            }
            add(&mut totals, row);
        }
        let is_compared = (0..votes.items()).map(|item| has_model || votes.on(item) > 1).collect();
        Self { votes, probabilities, totals, is_compared }
    }

    /// Bayes' rule, for `likelihoods` that are columns × classes. Returns the mean change of a voted item.
    pub fn update(&mut self, prior: Prior, likelihoods: &[f32]) -> f64 {
        let (votes, classes) = (self.votes, self.votes.classes);
        let found = self.in_pieces(|first, out| {
            with_classes(
                classes,
                #[inline(always)]
                |classes| update_piece(votes, classes, first, prior, likelihoods, out),
            )
        });
        self.totals.fill(0.0);
        found.iter().for_each(|(totals, _)| add(&mut self.totals, totals));
        found.iter().map(|(_, change)| change).sum::<f64>() / self.totals.iter().sum::<f64>()
    }

    /// Divides each item's evidence by Kish's design effect, which keeps the order of its classes.
    pub fn allow_for_shared_mistakes(&mut self) {
        let (votes, classes) = (self.votes, self.votes.classes);
        self.in_pieces(|first, out| {
            for (item, row) in (first..).zip(out.chunks_exact_mut(classes)) {
                if let others @ 1.. = votes.on(item).saturating_sub(1) {
                    let power = (1.0 + CORRELATION * others as f64).recip();
                    row.iter_mut().for_each(|probability| *probability = probability.powf(power));
                    let total: f64 = row.iter().sum();
                    row.iter_mut().for_each(|probability| *probability /= total);
                }
            }
        });
    }

    /// Maps runs of rows, each with the number of its first item.
    fn in_pieces<R: Send>(&mut self, map: impl Fn(usize, &mut [f64]) -> R + Send + Sync) -> Vec<R> {
        let (cycles, classes) = (cycles(self.votes), self.votes.classes);
        let rows = Split::new(cycles, classes as f64, 1).piece_rows(self.votes.items());
        let pieces: Vec<_> = self.probabilities.chunks_mut(rows * classes).enumerate().collect();
        let each = cycles / pieces.len() as f64;
        parallel::map(pieces, each, |(piece, out)| map(piece * rows, out))
    }

    /// The probabilities of the items that have a vote in `column`, less lone votes unless `all`.
    #[inline(always)]
    pub fn of_column(
        &self,
        column: usize,
        classes: usize,
        all: bool,
    ) -> impl Iterator<Item = &[f64]> {
        let items = self.votes.items_of_column.get(column).iter().map(|&item| item as usize);
        items
            .filter(move |&item| all || self.is_compared[item])
            .map(move |item| &self.probabilities[item * classes..][..classes])
    }

    pub fn into_probabilities(self) -> Array2<f64> {
        Array2::from_shape_vec((self.votes.items(), self.votes.classes), self.probabilities)
            .expect("there is a row for each item")
    }
}

/// The class totals and the summed change of the items from `first`.
#[inline(always)]
fn update_piece(
    votes: &Votes,
    classes: usize,
    first: usize,
    prior: Prior,
    likelihoods: &[f32],
    out: &mut [f64],
) -> (Vec<f64>, f64) {
    let [mut totals, mut changes, mut product, mut logs] = [(); 4].map(|()| vec![0.0; classes]);
    let (product, logs) = (&mut product[..classes], &mut logs[..classes]);
    for (item, row) in (first..).zip(out.chunks_exact_mut(classes)) {
        match prior {
            Prior::Shared(shares) => product.copy_from_slice(&shares[..classes]),
            Prior::OfEachItem(table) => {
                let given = product.iter_mut().zip(&table[item * classes..][..classes]);
                given.for_each(|(to, from)| *to = from.max(LEAST_PROBABILITY));
            }
        }
        let columns = votes.columns_of_item.get(item);
        if columns.len() <= VOTES_IN_A_PRODUCT {
            multiply(product, columns, likelihoods);
        } else {
            logs.fill(0.0);
            for columns in columns.chunks(VOTES_IN_A_PRODUCT) {
                multiply(product, columns, likelihoods);
                logs.iter_mut().zip(&*product).for_each(|(log, factor)| *log += factor.ln());
                product.fill(1.0);
            }
            let top = logs.iter().copied().fold(f64::MIN, f64::max);
            product.iter_mut().zip(&*logs).for_each(|(to, log)| *to = (log - top).exp());
        }
        let scale = product.iter().sum::<f64>().recip();
        let counts = f64::from(!columns.is_empty());
        let (totals, changes) = (&mut totals[..classes], &mut changes[..classes]);
        for class in 0..classes {
            let probability = product[class] * scale;
            totals[class] += counts * probability;
            changes[class] += counts * (probability - row[class]).abs();
            row[class] = probability;
        }
    }
    (totals, changes.iter().sum())
}

#[inline(always)]
fn multiply(product: &mut [f64], columns: &[u32], likelihoods: &[f32]) {
    let classes = product.len();
    for &column in columns {
        let factors = &likelihoods[column as usize * classes..][..classes];
        product.iter_mut().zip(factors).for_each(|(to, &factor)| *to *= f64::from(factor));
    }
}

#[inline(always)]
pub(super) fn add(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// The processor cycles of one pass over the votes.
pub(super) fn cycles(votes: &Votes) -> f64 {
    (votes.len() + votes.items()) as f64 * (votes.classes + CYCLES_PER_VOTE) as f64
}

/// Runs `body` with its loops over the classes unrolled if they are few, and in vectors otherwise.
#[inline(always)]
pub(super) fn with_classes<R>(classes: usize, body: impl FnOnce(usize) -> R) -> R {
    match classes {
        2 => body(2),
        3 => body(3),
        4 => body(4),
        5 => body(5),
        _ => vectorized(
            #[inline(always)]
            || body(classes),
        ),
    }
}
