//! The arguments, and their translation into the libraries' options.

use std::path::PathBuf;

use alphaloss::{Boost, Choice, Loss, Options, Task};
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use datasets::{DateOrder, Decimal, Format, Input, Quotes};

/// Linear classifiers and rankers that stay accurate when labels are wrong.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  alphaloss train customers.csv --label churned -o model.json
  alphaloss predict model.json new.csv --keep customer_id -o predictions.csv
  alphaloss audit customers.csv --label churned -o doubts.csv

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
  alphaloss audit images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz -o doubts.csv --report doubts.html")]
    Audit(Audit),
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
    #[arg(long, conflicts_with_all = ["regress", "positive"])]
    rank: bool,
    /// Learn to predict the label as a number
    #[arg(long, conflicts_with = "positive")]
    regress: bool,
    /// The labels may be wrong: model the true ones
    #[arg(long)]
    denoise: bool,
    /// Measure quality out of fold even if every setting is fixed; --report implies it
    #[arg(long)]
    cross_validate: bool,
    #[command(flatten)]
    pub learning: Learning,
}

impl Train {
    pub fn options(&self) -> Options {
        let task = match (self.rank, self.regress) {
            (true, _) => Task::Rank,
            (_, true) => Task::Regress,
            _ => Task::Classify,
        };
        let cross_validate = self.cross_validate || self.learning.reporting.report.is_some();
        Options { task, denoise: self.denoise, cross_validate, ..self.learning.method.options() }
    }
}

#[derive(Args)]
pub struct Audit {
    /// Write the rows here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Copy these columns into the output, to join it back by
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    pub keep: Vec<String>,
    /// Accepted so that train's arguments can be reused; an audit always looks for the true labels
    #[arg(long, hide = true)]
    denoise: bool,
    #[command(flatten)]
    pub learning: Learning,
}

impl Audit {
    pub fn options(&self) -> Options {
        Options { cross_validate: true, denoise: self.denoise, ..self.learning.method.options() }
    }
}

