//! Pairwise losses as functions of the scores. The pairs are never stored.

mod listing;
mod sweeps;

use std::ops::Range;

use alpha_loss::MarginLoss;

use self::listing::Listing;
use self::sweeps::Sweep;
use crate::data::{Queries, check_weights, expect_finite};
use crate::error::Error;
use crate::linalg::kernel::loss::Derivative;
use crate::linalg::parallel;

/// Up to this many pairs in all, none is left out. See [`Pairs`].
const EXACT_PAIRS: u64 = 1 << 24;
/// Above [`EXACT_PAIRS`], a query keeps at least about this many pairs for each of its rows.
const SAMPLED_PAIRS_PER_ROW: u64 = 64;
/// Below this many pairs per row, visiting them is quicker than sorting the query.
const SWEEP_PAIRS_PER_ROW: u64 = 32;
/// Pairs that are worth a task of their own.
const TASK_PAIRS: u64 = 1 << 14;
/// Each part of a large query has its own gradient, so their number bounds the memory.
const MAX_PARTS: u64 = 4;
/// The processor cycles of a row in a sweep, and of a pair that is visited.
const CYCLES_PER_ROW: f64 = 200.0;
const CYCLES_PER_PAIR: f64 = 8.0;

/// The pairs of rows in one query with unequal grades, in memory proportional to the rows.
///
/// Hinge, squared hinge and exponential losses always cover every pair, in O(n log n) for a
/// query of n rows. Other losses visit the pairs, and above 2²⁴ of them a fixed, unbiased
/// sample.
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
    limit: Limit,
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
    weight: f64,
}

/// The rows of one query, or of several in a row, by rising grade.
#[derive(Clone, Copy)]
struct Query<'a> {
    scores: &'a [f64],
    weights: &'a [f64],
    places: &'a [Place],
}

/// Above `exact` pairs in all, a sample keeps about as many, and no fewer than `per_row` for each row.
#[derive(Clone, Copy, Debug)]
struct Limit {
    exact: u64,
    per_row: u64,
}

/// Enough to compare settings by, or to precondition with.
const SUBSAMPLE: Limit = Limit { exact: 1 << 18, per_row: 16 };

