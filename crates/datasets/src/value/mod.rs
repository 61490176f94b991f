//! What the text of one cell means.

pub mod date;
pub mod digits;
pub mod number;
pub mod spelling;
pub mod unicode;
