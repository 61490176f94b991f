//! Summaries of a resolved column.

use super::Missing;
use crate::table::Column;

/// Sums that are kept side by side, so that they vectorise.
const LANES: usize = 8;

/// If a smaller share of the cells lies on one side of the mean, those few have dragged it there.
const WILD_SHARE: f64 = 0.05;

/// Rows of weight 0 count only towards `gaps`.
pub struct Statistics {
    pub gaps: usize,
    pub fill: Missing,
    pub lowest: f64,
    pub highest: f64,
    /// The weight of the rows that are no gaps.
    total: f64,
}

impl Statistics {
    pub fn new(column: &Column, weights: Option<&[f64]>) -> Self {
        let mut all = Self::of(column, weights, |_| true);
        let (mean, near) = (all.fill.fill, WILD_SHARE * (all.highest - all.lowest));
        let is_low = mean - all.lowest < near;
        if is_low || all.highest - mean < near {
            let most = Self::of(column, weights, |value| (value < mean) == is_low);
            if most.total > (1.0 - WILD_SHARE) * all.total && most.lowest < most.highest {
                all.fill.fill = most.fill.fill;
            }
        }
        all
    }

    /// Of the values that count.
    fn of(column: &Column, weights: Option<&[f64]>, counts: impl Fn(f64) -> bool) -> Self {
        let (mut lanes, mut buffer) = (Lanes::default(), Vec::new());
        let (mut gaps, mut indicator) = (0, false);
        for (at, run) in column.runs().iter().enumerate() {
            let (start, values) = (column.start(at), run.doubles(&mut buffer));
            let weights = weights.map(|weights| &weights[start..][..values.len()]);
            if run.texts().len() > 0 {
                for row in (0..values.len()).filter(|&row| values[row].is_nan()) {
                    gaps += 1;
                    indicator |= weights.is_none_or(|weights| weights[row] > 0.0);
                }
            }
            // Each row has its lane, so the mean does not depend on how the file was cut into runs.
            lanes.rotate(start % LANES);
            match weights {
                Some(weights) => {
                    lanes.add(values, |row, value| if counts(value) { weights[row] } else { 0.0 })
                }
                None => lanes.add(values, |_, value| f64::from(counts(value))),
            }
            lanes.rotate(LANES - start % LANES);
        }
        let lowest = lanes.lowest.into_iter().fold(f64::INFINITY, f64::min);
        let highest = lanes.highest.into_iter().fold(f64::NEG_INFINITY, f64::max);
        let total = lanes.totals.iter().sum::<f64>();
        let mean = lanes.sums.iter().sum::<f64>() / total;
        // The bounds undo rounding, and any overflow of the sum.
        let fill = mean.max(lowest).min(highest);
        Self { gaps, fill: Missing { fill, indicator }, lowest, highest, total }
    }

    /// A single value among gaps is not constant: whether it is there may matter.
    pub fn is_constant(&self) -> bool {
        self.lowest > self.highest || (self.lowest == self.highest && !self.fill.indicator)
    }
}

/// The weighted mean at each place of a column of resolved lists, or `None` if they are all alike.
///
/// The means have single precision, so that they never widen a matrix of embeddings.
pub fn vector_means(column: &Column, width: usize, weights: Option<&[f64]>) -> Option<Vec<f64>> {
    let (mut places, mut varies) = (vec![(0.0, 0.0, f64::NAN); width], false);
    for (at, run) in column.runs().iter().enumerate() {
        let vectors = run.vectors.as_ref()?;
        for row in 0..run.len() {
            let weight = weights.map_or(1.0, |weights| weights[column.start(at) + row]);
            for ((sum, total, last), value) in places.iter_mut().zip(vectors.row(row)) {
                if weight > 0.0 && !value.is_nan() {
                    varies |= *total > 0.0 && *last != value;
                    (*sum, *total, *last) = (*sum + weight * value, *total + weight, value);
                }
            }
        }
    }
    let mean = |&(sum, total, _): &(f64, f64, f64)| {
        Some(f64::from((sum / total) as f32)).filter(|mean| mean.is_finite()).unwrap_or(0.0)
    };
    varies.then(|| places.iter().map(mean).collect())
}

#[derive(Clone, Copy)]
struct Lanes {
    sums: [f64; LANES],
    totals: [f64; LANES],
    lowest: [f64; LANES],
    highest: [f64; LANES],
}

impl Default for Lanes {
    fn default() -> Self {
        let (lowest, highest) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
        Self { sums: [0.0; LANES], totals: [0.0; LANES], lowest, highest }
    }
}

impl Lanes {
    fn rotate(&mut self, by: usize) {
        self.sums.rotate_left(by);
        self.totals.rotate_left(by);
    }

    #[inline(never)]
    fn add(&mut self, values: &[f64], weight: impl Fn(usize, f64) -> f64) {
        let mut lanes = *self;
        let (chunks, rest) = values.as_chunks::<LANES>();
        for (at, chunk) in chunks.iter().enumerate() {
            (0..LANES).for_each(|lane| {
                lanes.add_one(lane, chunk[lane], weight(at * LANES + lane, chunk[lane]))
            });
        }
        *self = lanes;
        for (lane, &value) in rest.iter().enumerate() {
            self.add_one(lane, value, weight(chunks.len() * LANES + lane, value));
        }
    }

    #[inline(always)]
    fn add_one(&mut self, lane: usize, value: f64, weight: f64) {
        let value = if weight > 0.0 { value } else { f64::NAN };
        self.sums[lane] += if value.is_nan() { 0.0 } else { weight * value };
        self.totals[lane] += if value.is_nan() { 0.0 } else { weight };
        self.lowest[lane] = if value < self.lowest[lane] { value } else { self.lowest[lane] };
        self.highest[lane] = if value > self.highest[lane] { value } else { self.highest[lane] };
    }
}
