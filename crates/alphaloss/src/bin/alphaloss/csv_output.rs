//! CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::Result;
use datasets::{Decimal, KeptColumn, Layout};
use rayon::prelude::*;

use crate::args::Listing;
use crate::files::Output;
use crate::terminal::visible;

/// The cells that one thread formats at a time.
const CELLS_IN_A_PIECE: usize = 8192;
/// The pieces held in memory before they are written.
const PIECES_AT_ONCE: usize = 64;
const USUAL_CELL_BYTES: usize = 20;

/// How cells are written.
#[derive(Clone, Copy)]
pub struct Dialect {
    separator: u8,
    decimal_comma: bool,
    byte_order_mark: bool,
}

impl Dialect {
    pub const STANDARD: Self =
        Self { separator: b',', decimal_comma: false, byte_order_mark: false };

    /// The `input` shows what the user's spreadsheet expects.
    pub fn of(listing: &Listing, input: &Layout) -> Self {
        if !listing.spreadsheet {
            return Self::STANDARD;
        }
        let separator = input.separator.filter(|found| [';', '\t'].contains(found));
        Self {
            separator: separator.unwrap_or(',') as u8,
            decimal_comma: input.decimal == Some(Decimal::Comma),
            byte_order_mark: true,
        }
    }
}

/// A CSV output. Its header waits for the first rows, so that a refused file prints nothing.
pub struct CsvOutput {
    output: Output,
    dialect: Dialect,
    width: usize,
    header: Option<Vec<String>>,
}

impl CsvOutput {
    /// The command's own `columns` come first. A `kept` one gets a prefix if its name is taken.
    pub fn new<'a>(
        output: Output,
        dialect: Dialect,
        mut columns: Vec<String>,
        kept: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut taken: HashSet<String> = columns.iter().cloned().collect();
        for mut name in kept.into_iter().map(String::from) {
            while !taken.insert(name.clone()) {
                name.insert_str(0, "input_");
            }
            columns.push(name);
        }
        Self { output, dialect, width: columns.len(), header: Some(columns) }
    }

    /// Writes `count` rows in order, whose cells `fill` gives.
    pub fn rows(&mut self, count: usize, fill: impl Fn(usize, &mut Cells) + Sync) -> Result<()> {
        if let Some(header) = self.header.take() {
            if self.dialect.byte_order_mark {
                self.output.write("\u{feff}")?;
            }
            self.write(1, &|_, cells| header.iter().for_each(|name| cells.text(name)))?;
        }
        self.write(count, &fill)
    }

    pub fn into_output(self) -> Output {
        self.output
    }

    fn write(&mut self, count: usize, fill: &(dyn Fn(usize, &mut Cells) + Sync)) -> Result<()> {
        let piece_rows = CELLS_IN_A_PIECE.div_ceil(self.width);
        let (dialect, on_terminal) = (self.dialect, self.output.is_terminal());
        let quoting = csv_core::WriterBuilder::new().delimiter(dialect.separator).build();
        let format = |&start: &usize| {
            let rows = start..count.min(start + piece_rows);
            let bytes = Vec::with_capacity(rows.len() * self.width * USUAL_CELL_BYTES);
            let mut cells = Cells { bytes, dialect, quoting: &quoting, on_terminal };
            for row in rows {
                fill(row, &mut cells);
                cells.end_row();
            }
            cells.bytes
        };
        let starts: Vec<usize> = (0..count).step_by(piece_rows).collect();
        for starts in starts.chunks(PIECES_AT_ONCE) {
            let pieces: Vec<_> = starts.par_iter().map(format).collect();
            pieces.into_iter().try_for_each(|piece| self.output.write(piece))?;
        }
        Ok(())
    }
}

/// Rows, filled from the left. Numbers skip the search for characters to quote, which costs as much as their digits.
pub struct Cells<'a> {
    bytes: Vec<u8>,
    dialect: Dialect,
    quoting: &'a csv_core::Writer,
    on_terminal: bool,
}

impl Cells<'_> {
    /// The shortest digits that read back as the same number.
    pub fn number(&mut self, value: f64) {
        let mut buffer = zmij::Buffer::new();
        match buffer.format(value) {
            digits if self.dialect.decimal_comma => self.push(digits.replace('.', ",").as_bytes()),
            digits => self.push_bare(digits.as_bytes()),
        }
    }

    pub fn text(&mut self, text: &str) {
        let text = if self.on_terminal { visible(text) } else { Cow::Borrowed(text) };
        let text = if is_formula(&text) { format!("'{text}").into() } else { text };
        self.push(text.as_bytes());
    }

    pub fn kept(&mut self, columns: &[KeptColumn], row: usize) {
        columns.iter().for_each(|column| self.text(column.get(row)));
    }

    fn push(&mut self, cell: &[u8]) {
        if !self.quoting.should_quote(cell) {
            return self.push_bare(cell);
        }
        let mut quoted = vec![b'"'; 2 * cell.len() + 2];
        let (_, _, length) = csv_core::quote(cell, &mut quoted[1..], b'"', b'\\', true);
        self.push_bare(&quoted[..length + 2]);
    }

    fn push_bare(&mut self, cell: &[u8]) {
        self.bytes.extend_from_slice(cell);
        self.bytes.push(self.dialect.separator);
    }

    fn end_row(&mut self) {
        self.bytes.pop();
        self.bytes.push(b'\n');
    }
}

/// Whether a spreadsheet would run the cell. A signed number, or a sign alone, is only read.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    match text.strip_prefix(['+', '-']) {
        Some(rest) => {
            let digits = rest
                .trim_end_matches('%')
                .bytes()
                .all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
            !digits && !text.parse().is_ok_and(f64::is_finite)
        }
        None => text.starts_with(['=', '@']),
    }
}
