//! One block of delimited text into cells.

use super::footer::{Footer, Shape};
use super::records::{Position, Record, Records};
use crate::error::Fault;
use crate::read::Wanted;
use crate::read::blocks::{self, TAIL};
use crate::table::{Builder, Cells};
use crate::{Decimal, Error, Origins};

pub struct Parser {
    pub shape: Shape,
    pub decimal: Decimal,
    /// The rows of names, which files that were joined end to end repeat.
    pub headers: Vec<Vec<String>>,
}

/// Lines count from 0 at the start of the block.
#[derive(Default)]
pub struct Parsed {
    pub columns: Vec<Cells>,
    pub origins: Origins,
    /// The lines of empty cells after the last row, which are rows only if another follows.
    pub trailing: Vec<u64>,
    /// Where parsing stopped. It stops early at a footer, and at a record whose quote is still open.
    pub end: Position,
    pub repeated_headers: usize,
    pub footer: Option<Footer>,
}

impl Parser {
    pub fn parse(&self, bytes: &[u8], last: bool, wanted: &[Wanted]) -> Result<Parsed, Fault> {
        let (text, width) = (blocks::text(bytes)?, self.shape.width);
        // Line ends overstate the rows when lines are blank or lie inside quotes.
        let most = (bytes.len() / width + 1).min(1 << 15);
        let rows = most.min(memchr::memchr_iter(b'\n', bytes).count() + usize::from(last));
        let mut builders: Vec<_> = wanted.iter().map(|_| Builder::new(rows)).collect();
        let (mut records, mut record) = (Records::new(text, self.shape.dialect), Record::default());
        let (mut parsed, mut after_blank, mut has_marks) = (Parsed::default(), false, false);
        loop {
            match records.read(&mut record) {
                Ok(true) => {}
                Err(_) if last => return Err(Error::UnclosedQuote.at(record.start.line)),
                _ => break,
            }
            let Record { ref cells, start, end } = record;
            if record.is_blank() {
                // Far too few separators make an empty line rather than a row of gaps.
                if width == 1 || (cells.len() > 1 && 2 * cells.len() >= width) {
                    parsed.trailing.push(start.line as u64);
                    has_marks = cells.len() > 1 || text[start.byte..end.byte].contains('"');
                }
                after_blank = true;
                continue;
            } else if self.is_header(&record) {
                parsed.repeated_headers += 1;
                continue;
            } else if last && text.len() - start.byte <= TAIL {
                parsed.footer = self.shape.footer(text, &record, after_blank);
                if parsed.footer.is_some() {
                    parsed.trailing.clear();
                    break;
                }
            }
            if cells.len() != width {
                let filled =
                    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
                if cells.len() < width || filled > width {
                    let found = if filled > width { filled } else { cells.len() };
                    return Err(Error::RowLength { expected: width, found }.at(start.line));
                }
            }
            parsed.take_trailing(&mut builders);
            parsed.origins.push(1, Some(start.line as u64));
            for (builder, wanted) in builders.iter_mut().zip(wanted) {
                builder.add(&cells[wanted.index], wanted.verbatim, self.decimal);
            }
            after_blank = false;
        }
        // A spreadsheet pads a table with several empty rows, but one is how a frame's last row of gaps is written.
        if last && has_marks && parsed.trailing.len() == 1 && parsed.origins.len() > 0 {
            parsed.take_trailing(&mut builders);
        }
        Ok(Parsed {
            columns: builders.into_iter().map(Builder::finish).collect(),
            end: record.start,
            ..parsed
        })
    }

    fn is_header(&self, record: &Record<'_>) -> bool {
        self.headers.iter().any(|names| {
            names.len() <= record.cells.len()
                && names
                    .iter()
                    .zip(&record.cells)
                    .all(|(name, cell)| name.eq_ignore_ascii_case(cell))
        })
    }
}

impl Parsed {
    /// Makes rows of gaps of the trailing lines.
    fn take_trailing(&mut self, builders: &mut [Builder]) {
        for line in self.trailing.drain(..) {
            builders.iter_mut().for_each(|builder| builder.text(""));
            self.origins.push(1, Some(line));
        }
    }
}
