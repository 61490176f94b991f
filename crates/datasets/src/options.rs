//! What to read, and how.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use crate::{DateOrder, Decimal, Error, Frame, Terms};

/// Where data comes from. The content decides the format, never the name.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// A file, or a folder of Parquet files.
    File(&'a Path),
    /// Standard input.
    Stdin,
    /// The content of a file.
    Bytes(&'a [u8]),
    /// Typed columns.
    Frame(&'a Frame<'a>),
}

impl<'a> Input<'a> {
    /// The file at `path`, or standard input if that is `-`.
    pub fn path(path: &'a (impl AsRef<Path> + ?Sized)) -> Self {
        let path = path.as_ref();
        if path == Path::new("-") { Self::Stdin } else { Self::File(path) }
    }

    /// What messages call this input.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "standard input".into(),
            Self::Bytes(_) | Self::Frame(_) => "the data".into(),
        }
    }
}

/// What the columns are for, and overrides for whatever is otherwise detected.
///
/// A column is given by name or, failing that, by position from 1. Scoring takes `task`, `positive`,
/// `ignore`, `use_anyway`, `text`, `categorical`, `terms` and `exact_spelling` from the encoding instead,
/// and adds `missing` to the encoding's own.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What the labels are.
    pub task: Task,
    /// The label column. The default is one called `label`, `target`, `class` or `y`, or else the last.
    pub label: Option<String>,
    /// A file of one column that holds the labels.
    pub labels_file: Option<PathBuf>,
    /// Which of two classes comes last. The default is the one that sorts last.
    pub positive: Option<String>,
    /// A column of row weights.
    pub weight: Option<String>,
    /// A column whose equal values mark related rows.
    pub group: Option<String>,
    /// A column whose equal values mark the rows of one query. svmlight's `qid` needs no mention.
    pub query: Option<String>,
    /// A column of dates or numbers that puts the rows in order of time.
    pub time: Option<String>,
    /// Columns to return as they are written, whether or not they are features. `*` stands for all.
    pub keep: Vec<String>,
    /// Columns that are not features.
    pub ignore: Vec<String>,
    /// Columns that are features even if they look like identifiers, and numbers even if they are named like codes.
    pub use_anyway: Vec<String>,
    /// Columns whose words are the features.
    pub text: Vec<String>,
    /// What text is cut into. The default is words, or characters for a script without spaces.
    pub terms: Option<Terms>,
    /// Columns that are categories even if they hold numbers or dates.
    pub categorical: Vec<String>,
    /// In labels and categories, letter case and a final full stop count, and only an empty cell is a gap.
    pub exact_spelling: bool,
    /// More spellings of a gap in the label and the features, such as `-999` or `refused`.
    pub missing: Vec<String>,
    /// Accept a table that has only labels and other roles, and give it a matrix without columns.
    pub allow_no_features: bool,
    /// The sheet of a workbook, by name or by position from 1. The default is the first shown one that holds a table.
    pub sheet: Option<String>,
    /// The format of the file.
    pub format: Option<Format>,
    /// The encoding of text without a byte-order mark, such as `windows-1252`. The default is UTF-8.
    pub encoding: Option<String>,
    /// The ASCII character between cells. A space stands for any run of spaces.
    pub separator: Option<u8>,
    /// What double quotes mean.
    pub quotes: Option<Quotes>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Whether the table starts with column names.
    pub header: Option<bool>,
    /// The number of lines above the table.
    pub skip_lines: Option<usize>,
    /// How to read dates such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
}

/// What the labels are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Task {
    /// Names of classes.
    #[default]
    Classes,
    /// Numbers: a regression target, or grades to rank by.
    Numbers,
    /// There are none.
    Unlabelled,
}

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Delimited text, whatever the separator.
    #[serde(alias = "tsv")]
    Csv,
    /// `label qid:1 index:value ...`
    #[serde(alias = "libsvm")]
    Svmlight,
    /// The arrays of MNIST.
    Idx,
    /// A NumPy array.
    Npy,
    /// Apache Parquet.
    Parquet,
    /// Arrow's file format.
    #[serde(alias = "arrow")]
    Feather,
    /// A workbook: xlsx, xlsm or xls.
    #[serde(alias = "xlsx")]
    Excel,
    /// One JSON object on each line.
    #[serde(rename = "jsonl")]
    JsonLines,
    /// `__label__spam you have won`
    Fasttext,
}

impl Format {
    /// What messages call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "CSV",
            Self::Svmlight => "svmlight",
            Self::Idx => "IDX",
            Self::Npy => "npy",
            Self::Parquet => "Parquet",
            Self::Feather => "Feather",
            Self::Excel => "Excel",
            Self::JsonLines => "JSON Lines",
            Self::Fasttext => "fastText",
        }
    }
}

/// What a double quote at the start of a cell means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quotes {
    /// It encloses the cell, which may span lines (RFC 4180).
    Standard,
    /// It encloses the cell if it closes on the same line, and is plain text otherwise.
    SameLine,
    /// It is plain text.
    None,
}

macro_rules! parse_by_name {
    ($($option:ty),*) => {$(
        impl FromStr for $option {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                Self::deserialize(name.into_deserializer())
                    .map_err(|error: serde::de::value::Error| Error::InvalidArgument(error.to_string()))
            }
        }
    )*};
}
parse_by_name!(Format, Quotes, Decimal, DateOrder, Terms);
