//! Labels and row weights, checked once for every measure that uses them.

use ndarray::ArrayView2;

use crate::error::expect_count;
use crate::shard::check_weights;
use crate::{Error, Result};

/// The class id and weight of each row.
#[derive(Clone, Copy, Debug)]
pub struct Truth<'a> {
    ids: &'a [u32],
    classes: usize,
    weights: Option<&'a [f64]>,
}

impl<'a> Truth<'a> {
    /// Checks that every id is below `classes` and that the weights are finite and not negative.
    pub fn new(ids: &'a [u32], classes: usize, weights: Option<&'a [f64]>) -> Result<Self> {
        check_ids(ids, classes)?;
        check_weights(ids.len(), weights)?;
        Ok(Self { ids, classes, weights })
    }

    /// The class of each row.
    pub fn ids(&self) -> &'a [u32] {
        self.ids
    }

    /// The number of classes, including any that no row has.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The summed weight of each class.
    pub fn class_weights(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.classes];
        for (_, class, weight) in self.weighted_rows() {
            totals[class] += weight;
        }
        totals
    }

    pub(crate) fn weights(&self) -> Option<&'a [f64]> {
        self.weights
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The index, class and weight of each row that has any weight.
    pub(crate) fn weighted_rows(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.ids.len())
            .map(|row| (row, self.ids[row] as usize, self.weight(row)))
            .filter(|&(_, _, weight)| weight > 0.0)
    }

    /// The weighted mean of `value(row, class)`.
    pub(super) fn mean(&self, value: impl Fn(usize, usize) -> f64) -> Result<f64> {
        weighted_mean(self.weighted_rows().map(|(row, class, weight)| (value(row, class), weight)))
    }

    /// Checks that `table` has a row for each label and a column for each class.
    pub(super) fn check_table(&self, what: &'static str, table: ArrayView2<f64>) -> Result<()> {
        expect_count(what, self.ids.len(), table.nrows())?;
        expect_count("classes", self.classes, table.ncols())?;
        check_numbers(what, table)
    }
}

/// Fails if `table` holds a NaN.
pub(crate) fn check_numbers(what: &'static str, table: ArrayView2<f64>) -> Result<()> {
    if !table.fold(false, |found, value| found | value.is_nan()) {
        return Ok(());
    }
    match table.iter().position(|value| value.is_nan()) {
        Some(position) => Err(Error::NotANumber { what, row: position / table.ncols() }),
        None => Ok(()),
    }
}

pub(super) fn check_ids(ids: &[u32], count: usize) -> Result<()> {
    match ids.iter().position(|&id| id as usize >= count) {
        Some(row) => Err(Error::BadClass { row, class: ids[row], count }),
        None => Ok(()),
    }
}

/// The mean of `(value, weight)` pairs.
pub(super) fn weighted_mean(pairs: impl Iterator<Item = (f64, f64)>) -> Result<f64> {
    let (sum, total) = pairs
        .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + weight * value, total + weight));
    ratio(sum, total).ok_or(Error::NothingToMeasure)
}

pub(crate) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
