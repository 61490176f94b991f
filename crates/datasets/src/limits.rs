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

pub(crate) fn check(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found > limit { Err(Error::Limit { what, limit }) } else { Ok(()) }
}
