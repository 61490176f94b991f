//! CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;

use anyhow::Result;
use csv::ByteRecord;
use datasets::KeptColumn;
use rayon::prelude::*;

use crate::files::Output;
use crate::terminal::visible;

/// The cells that one thread formats at a time.
const CELLS_IN_A_PIECE: usize = 8192;
/// The pieces held in memory before they are written.
const PIECES_AT_ONCE: usize = 64;

/// A CSV output. Its header waits for the first rows, so that a refused file prints nothing.
pub struct Sheet {
    output: Output,
    header: Vec<String>,
    started: bool,
}

impl Sheet {
    pub fn new(output: Output, own_columns: Vec<String>) -> Self {
        Self { output, header: own_columns, started: false }
    }

    /// Writes `count` rows in order. `fill` gives the command's own cells, and then those of the `kept` columns.
    pub fn rows(
        &mut self,
        count: usize,
        kept: &[KeptColumn],
        fill: impl Fn(usize, &mut Cells) + Sync,
    ) -> Result<()> {
        self.start(kept)?;
        self.write(count, fill)
    }

    pub fn into_output(mut self) -> Result<Output> {
        self.start(&[])?;
        Ok(self.output)
    }

    /// A kept column gets a prefix if its name is taken.
    fn start(&mut self, kept: &[KeptColumn]) -> Result<()> {
        if std::mem::replace(&mut self.started, true) {
            return Ok(());
        }
        for column in kept {
            let mut name = column.name.clone();
            while self.header.contains(&name) {
                name.insert_str(0, "input_");
            }
            self.header.push(name);
        }
        let header = self.header.clone();
        self.write(1, |_, cells| header.iter().for_each(|name| cells.text(name)))
    }

    fn write(&mut self, count: usize, fill: impl Fn(usize, &mut Cells) + Sync) -> Result<()> {
        let piece_rows = CELLS_IN_A_PIECE.div_ceil(self.header.len());
        let on_terminal = self.output.is_terminal();
        let format = |&start: &usize| {
            let mut writer = csv::Writer::from_writer(Vec::new());
            let mut cells = Cells { record: ByteRecord::new(), on_terminal };
            for row in start..count.min(start + piece_rows) {
                cells.record.clear();
                fill(row, &mut cells);
                writer.write_byte_record(&cells.record)?;
            }
            anyhow::Ok(writer.into_inner()?)
        };
        let starts: Vec<usize> = (0..count).step_by(piece_rows).collect();
        for starts in starts.chunks(PIECES_AT_ONCE) {
            let pieces: Vec<_> = match starts {
                [only] => vec![format(only)],
                _ => starts.par_iter().map(format).collect(),
            };
            pieces.into_iter().try_for_each(|piece| self.output.write(piece?))?;
        }
        Ok(())
    }
}

/// One row, filled from the left.
pub struct Cells {
    record: ByteRecord,
    on_terminal: bool,
}

impl Cells {
    /// The shortest digits that read back as the same number.
    pub fn number(&mut self, value: f64) {
        self.record.push_field(zmij::Buffer::new().format(value).as_bytes());
    }

    pub fn text(&mut self, text: &str) {
        let text = if self.on_terminal { visible(text) } else { Cow::Borrowed(text) };
        let text = if is_formula(&text) { format!("'{text}").into() } else { text };
        self.record.push_field(text.as_bytes());
    }

    pub fn kept(&mut self, columns: &[KeptColumn], row: usize) {
        columns.iter().for_each(|column| self.text(column.get(row)));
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
