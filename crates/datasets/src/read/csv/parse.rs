//! One block of delimited text into cells.

use super::cursor::{Blank, Cursor, Dialect};
use crate::error::Fault;
use crate::read::{Wanted, blocks};
use crate::table::{Builder, Cells};
use crate::value::number::{Written, written};
use crate::{Decimal, Error};

/// Which of the wanted columns a column of the file fills.
#[derive(Clone, Default)]
struct Slots {
    parsed: Option<usize>,
    /// Any beyond the usual single one, with whether each is verbatim.
    others: Vec<(usize, bool)>,
    /// How many columns from this one on fill successive slots and nothing else. The last column never counts.
    streak: usize,
}

pub struct Parser {
    dialect: Dialect,
    decimal: Decimal,
    slots: Vec<Slots>,
    outputs: usize,
}

/// Lines count from 0 at the start of the block.
pub struct Parsed {
    pub columns: Vec<Cells>,
    /// The line of each row.
    pub lines: Vec<u32>,
    /// The lines of bare separators after the last row, which are rows only if another follows.
    pub trailing: Vec<u32>,
    /// The byte and the line where parsing stopped. It stops early at a record whose quote is still open.
    pub end: (usize, usize),
    pub total_row: bool,
}

impl Parser {
    pub fn new(dialect: Dialect, decimal: Decimal, width: usize, wanted: &[Wanted]) -> Self {
        let mut slots = vec![Slots::default(); width];
        for (slot, &Wanted { index, verbatim }) in wanted.iter().enumerate() {
            match &mut slots[index] {
                Slots { parsed: parsed @ None, .. } if !verbatim => *parsed = Some(slot),
                Slots { others, .. } => others.push((slot, verbatim)),
            }
        }
        for index in (0..width - 1).rev() {
            if let (Some(slot), []) = (slots[index].parsed, &slots[index].others[..]) {
                let next = &slots[index + 1];
                slots[index].streak =
                    1 + if next.parsed == Some(slot + 1) { next.streak } else { 0 };
            }
        }
        Self { dialect, decimal, slots, outputs: wanted.len() }
    }

    pub fn parse(&self, bytes: &[u8], last: bool) -> Result<Parsed, Fault> {
        let text = blocks::text(bytes)?;
        // Line ends overstate the rows when lines are blank or lie inside quotes.
        let most = (bytes.len() / self.slots.len() + 1).min(1 << 15);
        let rows = most.min(memchr::memchr_iter(b'\n', bytes).count() + 1);
        let mut builders: Vec<_> = (0..self.outputs).map(|_| Builder::new(rows)).collect();
        let (mut lines, mut trailing) = (Vec::with_capacity(rows), Vec::new());
        let mut cursor = Cursor::new(text, self.dialect);
        let mut start = cursor.clone();
        while !cursor.is_done() {
            let (at, line) = (cursor.at, cursor.line as u32);
            match cursor.blank() {
                // Far too few separators make an empty line rather than a row of gaps.
                Some(Blank::Separators) if 2 * (cursor.at - at) >= self.slots.len() => {
                    trailing.push(line)
                }
                Some(_) => {}
                None => {
                    for line in trailing.drain(..) {
                        builders.iter_mut().for_each(|builder| builder.text(""));
                        lines.push(line);
                    }
                    start = cursor.clone();
                    lines.push(line);
                    match self.record(&mut cursor, &mut builders) {
                        Ok(()) => {}
                        Err(Error::UnclosedQuote) if !last => {
                            return self.parse(&bytes[..start.at], false);
                        }
                        Err(error) => return Err(error.at(start.line)),
                    }
                }
            }
        }
        if last && lines.len() > 1 && is_total_row(&text[..start.at], start.clone()) {
            return Ok(Parsed { total_row: true, ..self.parse(&bytes[..start.at], false)? });
        }
        let columns = builders.into_iter().map(Builder::finish).collect();
        Ok(Parsed { columns, lines, trailing, end: (cursor.at, cursor.line), total_row: false })
    }

    #[inline(always)]
    fn record(&self, cursor: &mut Cursor<'_>, builders: &mut [Builder]) -> Result<(), Error> {
        // An unquoted cell cannot hold the separator, so there a decimal comma is no part of a number.
        let mark = Some(self.decimal.mark())
            .filter(|&mark| mark != self.dialect.separator)
            .unwrap_or(0xff);
        let expected = self.slots.len();
        let (mut column, mut in_streak) = (0, self.dialect.separator != b' ');
        while column < expected {
            if let Slots { parsed: Some(slot), streak: streak @ 4.., .. } = self.slots[column]
                && in_streak
            {
                column += cursor.numbers(mark, &mut builders[slot..slot + streak]);
            }
            let slots = &self.slots[column];
            // After a text, the next cell is more likely another.
            in_streak = false;
            if let (Some(slot), []) = (slots.parsed, &slots.others[..])
                && let Some(value) = cursor.number(mark)
            {
                builders[slot].number(value);
                in_streak = self.dialect.separator != b' ';
            } else {
                let Some(cell) = cursor.cell() else {
                    return Err(Error::UnclosedQuote);
                };
                for &(slot, verbatim) in &slots.others {
                    builders[slot].add(&cell, verbatim, self.decimal);
                }
                if let Some(slot) = slots.parsed {
                    builders[slot].add(&cell, false, self.decimal);
                }
            }
            column += 1;
            if !cursor.step() {
                return if column == expected {
                    Ok(())
                } else {
                    Err(Error::RowLength { expected, found: column })
                };
            }
        }
        let mut found = expected;
        for (extra, cell) in cursor.record().enumerate() {
            if !cell.ok_or(Error::UnclosedQuote)?.is_empty() {
                found = expected + extra + 1;
            }
        }
        if found == expected { Ok(()) } else { Err(Error::RowLength { expected, found }) }
    }
}

/// Whether the record is a word for "total" that no row `above` has, followed by nothing but numbers and gaps.
fn is_total_row(above: &str, mut cursor: Cursor<'_>) -> bool {
    let mut cells = cursor.record().flatten();
    let word = cells.next().unwrap_or_default();
    ["total", "totals", "grand total", "sum"]
        .iter()
        .any(|total| total.eq_ignore_ascii_case(word.trim_end_matches(':')))
        && !above.contains(&*word)
        && cells.all(|cell| cell.is_empty() || written(&cell, None) != Written::NotANumber)
}
