//! The arguments, and their translation into the libraries' options.

mod audit;
mod consensus;
mod goal;
mod method;
mod reading;

use std::path::PathBuf;

use alphaloss::{Boost, Options, Task};
use clap::{Args, Parser, Subcommand};
use linmodel::metrics::Costs;

pub use audit::{Audit, Judging, Review};
pub use consensus::Consensus;
use goal::Goals;
use method::Method;
pub use reading::Source;
use reading::{Labelling, Roles};

/// Linear classifiers and rankers that stay accurate when labels are wrong.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  alphaloss train customers.csv --label churned -o model.json
  alphaloss predict model.json new.csv --keep customer_id -o predictions.csv
  alphaloss audit customers.csv --label churned -o doubts.csv
  alphaloss review customers.csv --label churned --corrections checks.csv

DATA is CSV, TSV, svmlight, IDX, npy or Parquet, plain or gzipped, or - for standard input.
A column is a name, or a position from 1. Commas separate several."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Use this many threads; results do not depend on it [default: every core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), display_order = 900)]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Train a model on a file, and save it
    #[command(after_help = "\
Examples:
  alphaloss train customers.csv --label churned -o model.json --report report.html
  alphaloss train reviews.tsv --label mood --text review --denoise -o model.json
  alphaloss train customers.csv --label churned --corrections doubts.csv -o model.json
  alphaloss train images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz -o model.json
  alphaloss train results.csv --rank --label grade --query search -o ranker.json")]
    Train(Train),
    /// Write a prediction for each row, as CSV
    #[command(after_help = "\
Examples:
  alphaloss predict model.json new.csv --keep customer_id -o predictions.csv
  alphaloss predict model.json - --threshold 0.2 < new.csv")]
    Predict(Predict),
    /// Measure a model on labelled rows
    #[command(after_help = "\
Examples:
  alphaloss evaluate model.json test.csv --report test.html
  alphaloss evaluate ranker.json test.svm --cutoff 3,5 --json")]
    Evaluate(Evaluate),
    /// List the rows whose labels are probably wrong, as CSV
    #[command(after_help = "\
Examples:
  alphaloss audit customers.csv --label churned --keep customer_id -o doubts.csv
  alphaloss audit customers.csv --label churned --corrections checks.csv --next 50 -o checks.csv
  alphaloss audit images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz -o doubts.csv --report doubts.html
  alphaloss audit houses.csv --label price --regress -o doubts.csv")]
    Audit(Audit),
    /// Check labels in the browser, while the audit learns from your answers
    #[command(after_help = "\
Example:
  alphaloss review customers.csv --label churned --corrections checks.csv")]
    Review(Review),
    /// Give each item one label from the votes of several people or rules, as CSV
    #[command(after_help = "\
Examples:
  alphaloss consensus votes.csv --item task --annotator worker --label answer -o agreed.csv
  alphaloss consensus sheet.xlsx --item id --annotator Ann,Bo,Cy --data items.csv -o agreed.csv")]
    Consensus(Consensus),
    /// Show what a model expects and what it has learnt
    #[command(after_help = "\
Examples:
  alphaloss inspect model.json
  alphaloss inspect model.json --weights > weights.csv")]
    Inspect(Inspect),
    /// Convert a model to ONNX
    #[command(after_help = "\
Example:
  alphaloss export model.json --onnx model.onnx")]
    Export(Export),
    /// Print a script that completes arguments in a shell
    #[command(after_help = "\
