//! Tests of the public interface.

mod boost;
mod least_squares;
mod metrics;
mod noise;
mod peers;
mod rank;
mod remote;
mod selection;
mod solver;
mod svm;
mod trees;
