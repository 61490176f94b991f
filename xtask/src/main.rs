//! The experiments and chores of the workspace.

mod bench;
mod python;
mod reproduce;
mod test;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

/// The experiments and chores of the workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Reproduce(reproduce::Options),
    Bench(bench::Options),
    Test(test::Options),
}

fn main() -> anyhow::Result<ExitCode> {
    match Task::parse() {
        Task::Reproduce(options) => reproduce::run(options),
        Task::Bench(options) => bench::run(options).map(|()| ExitCode::SUCCESS),
        Task::Test(options) => test::run(options).map(|()| ExitCode::SUCCESS),
    }
}

fn workspace_root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask is a folder of the workspace")
}
