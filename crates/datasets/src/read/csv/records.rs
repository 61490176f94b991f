//! The records of delimited text, as `csv-core` cuts them.
//!
//! This adds what people's files need beyond RFC 4180: spaces around quotes, quotes that enclose
//! only part of a cell, quotes that must close on their line, and runs of spaces as one separator.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use memchr::{memchr, memchr_iter};

use crate::read::blocks::{line_ends, split_line};
use crate::{Quotes, limits};

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: u8,
    pub quotes: Quotes,
}

/// A place in a text, counted from 0.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub byte: usize,
    pub line: usize,
}

/// Cells, less their quotes and surrounding spaces. There is at least one.
#[derive(Clone, Default)]
pub struct Record<'a> {
    pub cells: Vec<Cow<'a, str>>,
    pub start: Position,
    pub end: Position,
}

impl Record<'_> {
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| &**cell).filter(|cell| !cell.is_empty())
    }

    pub fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }
}

/// A quote is still open at the end of the text.
pub struct OpenQuote;

pub struct Records<'a> {
    text: &'a str,
    dialect: Dialect,
    pub at: Position,
    /// One takes quotes for plain text. The other is built on first use, which takes some microseconds.
    literal: Reader,
    quoting: Option<Box<Reader>>,
    output: Vec<u8>,
    ends: Vec<usize>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        let literal = ReaderBuilder::new().delimiter(dialect.separator).quoting(false).build();
        let (at, quoting, output, ends) = Default::default();
        Self { text, dialect, at, literal, quoting, output, ends }
    }

    /// The records that are not blank, up to any open quote.
    pub fn filled(mut self) -> impl Iterator<Item = Record<'a>> {
        let records = std::iter::from_fn(move || {
            let mut record = Record::default();
            self.read(&mut record).ok()?.then_some(record)
        });
        records.filter(|record| !record.is_blank())
    }

    /// Fills `record`, and tells whether there was one.
    pub fn read(&mut self, record: &mut Record<'a>) -> Result<bool, OpenQuote> {
        record.cells.clear();
        record.start = self.at;
        if self.at.byte == self.text.len() {
            return Ok(false);
        }
        // Files that were joined end to end have a byte-order mark at each seam.
        let (line, mut rest) = split_line(self.text[self.at.byte..].trim_start_matches('\u{feff}'));
        if self.dialect.quotes == Quotes::None || memchr(b'"', line.as_bytes()).is_none() {
            self.split(line, &mut record.cells);
        } else {
            rest = self.split_quoted(&mut record.cells)?;
        }
        self.at = Position { byte: self.text.len() - rest.len(), line: self.at.line + 1 };
        record.end = self.at;
        Ok(true)
    }

    fn make_room(&mut self, bytes: usize) {
        if self.output.len() <= bytes {
            self.output.resize(2 * bytes + 1, 0);
        }
        // Runs of spaces may part the cells, so there can be more ends than columns.
        self.ends.resize(self.ends.len().max(bytes.min(16 * limits::COLUMNS) + 1), 0);
    }

    fn split(&mut self, line: &'a str, cells: &mut Vec<Cow<'a, str>>) {
        self.make_room(line.len());
        self.literal.reset();
        let (.., count) =
            self.literal.read_record(line.as_bytes(), &mut self.output, &mut self.ends);
        // Only separators were taken out, so each cell can be borrowed where it lies.
        let ends = self.ends[..count].iter().enumerate().map(|(separators, end)| end + separators);
        let mut start = 0;
        for end in ends.chain([line.len()]) {
            let cell = trim(&line[start..end]);
            if !cell.is_empty() || self.dialect.separator != b' ' {
                cells.push(cell.into());
            }
            start = end + 1;
        }
        if cells.is_empty() {
            cells.push("".into());
        }
    }

    /// Takes a record cell by cell, and returns the text after it.
    fn split_quoted(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<&'a str, OpenQuote> {
        let (text, separator) = (self.text, char::from(self.dialect.separator));
        let end_of_line = |at: usize| at + split_line(&text[at..]).0.len();
        let (mut at, mut line_end) = (self.at.byte, end_of_line(self.at.byte));
        loop {
            at = line_end - text[at..line_end].trim_start_matches([' ', '\u{feff}']).len();
            let reach = if self.dialect.quotes == Quotes::Standard { text.len() } else { line_end };
            let quoted = match text[at..].starts_with('"') {
                true => self.quoted_cell(&text[at..reach])?,
                false => None,
            };
            let (cell, length) = quoted.unwrap_or_else(|| self.plain_cell(&text[at..line_end]));
            if cells.len() <= limits::COLUMNS {
                cells.push(cell);
            }
            if at + length > line_end {
                self.at.line += line_ends(&text.as_bytes()[at..at + length]);
                line_end = end_of_line(at + length);
            }
            match text[at + length..line_end].strip_prefix(separator) {
                Some(more) if separator != ' ' || !trim(more).is_empty() => {
                    at = line_end - more.len()
                }
                _ => return Ok(split_line(&text[line_end..]).1),
            }
        }
    }

    /// The cell at the start of a line, and its length in the line.
    fn plain_cell(&mut self, line: &'a str) -> (Cow<'a, str>, usize) {
        self.make_room(line.len());
        self.literal.reset();
        let (.., length) = self.literal.read_field(line.as_bytes(), &mut self.output);
        (trim(&line[..length]).into(), length)
    }

    /// As `plain_cell`, or `None` if the quotes do not enclose the whole cell and so are part of its text.
    fn quoted_cell(&mut self, text: &'a str) -> Result<Option<(Cow<'a, str>, usize)>, OpenQuote> {
        let Some((end, length)) = self.unquote(text.as_bytes()) else {
            return if self.dialect.quotes == Quotes::Standard { Err(OpenQuote) } else { Ok(None) };
        };
        let written = text[1..end].trim_end_matches(' ');
        let padding = end - 1 - written.len();
        let (Some(inside), Some(unquoted)) =
            (written.strip_suffix('"'), self.output.get(..length.wrapping_sub(padding)))
        else {
            return Ok(None);
        };
        // If the last quote closes the cell, each one inside was doubled.
        let cell = match memchr_iter(b'"', unquoted).count() {
            quotes if inside.len() != unquoted.len() + quotes => return Ok(None),
            0 => trim(inside).into(),
            _ => trim(&String::from_utf8_lossy(unquoted)).to_owned().into(),
        };
        Ok(Some((cell, end)))
    }

    /// Where the quoted cell ends, and how many bytes of `output` it fills.
    fn unquote(&mut self, text: &[u8]) -> Option<(usize, usize)> {
        let build = || Box::new(ReaderBuilder::new().delimiter(self.dialect.separator).build());
        let reader = self.quoting.get_or_insert_with(build);
        reader.reset();
        let (mut at, mut length) = (0, 0);
        while at <= text.len() {
            let input = if at == text.len() { b"\n" } else { &text[at..] };
            let (result, read, written) = reader.read_field(input, &mut self.output[length..]);
            (at, length) = (at + read, length + written);
            match result {
                ReadFieldResult::OutputFull => self.output.resize(2 * length + 64, 0),
                ReadFieldResult::InputEmpty => {}
                _ => return Some((at - 1, length)),
            }
        }
        None
    }
}

#[inline(always)]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [only] if only.is_ascii_graphic() => text,
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        // DOS ends a file with 0x1a.
        _ => {
            text.trim_matches(|c: char| c.is_whitespace() || "\0\u{1a}\u{200b}\u{feff}".contains(c))
        }
    }
}
