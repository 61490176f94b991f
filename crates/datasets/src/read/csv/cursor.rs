//! A walk through the cells of delimited text.
//!
//! `csv-core` reads the cells that hold quotes or line ends. The others are taken where they lie:
//! with every byte passed through it, a numeric file read at 0.6 times the speed of polars. `simd-csv`
//! reached 0.8, and merges rows at a quote inside a cell, as in `5" pipe`.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, ReaderBuilder};
use memchr::{memchr_iter, memchr3};

use crate::read::blocks::line_ends;
use crate::table::Builder;
use crate::value::number;
use crate::{Decimal, Quotes};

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

pub struct Cursor<'a> {
    text: &'a str,
    dialect: Dialect,
    pub at: Position,
    /// Built on first use, which takes some microseconds.
    reader: Option<Box<csv_core::Reader>>,
    unquoted: Vec<u8>,
}

/// A line that holds no value.
pub enum Blank {
    Line,
    Separators,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, dialect, at: Position::default(), reader: None, unquoted: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.at.byte == self.text.len()
    }

    /// The end of the text counts as a line end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn after_spaces(&self, mut at: usize) -> usize {
        while self.byte(at) == b' ' {
            at += 1;
        }
        at
    }

    /// Passes the line if it is blank.
    #[inline]
    pub fn blank(&mut self) -> Option<Blank> {
        let (mut at, mut blank, mut quoted) = (self.at.byte, Blank::Line, false);
        loop {
            match self.byte(at) {
                b'\n' | b'\r' => break,
                b' ' => {}
                byte if byte == self.dialect.separator => {
                    (blank, quoted) = (Blank::Separators, false)
                }
                b'"' if !quoted && self.byte(at + 1) == b'"' => {
                    (at, blank, quoted) = (at + 1, Blank::Separators, true)
                }
                // DOS ends a file with 0x1a.
                b'\t' | 0x1a => {}
                _ => return None,
            }
            at += 1;
        }
        self.at.byte = at;
        self.step();
        Some(blank)
    }

    /// Passes the line if it is `line`, with or without a byte-order mark.
    #[inline]
    pub fn skip_line(&mut self, line: &str) -> bool {
        let rest = &self.text[self.at.byte..];
        let rest = rest.strip_prefix('\u{feff}').unwrap_or(rest);
        let end = self.text.len() - rest.len() + line.len();
        let found = matches!(self.byte(end), b'\n' | b'\r') && rest.starts_with(line);
        if found {
            self.at.byte = end;
            self.step();
        }
        found
    }

    #[inline(always)]
    pub fn is_at_number(&self) -> bool {
        matches!(self.byte(self.at.byte), b'-'..=b'9')
    }

    /// Takes bare numbers that a separator follows, one for each builder at most, and returns how many.
    ///
    /// The float parser finds the end of each. Out of line, the few variables stay in registers.
    #[inline(never)]
    pub fn numbers(&mut self, decimal: Decimal, builders: &mut [Builder]) -> usize {
        let separator = self.dialect.separator;
        if separator == b' ' || separator == decimal.mark() {
            return 0;
        }
        let (mut rest, mut taken) = (&self.text.as_bytes()[self.at.byte..], 0);
        for builder in builders {
            let Some((value, length)) = number::prefix(rest, decimal) else {
                break;
            };
            match rest.get(length..) {
                Some([next, later @ ..]) if *next == separator => rest = later,
                _ => break,
            }
            builder.number(value);
            taken += 1;
        }
        self.at.byte = self.text.len() - rest.len();
        taken
    }

    /// Takes the cell, less its quotes and surrounding spaces. `None` if a quote is still open at the end of the text.
    #[inline(always)]
    pub fn cell(&mut self) -> Option<Cow<'a, str>> {
        let start = self.after_spaces(self.at.byte);
        if self.byte(start) != b'"' || self.dialect.quotes == Quotes::None {
            return Some(self.plain_cell(start));
        }
        let end = self.find(start + 1, b'"');
        let next = self.byte(end + 1);
        if self.byte(end) == b'"' && [self.dialect.separator, b'\n', b'\r'].contains(&next) {
            self.at.byte = end + 1;
            return Some(trim(&self.text[start + 1..end]).into());
        }
        self.quoted_cell(start)
    }

    /// Where the next `byte` or line end is.
    #[inline(always)]
    fn find(&self, from: usize, byte: u8) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + memchr3(byte, b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    #[inline(always)]
    fn plain_cell(&mut self, start: usize) -> Cow<'a, str> {
        self.at.byte = self.find(start, self.dialect.separator);
        trim(&self.text[start..self.at.byte]).into()
    }

    /// Quotes that do not enclose the whole cell are part of its text.
    fn quoted_cell(&mut self, start: usize) -> Option<Cow<'a, str>> {
        let spans_lines = self.dialect.quotes == Quotes::Standard;
        let Some((end, length)) = self.unquote(start) else {
            return (!spans_lines).then(|| self.plain_cell(start));
        };
        let written = self.text[start + 1..end].trim_end_matches(' ');
        let padding = end - start - 1 - written.len();
        let (Some(inside), Some(unquoted)) =
            (written.strip_suffix('"'), self.unquoted.get(..length.wrapping_sub(padding)))
        else {
            return Some(self.plain_cell(start));
        };
        let (lines, quotes) = (line_ends(inside.as_bytes()), memchr_iter(b'"', unquoted).count());
        // If the last quote closes the cell, each one inside was doubled.
        if inside.len() != unquoted.len() + quotes || (lines > 0 && !spans_lines) {
            return Some(self.plain_cell(start));
        }
        self.at = Position { byte: end, line: self.at.line + lines };
        Some(trim(str::from_utf8(unquoted).expect("only quotes were taken out")).to_owned().into())
    }

    /// Where the quoted cell ends, and how many bytes of `unquoted` it fills.
    fn unquote(&mut self, mut at: usize) -> Option<(usize, usize)> {
        let build = || Box::new(ReaderBuilder::new().delimiter(self.dialect.separator).build());
        let reader = self.reader.get_or_insert_with(build);
        reader.reset();
        let mut length = 0;
        while at <= self.text.len() {
            let rest = &self.text.as_bytes()[at..];
            let input = if rest.is_empty() { b"\n" } else { rest };
            let (result, read, written) = reader.read_field(input, &mut self.unquoted[length..]);
            (at, length) = (at + read, length + written);
            match result {
                ReadFieldResult::OutputFull => self.unquoted.resize(2 * length + 64, 0),
                ReadFieldResult::InputEmpty => {}
                _ => return Some((at - 1, length)),
            }
        }
        None
    }

    /// Passes what ends a cell, and tells whether the record has another.
    #[inline(always)]
    pub fn step(&mut self) -> bool {
        let mut at = self.at.byte;
        if self.dialect.separator == b' ' {
            at = self.after_spaces(at);
            if !matches!(self.byte(at), b'\n' | b'\r') {
                self.at.byte = at;
                return true;
            }
        } else if self.byte(at) == self.dialect.separator {
            self.at.byte += 1;
            return true;
        }
        let crlf = self.byte(at) == b'\r' && self.byte(at + 1) == b'\n';
        let byte = self.text.len().min(at + 1 + usize::from(crlf));
        self.at = Position { byte, line: self.at.line + 1 };
        false
    }

    /// The cells up to the end of the record, with `None` for one whose quote is still open.
    pub fn record(&mut self) -> impl Iterator<Item = Option<Cow<'a, str>>> {
        let mut more = true;
        std::iter::from_fn(move || {
            let cell = more.then(|| self.cell())?;
            more = cell.is_some() && self.step();
            Some(cell)
        })
    }
}

#[inline(always)]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [only] if only.is_ascii_graphic() => text,
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| {
            c.is_whitespace() || c == '\0' || c == '\u{200b}' || c == '\u{feff}'
        }),
    }
}
