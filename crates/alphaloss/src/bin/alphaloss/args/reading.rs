//! The arguments that say how to read a file, and what its columns are for.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use datasets::{DateOrder, Decimal, Format, Input, Quotes, Terms};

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
    pub weight: Option<String>,
}

impl Labelling {
    pub fn reading(&self, source: &Source) -> datasets::Options {
        datasets::Options {
            label: self.label.clone(),
            labels_file: self.labels.clone(),
            weight: self.weight.clone(),
            ..source.reading()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub struct Roles {
    /// Which of two classes is positive [default: the one that sorts last]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// A column whose equal values mark related rows, which then stay in one fold
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// A column of dates or numbers that the folds follow, so that each model is judged on later rows
    #[arg(long, value_name = "COL", conflicts_with = "group")]
    time: Option<String>,
    /// Leave these columns out
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Use these columns as they are, although they look like identifiers or codes
    #[arg(long = "use", value_name = "COLS", value_delimiter = ',')]
    use_anyway: Vec<String>,
    /// Make features of the words in these columns
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    text: Vec<String>,
    /// What text is cut into [default: words, or runs of characters where those do better out of fold]
    #[arg(long, value_parser = one_of::<Terms>(&["words", "characters"]))]
    terms: Option<Terms>,
    /// Read these columns as categories although they hold numbers or dates
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    categorical: Vec<String>,
    /// In labels and categories, let letter case and a final dot count, and only an empty cell be a gap
    #[arg(long)]
    exact_spelling: bool,
}

impl Roles {
    pub fn reading(&self, others: datasets::Options) -> datasets::Options {
        datasets::Options {
            positive: self.positive.clone(),
            group: self.group.clone(),
            time: self.time.clone(),
            ignore: self.ignore.clone(),
            use_anyway: self.use_anyway.clone(),
            text: self.text.clone(),
            terms: self.terms,
            categorical: self.categorical.clone(),
            exact_spelling: self.exact_spelling,
            ..others
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading (detected unless given)")]
pub struct Source {
    /// CSV, TSV, Excel, JSON Lines, Parquet (a file or a folder), Feather, fastText, svmlight, IDX or npy, plain or gzipped; - is standard input
    #[arg(help_heading = None::<&str>)]
    pub data: PathBuf,
    /// The format
    #[arg(long, value_parser = one_of::<Format>(&["csv", "tsv", "excel", "jsonl", "parquet", "feather", "fasttext", "svmlight", "idx", "npy"]))]
    format: Option<Format>,
    /// The sheet of a workbook, by name or position [default: the first that is shown and not empty]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// More spellings of a missing value, such as -999,refused; the model remembers those of training
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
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
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(&["day-first", "month-first", "year-first"]))]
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
            sheet: self.sheet.clone(),
            missing: self.missing.clone(),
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

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or tab or space"),
    }
}
