//! Pairwise losses as functions of the scores. The pairs are never stored.

mod listing;
mod sweeps;

use std::ops::Range;

use alpha_loss::{Form, MarginLoss};
use rayon::prelude::*;

use self::listing::Listing;
use self::sweeps::Sweep;
use super::{Queries, expect_finite};
use crate::Error;
use crate::svm::RoundedHinge;

/// Up to this many pairs in all, none is left out. See [`Pairs`].
pub const EXACT_PAIRS: u64 = 1 << 24;
/// Above [`EXACT_PAIRS`], a query keeps at least about this many pairs for each of its rows.
pub const SAMPLED_PAIRS_PER_ROW: u64 = 64;
/// Below this many pairs per row, visiting them is quicker than sorting the query.
const SWEEP_PAIRS_PER_ROW: u64 = 32;
/// Pairs that are worth a task of their own.
const TASK_PAIRS: u64 = 1 << 14;
/// Each part of a large query has its own gradient, so their number bounds the memory.
const MAX_PARTS: u64 = 4;

/// The pairs of rows in one query with unequal grades, in memory proportional to the rows.
///
/// Hinge, squared hinge and exponential losses always cover every pair, in O(n log n) for a
/// query of n rows. Other losses visit the pairs, and above [`EXACT_PAIRS`] a fixed, unbiased
/// sample of them.
///
/// ```
/// use linmodel::rank::{Pairs, Queries};
///
/// let pairs = Pairs::new(&[2.0, 0.0, 1.0], &Queries::single(3), None)?;
/// let (mean, gradient) = pairs.loss(&alpha_loss::Hinge, &[3.0, 0.0, 0.25])?;
/// assert_eq!((pairs.count(), mean, gradient[0]), (3, 0.25, 0.0));
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pairs {
    all_rows: usize,
    /// The rows that are in some pair, by query and then by rising grade.
    rows: Vec<usize>,
    weights: Vec<f64>,
    places: Vec<Place>,
    groups: Vec<Group>,
    count: u64,
    total_weight: f64,
    sampled_per_row: u64,
    seed: u64,
}

/// Where a row stands among the grades of its query.
#[derive(Clone, Copy, Debug)]
struct Place {
    /// How many distinct grades are lower.
    level: u32,
    /// How many rows have a lower grade.
    lower: u32,
}

/// A query that has pairs.
#[derive(Clone, Debug)]
struct Group {
    span: Range<usize>,
    pairs: u64,
}

/// The rows of one query, or of several in a row, by rising grade.
#[derive(Clone, Copy)]
struct Query<'a> {
    scores: &'a [f64],
    weights: &'a [f64],
    places: &'a [Place],
}

/// A loss, and the quick way to sum it if there is one.
#[derive(Clone, Copy)]
pub(crate) struct PairLoss<'a> {
    loss: &'a dyn MarginLoss,
    sweep: Option<Sweep>,
}

impl<'a> PairLoss<'a> {
    pub fn new(loss: &'a dyn MarginLoss) -> Self {
        let sweep = match loss.form() {
            Form::Hinge => Some(Sweep::Hinge),
            Form::SquaredHinge => Some(Sweep::SquaredHinge),
            Form::Alpha { q: -1.0, gain: 1.0 } => Some(Sweep::Exponential),
            _ => None,
        };
        Self { loss, sweep }
    }

    pub fn rounded(loss: &'a RoundedHinge) -> Self {
        Self {
            loss,
            sweep: Some(Sweep::RoundedHinge { width: loss.width }),
        }
    }
}

/// Some whole queries, or every `parts`-th row of them from `part` on.
struct Task {
    groups: Range<usize>,
    part: usize,
    parts: usize,
}

impl Pairs {
    /// Finds the pairs. A pair weighs the product of its rows' `weights`, so a weight of 2 equals
    /// a repeated row.
    ///
    /// # Errors
    /// If the lengths differ, a grade or weight is not usable, or there is no pair.
    pub fn new(grades: &[f64], queries: &Queries, weights: Option<&[f64]>) -> Result<Self, Error> {
        expect_finite("grades", grades, queries.rows())?;
        let weights = crate::rank::row_weights(weights, queries.rows())?;
        Some(Self::among(grades, queries, &weights))
            .filter(|pairs| pairs.count > 0)
            .ok_or(Error::NoPairs)
    }

