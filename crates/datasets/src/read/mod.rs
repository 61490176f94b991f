//! Every format, behind one interface that yields tables.

mod array;
mod blocks;
mod csv;
mod detect;
#[cfg(feature = "excel")]
mod excel;
mod fasttext;
#[cfg(feature = "feather")]
mod feather;
#[cfg(feature = "parquet")]
mod folder;
mod frame;
mod idx;
#[cfg(feature = "json")]
mod json_lines;
mod lines;
#[cfg(feature = "npy")]
mod npy;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(any(feature = "feather", feature = "parquet"))]
mod record_batches;
#[cfg(any(feature = "excel", feature = "feather", feature = "parquet"))]
mod seekable;
mod stream;
mod svmlight;

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use self::blocks::Blocks;
use self::stream::Stream;
use crate::names::Names;
use crate::table::Table;
use crate::wording::quote;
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
    /// The sheet, in a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
}

impl Layout {
    fn of(format: Option<Format>) -> Self {
        Self { format, decimal: Some(Decimal::Point), ..Self::default() }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.format.map_or("a data frame", Format::name))?;
        let mark = if self.decimal == Some(Decimal::Comma) { "comma" } else { "point" };
        match (self.separator, &self.sheet) {
            (Some(separator), _) => write!(f, ", separator {separator:?}, decimal {mark}, ")?,
            (None, Some(sheet)) => write!(f, ", sheet {}, ", quote(sheet))?,
            (None, None) => return Ok(()),
        }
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
    /// The training file was fastText's.
    pub text_lines: bool,
    /// Read Parquet without its Arrow schema.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub stored_types: bool,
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
    /// The columns that label rows, which are never taken for the label or for features unasked.
    pub row_labels: Vec<usize>,
    /// The columns that the format declares to be categories, and to be text.
    pub categories: Vec<usize>,
    pub texts: Vec<usize>,
    /// The number of rows, where a header promises it.
    pub rows: Option<usize>,
    /// What opening decided.
    pub diagnostics: Vec<Diagnostic>,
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
            categories: Vec::new(),
            texts: Vec::new(),
            rows: None,
            diagnostics: Vec::new(),
            image: None,
            source: Box::new(source),
        }
    }
}

pub fn open<'a>(input: Input<'a>, options: &Options, hints: &Hints<'_>) -> Result<Opened<'a>> {
    let opened = match input {
        Input::Frame(frame) => frame::open(Cow::Borrowed(frame), Names::given(&frame.names), None),
        #[cfg(feature = "parquet")]
        Input::File(path) if path.is_dir() => folder::open(path, hints)?,
        Input::File(path) => open_stream(Stream::file(path)?, input, options, hints)?,
        Input::Stdin => open_stream(Stream::new(std::io::stdin(), None)?, input, options, hints)?,
        Input::Bytes(bytes) => {
            open_stream(Stream::new(bytes, Some(bytes.len() as u64))?, input, options, hints)?
        }
    };
    if options.sheet.is_some() && opened.layout.sheet.is_none() {
        return Err(Error::InvalidArgument("a sheet was named, but this is no workbook".into()));
    }
    Ok(opened)
}

#[cfg_attr(not(feature = "json"), allow(unused_variables))]
fn open_stream<'a>(
    stream: Stream<'a>,
    input: Input<'a>,
    options: &Options,
    hints: &Hints<'_>,
) -> Result<Opened<'a>> {
    let format = match options.format {
        None => detect::binary_format(stream.start())?,
        given => given,
    };
    match format {
        Some(Format::Idx) => return idx::open(stream),
        #[cfg(feature = "npy")]
        Some(Format::Npy) => return npy::open(stream),
        #[cfg(feature = "parquet")]
        Some(Format::Parquet) => return parquet::open(stream, hints),
        #[cfg(feature = "feather")]
        Some(Format::Feather) => return feather::open(stream),
        #[cfg(feature = "excel")]
        Some(Format::Excel) => return excel::open(stream, options, hints),
        None | Some(Format::Csv | Format::Svmlight | Format::Fasttext | Format::JsonLines) => {}
        #[allow(unreachable_patterns, reason = "for builds without every format")]
        Some(format) => return Err(not_built(format)),
    }
    let (is_file, encoding) = (stream.file.is_some(), options.encoding.as_deref());
    let blocks = Blocks::new(stream, encoding)?;
    let format = match (format, options.separator) {
        (Some(format), _) => format,
        (None, Some(_)) => Format::Csv,
        (None, None) => detect::text_format(&String::from_utf8_lossy(blocks.head_bytes()), hints)?,
    };
    match (format, input) {
        (Format::Csv, _) => csv::open(blocks, options, hints),
        (Format::Svmlight, _) => svmlight::open(blocks),
        (Format::Fasttext, _) => Ok(fasttext::open(blocks)),
        #[cfg(feature = "json")]
        (Format::JsonLines, Input::File(path)) if is_file => {
            json_lines::open(blocks, Blocks::new(Stream::file(path)?, encoding)?)
        }
        #[cfg(feature = "json")]
        (Format::JsonLines, _) => {
            let text = std::sync::Arc::<[u8]>::from(stream::hold(blocks.into_reader())?);
            let pass = || Blocks::new(Stream::new(std::io::Cursor::new(text.clone()), None)?, None);
            json_lines::open(pass()?, pass()?)
        }
        _ => Err(not_built(format)),
    }
}

fn not_built(format: Format) -> Error {
    unsupported(format.name(), "build with the cargo feature for that format")
}

fn unsupported(what: &str, advice: &'static str) -> Error {
    Error::Unsupported { what: what.into(), advice }
}
