//! `cargo xtask test`: every test of the project.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::python::{Environment, execute};
use crate::workspace_root;

/// Run the Rust tests, then build the wheel and run its tests (needs Python 3.11 or later)
#[derive(clap::Args)]
pub struct Options {
    /// An interpreter that already has crates/python/tests/requirements.txt [default: make target/venv]
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// Leave out the Rust tests
    #[arg(long)]
    wheel_only: bool,
    /// Arguments for pytest
    #[arg(last = true)]
    pytest: Vec<String>,
}

pub fn run(options: Options) -> Result<()> {
    // Either way this builds the command, beside this program, for the wheel's tests to compare with.
    let arguments = match options.wheel_only {
        true => ["build", "--bin", "alphaloss"].as_slice(),
        false => &["test"],
    };
    execute(Command::new(env!("CARGO")).args(arguments).current_dir(workspace_root()))?;
    let command = std::env::current_exe()?.with_file_name(format!("alphaloss{EXE_SUFFIX}"));

    // The dev profile optimises the numerical crates, and the Rust tests have compiled many of their dependencies.
    let requirements = "crates/python/tests/requirements.txt";
    let environment = Environment::new(options.python, requirements, "dev")?;
    execute(
        environment
            .module("pytest")?
            .args(options.pytest)
            .env("ALPHALOSS_COMMAND", command)
            .current_dir(workspace_root().join("crates/python")),
    )
}
