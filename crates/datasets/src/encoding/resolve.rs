//! Cells to numbers, under a rule. Training and scoring share this step.

use foldhash::HashMap;

use super::findings::{Findings, Oddity};
use super::{Levels, Rule};
use crate::table::{Cell, Cells, Column, Origins};
use crate::value::date::{self, Reading};
use crate::value::number::{self, Written};
use crate::value::spelling::{self, is_missing_among_numbers};
use crate::value::{clock, list};
use crate::{DateOrder, Decimal, Error, Result};

/// The value of a cell, which is NaN if it has none, and anything odd about it.
type Value = (f64, Option<Oddity>);

/// Replaces each cell by its value or its level. What has none becomes a gap; words stay as they are.
pub fn resolve(
    rule: &Rule,
    column: &mut Column,
    origins: &Origins,
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
) -> Result<Findings> {
    let mut findings = Findings::default();
    findings.rows = column.len();
    let has_lists = column.runs().iter().any(|run| run.vectors.is_some());
    match rule {
        Rule::Words(_) => return Ok(findings),
        Rule::Vector { .. } => {}
        _ if has_lists => return Err(Error::UnexpectedType("lists")),
        Rule::Date { .. } => {}
        _ if column.holds_days() => return Err(Error::UnexpectedType("dates")),
        _ if rule.is_plain() && column.texts().next().is_none() => return Ok(findings),
        _ => {}
    }
    let parts = column.update(|cells, start| {
        let is_dates = cells.days;
        let mut run = Run { cells, start, origins, findings: Findings::default() };
        match rule {
            Rule::Words(_) => {}
            Rule::Category(levels) => run.levels(levels, decimal.unwrap_or_default()),
            Rule::Vector { fills, .. } => run.vectors(fills.len()),
            Rule::Number { unit, .. } => {
                run.values(|_| is_optional(unit), |text| number_in(text, unit, decimal))
            }
            Rule::Boolean { .. } => run.values(|value| value == 0.0 || value == 1.0, truth),
            Rule::Date { order, .. } => {
                run.values(|_| is_dates, |text| days(text, date_order.or(*order)))
            }
        }
        run.findings
    });
    parts.into_iter().for_each(|part| findings.add(part));
    Ok(findings)
}

/// The cells from row `start` of a column.
struct Run<'a> {
    cells: &'a mut Cells,
    start: usize,
    origins: &'a Origins,
    findings: Findings,
}

