//! The arguments of `audit` and `review`.

use std::path::PathBuf;

use alphaloss::Options;
use clap::Args;

use super::{Learning, Listing, Reporting};

#[derive(Args)]
pub struct Audit {
    #[command(flatten)]
    pub listing: Listing,
    /// Learn from the rows that are checked in this file, which an audit or a review wrote
    #[arg(long, value_name = "FILE")]
    pub corrections: Option<PathBuf>,
    /// List only the N rows to check next, doubtful and random ones in turn
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub next: Option<u32>,
    /// The label is a number: list the rows that are farthest from their prediction
    #[arg(long, conflicts_with_all = ["classify", "positive", "corrections", "next", "probabilities", "report"])]
    pub regress: bool,
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub judging: Judging,
}

#[derive(Args)]
pub struct Review {
    /// Keep the answers in this file, and resume from it
    #[arg(long, value_name = "FILE")]
    pub corrections: PathBuf,
    /// Listen on this port of the loopback interface [default: any free one]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Only print the address, and start no browser
    #[arg(long)]
    pub no_open: bool,
    #[command(flatten)]
    pub judging: Judging,
}

/// What `audit` and `review` share.
#[derive(Args)]
pub struct Judging {
    /// Judge by another model's out-of-fold probabilities, in this file's columns p_<class>
    #[arg(long, value_name = "FILE")]
    pub probabilities: Option<PathBuf>,
    /// Accepted so that train's arguments can be reused; an audit always looks for the true labels
    #[arg(long, hide = true)]
    denoise: bool,
    #[command(flatten)]
    pub learning: Learning,
}

impl Judging {
    pub fn options(&self) -> Options {
        Options { cross_validate: true, denoise: self.denoise, ..self.learning.options() }
    }

    pub fn reading(&self) -> datasets::Options {
        let allow_no_features = self.probabilities.is_some();
        datasets::Options { allow_no_features, ..self.learning.reading() }
    }

    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.learning.inputs().chain(&self.probabilities)
    }
}
