//! One block of delimited text into cells.

use super::cursor::{Blank, Cursor, Dialect, Position};
use crate::error::Fault;
use crate::read::{Wanted, blocks};
use crate::table::{Builder, Cells};
use crate::value::number::{Written, written};
use crate::{Decimal, Error, Origins};

/// The forms in which a column of the file is wanted. Each takes one builder, the parsed form first.
#[derive(Clone, Copy, Default, PartialEq)]
struct Forms {
    parsed: bool,
    verbatim: bool,
}

pub struct Parser {
    dialect: Dialect,
    decimal: Decimal,
    width: usize,
    /// The line of names, which files that were joined end to end repeat.
    header: Option<String>,
    /// Neighbouring columns that are wanted alike, and their number.
    stretches: Vec<(Forms, usize)>,
    builders: usize,
    /// For each wanted column, its builder, and whether a later column has the same.
    outputs: Vec<(u32, bool)>,
}

/// Lines count from 0 at the start of the block.
pub struct Parsed {
    pub columns: Vec<Cells>,
    pub origins: Origins,
    /// The lines of bare separators after the last row, which are rows only if another follows.
    pub trailing: Vec<u64>,
    /// Where parsing stopped. It stops early at a record whose quote is still open.
    pub end: Position,
    pub repeated_headers: usize,
    pub total_row: bool,
}

impl Parser {
    pub fn new(
        dialect: Dialect,
        decimal: Decimal,
        width: usize,
        header: Option<String>,
        wanted: &[Wanted],
    ) -> Self {
        let mut forms = vec![Forms::default(); width];
        let mut outputs = vec![(0, false); wanted.len()];
        for (&Wanted { index, verbatim }, (_, shared)) in wanted.iter().zip(&mut outputs).rev() {
            let Forms { parsed, verbatim: as_text } = &mut forms[index];
            *shared = std::mem::replace(if verbatim { as_text } else { parsed }, true);
        }
        let (mut first_builders, mut builders) = (Vec::with_capacity(width), 0);
        for forms in &forms {
            first_builders.push(builders as u32);
            builders += usize::from(forms.parsed) + usize::from(forms.verbatim);
        }
        for (&Wanted { index, verbatim }, (builder, _)) in wanted.iter().zip(&mut outputs) {
            *builder = first_builders[index] + u32::from(verbatim && forms[index].parsed);
        }
        let stretches = forms.chunk_by(Forms::eq).map(|alike| (alike[0], alike.len())).collect();
        Self { dialect, decimal, width, header, stretches, builders, outputs }
    }

    pub fn parse(&self, bytes: &[u8], last: bool) -> Result<Parsed, Fault> {
        let text = blocks::text(bytes)?;
        // Line ends overstate the rows when lines are blank or lie inside quotes.
        let most = (bytes.len() / self.width + 1).min(1 << 15);
        let rows = most.min(memchr::memchr_iter(b'\n', bytes).count() + usize::from(last));
        let mut builders: Vec<_> = (0..self.builders).map(|_| Builder::new(rows)).collect();
        let (mut origins, mut trailing, mut repeated_headers) = (Origins::default(), Vec::new(), 0);
        let (mut cursor, mut last_row) = (Cursor::new(text, self.dialect), None);
        while !cursor.is_done() {
            let start = cursor.at;
            match cursor.blank() {
                // Far too few separators make an empty line rather than a row of gaps.
                Some(Blank::Separators) if 2 * (cursor.at.byte - start.byte) >= self.width => {
                    trailing.push(start.line as u64)
                }
                Some(_) => {}
                None if self.header.as_ref().is_some_and(|header| cursor.skip_line(header)) => {
                    repeated_headers += 1
                }
                None => {
                    for line in trailing.drain(..) {
                        builders.iter_mut().for_each(|builder| builder.text(""));
                        origins.push(1, Some(line));
                    }
                    origins.push(1, Some(start.line as u64));
                    last_row = Some(start.byte);
                    match self.record(&mut cursor, &mut builders) {
                        Ok(()) => {}
                        Err(Error::UnclosedQuote) if !last => {
                            return self.parse(&bytes[..start.byte], false);
                        }
                        Err(error) => return Err(error.at(start.line)),
                    }
                }
            }
        }
        if let Some(start) = last_row.filter(|&start| last && self.is_total_row(text, start)) {
            return Ok(Parsed { total_row: true, ..self.parse(&bytes[..start], false)? });
        }
        let output = |&(builder, shared): &(u32, bool)| {
            let builder = &mut builders[builder as usize];
            if shared { builder.clone() } else { std::mem::take(builder) }.finish()
        };
        let columns = self.outputs.iter().map(output).collect();
        Ok(Parsed {
            columns,
            origins,
            trailing,
            end: cursor.at,
            repeated_headers,
            total_row: false,
        })
    }

    #[inline(always)]
    fn record(&self, cursor: &mut Cursor<'_>, builders: &mut [Builder]) -> Result<(), Error> {
        let (expected, mut found, mut next) = (self.width, 0, 0);
        for &(Forms { parsed, verbatim }, columns) in &self.stretches {
            let end = found + columns;
            while found < end {
                if parsed && !verbatim && cursor.is_at_number() {
                    let numbers =
                        cursor.numbers(self.decimal, &mut builders[next..][..end - found]);
                    (found, next) = (found + numbers, next + numbers);
                    if found == end {
                        break;
                    }
                }
                let Some(cell) = cursor.cell() else {
                    return Err(Error::UnclosedQuote);
                };
                if parsed {
                    builders[next].add(&cell, false, self.decimal);
                    next += 1;
                }
                if verbatim {
                    builders[next].text(&cell);
                    next += 1;
                }
                found += 1;
                if !cursor.step() {
                    return if found == expected {
                        Ok(())
                    } else {
                        Err(Error::RowLength { expected, found })
                    };
                }
            }
        }
        for (extra, cell) in cursor.record().enumerate() {
            if !cell.ok_or(Error::UnclosedQuote)?.is_empty() {
                found = expected + extra + 1;
            }
        }
        if found == expected { Ok(()) } else { Err(Error::RowLength { expected, found }) }
    }

    /// Whether the record at `start` holds nothing but numbers and a word for "total" that no row above has.
    fn is_total_row(&self, text: &str, start: usize) -> bool {
        let mut cursor = Cursor::new(&text[start..], self.dialect);
        let mut cells = cursor.record().flatten().filter(|cell| !cell.is_empty());
        let word = cells.next().unwrap_or_default();
        ["total", "totals", "grand total", "sum", "gesamt", "summe"]
            .iter()
            .any(|total| total.eq_ignore_ascii_case(word.trim_end_matches(':')))
            && !text[..start].contains(&*word)
            && cells.all(|cell| written(&cell, None) != Written::NotANumber)
    }
}
