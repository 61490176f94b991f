//! The checked rows that are a random sample, and the estimates that rest on them alone.
//!
//! Random rows are always taken from the start of one seeded shuffle. So the sample can be recognised again from the
//! checks themselves, and rows that were picked for any other reason stay out of it.

use std::sync::Arc;

use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::metrics::Estimate;

/// With fewer random rows an interval spans most of the range.
const FEWEST_RANDOM: usize = 20;
/// The sample reaches past a skipped row once this many more after it are checked, which rows picked by hand seldom are.
const CHECKS_PER_SKIP: isize = 4;

/// The rows in random order.
#[derive(Clone, Debug)]
pub(super) struct Shuffle(Arc<[usize]>);

impl Shuffle {
    pub(super) fn new(rows: usize, seed: u64) -> Self {
        // The folds are drawn from the same seed, on the default stream.
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(u64::MAX);
        let mut order: Vec<usize> = (0..rows).collect();
        order.shuffle(&mut random);
        Self(order.into())
    }

    pub(super) fn rows(&self) -> &[usize] {
        &self.0
    }
}

/// The start of the shuffle, as far as it has been checked.
pub(super) struct Sample<'a> {
    checked: &'a [Option<u32>],
    /// In ascending order, with the skipped ones.
    rows: Vec<usize>,
}

impl<'a> Sample<'a> {
    pub(super) fn new(shuffle: &Shuffle, checked: &'a [Option<u32>]) -> Self {
        let (mut balance, mut highest, mut length) = (0, 0, 0);
        for (place, &row) in shuffle.rows().iter().enumerate() {
            balance += if checked[row].is_some() { 1 } else { -CHECKS_PER_SKIP };
            if balance > highest {
                (highest, length) = (balance, place + 1);
            }
        }
        let mut rows = shuffle.rows()[..length].to_vec();
        rows.sort_unstable();
        Self { checked, rows }
    }

    pub(super) fn contains(&self, row: usize) -> bool {
        self.rows.binary_search(&row).is_ok()
    }

    /// The rows that were not skipped, with their true classes.
    pub(super) fn answers(&self) -> impl Iterator<Item = (usize, u32)> {
        self.rows.iter().filter_map(|&row| Some((row, self.checked[row]?)))
    }

    pub(super) fn checked(&self) -> usize {
        self.answers().count()
    }

    /// How many more random rows must be checked before there are estimates.
    pub(super) fn needed(&self) -> usize {
        let unchecked = self.checked.iter().filter(|truth| truth.is_none()).count();
        FEWEST_RANDOM.saturating_sub(self.checked()).min(unchecked)
    }

    /// The number of all rows for which `holds(row, true class)`. Whatever the sample says, every checked row counts.
    pub(super) fn total(
        &self,
        holds: impl Fn(usize, u32) -> bool,
        hints: &[f64],
    ) -> Option<Estimate> {
        let Estimate { value, low, high } = self.share(&holds, hints)?;
        let rows = self.checked.len() as f64;
        let least = count(self.checked, &holds) as f64;
        let most = rows - count(self.checked, |row, truth| !holds(row, truth)) as f64;
        let [value, low, high] = [value, low, high].map(|share| (share * rows).clamp(least, most));
        Some(Estimate { value, low, high })
    }

    /// The share of all rows for which `holds(row, true class)`, which is asked of the random rows only.
    ///
    /// `hints` are [`percentiles`] of something that foretells this and owes nothing to any check. Regressing on them
    /// narrows Wilson's interval as far as they turn out to be right. Skipped rows widen it, as they could go either way.
    pub(super) fn share(
        &self,
        holds: impl Fn(usize, u32) -> bool,
        hints: &[f64],
    ) -> Option<Estimate> {
        if self.needed() > 0 || self.checked() == 0 {
            return None;
        }
        let points: Vec<_> =
            self.answers().map(|(row, truth)| (hints[row], f64::from(holds(row, truth)))).collect();
        let (rows, answered) = (self.checked.len() as f64, points.len() as f64);
        let (share, unexplained) = regress(&points);
        let variance_factor = unexplained * (1.0 - answered / rows) / answered;
        let Estimate { low, high, .. } = Estimate::wilson(share, variance_factor.recip());
        let skipped = 1.0 - answered / self.rows.len() as f64;
        Some(Estimate {
            value: share,
            low: low * (1.0 - skipped),
            high: high * (1.0 - skipped) + skipped,
        })
    }
}

/// The number of checked rows for which `holds(row, true class)`.
pub(super) fn count(checked: &[Option<u32>], holds: impl Fn(usize, u32) -> bool) -> usize {
    checked
        .iter()
        .enumerate()
        .filter(|(row, truth)| truth.is_some_and(|truth| holds(*row, truth)))
        .count()
}

/// The place of each value among all, spread evenly between 0 and 1.
pub(super) fn percentiles(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut places = vec![0.0; values.len()];
    for (place, row) in order.into_iter().enumerate() {
        places[row] = (place as f64 + 0.5) / values.len() as f64;
    }
    places
}

/// The least-squares line through `(percentile, outcome)` points: its height at the mean of all percentiles, and the
/// share of the outcomes' variance that it leaves.
fn regress(points: &[(f64, f64)]) -> (f64, f64) {
    let count = points.len() as f64;
    let mean = |term: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(x, y)| term(x, y)).sum::<f64>() / count
    };
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let variance = mean_y * (1.0 - mean_y);
    if variance == 0.0 || count < 3.0 {
        return (mean_y, 1.0);
    }
    let covariance = mean(&|x, y| (x - mean_x) * y);
    let slope = covariance / mean(&|x, _| (x - mean_x).powi(2));
    let unexplained =
        (1.0 - slope * covariance / variance).max(0.0) * (count - 1.0) / (count - 2.0);
    ((mean_y + slope * (0.5 - mean_x)).clamp(0.0, 1.0), unexplained)
}
