//! Totals and remarks below a table.

use super::records::{Dialect, Record, Records};
use crate::value::number::{Written, written};
use crate::value::spelling::is_value;

const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "gesamt", "summe"];

/// What the rows of a table look like.
#[derive(Clone, Copy)]
pub struct Shape {
    pub dialect: Dialect,
    pub width: usize,
    /// The first column holds numbers or dates.
    pub opens_with_values: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Footer {
    Totals,
    Remarks,
}

impl Shape {
    /// What `record` is, if neither it nor anything after it in `text` is data.
    pub fn footer(&self, text: &str, record: &Record<'_>, after_blank: bool) -> Option<Footer> {
        let above = &text[..record.start.byte];
        let kind = self.kind(above, record, after_blank)?;
        let mut later = Records::new(&text[record.end.byte..], self.dialect);
        let mut record = Record::default();
        while later.read(&mut record).ok()? {
            if !record.is_blank() {
                self.kind(above, &record, true)?;
            }
        }
        Some(kind)
    }

    /// A damaged last row is no remark: leaving it out would hide the damage.
    fn kind(&self, above: &str, record: &Record<'_>, set_apart: bool) -> Option<Footer> {
        let opening = record.filled().next()?;
        if TOTALS.iter().any(|total| total.eq_ignore_ascii_case(opening.trim_end_matches(':')))
            && !above.contains(opening)
            && record.filled().skip(1).all(|cell| written(cell, None) != Written::NotANumber)
        {
            return Some(Footer::Totals);
        }
        let is_prose = opening.contains([' ', ':']) || !opening.starts_with(char::is_alphanumeric);
        let is_remark = || match (record.cells.len() == self.width, record.filled().count() == 1) {
            (false, true) => set_apart || is_prose,
            (false, false) => {
                opening.starts_with('#')
                    || (set_apart && (is_prose || !record.filled().any(is_value)))
            }
            // A spreadsheet pads a remark with separators.
            (true, true) => is_prose && (set_apart || self.opens_with_values),
            (true, false) => {
                is_prose && set_apart && self.opens_with_values && opening.contains(':')
            }
        };
        (self.width > 1 && !record.cells[0].is_empty() && is_remark() && !is_value(opening))
            .then_some(Footer::Remarks)
    }
}
