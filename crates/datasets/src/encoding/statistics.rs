//! Summaries of a resolved column.

use super::Missing;
use crate::table::Column;

/// Sums that are kept side by side, so that they vectorise.
const LANES: usize = 8;

/// Rows of weight 0 count only towards `gaps`.
pub struct Statistics {
    pub gaps: usize,
    pub fill: Missing,
    pub lowest: f64,
    pub highest: f64,
}

impl Statistics {
    pub fn new(column: &Column, weights: Option<&[f64]>) -> Self {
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
                Some(weights) => lanes.add(values, |row| weights[row]),
                None => lanes.add(values, |_| 1.0),
            }
            lanes.rotate(LANES - start % LANES);
        }
        let lowest = lanes.lowest.into_iter().fold(f64::INFINITY, f64::min);
        let highest = lanes.highest.into_iter().fold(f64::NEG_INFINITY, f64::max);
        let mean = lanes.sums.iter().sum::<f64>() / lanes.totals.iter().sum::<f64>();
        // The bounds undo rounding, and any overflow of the sum.
        let fill = mean.max(lowest).min(highest);
        Self { gaps, fill: Missing { fill, indicator }, lowest, highest }
    }

    /// A single value among gaps is not constant: whether it is there may matter.
    pub fn is_constant(&self) -> bool {
        self.lowest > self.highest || (self.lowest == self.highest && !self.fill.indicator)
    }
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
    fn add(&mut self, values: &[f64], weight: impl Fn(usize) -> f64) {
        let mut lanes = *self;
        let (chunks, rest) = values.as_chunks::<LANES>();
        for (at, chunk) in chunks.iter().enumerate() {
            (0..LANES).for_each(|lane| lanes.add_one(lane, chunk[lane], weight(at * LANES + lane)));
        }
        *self = lanes;
        for (lane, &value) in rest.iter().enumerate() {
            self.add_one(lane, value, weight(chunks.len() * LANES + lane));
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
