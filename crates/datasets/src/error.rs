//! Everything that can go wrong, and where.

use std::fmt;

use crate::Remedy;
use crate::wording::{count, list, quote};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data could not be read or sampled.
///
/// The message names no option of any interface; [`Error::remedies`] has those.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message documents its variant and fields.
pub enum Error {
    /// Another error, and where it was found.
    #[error("{place}: {cause}")]
    At { place: Box<Place>, cause: Box<Error> },
    #[error("{0}")]
    Io(std::io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("there are no rows of data")]
    NoRows,
    #[error("this is an HTML page, probably saved by a failed download; download the data again")]
    WebPage,
    #[error("the gzip stream is incomplete or damaged ({0}); download or copy the file again")]
    Gzip(std::io::Error),
    #[error("{what} cannot be read; {advice}")]
    Unsupported { what: String, advice: &'static str },
    #[error("not valid {format}: {reason}")]
    Malformed { format: &'static str, reason: String },
    #[error("the text is not UTF-8")]
    NotUtf8,
    #[error(
        "the file should hold {promised} bytes, by its header, but holds {found}; download or copy the file again"
    )]
    WrongSize { promised: u128, found: u64 },
    #[error("{what} is over the limit of {limit}")]
    Limit { what: &'static str, limit: usize },
    #[error("a quote opens here and never closes")]
    UnclosedQuote,
    #[error(
        "this row has {} but the table has {}", count(*.found, "cell"), count(*.expected, "column")
    )]
    RowLength { expected: usize, found: usize },
    #[error(
        "there are {found} columns but the model, which knows its columns by position, was trained on {expected}"
    )]
    ColumnCount { expected: usize, found: usize },
    #[error("column {} is missing; {}", quote(.name), suggest(.nearest, .columns))]
    NoSuchColumn { name: String, nearest: Option<String>, columns: Vec<String> },
    #[error("column {} is missing, since the file has no header and its columns have only positions from 1", quote(.0))]
    NoHeader(String),
    #[error("the model finds its columns by name, such as {}, but the file has no header", quote(.0))]
    HeaderNeeded(String),
    #[error("the column name {} appears twice or more; rename the repeats, or give the column by its position", quote(.0))]
    RepeatedColumn(String),
    #[error("{} is not {expected}", quote(.value))]
    BadCell { value: String, expected: String },
    #[error("{} is not {expected}", quote(.value))]
    BadValue { value: String, expected: &'static str },
    #[error("the decimal mark in {} is ambiguous or differs from the rest of the file", quote(.0))]
    DecimalMark(String),
    #[error("the date {} is ambiguous: its day, month and year could be in more than one order", quote(.0))]
    AmbiguousDate(String),
    #[error("{} has its day and month in another order than the column's other dates", quote(.0))]
    OtherDateOrder(String),
    #[error("there is no sheet {}; the sheets are {}", quote(.name), list(.sheets))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error("this file holds no labels")]
    NoLabels,
    #[error("{} is unlike nearly all other labels, and looks like a typo or a stray header", quote(.0))]
    StrayLabel(String),
    #[error("{} holds several labels, and there are too many combinations to make each a class; keep one label in each row", quote(.0))]
    SeveralLabels(String),
    #[error("the labels {} and {} seem to mean the same", quote(.0), quote(.1))]
    SameClass(String, String),
    #[error("this column holds {0}, where numbers are needed")]
    UnexpectedType(&'static str),
    #[error(
        "many rows have index 0, which the training file never used; write both files with the same first index"
    )]
    FirstIndex,
    #[error("this cell is empty or not a number, and the model has no value to use instead")]
    NoMean,
    #[error("every label is missing")]
    AllUnlabelled,
    #[error(
        "{rows} images or rows, but {labels} labels in {labels_file}; the two files do not belong together"
    )]
    LabelCount { rows: usize, labels: usize, labels_file: String },
    #[error("this file holds labels and {labels} holds the data; the two are probably swapped")]
    Swapped { labels: String },
    #[error("all {rows} rows have the class {}; training needs at least two classes", quote(.class))]
    OneClass { class: String, rows: usize },
    #[error(
        "{} in {} are too many to be classes", count(*.distinct, "different value"), count(*.rows, "row")
    )]
    TooManyClasses { distinct: usize, rows: usize, numeric: bool },
    #[error("{0}")]
    NotVotes(&'static str),
    #[error("most values here, such as {}, are in no other annotator's column", quote(.0))]
    StrayVotes(String),
    #[error("-1 could be a class, or could mean that no vote was given")]
    UnclearAbstention,
    #[error("item {} has another value here than in its first row", quote(.0))]
    ItemDiffers(String),
    #[error("{} is not one of the classes, which are {}", quote(.value), list(.classes))]
    UnknownClass { value: String, classes: Vec<String> },
    #[error("no column is left to learn from{}", left_out(.0))]
    NoFeatures(Vec<String>),
    #[error("class {class} has {found} rows, but {needed} are needed")]
    TooFewRows { class: String, needed: usize, found: usize },
    #[error("{0}")]
    InvalidArgument(String),
}

