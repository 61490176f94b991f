//! The grammar of delimited text.
//!
//! The `csv` crate copies every cell and cannot convert a number in the pass that finds its end.
//! The tests hold this cursor to that crate's results.

use std::borrow::Cow;

use memchr::{memchr, memchr3};

use crate::Quotes;
use crate::read::blocks::line_ends;
use crate::table::Builder;
use crate::value::digits;

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: u8,
    pub quotes: Quotes,
}

#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    dialect: Dialect,
    pub at: usize,
    /// The line ends passed so far.
    pub line: usize,
}

/// A line that holds no value.
pub enum Blank {
    Line,
    Separators,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, dialect, at: 0, line: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.at == self.text.len()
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

    #[inline(always)]
    fn ends_cell(&self, at: usize) -> bool {
        let byte = self.byte(at);
        byte == self.dialect.separator || byte == b'\n' || byte == b'\r'
    }

    /// Passes the line if it is blank.
    #[inline]
    pub fn blank(&mut self) -> Option<Blank> {
        let (mut at, mut blank, mut quoted) = (self.at, Blank::Line, false);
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
        self.at = at;
        self.step();
        Some(blank)
    }

    /// Takes the cell if it is a bare number.
    #[inline(always)]
    pub fn number(&mut self, mark: u8) -> Option<f64> {
        self.at = self.after_spaces(self.at);
        let (value, length) = digits::prefix(&self.text.as_bytes()[self.at..], mark)?;
        self.ends_cell(self.at + length).then(|| {
            self.at += length;
            value
        })
    }

    /// Takes bare numbers that a separator follows, one for each builder at most, and returns how many.
    ///
    /// It is kept out of line so that its few variables stay in registers.
    #[inline(never)]
    pub fn numbers(&mut self, mark: u8, builders: &mut [Builder]) -> usize {
        let (mut rest, mut taken) = (&self.text.as_bytes()[self.at..], 0);
        let separator = self.dialect.separator;
        for builder in builders {
            let Some((value, length)) = digits::prefix(rest, mark) else {
                break;
            };
            match rest.get(length..) {
                Some([next, later @ ..]) if *next == separator => rest = later,
                _ => break,
            }
            builder.number(value);
            taken += 1;
        }
        self.at = self.text.len() - rest.len();
        taken
    }

    /// Takes the cell, less its quotes and surrounding spaces. `None` if a quote is still open at the end of the text.
    #[inline(always)]
    pub fn cell(&mut self) -> Option<Cow<'a, str>> {
        let start = self.after_spaces(self.at);
        if self.byte(start) == b'"' && self.dialect.quotes != Quotes::None {
            // Most quoted cells hold no line end or quote, and need only one search.
            let end = self.find(start + 1, b'"');
            if self.byte(end) == b'"' && self.ends_cell(end + 1) {
                self.at = end + 1;
                return Some(trim(&self.text[start + 1..end]).into());
            }
            return self.quoted_cell(start);
        }
        Some(self.plain_cell(start))
    }

    #[inline(always)]
    fn plain_cell(&mut self, start: usize) -> Cow<'a, str> {
        self.at = self.find(start, self.dialect.separator);
        trim(&self.text[start..self.at]).into()
    }

    /// Where the next `byte` or line end is.
    #[inline(always)]
    fn find(&self, from: usize, byte: u8) -> usize {
        let rest = &self.text.as_bytes()[from..];
        // Most cells are too short to repay a call.
        let near = rest.first_chunk::<16>().map_or(0, |chunk| {
            let word = u128::from_le_bytes(*chunk);
            let ones = u128::MAX / 255;
            let zeros = |wanted: u8| {
                let difference = word ^ (ones * u128::from(wanted));
                difference.wrapping_sub(ones) & !difference
            };
            (zeros(byte) | zeros(b'\n') | zeros(b'\r')) & (ones << 7)
        });
        from + match near {
            0 => memchr3(byte, b'\n', b'\r', rest).unwrap_or(rest.len()),
            _ => near.trailing_zeros() as usize / 8,
        }
    }

    fn quoted_cell(&mut self, start: usize) -> Option<Cow<'a, str>> {
        let Some((close, escapes)) = self.closing_quote(start + 1) else {
            return (self.dialect.quotes != Quotes::Standard).then(|| self.plain_cell(start));
        };
        let end =
            if self.dialect.separator == b' ' { close + 1 } else { self.after_spaces(close + 1) };
        // Text after the closing quote shows that the quotes were part of the cell.
        if !self.ends_cell(end) {
            return Some(self.plain_cell(start));
        }
        let inside = &self.text[start + 1..close];
        self.line += line_ends(inside.as_bytes());
        self.at = end;
        Some(if escapes { trim(inside).replace("\"\"", "\"").into() } else { trim(inside).into() })
    }

    /// Where the quote closes, and whether doubled quotes come before.
    fn closing_quote(&self, mut at: usize) -> Option<(usize, bool)> {
        let mut escapes = false;
        loop {
            let rest = &self.text.as_bytes()[at..];
            at += if self.dialect.quotes == Quotes::Standard {
                memchr(b'"', rest)
            } else {
                memchr3(b'"', b'\n', b'\r', rest)
            }?;
            match (self.byte(at), self.byte(at + 1)) {
                (b'"', b'"') => (at, escapes) = (at + 2, true),
                (b'"', _) => return Some((at, escapes)),
                _ => return None,
            }
        }
    }

    /// Passes what ends a cell, and tells whether the record has another.
    #[inline(always)]
    pub fn step(&mut self) -> bool {
        if self.dialect.separator == b' ' {
            self.at = self.after_spaces(self.at);
            if !self.ends_cell(self.at) {
                return true;
            }
        } else if self.byte(self.at) == self.dialect.separator {
            self.at += 1;
            return true;
        }
        let crlf = self.byte(self.at) == b'\r' && self.byte(self.at + 1) == b'\n';
        self.at = self.text.len().min(self.at + 1 + usize::from(crlf));
        self.line += 1;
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

#[inline]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [only] if only.is_ascii_graphic() => text,
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| {
            c.is_whitespace() || c == '\0' || c == '\u{200b}' || c == '\u{feff}'
        }),
    }
}
