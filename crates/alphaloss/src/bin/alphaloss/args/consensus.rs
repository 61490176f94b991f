//! The arguments of `alphaloss consensus`.

use std::path::PathBuf;

use clap::Args;
use datasets::VoteColumns;

use super::reading::{Roles, Source};

#[derive(Args)]
#[command(mut_arg("data", |votes| votes.value_name("VOTES").help("A table with one vote a row, or one column for each annotator; - is standard input")))]
#[command(mut_arg("positive", |unused| unused.hide(true)), mut_arg("group", |unused| unused.hide(true)))]
pub struct Consensus {
    /// The column that says what was voted on [default: one called item, task, row, id or the like]
    #[arg(long, value_name = "COL")]
    item: Option<String>,
    /// The column that says who voted, or the columns that each hold one annotator's votes [default: one called annotator, worker, rater or the like, or else all others]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    annotator: Vec<String>,
    /// The column of votes, if each row has one [default: one called label, vote, answer or the like]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// The items' features, with the items' column or else in the order of their numbers
    #[arg(long = "data", value_name = "FILE")]
    pub features: Option<PathBuf>,
    /// Write the items here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write each annotator's accuracy and confusions, as CSV
    #[arg(long, value_name = "FILE")]
    pub annotators_output: Option<PathBuf>,
    /// Write for a spreadsheet: with a byte-order mark, and with the semicolons, tabs or decimal commas of VOTES
    #[arg(long)]
    pub spreadsheet: bool,
    /// Print the summary as JSON, for scripts
    #[arg(long)]
    pub json: bool,
    /// Fixes the folds of the model of --data
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    roles: Roles,
    #[command(flatten)]
    pub source: Source,
}

impl Consensus {
    pub fn columns(&self) -> VoteColumns {
        let annotators = self.annotator.clone();
        VoteColumns { item: self.item.clone(), annotators, label: self.label.clone() }
    }

    pub fn reading(&self) -> datasets::Options {
        self.roles.reading(self.source.reading())
    }
}
