//! The statistics of columns without their outlying cells, so that one wild value cannot set a
//! column's centre or unit.
//!
//! Cells far from a column's mean are left out for as long as that makes the column much narrower.
//! A column that mostly has one value, such as zero, is judged by its other cells.
//! The rule needs only sums, so it gives the same result wherever the rows are.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::linalg::parallel::Split;
use crate::linalg::{Features, Moments, Picker, hash};

/// A cell is far if it lies more than this many standard deviations from the mean. At most a
/// seventeenth of the cells can.
const FAR: f64 = 4.0;

/// Far cells are left out if that divides the variance by this or more.
const NARROWING: f64 = 4.0;

/// See [`Trimmed::is_wild`].
const WILD: f64 = 10.0;

/// After the vote, each round can leave out cells of one order of magnitude.
const MOST_ROUNDS: usize = 13;

/// A column that is zero in most rows is judged by its other cells. It is searched only if their
/// squared mean is below this share of their mean square, which one outlier brings under a quarter.
const UNEVEN: f64 = 0.4;

/// Another column is searched only if `min(z², 1)` has a mean below this over so many rows. The
/// mean is 0.52 for a normal column, and at most 0.35 for one with outliers.
const CONCENTRATED: f64 = 0.4;
const SCREENED_ROWS: usize = 128;

/// A weight of zeros below this share of all the weight is a rounding error.
const ROUNDING: f64 = 1e-9;

/// Roughly the processor cycles to sum one cell.
const CELL_CYCLES: f64 = 5.0;

/// The range of a column's ordinary cells.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub column: usize,
    low: f64,
    high: f64,
    /// A value whose cells are to be counted, or 0.
    commonest: f64,
}

impl Bounds {
    pub(super) fn contain(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// What lies within some [`Bounds`], other than zeros.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Within {
    cells: Cells,
    majority: Majority,
    /// The weight of the cells that equal [`Bounds::commonest`].
    commonest: f64,
}

impl Within {
    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.majority.vote(other.majority.value, other.majority.lead);
        let commonest = self.commonest + other.commonest;
        Self { cells: self.cells.merged(other.cells), commonest, ..self }
    }
}

/// Boyer and Moore's vote: if any value has most of the weight, this ends as that value.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Majority {
    value: f64,
    lead: f64,
}

impl Majority {
    fn vote(&mut self, value: f64, weight: f64) {
        let lead = self.lead + if value == self.value { weight } else { -weight };
        *self = Self { value: if lead < 0.0 { value } else { self.value }, lead: lead.abs() };
    }
}

/// The weight, mean and `Σ v (x - mean)²` of some cells.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Cells {
    weight: f64,
    mean: f64,
    scatter: f64,
}

impl Cells {
    fn merged(self, other: Self) -> Self {
        if self.weight == 0.0 || other.weight == 0.0 {
            return if self.weight == 0.0 { other } else { self };
        }
        let (weight, distance) = (self.weight + other.weight, other.mean - self.mean);
        let shift = other.weight / weight * distance;
        let scatter = self.scatter + other.scatter + self.weight * shift * distance;
        Self { weight, mean: self.mean + shift, scatter }
    }

    fn variance(self) -> f64 {
        self.scatter / self.weight
    }
}

/// A column that has outliers, with the mean and variance of all its cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trimmed {
    /// Whether they make it [`WILD`] times as wide.
    pub is_wild: bool,
    pub bounds: Bounds,
    pub mean: f64,
    pub variance: f64,
}

/// The moments of each column's ordinary cells, scaled up to the weight of all the rows.
#[derive(Clone, Debug)]
pub(crate) struct Columns {
    pub moments: Moments,
    /// By increasing column.
    pub trimmed: Vec<Trimmed>,
}

/// A column that may have outliers, as far as it has been trimmed.
struct Candidate {
    column: usize,
    is_sparse: bool,
    kept: Cells,
    non_zeros: Cells,
    /// The value that most cells have, if any does. `None` until there has been a vote.
    commonest: Option<f64>,
}

