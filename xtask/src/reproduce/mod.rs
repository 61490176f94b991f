//! `cargo xtask reproduce`: the paper's figures and table, and the experiments it leaves open.
//!
//! Each experiment has a file, with a `run` that measures and a `write` that adds its part of the
//! report. What `run` returns is also its entry in `results.json`.

// The experiments.
mod adversarial;
mod budget;
mod classifiers;
mod converged;
mod errata;
mod flips;
mod generalisation;
mod gradients;
mod imbalance;
mod landscape;
mod learning_curves;
mod losses;
mod rankers;
mod verdict;

// What they share.
mod alphas;
mod comparison;
mod contest;
mod descent;
mod digits;
mod estimate;
mod fitting;
mod output;
mod paper;
mod plane;
mod results;
mod scoring;
mod study;

use std::path::PathBuf;

use anyhow::Result;

use crate::workspace_root;
use digits::Digits;
use results::Results;
use study::{Study, stage};

const SHIPPED_IMAGES: &str = "datasets/mnist-1-7";
const OUTPUT: &str = "target/reproduce";
const PUBLISHED: &str = "docs/reproduction";

#[derive(clap::Args)]
pub struct Options {
    /// Seed of the splits, starts, flips and simulations
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run every experiment with fewer repeats
    #[arg(long)]
    quick: bool,
    /// Also refresh the copy in docs/reproduction
    #[arg(long, conflicts_with_all = ["quick", "mnist"])]
    publish: bool,
    /// A folder with MNIST's four IDX files, in place of the 1s and 7s that ship here
    #[arg(long, value_name = "DIR")]
    mnist: Option<PathBuf>,
    /// The two digits to tell apart [default: 1,7]
    #[arg(long, value_name = "A,B", value_parser = digits::parse_pair, requires = "mnist")]
    digits: Option<[u8; 2]>,
}

pub fn run(options: &Options) -> Result<()> {
    let root = workspace_root();
    let folder = options.mnist.clone().unwrap_or_else(|| root.join(SHIPPED_IMAGES));
    let pair = options.digits.unwrap_or(paper::DIGITS);
    let digits = stage("Reading the images", || Digits::read(&folder, pair))?;
    let study = Study::new(options.seed, options.quick);

    let results = Results::measure(&study, &digits)?;
    let page = results.page()?;
    output::write(&root.join(OUTPUT), &page, &results)?;
    if options.publish {
        output::write(&root.join(PUBLISHED), &page, &results)?;
    }
    println!("\n{}", results.summary());
    println!("Report: {}", root.join(OUTPUT).join(output::PAGE).display());
    Ok(())
}
