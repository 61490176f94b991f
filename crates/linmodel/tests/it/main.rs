//! Tests of the public interface.

mod metrics;
mod noise;
mod rank;