impl Candidate {
    fn new(moments: &Moments, column: usize) -> Option<Self> {
        let (mean, scatter) = (moments.means[column], moments.scatters[column]);
        let (kept, weight) =
            (Cells { weight: moments.weight, mean, scatter }, moments.occupied[column]);
        let level = mean / moments.density(column);
        let non_zeros =
            Cells { weight, mean: level, scatter: scatter - weight * level * (level - mean) };
        let is_sparse = moments.density(column) < 0.5;
        let is_uneven = level * level < UNEVEN * (level * level + non_zeros.variance());
        (scatter > 0.0 && (!is_sparse || is_uneven)).then_some(Self {
            column,
            is_sparse,
            kept,
            non_zeros,
            commonest: is_sparse.then_some(0.0),
        })
    }

    fn bounds(&self) -> Bounds {
        let cells = if self.is_sparse { self.non_zeros } else { self.kept };
        let reach = FAR * cells.variance().sqrt();
        let commonest = self.commonest.unwrap_or(0.0);
        Bounds { column: self.column, low: cells.mean - reach, high: cells.mean + reach, commonest }
    }
}

impl Columns {
    /// From the moments of all the cells of `x`.
    pub(crate) fn of(x: &Features<'_>, weights: Option<&[f64]>, moments: Moments) -> Result<Self> {
        let mut candidates = candidates(&moments);
        let dense = candidates.iter().filter(|candidate| !candidate.is_sparse);
        let dense: Vec<_> = dense.map(|candidate| candidate.column as u32).collect();
        let mut spreads = clipped_spreads(x, weights, &moments, &dense).into_iter();
        candidates.retain(|candidate| candidate.is_sparse || spreads.next() < Some(CONCENTRATED));
        Self::trim(moments, candidates, &|bounds| Ok(cells_within(x, weights, bounds)))
    }

    /// From the moments of all the cells, and the sum of [`cells_within`] over all the rows.
    pub(crate) fn of_sums(
        moments: Moments,
        measure: &dyn Fn(&[Bounds]) -> Result<Vec<Within>>,
    ) -> Result<Self> {
        let candidates = candidates(&moments);
        Self::trim(moments, candidates, measure)
    }

    fn trim(
        mut moments: Moments,
        mut candidates: Vec<Candidate>,
        measure: &dyn Fn(&[Bounds]) -> Result<Vec<Within>>,
    ) -> Result<Self> {
        let (total, mut narrowed) = (moments.weight, BTreeMap::new());
        for _ in 0..MOST_ROUNDS {
            if candidates.is_empty() {
                break;
            }
            let bounds: Vec<_> = candidates.iter().map(Candidate::bounds).collect();
            let found = measure(&bounds)?.into_iter().zip(bounds);
            let narrow = |(candidate, (within, bounds)): (Candidate, (Within, Bounds))| {
                let non_zeros = within.cells;
                let zeros = total - moments.occupied[bounds.column];
                let keeps_zeros = candidate.is_sparse || bounds.contain(0.0);
                let weight = if keeps_zeros && zeros > ROUNDING * total { zeros } else { 0.0 };
                let kept = non_zeros.merged(Cells { weight, ..Cells::default() });
                // If the rest are all alike, the far cells are all that the column has to say.
                let is_narrower =
                    kept.scatter > 0.0 && NARROWING * kept.variance() <= candidate.kept.variance();
                if candidate.commonest.is_none() {
                    let commonest = Some(within.majority.value);
                    return is_narrower.then_some(Candidate { commonest, ..candidate });
                }
                // Beside one common value all others are far, so no more of them may be left out than
                // could be far from each other.
                let others = candidate.kept.weight - within.commonest;
                let are_few = (1.0 + FAR * FAR) * (candidate.kept.weight - kept.weight) <= others;
                (is_narrower && (2.0 * within.commonest <= total || are_few)).then(|| {
                    narrowed.insert(bounds.column, (bounds, kept, non_zeros.weight));
                    Candidate { kept, non_zeros, ..candidate }
                })
            };
            candidates = candidates.into_iter().zip(found).filter_map(narrow).collect();
        }
        let replace = |(column, (bounds, kept, occupied)): (usize, (Bounds, Cells, f64))| {
            let (mean, variance) = (moments.means[column], moments.variance(column));
            let is_wild = variance > WILD * WILD * kept.variance();
            let whole = Trimmed { is_wild, bounds, mean, variance };
            moments.means[column] = kept.mean;
            moments.scatters[column] = total * kept.variance();
            moments.occupied[column] = total * (occupied / kept.weight);
            whole
        };
        let trimmed = narrowed.into_iter().map(replace).collect();
        Ok(Self { moments, trimmed })
    }
}

