//! One file for each part of the report.
//!
//! Its `run` measures, and what that returns is its entry in `results.json`. Its `write` adds to the page.

pub mod adversarial;
pub mod budget;
pub mod classifiers;
pub mod converged;
pub mod errata;
pub mod flips;
pub mod generalisation;
pub mod gradients;
pub mod imbalance;
pub mod landscape;
pub mod learning_curves;
pub mod losses;
pub mod rankers;
pub mod verdict;