impl Run<'_> {
    /// `accepts` tells which bare numbers stand for themselves; `read` judges all other cells.
    fn values(&mut self, accepts: impl Fn(f64) -> bool, read: impl Fn(&str) -> Value) {
        let of_text =
            |text| if is_missing_among_numbers(text) { (f64::NAN, None) } else { read(text) };
        let of_texts: Vec<_> =
            self.cells.texts().map(|text| (of_text(text), text.contains(['.', ',']))).collect();
        let mut values = Vec::with_capacity(self.cells.len());
        self.cells.for_each(|row, cell| {
            let ((value, oddity), has_mark) = match cell {
                Cell::Number(value) if accepts(value) => ((value, None), value.fract() != 0.0),
                Cell::Number(value) => (read(&number::spell(value)), false),
                Cell::Text(code) => of_texts[code],
            };
            match oddity {
                Some(oddity) => self.findings.add_odd(
                    oddity,
                    &self.cells.spelling(row),
                    self.start + row,
                    self.origins,
                ),
                None if value.is_nan() => self.findings.missing += 1,
                None => self.findings.marked += usize::from(has_mark),
            }
            values.push(value);
        });
        *self.cells = Cells::from_numbers(values);
    }

    fn levels(&mut self, levels: &Levels, decimal: Decimal) {
        if self.cells.recode(|text| u8::try_from(levels.find_with(text, decimal)?).ok()) {
            return;
        }
        let level =
            |text: &str, decimal| levels.find_with(text, decimal).map_or(f64::NAN, f64::from);
        let of_texts: Vec<_> = self.cells.texts().map(|text| level(text, decimal)).collect();
        let (mut values, mut of_numbers) =
            (Vec::with_capacity(self.cells.len()), HashMap::default());
        self.cells.for_each(|row, cell| {
            let value = match cell {
                Cell::Text(code) => of_texts[code],
                Cell::Number(value) => *of_numbers
                    .entry(value.to_bits())
                    .or_insert_with(|| level(&number::spell(value), Decimal::Point)),
            };
            if value.is_nan() {
                self.findings.add_unseen(&self.cells.spelling(row));
            }
            values.push(value);
        });
        *self.cells = Cells::from_numbers(values);
    }

    fn vectors(&mut self, width: usize) {
        let cells = &*self.cells;
        if cells.vectors.as_ref().is_some_and(|vectors| vectors.width == width) {
            return self.findings.missing = cells.counted_texts().map(|(_, rows)| rows).sum();
        }
        let mut values = Vec::with_capacity(cells.len() * width);
        for row in 0..cells.len() {
            let text = match (&cells.vectors, cells.get(row)) {
                (Some(vectors), Cell::Number(_)) => {
                    list::spell(&vectors.row(row).collect::<Vec<_>>()).into()
                }
                _ => cells.spelling(row),
            };
            match list::numbers(&text) {
                Some(numbers) if numbers.len() == width => values.extend(numbers),
                _ if is_missing_among_numbers(&text) || text == "[]" => self.findings.missing += 1,
                _ => {
                    self.findings.add_odd(Oddity::Unreadable, &text, self.start + row, self.origins)
                }
            }
            values.resize((row + 1) * width, f64::NAN);
        }
        *self.cells = Cells::from_vectors(values, width);
    }
}

fn without_value(oddity: Oddity) -> Value {
    (f64::NAN, Some(oddity))
}

/// Whether a bare number has this unit too.
fn is_optional(unit: &str) -> bool {
    unit.is_empty() || unit == clock::DAYS || number::is_currency(unit)
}

fn number_in(text: &str, unit: &str, decimal: Option<Decimal>) -> Value {
    match (clock::span(text), unit) {
        (Some((seconds, clock::CLOCK)), clock::DAYS) => {
            return (seconds / clock::SECONDS_IN_DAY, None);
        }
        (Some((days, clock::DAYS)), clock::CLOCK) => return (days * clock::SECONDS_IN_DAY, None),
        // A typed time or duration is a number of seconds or days to a model that knows no unit.
        (Some((value, found)), _)
            if found == unit || (unit.is_empty() && text.matches(':').count() == 2) =>
        {
            return (value, None);
        }
        _ => {}
    }
    let bound = number::after_bound(text);
    let text = bound.unwrap_or(text);
    let (written, oddity) = match (number::written(text, decimal), decimal) {
        (Written::UnclearMark, Some(mark)) => {
            (number::written(text, Some(mark.other())), Some(Oddity::OtherMark))
        }
        (written, _) => (written, bound.map(|_| Oddity::Bound)),
    };
    match written {
        Written::Value(value, _) if !value.is_finite() => without_value(Oddity::Infinite),
        Written::Value(value, found)
            if found == unit || (found.is_empty() && is_optional(unit)) =>
        {
            (value, oddity)
        }
        Written::Value(..) => without_value(Oddity::OtherUnit),
        Written::UnclearMark => without_value(Oddity::UnclearMark),
        Written::NotANumber => without_value(Oddity::Unreadable),
    }
}

fn truth(text: &str) -> Value {
    spelling::truth(text).map_or(without_value(Oddity::Unreadable), |truth| (truth.into(), None))
}

fn days(text: &str, order: Option<DateOrder>) -> Value {
    match date::read(text, order) {
        Reading::Days(days, _) => (days, None),
        Reading::Ambiguous => without_value(Oddity::AmbiguousDate),
        Reading::NotADate if date::read(text, None) == Reading::NotADate => {
            without_value(Oddity::Unreadable)
        }
        Reading::NotADate => without_value(Oddity::OtherDateOrder),
    }
}
