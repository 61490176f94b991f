//! Tests of the public interface.

mod boost;
mod consensus;
mod least_squares;
mod metrics;
mod noise;
mod peers;
mod rank;
mod remote;
mod residuals;
mod selection;
mod solver;
mod svm;
mod trees;
