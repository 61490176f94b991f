//! The `linmodel` crate.