fn candidates(moments: &Moments) -> Vec<Candidate> {
    (0..moments.means.len()).filter_map(|column| Candidate::new(moments, column)).collect()
}

/// For each of `columns`, the mean of `min(z², 1)` over a few rows. It spares most of them a search.
fn clipped_spreads(
    x: &Features<'_>,
    weights: Option<&[f64]>,
    moments: &Moments,
    columns: &[u32],
) -> Vec<f64> {
    let describe = |&at: &u32| (moments.means[at as usize], moments.variance(at as usize).recip());
    let (means, precisions): (Vec<_>, Vec<_>) = columns.iter().map(describe).unzip();
    let (picker, mut row) = (Picker::new(x, columns), vec![0.0; columns.len() + 1]);
    let (mut sums, mut total) = (vec![0.0; columns.len()], 0.0);
    let count = SCREENED_ROWS.min(x.rows());
    for draw in 0..count {
        let index = ((draw as f64 + hash(draw as u64)) / count as f64 * x.rows() as f64) as usize;
        let index = index.min(x.rows() - 1);
        let weight = weights.map_or(1.0, |weights| weights[index]);
        picker.read_row(index, &mut row);
        let terms = row.iter().zip(&means).zip(&precisions);
        for (sum, ((value, mean), precision)) in sums.iter_mut().zip(terms) {
            *sum += weight * ((value - mean).powi(2) * precision).min(1.0);
        }
        total += weight;
    }
    sums.into_iter().map(|sum| if total > 0.0 { sum / total } else { 0.0 }).collect()
}

/// For each of `bounds`, which are by increasing column, the cells within it that are not zero.
pub(crate) fn cells_within(
    x: &Features<'_>,
    weights: Option<&[f64]>,
    bounds: &[Bounds],
) -> Vec<Within> {
    let columns: Vec<_> = bounds.iter().map(|bounds| bounds.column as u32).collect();
    let picker = Picker::new(x, &columns);
    let sum = |rows: Range<usize>| {
        // The weight, the first value, and two moments about it, which keeps offset columns exact.
        let mut sums = vec![([0.0; 4], Within::default()); bounds.len()];
        for row in rows {
            let weight = weights.map_or(1.0, |weights| weights[row]);
            picker.for_each_non_zero(row, |slot, value| {
                if weight > 0.0 && bounds[slot].contain(value) {
                    let ([total, origin, first, second], within) = &mut sums[slot];
                    within.majority.vote(value, weight);
                    within.commonest += if value == bounds[slot].commonest { weight } else { 0.0 };
                    *origin = if *total == 0.0 { value } else { *origin };
                    *total += weight;
                    *first += weight * (value - *origin);
                    *second += weight * (value - *origin).powi(2);
                }
            });
        }
        let finish = |([weight, origin, first, second], within): ([f64; 4], Within)| {
            let offset = if weight > 0.0 { first / weight } else { 0.0 };
            let scatter = (second - first * offset).max(0.0);
            Within { cells: Cells { weight, mean: origin + offset, scatter }, ..within }
        };
        sums.into_iter().map(finish).collect::<Vec<_>>()
    };
    let merge = |left: Vec<Within>, right: Vec<Within>| {
        left.into_iter().zip(right).map(|(left, right)| left.merged(right)).collect()
    };
    let cells = if x.is_sparse() { x.stored() } else { x.rows() * bounds.len() };
    let split = Split::new(CELL_CYCLES * cells as f64, CELL_CYCLES * bounds.len() as f64, 1);
    split.reduce(0..x.rows(), &sum, &merge)
}
