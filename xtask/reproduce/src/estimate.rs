//! Means over repeated runs, with their uncertainty.

use distrs::StudentsT;
use report::{Series, percent};
use serde::Serialize;

/// A mean and half the width of its 95% interval, by Student's t.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub mean: f64,
    pub margin: f64,
}

impl Estimate {
    /// Needs two samples or more.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Self {
        let samples: ndarray::Array1<f64> = samples.into_iter().collect();
        let count = samples.len() as f64;
        Self {
            mean: samples.sum() / count,
            margin: StudentsT::ppf(0.975, count - 1.0) * samples.std(1.0) / count.sqrt(),
        }
    }

    /// The mean of `a - b`, run by run.
    pub fn paired(a: &[f64], b: &[f64]) -> Self {
        Self::of(a.iter().zip(b).map(|(a, b)| a - b))
    }

    pub fn low(self) -> f64 {
        self.mean - self.margin
    }

    pub fn high(self) -> f64 {
        self.mean + self.margin
    }

    /// A share: `85.40 ± 0.31`.
    pub fn in_percent(self) -> String {
        format!("{:.2} ± {:.2}", 100.0 * self.mean, 100.0 * self.margin)
    }

    /// A difference of shares: `+1.95 ± 0.10`.
    pub fn in_points(self) -> String {
        format!("{:+.2} ± {:.2}", 100.0 * self.mean, 100.0 * self.margin)
    }

    /// The mean alone, for running text: `85.4%`.
    pub fn rounded(self) -> String {
        percent(self.mean, 1)
    }
}

/// A line through means of shares, in a band of their intervals, cut off at 0 and 1.
pub fn curve(name: impl AsRef<str>, points: impl IntoIterator<Item = (f64, Estimate)>) -> Series {
    let points: Vec<_> = points.into_iter().collect();
    means(name, points.clone())
        .band(points.iter().map(|&(x, y)| (x, y.low().max(0.0), y.high().min(1.0))))
}

/// A line through the means alone.
pub fn means(name: impl AsRef<str>, points: impl IntoIterator<Item = (f64, Estimate)>) -> Series {
    Series::line(name, points.into_iter().map(|(x, y)| (x, y.mean)))
}

/// Summarises `runs[run][place]` at each place.
pub fn across_runs(runs: &[Vec<f64>]) -> Vec<Estimate> {
    let places = runs.first().map_or(0, Vec::len);
    let at = |place: usize| Estimate::of(runs.iter().map(|run| run[place]));
    (0..places).map(at).collect()
}

/// The place of the highest score, the last of any that tie.
pub fn best(scores: impl IntoIterator<Item = f64>) -> usize {
    let scores = scores.into_iter().enumerate();
    let highest = scores.max_by(|a, b| a.1.total_cmp(&b.1));
    highest.expect("there is a candidate").0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        // The 97.5% point of t with 4 degrees of freedom is 2.7764, and the standard error is √½.
        let estimate = Estimate::paired(&[2.0, 4.0, 6.0, 8.0, 10.0], &[1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(estimate.mean, 3.0);
        assert!((estimate.margin - 2.7764 * 0.5f64.sqrt()).abs() < 1e-4);
    }

    #[test]
    fn ties_go_to_the_last() {
        assert_eq!(best([0.9, 0.7, 0.9, 0.8]), 2);
    }
}