    /// For checked input. There may be no pair.
    pub(crate) fn among(grades: &[f64], queries: &Queries, weights: &[f64]) -> Self {
        let (mut rows, mut places, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        let mut total_weight = 0.0;
        for query in queries.iter() {
            let start = rows.len();
            rows.extend(query.iter().filter(|&&row| weights[row] > 0.0));
            rows[start..].sort_by(|&a: &usize, &b| grades[a].total_cmp(&grades[b]));
            let (mut pairs, mut lower_weight) = (0, 0.0);
            for (level, equals) in
                (0..).zip(rows[start..].chunk_by(|&a, &b| grades[a] == grades[b]))
            {
                let lower = (places.len() - start) as u32;
                places.extend(std::iter::repeat_n(Place { level, lower }, equals.len()));
                let weight: f64 = equals.iter().map(|&row| weights[row]).sum();
                pairs += u64::from(lower) * equals.len() as u64;
                total_weight += lower_weight * weight;
                lower_weight += weight;
            }
            if pairs == 0 {
                rows.truncate(start);
                places.truncate(start);
            } else {
                groups.push(Group {
                    span: start..rows.len(),
                    pairs,
                });
            }
        }
        let pairs = Self {
            all_rows: grades.len(),
            weights: rows.iter().map(|&row| weights[row]).collect(),
            count: groups.iter().map(|group| group.pairs).sum(),
            rows,
            places,
            groups,
            total_weight,
            sampled_per_row: u64::MAX,
            seed: 0,
        };
        pairs.sampled(EXACT_PAIRS, SAMPLED_PAIRS_PER_ROW, 0)
    }

    /// Samples when there are more than `exact` pairs, keeping about as many, or `per_row`.
    pub(crate) fn sampled(self, exact: u64, per_row: u64, seed: u64) -> Self {
        let per_row = per_row.max(exact / self.rows.len().max(1) as u64);
        Self {
            sampled_per_row: if self.count > exact {
                per_row
            } else {
                u64::MAX
            },
            seed,
            ..self
        }
    }

    /// The number of pairs.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Whether [`Pairs::loss`] estimates this loss from a sample of the pairs.
    pub fn samples(&self, loss: &dyn MarginLoss) -> bool {
        PairLoss::new(loss).sweep.is_none()
            && self.groups.iter().any(|group| self.stride(group) > 1)
    }

    /// The mean over pairs of `loss(higher row's score - lower row's score)`, and its gradient
    /// in the scores.
    ///
    /// # Errors
    /// If there is not one finite score for each row.
    pub fn loss(&self, loss: &dyn MarginLoss, scores: &[f64]) -> Result<(f64, Vec<f64>), Error> {
        expect_finite("scores", scores, self.all_rows)?;
        let mut gradient = vec![0.0; scores.len()];
        Ok((
            self.evaluate(PairLoss::new(loss), scores, &mut gradient),
            gradient,
        ))
    }

    /// Returns the mean loss and overwrites `gradient`.
    pub(crate) fn evaluate(&self, loss: PairLoss, scores: &[f64], gradient: &mut [f64]) -> f64 {
        let scores: Vec<f64> = self.rows.iter().map(|&row| scores[row]).collect();
        let tasks = self.tasks(loss);
        let sums: Vec<_> = tasks
            .par_iter()
            .map(|task| self.run(task, loss, &scores))
            .collect();
        gradient.fill(0.0);
        let scale = self.total_weight.recip();
        let mut total = 0.0;
        for (task, (sum, slopes)) in tasks.iter().zip(sums) {
            total += sum;
            for (&row, slope) in self.rows[self.span(task)].iter().zip(slopes) {
                gradient[row] += scale * slope;
            }
        }
        total / self.total_weight
    }

    fn stride(&self, group: &Group) -> usize {
        (group.pairs / group.span.len() as u64 / self.sampled_per_row).max(1) as usize
    }

    fn sweep(loss: PairLoss, group: &Group) -> Option<Sweep> {
        loss.sweep
            .filter(|_| group.pairs > SWEEP_PAIRS_PER_ROW * group.span.len() as u64)
    }

    fn span(&self, task: &Task) -> Range<usize> {
        self.groups[task.groups.start].span.start..self.groups[task.groups.end - 1].span.end
    }

    /// The split depends on the data alone, so that the number of threads cannot change a sum.
    fn tasks(&self, loss: PairLoss) -> Vec<Task> {
        let mut tasks = Vec::new();
        let (mut first, mut pairs) = (0, 0);
        for (last, group) in self.groups.iter().enumerate() {
            pairs += group.pairs;
            if pairs >= TASK_PAIRS || last + 1 == self.groups.len() {
                let parts = match loss.sweep {
                    Some(_) => 1,
                    None => (pairs / TASK_PAIRS).clamp(1, MAX_PARTS) as usize,
                };
                tasks.extend((0..parts).map(|part| Task {
                    groups: first..last + 1,
                    part,
                    parts,
                }));
                (first, pairs) = (last + 1, 0);
            }
        }
        tasks
    }

    fn run(&self, task: &Task, loss: PairLoss, scores: &[f64]) -> (f64, Vec<f64>) {
        let query = |span: &Range<usize>| Query {
            scores: &scores[span.clone()],
            weights: &self.weights[span.clone()],
            places: &self.places[span.clone()],
        };
        let (span, groups) = (self.span(task), &self.groups[task.groups.clone()]);
        let mut listing = Listing::new(loss.loss, query(&span));
        for group in groups
            .iter()
            .filter(|group| Self::sweep(loss, group).is_none())
        {
            let stride = if loss.sweep.is_some() {
                1
            } else {
                self.stride(group)
            };
            for row in group.span.clone().skip(task.part).step_by(task.parts) {
                let key = self.seed.rotate_left(32) ^ row as u64;
                listing.add_row(group.span.start - span.start, row - span.start, stride, key);
            }
        }
        let (mut total, mut gradient) = listing.finish();
        for group in groups {
            if let Some(sweep) = Self::sweep(loss, group) {
                let slopes = &mut gradient[group.span.start - span.start..][..group.span.len()];
                total += sweep.add(&query(&group.span), slopes);
            }
        }
        (total, gradient)
    }
}
