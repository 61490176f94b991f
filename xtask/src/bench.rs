//! `cargo xtask bench`: runs the suites in `xtask/bench` beside their peers.

use std::path::PathBuf;

use anyhow::Result;

use crate::python::{Environment, execute};

/// Measure speed and accuracy beside other libraries (needs Python 3)
#[derive(clap::Args)]
pub struct Options {
    /// Names of files in xtask/bench/suites [default: all of them]
    suites: Vec<String>,
    /// A folder of the data sets that do not ship; see docs/benchmarks.md
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Run only the cases whose name contains this text; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Write the tables into docs/
    #[arg(long, conflicts_with_all = ["only", "alone"])]
    publish: bool,
    /// Time alphaloss without its peers
    #[arg(long)]
    alone: bool,
    /// Find the optima and the peers' best settings for a later run, and time nothing
    #[arg(long, conflicts_with_all = ["publish", "alone"])]
    prepare: bool,
    /// An interpreter that already has xtask/bench/requirements.txt [default: make target/venv]
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// The Cargo profile of the code to time
    #[arg(long, default_value = "release")]
    profile: String,
}

pub fn run(options: Options) -> Result<()> {
    let requirements = "xtask/bench/requirements.txt";
    let environment = Environment::new(options.python, requirements, &options.profile)?;
    let mut command = environment.module("bench")?;
    command.args(options.suites);
    command.args(["--profile", &options.profile]);
    if let Some(folder) = options.data {
        command.arg("--data").arg(folder);
    }
    command.args(options.only.iter().map(|name| format!("--only={name}")));
    command.args(options.publish.then_some("--publish"));
    command.args(options.alone.then_some("--alone"));
    command.args(options.prepare.then_some("--prepare"));
    execute(&mut command)
}
