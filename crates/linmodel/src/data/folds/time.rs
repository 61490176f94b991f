//! Folds that follow time: each model trains on the rows before its own.
//!
//! They are numbered backwards, so that the first folds, which may be the only ones fitted, are the
//! latest and have the most to learn from. A model trains on the rows of higher folds.

use super::Folds;
use crate::error::{Error, Result};

impl Folds<'_> {
    /// The fold of the earliest rows, which are never held out. Given folds follow time if any row has it.
    pub const EARLIEST: u8 = u8::MAX;

    /// Cuts the rows into `count + 1` periods of about equal size, and holds out all but the earliest.
    ///
    /// Rows of one time share a period, so there may be fewer folds. Pass the result as [`Self::given`].
    ///
    /// ```
    /// use linmodel::Folds;
    ///
    /// assert_eq!(Folds::in_time(&[2021.0, 2019.0, 2020.0], 2)?, [0, Folds::EARLIEST, 1]);
    /// # Ok::<(), linmodel::Error>(())
    /// ```
    pub fn in_time(times: &[f64], count: u8) -> Result<Vec<u8>> {
        if let Some(row) = times.iter().position(|time| time.is_nan()) {
            return Err(Error::NotANumber { what: "times", row });
        }
        let mut sorted = times.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        // Each period takes its share of the rows that are left, and the rest of its last time.
        let (mut starts, mut next) = (Vec::new(), 0);
        for periods in (2..=usize::from(count) + 1).rev() {
            let Some(&last) = sorted.get(next + ((sorted.len() - next) / periods).max(1) - 1)
            else {
                break;
            };
            next = sorted.partition_point(|&time| time <= last);
            starts.extend(sorted.get(next).copied());
        }
        if starts.len() < 2 {
            return Err(Error::TooFewFolds { found: starts.len() });
        }
        let fold = |&time: &f64| match starts.partition_point(|&start| start <= time) {
            0 => Self::EARLIEST,
            period => (starts.len() - period) as u8,
        };
        Ok(times.iter().map(fold).collect())
    }

    pub(crate) fn follow_time(of_row: &[u8]) -> bool {
        of_row.contains(&Self::EARLIEST)
    }

    /// How many folds are held out.
    pub(crate) fn models(of_row: &[u8]) -> u8 {
        // One more than the earliest fold wraps to 0.
        of_row.iter().map(|fold| fold.wrapping_add(1)).max().unwrap_or(0)
    }

    /// Whether the model that holds out `fold` learns from the rows of `other`.
    #[inline(always)]
    pub(crate) fn trains<T: PartialOrd>(follow_time: bool, fold: T, other: T) -> bool {
        other > fold || (other < fold && !follow_time)
    }

    /// All the rows, over those that the average model learns from.
    pub(crate) fn shortfall(follow_time: bool, models: usize) -> f64 {
        let models = models.max(2) as f64;
        if follow_time { 2.0 } else { models / (models - 1.0) }
    }

    /// The `weights` of the rows, with 0 for those that are never held out.
    pub(crate) fn held_out_weights(of_row: &[u8], weights: Option<&[f64]>) -> Option<Vec<f64>> {
        let weight = |(row, &fold): (usize, &u8)| match fold {
            Self::EARLIEST => 0.0,
            _ => weights.map_or(1.0, |weights| weights[row]),
        };
        (weights.is_some() || Self::follow_time(of_row))
            .then(|| of_row.iter().enumerate().map(weight).collect())
    }
}
