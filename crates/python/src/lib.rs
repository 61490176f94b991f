//! `alphaloss._core`: translates between Python objects and the Rust crates, and holds no logic.

use pyo3::prelude::*;

/// The name of the vector instruction set in use.
#[pyfunction]
fn instruction_set() -> &'static str {
    linmodel::instruction_set()
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::instruction_set;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
