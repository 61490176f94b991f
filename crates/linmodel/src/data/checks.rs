//! Checks of what comes with the rows.

use ndarray::ArrayView2;

use crate::error::{Error, Result, expect_count};

/// Larger weights would overflow when they are summed, squared or multiplied by squared values.
const LARGEST_WEIGHT: f64 = 1e100;

/// Fails unless there is one weight in range for each row.
pub(crate) fn check_weights(rows: usize, weights: Option<&[f64]>) -> Result<()> {
    let Some(weights) = weights else {
        return Ok(());
    };
    expect_count("row weights", rows, weights.len())?;
    match weights.iter().position(|weight| !(0.0..=LARGEST_WEIGHT).contains(weight)) {
        Some(row) => Err(Error::BadWeight { row, value: weights[row] }),
        None => Ok(()),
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

pub(crate) fn check_ids(ids: &[u32], count: usize) -> Result<()> {
    match ids.iter().position(|&id| id as usize >= count) {
        Some(row) => Err(Error::BadClass { row, class: ids[row], count }),
        None => Ok(()),
    }
}

/// Fails unless there is a finite grade or score for each of `rows` rows.
pub(crate) fn expect_finite(what: &'static str, values: &[f64], rows: usize) -> Result<()> {
    expect_count(what, rows, values.len())?;
    match values.iter().position(|value| !value.is_finite()) {
        Some(row) => Err(Error::NonFiniteTarget { row, value: values[row] }),
        None => Ok(()),
    }
}
