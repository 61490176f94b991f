//! Axes: their ranges and ticks.

use crate::significant;
use crate::text::plain;

const WANTED_TICKS: f64 = 5.0;
/// Values beyond this size are left out, so that no range overflows.
const LARGEST: f64 = 1e300;
/// Points further off the plot than this many of its widths are drawn at that distance.
const FURTHEST: f64 = 1e3;

/// An axis. A string converts into a linear one that fits the data.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    is_log: bool,
    is_percent: bool,
    range: Option<(f64, f64)>,
    ticks: Option<Vec<(f64, String)>>,
}

impl Axis {
    /// A linear axis that fits the data.
    pub fn new(label: impl AsRef<str>) -> Self {
        Self { label: plain(label), is_log: false, is_percent: false, range: None, ticks: None }
    }

    /// Makes it logarithmic. Values of zero or less are left out.
    pub fn log(mut self) -> Self {
        self.is_log = true;
        self
    }

    /// Labels fractions as percentages.
    pub fn percent(mut self) -> Self {
        self.is_percent = true;
        self
    }

    /// Fixes the range. What lies outside it is clipped.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high));
        self
    }

    /// Puts labelled ticks at these values and nowhere else.
    pub fn ticks(mut self, ticks: impl IntoIterator<Item = (f64, impl AsRef<str>)>) -> Self {
        let ticks = ticks.into_iter().map(|(at, label)| (at, plain(label)));
        self.ticks = Some(ticks.collect());
        self
    }

    /// Fits the axis to `values`, leaving `padding` times their span free at each end.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>, padding: f64) -> Scale<'_> {
        let (coordinates, padding): (Vec<f64>, f64) = match self.range {
            Some((low, high)) => {
                ([low, high].iter().filter_map(|&end| self.warp(end)).collect(), 0.0)
            }
            None => (values.filter_map(|value| self.warp(value)).collect(), padding),
        };
        let low = coordinates.iter().copied().reduce(f64::min).unwrap_or(0.0);
        let high = coordinates.iter().copied().reduce(f64::max).unwrap_or(1.0);
        let size = low.abs().max(high.abs());
        let room = if high - low > (1e-9 * size).max(1.0 / LARGEST) {
            padding * (high - low)
        } else {
            (0.05 * size).max(0.5)
        };
        Scale { axis: self, low: low - room, high: high + room }
    }

    /// The coordinate in which the axis is linear, if the value has one.
    fn warp(&self, value: f64) -> Option<f64> {
        let coordinate = if self.is_log { value.log10() } else { value };
        (value.abs() <= LARGEST && coordinate.is_finite()).then_some(coordinate)
    }

    fn format(&self, value: f64) -> String {
        if self.is_percent { significant(100.0 * value, 12) + "%" } else { significant(value, 12) }
    }
}

impl<T: AsRef<str>> From<T> for Axis {
    fn from(label: T) -> Self {
        Self::new(label)
    }
}

/// An axis with its range settled.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    low: f64,
    high: f64,
}

impl Scale<'_> {
    /// Where a value lies, from 0 at the low end to 1 at the high end.
    pub fn place(&self, value: f64) -> Option<f64> {
        let fraction = (self.axis.warp(value)? - self.low) / (self.high - self.low);
        Some(fraction.clamp(-FURTHEST, FURTHEST))
    }

    /// The same, for a value within the range.
    pub fn place_inside(&self, value: f64) -> Option<f64> {
        self.place(value).filter(|at| (-1e-9..=1.0 + 1e-9).contains(at))
    }

    /// The place and label of each tick.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let labelled = self.axis.ticks.clone().unwrap_or_else(|| {
            let values = self.round_values().into_iter();
            values.map(|at| (at, self.axis.format(at))).collect()
        });
        let placed = |(at, label)| Some((self.place_inside(at)?, label));
        labelled.into_iter().filter_map(placed).collect()
    }

    fn round_values(&self) -> Vec<f64> {
        let (low, high) = (self.low, self.high);
        if !self.axis.is_log {
            return multiples(round_step(high - low), low, high);
        }
        let power = |exponent: f64| 10f64.powf(exponent);
        match high - low {
            ..1.0 => multiples(round_step(power(high) - power(low)), power(low), power(high)),
            ..2.5 => {
                let decades = multiples(1.0, low, high).into_iter().map(power);
                decades.flat_map(|at| [at, 2.0 * at, 5.0 * at]).collect()
            }
            span => {
                let exponents = multiples(round_step(span).max(1.0), low, high);
                exponents.into_iter().map(power).collect()
            }
        }
    }
}

/// The 1, 2 or 5 times a power of ten that cuts `span` nearest to the wanted number of pieces.
fn round_step(span: f64) -> f64 {
    let ideal = span / WANTED_TICKS;
    let unit = 10f64.powf(ideal.log10().floor());
    unit * match ideal / unit {
        ..1.5 => 1.0,
        ..3.2 => 2.0,
        ..7.0 => 5.0,
        _ => 10.0,
    }
}

/// The multiples of `step` that cover `low` to `high`.
fn multiples(step: f64, low: f64, high: f64) -> Vec<f64> {
    let indices = (low / step).floor() as i64..=(high / step).ceil() as i64;
    indices.map(|index| index as f64 * step).collect()
}