/// What to sum over the pairs, and how.
#[derive(Clone, Copy)]
struct Job<'a> {
    loss: &'a dyn MarginLoss,
    wanted: Derivative,
    sweep: Option<Sweep>,
    limit: Limit,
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
        check_weights(queries.rows(), weights)?;
        let weights = weights.map_or_else(|| vec![1.0; grades.len()], <[f64]>::to_vec);
        if !weights.is_empty() && weights.iter().all(|weight| weight * weight < f64::MIN_POSITIVE) {
            return Err(Error::ZeroWeights);
        }
        Some(Self::among(grades, queries, &weights))
            .filter(|pairs| pairs.count > 0)
            .ok_or(Error::NoPairs)
    }

    /// For checked input. There may be no pair.
    pub(crate) fn among(grades: &[f64], queries: &Queries, weights: &[f64]) -> Self {
        let (mut rows, mut places, mut groups) = (Vec::new(), Vec::new(), Vec::new());

        for query in queries.iter() {
            let start = rows.len();
            rows.extend(query.iter().filter(|&&row| weights[row] > 0.0));
            rows[start..].sort_by(|&a: &usize, &b| grades[a].total_cmp(&grades[b]));
            let (mut pairs, mut pair_weight, mut lower_weight) = (0, 0.0, 0.0);
            for (level, equals) in
                (0..).zip(rows[start..].chunk_by(|&a, &b| grades[a] == grades[b]))
            {
                let lower = (places.len() - start) as u32;
                places.extend(std::iter::repeat_n(Place { level, lower }, equals.len()));
                let weight: f64 = equals.iter().map(|&row| weights[row]).sum();
                pairs += u64::from(lower) * equals.len() as u64;
                pair_weight += lower_weight * weight;
                lower_weight += weight;
            }
            // Light rows can have pairs whose weights underflow, and those count for nothing.
            if pair_weight < f64::MIN_POSITIVE {
                rows.truncate(start);
                places.truncate(start);
            } else {
                groups.push(Group { span: start..rows.len(), pairs, weight: pair_weight });
            }
        }
        Self {
            all_rows: grades.len(),
            weights: rows.iter().map(|&row| weights[row]).collect(),
            count: groups.iter().map(|group| group.pairs).sum(),
            total_weight: groups.iter().map(|group| group.weight).sum(),
            rows,
            places,
            groups,
            limit: Limit { exact: EXACT_PAIRS, per_row: SAMPLED_PAIRS_PER_ROW },
        }
    }

    /// Samples far sooner, for fits that only compare settings.
    pub(crate) fn subsampled(self) -> Self {
        Self { limit: SUBSAMPLE, ..self }
    }

    /// The number of pairs.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The summed weight of the pairs.
    pub(crate) fn total_weight(&self) -> f64 {
        self.total_weight
    }

    /// The rows of each query that holds a pair.
    pub(crate) fn queries(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.groups.iter().map(|group| &self.rows[group.span.clone()])
    }

    /// The summed weight of the pairs in each of [`Self::queries`].
    pub(crate) fn query_weights(&self) -> impl Iterator<Item = f64> {
        self.groups.iter().map(|group| group.weight)
    }

    /// Each row that is in a pair, with its weight and the number of lower grades in its query.
    pub(crate) fn members(&self) -> impl Iterator<Item = (usize, f64, u32)> {
        (0..self.rows.len()).map(|at| (self.rows[at], self.weights[at], self.places[at].level))
    }

    /// Whether [`Pairs::loss`] estimates this loss from a sample of the pairs.
    pub fn samples(&self, loss: &dyn MarginLoss) -> bool {
        let job = self.slopes(loss);
        self.groups.iter().any(|group| self.stride(job, group) > 1)
    }

    /// The mean over pairs of `loss(higher row's score - lower row's score)`, and its gradient
    /// in the scores.
    ///
    /// # Errors
    /// If there is not one finite score for each row.
    pub fn loss(&self, loss: &dyn MarginLoss, scores: &[f64]) -> Result<(f64, Vec<f64>), Error> {
        expect_finite("scores", scores, self.all_rows)?;
        let mut gradient = scores.to_vec();
        Ok((self.slopes_in_place(loss, &mut gradient), gradient))
    }

    /// Returns the mean loss, and replaces each score by the derivative in it.
    pub(crate) fn slopes_in_place(&self, loss: &dyn MarginLoss, scores: &mut [f64]) -> f64 {
        self.sum(self.slopes(loss), scores)
    }

    /// Replaces each score by an estimate of the second derivative in it, negative curvature left out.
    pub(crate) fn curvatures_in_place(&self, loss: &dyn MarginLoss, scores: &mut [f64]) {
        self.sum(
            Job { loss, wanted: Derivative::Curvature, sweep: None, limit: SUBSAMPLE },
            scores,
        );
    }

    /// Roughly the processor cycles of [`Self::slopes_in_place`].
    pub(crate) fn cycles(&self, loss: &dyn MarginLoss) -> f64 {
        let job = self.slopes(loss);
        let cycles = |group: &Group| match Self::sweep(job, group) {
            Some(_) => CYCLES_PER_ROW * group.span.len() as f64,
            None => CYCLES_PER_PAIR * group.pairs as f64 / self.stride(job, group) as f64,
        };
        self.groups.iter().map(cycles).sum()
    }

    fn slopes<'a>(&self, loss: &'a dyn MarginLoss) -> Job<'a> {
        Job { loss, wanted: Derivative::Slope, sweep: Sweep::of(loss.form()), limit: self.limit }
    }

    fn sum(&self, job: Job, gradient: &mut [f64]) -> f64 {
        let scores: Vec<f64> = self.rows.iter().map(|&row| gradient[row]).collect();
        let tasks = self.tasks(job);
        let run = |task| self.run(task, job, &scores);
        let sums = parallel::map(tasks.iter().collect(), f64::INFINITY, run);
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

    /// One pair in this many is visited.
    fn stride(&self, job: Job, group: &Group) -> usize {
        if job.sweep.is_some() || self.count <= job.limit.exact {
            return 1;
        }
        let per_row = job.limit.per_row.max(job.limit.exact / self.rows.len() as u64);
        (group.pairs / group.span.len() as u64 / per_row).max(1) as usize
    }

    fn sweep(job: Job, group: &Group) -> Option<Sweep> {
        job.sweep.filter(|_| group.pairs > SWEEP_PAIRS_PER_ROW * group.span.len() as u64)
    }

    fn span(&self, task: &Task) -> Range<usize> {
        self.groups[task.groups.start].span.start..self.groups[task.groups.end - 1].span.end
    }

    /// The split depends on the data alone, so that the number of threads cannot change a sum.
    fn tasks(&self, job: Job) -> Vec<Task> {
        let mut tasks = Vec::new();
        let (mut first, mut pairs) = (0, 0);
        for (last, group) in self.groups.iter().enumerate() {
            pairs += group.pairs;
            if pairs >= TASK_PAIRS || last + 1 == self.groups.len() {
                let parts = match job.sweep {
                    Some(_) => 1,
                    None => (pairs / TASK_PAIRS).clamp(1, MAX_PARTS) as usize,
                };
                tasks.extend((0..parts).map(|part| Task { groups: first..last + 1, part, parts }));
                (first, pairs) = (last + 1, 0);
            }
        }
        tasks
    }

    fn run(&self, task: &Task, job: Job, scores: &[f64]) -> (f64, Vec<f64>) {
        let query = |span: &Range<usize>| Query {
            scores: &scores[span.clone()],
            weights: &self.weights[span.clone()],
            places: &self.places[span.clone()],
        };
        let (span, groups) = (self.span(task), &self.groups[task.groups.clone()]);
        let mut listing = Listing::new(job.loss, job.wanted, query(&span));
        for group in groups.iter().filter(|group| Self::sweep(job, group).is_none()) {
            let (first, stride) = (group.span.start - span.start, self.stride(job, group));
            for row in group.span.clone().skip(task.part).step_by(task.parts) {
                listing.add_row(first, row - span.start, stride, row as u64);
            }
        }
        let (mut total, mut gradient) = listing.finish();
        for group in groups {
            if let Some(sweep) = Self::sweep(job, group) {
                let slopes = &mut gradient[group.span.start - span.start..][..group.span.len()];
                total += sweep.add(&query(&group.span), slopes);
            }
        }
        (total, gradient)
    }
}
