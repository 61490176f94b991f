//! `cargo xtask reproduce`: runs a package of its own, so that the other tasks need not compile it.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::workspace_root;

/// Run the paper's experiments and write a report to target/reproduce
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Options {
    #[arg(allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(options: Options) -> Result<ExitCode> {
    let status = Command::new(env!("CARGO"))
        .args(["run", "--manifest-path"])
        .arg(workspace_root().join("xtask/reproduce/Cargo.toml"))
        .arg("--")
        .args(options.arguments)
        .status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
