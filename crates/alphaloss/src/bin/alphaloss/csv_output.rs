//! CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use alphaloss::spreadsheet_safe;
use anyhow::Result;
use datasets::{Decimal, KeptColumn, Layout};
use rayon::prelude::*;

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
    pub fn of(for_spreadsheet: bool, input: &Layout) -> Self {
        if !for_spreadsheet {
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
        self.write_header()?;
        let step = PIECES_AT_ONCE * self.piece_rows();
        for start in (0..count).step_by(step) {
            let pieces = self.format(start..count.min(start + step), &fill);
            pieces.into_iter().try_for_each(|piece| self.output.write(piece.bytes))?;
        }
        Ok(())
    }

    /// Writes each row once, in this `order`. They are filled in their own order, as jumping about
    /// in many columns would miss the cache at every cell.
    pub fn reordered_rows(
        &mut self,
        order: &[usize],
        fill: impl Fn(usize, &mut Cells) + Sync,
    ) -> Result<()> {
        self.write_header()?;
        let (pieces, size) = (self.format(0..order.len(), &fill), self.piece_rows());
        for rows in order.chunks(size) {
            let lines: Vec<_> =
                rows.iter().map(|row| pieces[row / size].line(row % size)).collect();
            self.output.write(lines.concat())?;
        }
        Ok(())
    }

    pub fn into_output(self) -> Output {
        self.output
    }

    fn write_header(&mut self) -> Result<()> {
        let Some(header) = self.header.take() else { return Ok(()) };
        if self.dialect.byte_order_mark {
            self.output.write("\u{feff}")?;
        }
        let piece = self.format(0..1, &|_, cells| header.iter().for_each(|name| cells.text(name)));
        self.output.write(&piece[0].bytes)
    }

    fn piece_rows(&self) -> usize {
        CELLS_IN_A_PIECE.div_ceil(self.width)
    }

    fn format(&self, rows: Range<usize>, fill: &(dyn Fn(usize, &mut Cells) + Sync)) -> Vec<Piece> {
        let (dialect, on_terminal) = (self.dialect, self.output.is_terminal());
        let (size, width) = (self.piece_rows(), self.width);
        let quoting = csv_core::WriterBuilder::new().delimiter(dialect.separator).build();
        let piece = |&start: &usize| {
            let rows = start..rows.end.min(start + size);
            let bytes = Vec::with_capacity(rows.len() * width * USUAL_CELL_BYTES);
            let mut cells = Cells { bytes, dialect, quoting: &quoting, on_terminal };
            let mut starts = vec![0];
            for row in rows {
                fill(row, &mut cells);
                cells.end_row();
                starts.push(cells.bytes.len());
            }
            Piece { bytes: cells.bytes, starts }
        };
        Vec::from_iter(rows.clone().step_by(size)).par_iter().map(piece).collect()
    }
}

/// Formatted rows, with where each starts and where the last ends.
struct Piece {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl Piece {
    fn line(&self, row: usize) -> &[u8] {
        &self.bytes[self.starts[row]..self.starts[row + 1]]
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
        self.push(spreadsheet_safe(&text).as_bytes());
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
