//! The experiments and chores of the workspace.

mod bench;
mod python;
mod reproduce;
mod test;

use std::path::Path;

use clap::Parser;

/// The experiments and chores of the workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the paper's experiments and write a report to target/reproduce.
    Reproduce(reproduce::Options),
    Bench(bench::Options),
    Test(test::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Reproduce(options) => reproduce::run(&options),
        Task::Bench(options) => bench::run(options),
        Task::Test(options) => test::run(options),
    }
}

fn workspace_root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask is a folder of the workspace")
}
