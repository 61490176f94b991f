//! The `datasets` crate.
