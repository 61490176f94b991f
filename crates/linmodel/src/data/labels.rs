//! Labels and row weights, checked once on the way in.

use ndarray::ArrayView2;

use super::checks::{check_ids, check_numbers, check_weights};
use super::mean::weighted_mean;
use crate::error::{Result, expect_count};

/// The class that each row was given, which may be wrong, and the row's weight.
///
/// Classes are numbered from 0; of two, 1 is the positive one. Weight 2 is the same as a repeated row.
#[derive(Clone, Copy, Debug)]
pub struct Labels<'a> {
    ids: &'a [u32],
    classes: usize,
    weights: Option<&'a [f64]>,
    checked: Option<&'a [Option<u32>]>,
}

impl<'a> Labels<'a> {
    /// Checks that every id is below `classes` and that the weights are finite and not negative.
    pub fn new(ids: &'a [u32], classes: usize, weights: Option<&'a [f64]>) -> Result<Self> {
        check_ids(ids, classes)?;
        check_weights(ids.len(), weights)?;
        Ok(Self { ids, classes, weights, checked: None })
    }

    /// The same labels under other weights.
    pub fn weighted(self, weights: Option<&'a [f64]>) -> Result<Self> {
        check_weights(self.ids.len(), weights)?;
        Ok(Self { weights, ..self })
    }

    /// Adds the true class of each row that someone has looked at.
    pub fn with_checked(self, checked: &'a [Option<u32>]) -> Result<Self> {
        expect_count("checked labels", self.ids.len(), checked.len())?;
        check_ids(
            &checked.iter().map(|class| class.unwrap_or(0)).collect::<Vec<_>>(),
            self.classes,
        )?;
        Ok(Self { checked: Some(checked), ..self })
    }

    /// The true class of each row that has been checked.
    pub fn checked(&self) -> Option<&'a [Option<u32>]> {
        self.checked
    }

    /// The class of each row.
    pub fn ids(&self) -> &'a [u32] {
        self.ids
    }

    /// The number of classes, including any that no row has.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The number of rows of positive weight in each class.
    pub fn class_rows(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes];
        self.weighted_rows().for_each(|(_, class, _)| counts[class] += 1);
        counts
    }

    /// The summed weight of each class.
    pub fn class_weights(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.classes];
        for (_, class, weight) in self.weighted_rows() {
            totals[class] += weight;
        }
        totals
    }

    /// The weight of each row, unless all are 1.
    pub fn weights(&self) -> Option<&'a [f64]> {
        self.weights
    }

    /// The weight of one row.
    ///
    /// # Panics
    /// If there are weights, and the row is out of range.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The index, class and weight of each row that has any weight.
    pub(crate) fn weighted_rows(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.ids.len())
            .map(|row| (row, self.ids[row] as usize, self.weight(row)))
            .filter(|&(_, _, weight)| weight > 0.0)
    }

    /// The weighted mean of `value(row, class)`.
    pub(crate) fn mean(&self, value: impl Fn(usize, usize) -> f64) -> Result<f64> {
        weighted_mean(self.weighted_rows().map(|(row, class, weight)| (value(row, class), weight)))
    }

    /// Checks that `table` has a row for each label and a column for each class.
    pub(crate) fn check_table(&self, what: &'static str, table: ArrayView2<f64>) -> Result<()> {
        expect_count(what, self.ids.len(), table.nrows())?;
        expect_count("classes", self.classes, table.ncols())?;
        check_numbers(what, table)
    }
}

pub(crate) fn outputs_for(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}
