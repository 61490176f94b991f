//! `cargo xtask reproduce`: the paper's figures and table, and the experiments it leaves open.

mod alphas;
mod comparison;
mod contest;
mod descent;
mod digits;
mod estimate;
mod experiments;
mod fitting;
mod output;
mod paper;
mod plane;
mod results;
mod scoring;
mod study;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

use digits::Digits;
use results::Results;
use study::{Study, stage};

const SHIPPED_IMAGES: &str = "datasets/mnist-1-7";
const OUTPUT: &str = "target/reproduce";
const PUBLISHED: &str = "docs/reproduction";

/// Run the paper's experiments and write a report to target/reproduce
#[derive(Parser)]
#[command(bin_name = "cargo xtask reproduce")]
struct Options {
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

fn main() -> Result<()> {
    let (options, root) = (Options::parse(), workspace_root());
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

fn workspace_root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).expect("this package is two folders below the workspace")
}
