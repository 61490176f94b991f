//! `cargo xtask reproduce`: the paper's figures and table, and the experiments it leaves open.
//!
//! Each experiment has a file, with a `run` that measures and a `write` that adds its part of the
//! report. What `run` returns is also its entry in `results.json`.

mod alphas;
mod errata;
mod estimate;
mod generalisation;
mod landscape;
mod losses;
mod output;
mod paper;
mod plane;
mod study;

use anyhow::Result;
use report::Document;

use crate::workspace_root;
use study::{Study, stage};

#[derive(clap::Args)]
pub struct Options {
    /// Seed of the splits, starts, flips and simulations
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run every experiment with fewer repeats
    #[arg(long)]
    quick: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let study = Study {
        seed: options.seed,
        is_quick: options.quick,
    };
    let generalisation = stage("Theorem 2's rate", || generalisation::run(&study))?;
    let landscape = stage("Risk landscapes", || Ok(landscape::run(&study)))?;
    let errata = stage("Errata", errata::run)?;
    let mut page = Document::new("Reproducing “A Tunable Loss Function for Binary Classification”");
    losses::write(&mut page)?;
    generalisation.write(&mut page);
    landscape.write(&mut page);
    errata.write(&mut page);
    let folder = workspace_root().join("target/reproduce");
    let results = serde_json::json!({ "generalisation": generalisation, "landscape": landscape, "errata": errata });
    output::write(&folder, &page, &results)?;
    println!("Report: {}", folder.join(output::PAGE).display());
    Ok(())
}