Example:
  source <(alphaloss completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Train {
    /// Save the model here, as JSON
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// Learn to order the rows of each query by the label, a numeric grade
    #[arg(long, conflicts_with_all = ["regress", "classify", "positive", "corrections"])]
    rank: bool,
    /// Learn to predict the label as a number
    #[arg(long, conflicts_with_all = ["classify", "positive", "corrections"])]
    regress: bool,
    /// The labels may be wrong: model the true ones
    #[arg(long)]
    denoise: bool,
    /// Measure quality out of fold even if every setting is fixed; --report implies it
    #[arg(long)]
    cross_validate: bool,
    /// Learn the true labels from the checked rows of this file, or else take its suggested ones
    #[arg(long, value_name = "FILE")]
    pub corrections: Option<PathBuf>,
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub learning: Learning,
    /// A column whose equal values mark the rows of one query; svmlight's qid needs no mention
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    pub query: Option<String>,
    /// Boost decision stumps instead
    #[arg(long, value_name = "METHOD", help_heading = "Method")]
    boost: Option<Boost>,
    #[command(flatten)]
    goals: Goals,
}

impl Train {
    pub fn options(&self) -> Options {
        let task = match (self.rank, self.regress) {
            (true, _) => Task::Rank,
            (_, true) => Task::Regress,
            _ => Task::Classify,
        };
        let cross_validate = self.cross_validate || self.reporting.report.is_some();
        let Self { denoise, boost, .. } = *self;
        Options {
            goal: self.goals.goal(),
            task,
            denoise,
            cross_validate,
            boost,
            ..self.learning.options()
        }
    }

    pub fn reading(&self) -> datasets::Options {
        let numbers = self.rank || self.regress;
        let task = if numbers { datasets::Task::Numbers } else { datasets::Task::Classes };
        datasets::Options { task, query: self.query.clone(), ..self.learning.reading() }
    }
}

#[derive(Args)]
pub struct Predict {
    /// A model that train has saved
    pub model: PathBuf,
    /// Also write the N columns or words that moved each row's score most
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub explain: Option<u32>,
    #[command(flatten)]
    pub listing: Listing,
    #[command(flatten)]
    pub decision: Decision,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Evaluate {
    /// A model that train has saved
    pub model: PathBuf,
    /// Also give a ranker's NDCG at these cut-offs
    #[arg(long, value_name = "K", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    pub cutoff: Vec<u32>,
    /// The costs of a false positive and a false negative [default: those of training]
    #[arg(long, value_name = "FP,FN", value_parser = goal::costs)]
    pub costs: Option<Costs>,
    #[command(flatten)]
    pub decision: Decision,
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub labelling: Labelling,
    /// A column whose equal values mark the rows of one query; svmlight's qid needs no mention
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    pub query: Option<String>,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Inspect {
    /// A model that train has saved
    pub model: PathBuf,
    /// Print JSON, for scripts
    #[arg(long)]
    pub json: bool,
    /// Print every weight of a linear model, as CSV
    #[arg(long, conflicts_with = "json")]
    pub weights: bool,
}

#[derive(Args)]
pub struct Export {
    /// A model that train has saved
    pub model: PathBuf,
    /// Write the ONNX model here
    #[arg(long, value_name = "FILE")]
    pub onnx: PathBuf,
}

/// What `train`, `audit` and `review` share.
#[derive(Args)]
pub struct Learning {
    /// Take the label's values as classes although they look like a quantity
    #[arg(long)]
    classify: bool,
    #[command(flatten)]
    labelling: Labelling,
    #[command(flatten)]
    roles: Roles,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    pub source: Source,
}

impl Learning {
    fn options(&self) -> Options {
        Options { classify: self.classify, ..self.method.options() }
    }

    pub fn reading(&self) -> datasets::Options {
        self.roles.reading(self.labelling.reading(&self.source))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.source.data].into_iter().chain(&self.labelling.labels)
    }
}

/// What `predict` and `audit` share.
#[derive(Args)]
pub struct Listing {
    /// Write the rows here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Copy these columns into the output, to join it back by; '*' is all of them
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    pub keep: Vec<String>,
    /// Write for a spreadsheet: with a byte-order mark, and with DATA's semicolons, tabs or decimal commas
    #[arg(long)]
    pub spreadsheet: bool,
}

#[derive(Args)]
pub struct Reporting {
    /// Also write a report, as one self-contained page
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Print the summary as JSON, for scripts
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Decision {
    /// Of two classes, predict the positive one when its probability is at least P [default: the model's own, or ½]
    #[arg(long, value_name = "P", value_parser = share)]
    pub threshold: Option<f64>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1")
}
