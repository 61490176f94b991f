//! `alphaloss._core`: translates between Python objects and the Rust crates.

mod advice;
mod audit;
mod consensus;
mod error;
mod insight;
mod labels;
mod losses;
mod matrix;
mod model;
mod objectives;
mod partitions;
mod rows;
mod solver;
mod table;
mod threads;
mod train;
mod value_audit;

use pyo3::prelude::*;

/// The name of the vector instruction set in use.
#[pyfunction]
fn instruction_set() -> &'static str {
    linmodel::instruction_set()
}

/// The tolerance that the command line has by default.
#[pyfunction]
fn default_tol() -> f64 {
    alphaloss::Options::default().tol
}

#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use super::audit::{Audited, audit};
    #[pymodule_export]
    use super::consensus::{consensus, minus_one_abstains};
    #[pymodule_export]
    use super::insight::{encode, evaluate, explain, odds_ratios};
    #[pymodule_export]
    use super::labels::tally;
    #[pymodule_export]
    use super::losses::{alpha_function, margin_loss, softmax_loss};
    #[pymodule_export]
    use super::model::{Model, ndcg};
    #[pymodule_export]
    use super::objectives::{calibrate, calibrated_log_loss, derivatives, link_probabilities};
    #[pymodule_export]
    use super::partitions::{
        answer, check_partitioned, partition_doubts, partition_folds, sum_answers, train_partitions,
    };
    #[pymodule_export]
    use super::solver::{descend, solve};
    #[pymodule_export]
    use super::train::{Trained, train};
    #[pymodule_export]
    use super::value_audit::audit_values;
    #[pymodule_export]
    use super::{default_tol, instruction_set};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init() -> pyo3::PyResult<()> {
        Ok(super::threads::adopt_this_thread()?)
    }
}
