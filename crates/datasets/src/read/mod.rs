//! Every format, behind one interface that yields tables.

mod array;
mod blocks;
mod csv;
mod frame;
mod idx;
#[cfg(feature = "npy")]
mod npy;
#[cfg(feature = "parquet")]
mod parquet;
mod stream;
mod svmlight;

use std::fmt;

use serde::Serialize;

use self::blocks::Blocks;
use self::stream::Stream;
use crate::names::Names;
use crate::table::Table;
use crate::{Decimal, Diagnostic, Error, Format, Input, Options, Quotes, Result};

/// How an input turned out to be written. It displays as a short phrase.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// `None` for a [`Frame`](crate::Frame).
    pub format: Option<Format>,
    /// The character between cells, in CSV.
    pub separator: Option<char>,
    /// What quotes mean, in CSV.
    pub quotes: Option<Quotes>,
    /// The decimal mark, if anything shows it.
    pub decimal: Option<Decimal>,
    /// The line of the column names, if CSV has them.
    pub header_line: Option<u64>,
    /// The lines above a CSV table.
    pub skipped_lines: u64,
}

impl Layout {
    fn of(format: Option<Format>) -> Self {
        Self { format, decimal: Some(Decimal::Point), ..Self::default() }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.format {
            None => "a data frame",
            Some(Format::Csv) => "CSV",
            Some(Format::Svmlight) => "svmlight",
            Some(Format::Idx) => "IDX",
            Some(Format::Npy) => "npy",
            Some(Format::Parquet) => "Parquet",
        })?;
        let Some(separator) = self.separator else {
            return Ok(());
        };
        let mark = if self.decimal == Some(Decimal::Comma) { "comma" } else { "point" };
        write!(f, ", separator {separator:?}, decimal {mark}, ")?;
        match (self.header_line, self.skipped_lines) {
            (Some(line), _) => write!(f, "header on line {line}"),
            (None, 0) => f.write_str("no header"),
            (None, skipped) => write!(f, "no header, data from line {}", skipped + 1),
        }
    }
}

/// What the user or the model expects, for files that could be read in two ways.
#[derive(Default)]
pub struct Hints<'a> {
    /// Names that the header should hold.
    pub names: Vec<&'a str>,
    /// The training file had a header.
    pub header: bool,
    /// The number of columns, if the training file had no header.
    pub width: Option<usize>,
    pub decimal: Option<Decimal>,
    pub svmlight: bool,
}

/// One column to read.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub index: usize,
    /// Keep every cell as text.
    pub verbatim: bool,
}

#[derive(Default)]
pub struct Request {
    pub columns: Vec<Wanted>,
    /// The columns are all those of the input, unchanged, so a finite matrix may stand in for them.
    pub matrix_will_do: bool,
    /// All rows will be held at once.
    pub whole: bool,
}

pub trait Source: Send {
    /// Adds some rows to `table`, and tells whether more may follow.
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool>;

    fn diagnostics(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
}

pub struct Opened<'a> {
    pub names: Names,
    pub layout: Layout,
    /// The column of queries, where the format has one.
    pub query: Option<usize>,
    /// The columns that label rows, which are never taken for the label unasked.
    pub row_labels: Vec<usize>,
    /// The height and width of each row, if the rows are images.
    pub image: Option<[usize; 2]>,
    pub source: Box<dyn Source + 'a>,
}

impl<'a> Opened<'a> {
    fn new(names: Names, layout: Layout, source: impl Source + 'a) -> Self {
        Self {
            names,
            layout,
            query: None,
            row_labels: Vec::new(),
            image: None,
            source: Box::new(source),
        }
    }
}

pub fn open<'a>(input: Input<'a>, options: &Options, hints: &Hints<'_>) -> Result<Opened<'a>> {
    let stream = match input {
        Input::Frame(frame) => {
            return Ok(frame::open(
                std::borrow::Cow::Borrowed(frame),
                Names::given(&frame.names),
                None,
            ));
        }
        Input::File(path) => Stream::file(path)?,
        Input::Stdin => Stream::new(std::io::stdin(), None)?,
        Input::Bytes(bytes) => Stream::new(bytes, Some(bytes.len() as u64))?,
    };
    match options.format.map_or_else(|| stream.binary_format(), |format| Ok(Some(format)))? {
        Some(Format::Idx) => idx::open(stream),
        #[cfg(feature = "npy")]
        Some(Format::Npy) => npy::open(stream),
        #[cfg(feature = "parquet")]
        Some(Format::Parquet) => parquet::open(stream),
        format @ (None | Some(Format::Csv | Format::Svmlight)) => {
            let blocks = Blocks::new(stream, options.encoding.as_deref())?;
            match format {
                Some(Format::Svmlight) => svmlight::open(blocks),
                None if options.separator.is_none()
                    && svmlight::looks_like(blocks.head()?, hints.svmlight) =>
                {
                    svmlight::open(blocks)
                }
                _ => csv::open(blocks, options, hints),
            }
        }
        #[cfg(not(all(feature = "npy", feature = "parquet")))]
        Some(format) => Err(unsupported(
            &Layout::of(Some(format)).to_string(),
            "build with the cargo feature of that name",
        )),
    }
}

fn unsupported(what: &str, advice: &'static str) -> Error {
    Error::Unsupported { what: what.into(), advice }
}
