//! Support vector machines.

mod rounded;

pub(crate) use rounded::RoundedHinge;