#[derive(Args)]
pub struct Predict {
    /// A model that train has saved
    pub model: PathBuf,
    /// Write the predictions here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Copy these columns into the output, to join it back by
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    pub keep: Vec<String>,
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
    #[command(flatten)]
    pub decision: Decision,
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub labelling: Labelling,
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

/// What `train` and `audit` share.
#[derive(Args)]
pub struct Learning {
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub labelling: Labelling,
    #[command(flatten)]
    roles: Roles,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    pub source: Source,
}

impl Learning {
    pub fn reading(&self, task: Task) -> datasets::Options {
        let roles = &self.roles;
        datasets::Options {
            task: if task == Task::Classify {
                datasets::Task::Classes
            } else {
                datasets::Task::Numbers
            },
            positive: roles.positive.clone(),
            group: roles.group.clone(),
            ignore: roles.ignore.clone(),
            use_anyway: roles.use_anyway.clone(),
            text: roles.text.clone(),
            categorical: roles.categorical.clone(),
            exact_spelling: roles.exact_spelling,
            ..self.labelling.reading(&self.source)
        }
    }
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
    /// Of two classes, predict the positive one when its probability is at least P
    #[arg(long, value_name = "P", value_parser = share)]
    pub threshold: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub struct Labelling {
    /// The label column [default: one called label, target, class or y, or else the last; evaluate takes the model's]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// A file that holds the labels, for IDX and npy
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// A column of row weights; 2 counts as a repeated row
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// A column whose equal values mark the rows of one query; svmlight's qid needs no mention
    #[arg(long, value_name = "COL")]
    pub query: Option<String>,
}

impl Labelling {
    pub fn reading(&self, source: &Source) -> datasets::Options {
        datasets::Options {
            label: self.label.clone(),
            labels_file: self.labels.clone(),
            weight: self.weight.clone(),
            query: self.query.clone(),
            ..source.reading()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Columns")]
struct Roles {
    /// Which of two classes is positive [default: the one that sorts last]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// A column whose equal values mark related rows, which then stay in one fold
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Leave these columns out
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Keep these columns although they look like identifiers
    #[arg(long = "use", value_name = "COLS", value_delimiter = ',')]
    use_anyway: Vec<String>,
    /// Make features of the words in these columns
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    text: Vec<String>,
    /// Read these columns as categories although they hold numbers or dates
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    categorical: Vec<String>,
    /// In labels and categories, let letter case and a final dot count, and only an empty cell be a gap
    #[arg(long)]
    exact_spelling: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Method")]
struct Method {
    /// The loss of a linear model [default: alpha]
    #[arg(long)]
    loss: Option<Loss>,
    /// The parameter of α-loss: 1 is logistic regression, and more resists wrong labels
    #[arg(long, value_name = "A|auto|inf", default_value_t = Options::default().alpha, allow_negative_numbers = true)]
    alpha: Choice,
    /// The inverse strength of the penalty, as in scikit-learn and LIBLINEAR
    #[arg(short = 'C', value_name = "C|auto|inf", default_value_t = Options::default().c, allow_negative_numbers = true)]
    c: Choice,
    /// From 0 for an L2 penalty to 1 for L1, which drops features
    #[arg(long, value_name = "R", default_value_t = Options::default().l1_ratio, value_parser = share)]
    l1_ratio: f64,
    /// The relative distance to the optimal objective to aim for
    #[arg(long, value_name = "T", default_value_t = Options::default().tol)]
    tol: f64,
    /// Penalise weights in the columns' own units, not by their spread
    #[arg(long)]
    no_scale: bool,
    /// Give each class the same total weight
    #[arg(long)]
    balanced: bool,
    /// Boost decision stumps instead of fitting a linear model
    #[arg(long, value_name = "METHOD")]
    boost: Option<Boost>,
    /// The rounds of boosting [default: chosen by cross-validation]
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,
    /// The folds of cross-validation
    #[arg(long, value_name = "N", default_value_t = Options::default().folds)]
    folds: u8,
    /// Fixes the folds
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

impl Method {
    fn options(&self) -> Options {
        let Self { loss, alpha, c, l1_ratio, tol, no_scale, balanced, boost, rounds, folds, seed } =
            *self;
        Options {
            loss,
            boost,
            alpha,
            c,
            l1_ratio,
            tol,
            scale: !no_scale,
            balanced,
            rounds,
            folds,
            seed,
            ..Options::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading (detected unless given)")]
pub struct Source {
    /// CSV, TSV, svmlight, IDX, npy or Parquet, plain or gzipped; - is standard input
    #[arg(help_heading = None::<&str>)]
    pub data: PathBuf,
    /// The format
    #[arg(long, value_parser = one_of::<Format>(&["csv", "tsv", "svmlight", "idx", "npy", "parquet"]))]
    format: Option<Format>,
    /// The encoding of text that is not UTF-8 and has no byte-order mark, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The character between cells, or tab or space
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    separator: Option<u8>,
    /// What double quotes mean
    #[arg(long, value_parser = one_of::<Quotes>(&["standard", "same-line", "none"]))]
    quotes: Option<Quotes>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = one_of::<Decimal>(&["point", "comma"]))]
    decimal: Option<Decimal>,
    /// Whether the table starts with column names
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// The number of lines above the table
    #[arg(long, value_name = "N")]
    skip_lines: Option<usize>,
    /// How to read dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(&["day-first", "month-first"]))]
    date_order: Option<DateOrder>,
}

impl Source {
    pub fn input(&self) -> Input<'_> {
        Input::path(&self.data)
    }

    pub fn reading(&self) -> datasets::Options {
        let Self { format, separator, quotes, decimal, header, skip_lines, date_order, .. } = *self;
        let encoding = self.encoding.clone();
        datasets::Options {
            format,
            encoding,
            separator,
            quotes,
            decimal,
            header,
            skip_lines,
            date_order,
            ..Default::default()
        }
    }
}

/// Lists the names for help and completion, and leaves their meaning to `datasets`.
fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = datasets::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1")
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or tab or space"),
    }
}
