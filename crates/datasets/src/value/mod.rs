//! What the text of one cell means.

pub mod clock;
pub mod date;
pub mod list;
pub mod number;
pub mod spelling;
pub mod unicode;
