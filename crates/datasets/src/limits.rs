//! The sizes past which input is refused.

use crate::{Error, Result};

/// Columns in a table, or values in one row of an array.
pub const COLUMNS: usize = 500_000;
/// Classes in the labels.
pub const CLASSES: usize = 10_000;
/// The highest feature index in svmlight, and the most features that an encoding can have.
pub const FEATURE_INDEX: usize = i32::MAX as usize;
/// Bytes in one line of text, or in one record with quoted line breaks.
pub const LINE_BYTES: usize = 64 << 20;
/// Values stored in a sparse matrix.
pub const NON_ZEROS: usize = u32::MAX as usize;
/// A row's weight. Sums of weighted squares must not overflow.
pub const WEIGHT: f64 = 1e100;
/// Bytes that are held at once: a batch of Feather, or a pipe or gzip of a format that is read twice or from its end.
pub const HELD_BYTES: usize = u32::MAX as usize;
/// Bytes that a workbook unpacks to. A sheet of a million rows and twenty columns takes under half.
pub const WORKBOOK_BYTES: usize = 2 << 30;
/// Cells that take no room in the file: those that a sheet spans, or keys that rows of JSON leave out.
pub const IMPLIED_CELLS: usize = 200_000_000;
/// Files in a folder.
pub const FILES: usize = 100_000;

pub(crate) fn check(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found > limit { Err(Error::Limit { what, limit }) } else { Ok(()) }
}
