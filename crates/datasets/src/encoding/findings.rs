//! The cells of a column that did not simply hold a value, and what is to be said of them.

use std::collections::BTreeMap;

use super::Rule;
use crate::table::Origins;
use crate::wording::{LISTED, quote};
use crate::{Diagnostic, Error, Place, Result};

/// Cells are strays if at most one in this many is like them. More mean that the column is of another kind.
const STRAY: usize = 10;

/// How a cell departs from what its column's rule expects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    /// A bound such as `<0.5`, which is read as its number.
    Bound,
    /// A number under the other decimal mark, which is read as such.
    OtherMark,
    /// The rest have no value.
    Infinite,
    UnclearMark,
    AmbiguousDate,
    OtherDateOrder,
    OtherUnit,
    Unreadable,
}

/// The cells of one oddity, and the first of them.
struct Tally {
    rows: usize,
    text: String,
    place: Place,
}

#[derive(Default)]
pub struct Findings {
    pub rows: usize,
    pub missing: usize,
    /// Cells whose value depends on the file's decimal mark.
    pub marked: usize,
    unseen_rows: usize,
    unseen: Vec<String>,
    odd: BTreeMap<Oddity, Tally>,
}

impl Findings {
    /// Adds those of later rows.
    pub fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.missing += other.missing;
        self.marked += other.marked;
        self.unseen_rows += other.unseen_rows;
        other.unseen.iter().for_each(|value| self.list_unseen(value));
        for (oddity, tally) in other.odd {
            let rows = tally.rows;
            self.odd.entry(oddity).or_insert(Tally { rows: 0, ..tally }).rows += rows;
        }
    }

    pub fn add_odd(&mut self, oddity: Oddity, text: &str, row: usize, origins: &Origins) {
        let first = || Tally { rows: 0, text: text.to_owned(), place: origins.place(row) };
        self.odd.entry(oddity).or_insert_with(first).rows += 1;
    }

    pub fn add_unseen(&mut self, value: &str) {
        self.unseen_rows += 1;
        self.list_unseen(value);
    }

    fn list_unseen(&mut self, value: &str) {
        if self.unseen.len() < LISTED && !self.unseen.iter().any(|known| known == value) {
            self.unseen.push(value.to_owned());
        }
    }

    /// Fails if the odd cells cast doubt on the rest of a training column.
    pub fn check_training(&self, rule: &Rule) -> Result<()> {
        self.check(rule, |oddity, rows| match oddity {
            Oddity::Unreadable => false,
            Oddity::OtherUnit => STRAY * rows > self.rows,
            _ => true,
        })
    }

    /// Fails if a scored column is mostly not what the model was trained on, or is written in another way.
    pub fn check_scoring(&self, rule: &Rule) -> Result<()> {
        self.check(rule, |oddity, rows| {
            2 * rows > self.rows
                || (rows > 1 && !matches!(oddity, Oddity::Unreadable | Oddity::OtherUnit))
        })
    }

    fn check(&self, rule: &Rule, is_too_many: impl Fn(Oddity, usize) -> bool) -> Result<()> {
        let is_fatal = |&(&oddity, tally): &(&Oddity, &Tally)| match oddity {
            Oddity::Bound => false,
            // Beside many cells like `1,5`, nobody knows what `1,250` or `1.250` means.
            Oddity::OtherMark => {
                self.marked > 0 && tally.rows > 1 && STRAY * tally.rows > self.rows
            }
            // The mean would be the worst of guesses for it.
            Oddity::Infinite => true,
            _ => is_too_many(oddity, tally.rows),
        };
        let Some((oddity, tally)) = self.odd.iter().find(is_fatal) else { return Ok(()) };
        let value = tally.text.clone();
        let error = match oddity {
            Oddity::OtherMark | Oddity::UnclearMark => Error::DecimalMark(value),
            Oddity::AmbiguousDate => Error::AmbiguousDate(value),
            Oddity::OtherDateOrder => Error::OtherDateOrder(value),
            _ => Error::BadCell { value, expected: expected(rule, *oddity) },
        };
        Err(error.placed(|place| *place = tally.place.clone()))
    }

    /// One for each kind of finding.
    pub fn diagnostics(&self, name: &str, rule: &Rule) -> Vec<Diagnostic> {
        let column = || name.to_owned();
        let odd = self.odd.iter().map(|(&oddity, Tally { rows, text, place })| {
            let (column, value, line, rows) = (column(), text.clone(), place.line, *rows);
            match oddity {
                Oddity::Bound => Diagnostic::Bounds { column, value, line, rows },
                Oddity::OtherMark => Diagnostic::OtherDecimalMark { column, value, line, rows },
                _ => Diagnostic::Unreadable {
                    column,
                    value,
                    line,
                    rows,
                    expected: expected(rule, oddity),
                },
            }
        });
        let marked = rule.missing().is_some_and(|missing| missing.indicator)
            || matches!(rule, Rule::Vector { indicator: true, .. });
        let missing = (self.missing > 0).then(|| Diagnostic::MissingFilled {
            column: column(),
            rows: self.missing,
            marked,
        });
        let unseen = (self.unseen_rows > 0).then(|| Diagnostic::UnseenLevels {
            column: column(),
            values: self.unseen.clone(),
            rows: self.unseen_rows,
        });
        odd.chain(missing).chain(unseen).collect()
    }
}

/// What an odd cell is not.
fn expected(rule: &Rule, oddity: Oddity) -> String {
    match (rule, oddity) {
        (_, Oddity::Infinite) => "a finite number".into(),
        (_, Oddity::UnclearMark) => "a number with a clear decimal mark".into(),
        (_, Oddity::AmbiguousDate | Oddity::OtherDateOrder) => {
            "a date in the order of the others".into()
        }
        (Rule::Number { unit, .. }, _) if !unit.is_empty() => {
            format!("a number with the unit {}", quote(unit))
        }
        (_, Oddity::OtherUnit) => "a plain number, without a unit".into(),
        (Rule::Boolean { .. }, _) => "true or false".into(),
        (Rule::Date { .. }, _) => "a date".into(),
        (Rule::Vector { fills, .. }, _) => format!("a list of {} numbers", fills.len()),
        _ => "a number".into(),
    }
}