fn suggest(nearest: &Option<String>, columns: &[String]) -> String {
    match nearest {
        Some(name) => format!("the nearest name is {}", quote(name)),
        None => format!("the columns are {}", list(columns)),
    }
}

fn left_out(columns: &[String]) -> String {
    if columns.is_empty() {
        return String::new();
    }
    format!(": {} never vary, look like identifiers or hold nested values", list(columns))
}

/// Where in the input an error lies, as far as is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: Option<String>,
    /// The line of a text file, from 1.
    pub line: Option<u64>,
    /// The data row, from 1, in input that has no lines.
    pub row: Option<u64>,
    /// The column's name.
    pub column: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.file.clone(),
            self.line.map(|line| format!("line {line}")),
            self.row.map(|row| format!("row {row}")),
            self.column.as_ref().map(|name| {
                match name.strip_prefix("column ").map(str::parse::<usize>) {
                    Some(Ok(_)) => name.clone(),
                    _ => format!("column {}", quote(name)),
                }
            }),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl Error {
    /// The error without its place.
    pub fn kind(&self) -> &Self {
        match self {
            Self::At { cause, .. } => cause,
            _ => self,
        }
    }

    /// The settings that may get past this error, as alternatives to mending the data.
    pub fn remedies(&self) -> &'static [Remedy] {
        match self.kind() {
            Self::NotUtf8 => &[Remedy::Encoding],
            Self::UnclosedQuote => &[Remedy::PlainQuotes],
            Self::RowLength { .. } => &[Remedy::Separator, Remedy::Quotes, Remedy::SkipLines],
            Self::NoHeader(_) => &[Remedy::Header],
            Self::HeaderNeeded(_) => &[Remedy::NoHeader],
            Self::BadCell { .. } => &[Remedy::Missing, Remedy::Ignore, Remedy::Categorical],
            Self::DecimalMark(_) => &[Remedy::Decimal, Remedy::Categorical],
            Self::AmbiguousDate(_) | Self::OtherDateOrder(_) => &[Remedy::DateOrder],
            Self::NoLabels => &[Remedy::LabelsFile, Remedy::Label],
            Self::StrayLabel(_) | Self::UnclearAbstention => {
                &[Remedy::Missing, Remedy::ExactSpelling]
            }
            Self::StrayVotes(_) | Self::ItemDiffers(_) => &[Remedy::Ignore],
            Self::SameClass(..) => &[Remedy::ExactSpelling],
            Self::TooManyClasses { numeric: true, .. } => &[Remedy::Label, Remedy::Regress],
            Self::TooManyClasses { .. } => &[Remedy::Label],
            Self::NoFeatures(columns) if !columns.is_empty() => &[Remedy::Use, Remedy::Text],
            _ => &[],
        }
    }

    pub(crate) fn placed(self, add: impl FnOnce(&mut Place)) -> Self {
        let (mut place, cause) = match self {
            Self::At { place, cause } => (place, cause),
            cause => (Box::default(), Box::new(cause)),
        };
        add(&mut place);
        Self::At { place, cause }
    }

    /// Names the file, unless the error already names another.
    pub(crate) fn in_file(self, file: &str) -> Self {
        self.placed(|place| _ = place.file.get_or_insert_with(|| file.to_owned()))
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        self.placed(|place| place.line = Some(line))
    }

    pub(crate) fn in_column(self, name: &str) -> Self {
        self.placed(|place| place.column = Some(name.to_owned()))
    }

    pub(crate) fn malformed(format: &'static str, reason: impl ToString) -> Self {
        Self::Malformed { format, reason: reason.to_string() }
    }
}

/// Readers stacked on each other can only pass an `io::Error` up, so ours travel inside one.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

/// An error at an offset, in rows or lines, that only the caller can turn into a place.
#[derive(Debug)]
pub(crate) struct Fault {
    pub offset: usize,
    pub error: Error,
}

impl Error {
    pub(crate) fn at(self, offset: usize) -> Fault {
        Fault { offset, error: self }
    }
}

impl Fault {
    pub fn after(self, start: usize) -> Self {
        self.error.at(start + self.offset)
    }

    pub fn counting_from_line(self, line: u64) -> Error {
        self.error.at_line(line + self.offset as u64)
    }
}
