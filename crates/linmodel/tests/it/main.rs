//! Tests of the public interface.

mod rank;
