//! What the text of one cell means.

pub mod date;

pub mod number;
pub mod spelling;
