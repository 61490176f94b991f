//! Cells to numbers, under a rule. Training and scoring share this step.

use foldhash::HashMap;

use super::{Levels, Rule};
use crate::error::Fault;
use crate::table::{Cell, Cells, Column};
use crate::value::date::{self, Reading};
use crate::value::number::{self, Written};
use crate::value::spelling::{self, is_missing_among_numbers};
use crate::wording::{LISTED, quote};
use crate::{DateOrder, Decimal, Diagnostic, Error, Result};

/// What a scored column held that has no value of its own.
#[derive(Clone, Default)]
pub struct Findings {
    gaps: usize,
    unseen_rows: usize,
    unseen: Vec<String>,
}

impl Findings {
    pub fn add(&mut self, other: Self) {
        self.gaps += other.gaps;
        self.unseen_rows += other.unseen_rows;
        other.unseen.iter().for_each(|value| self.add_unseen(value));
    }

    fn add_unseen(&mut self, value: &str) {
        if self.unseen.len() < LISTED && !self.unseen.iter().any(|known| known == value) {
            self.unseen.push(value.to_owned());
        }
    }

    pub fn diagnostic(&self, column: &str) -> Option<Diagnostic> {
        match (self.gaps, self.unseen_rows) {
            (0, 0) => None,
            (rows, 0) => Some(Diagnostic::MissingFilled { column: column.to_owned(), rows }),
            (_, rows) => Some(Diagnostic::UnseenLevels {
                column: column.to_owned(),
                values: self.unseen.clone(),
                rows,
            }),
        }
    }
}

/// Replaces each cell by its value or its level. What has none becomes a text; words stay as they are.
pub fn resolve(
    rule: &Rule,
    column: &mut Column,
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
) -> Result<Findings, Fault> {
    let mut findings = Findings::default();
    match rule {
        Rule::Words(_) => return Ok(findings),
        Rule::Date { .. } => {}
        _ if column.holds_days() => return Err(Error::UnexpectedDates.at(0)),
        _ if rule.is_plain() && column.texts().next().is_none() => return Ok(findings),
        _ => {}
    }
    let holds_days = column.holds_days();
    let parts = column.update(|run| match rule {
        Rule::Words(_) => Ok(Findings::default()),
        Rule::Category(levels) => resolve_levels(run, levels, decimal.unwrap_or_default()),
        Rule::Number { unit, .. } => {
            let bare = unit.is_empty() || number::is_currency(unit);
            resolve_values(run, |_| bare, |text| number_in(text, unit, decimal))
        }
        Rule::Boolean { .. } => resolve_values(run, |value| value == 0.0 || value == 1.0, truth),
        Rule::Date { order, .. } => {
            resolve_values(run, |_| holds_days, |text| days(text, date_order.or(*order)))
        }
    })?;
    parts.into_iter().for_each(|part| findings.add(part));
    Ok(findings)
}

/// `accepts` tells which bare numbers stand for themselves; `read` gives the error for the others.
fn resolve_values(
    run: &mut Cells,
    accepts: impl Fn(f64) -> bool,
    read: impl Fn(&str) -> Result<f64>,
) -> Result<Findings, Fault> {
    let mut values = Vec::new();
    run.map_into(
        &mut values,
        |value| value,
        |text| {
            if is_missing_among_numbers(text) { Ok(f64::NAN) } else { read(text) }
        },
    )?;
    if let Some(row) = run.position(|cell| matches!(cell, Cell::Number(value) if !accepts(value))) {
        read(&run.spelling(row)).map_err(|error| error.at(row))?;
    }
    let gaps = values.iter().filter(|value| value.is_nan()).count();
    *run = Cells::from_numbers(values);
    Ok(Findings { gaps, ..Findings::default() })
}

fn resolve_levels(run: &mut Cells, levels: &Levels, decimal: Decimal) -> Result<Findings, Fault> {
    let level = |text: &str, decimal| levels.find_with(text, decimal).map_or(f64::NAN, f64::from);
    if run.recode(|text| u8::try_from(levels.find_with(text, decimal)?).ok()) {
        return Ok(Findings::default());
    }
    let (mut values, mut of_number) = (Vec::new(), HashMap::default());
    let number = |value: f64| {
        *of_number
            .entry(value.to_bits())
            .or_insert_with(|| level(&number::spell(value), Decimal::Point))
    };
    run.map_into(&mut values, number, |text| Ok(level(text, decimal)))?;
    let mut findings = Findings::default();
    for row in (0..values.len()).filter(|&row| values[row].is_nan()) {
        findings.unseen_rows += 1;
        findings.add_unseen(&run.spelling(row));
    }
    *run = Cells::from_numbers(values);
    Ok(findings)
}

fn bad_cell(text: &str, expected: &str) -> Error {
    Error::BadCell { value: text.to_owned(), expected: expected.to_owned() }
}

fn number_in(text: &str, unit: &str, decimal: Option<Decimal>) -> Result<f64> {
    match number::written(text, decimal) {
        Written::UnclearMark => Err(Error::DecimalMark(text.to_owned())),
        Written::Value(value, _) if !value.is_finite() => Err(bad_cell(text, "a finite number")),
        Written::Value(value, found)
            if found == unit || (found.is_empty() && number::is_currency(unit)) =>
        {
            Ok(value)
        }
        _ if !unit.is_empty() => {
            Err(bad_cell(text, &format!("a number with the unit {}", quote(unit))))
        }
        Written::Value(..) => Err(bad_cell(text, "a number without a unit")),
        Written::NotANumber => Err(bad_cell(text, "a number")),
    }
}

fn truth(text: &str) -> Result<f64> {
    spelling::truth(text).map(f64::from).ok_or_else(|| bad_cell(text, "true or false"))
}

fn days(text: &str, order: Option<DateOrder>) -> Result<f64> {
    match (date::read(text, order), order) {
        (Reading::Days(days, _), _) => Ok(days),
        (Reading::Ambiguous, _) => Err(Error::AmbiguousDate(text.to_owned())),
        (_, Some(order)) if date::read(text, None) != Reading::NotADate => {
            let first = if order == DateOrder::DayFirst { "day" } else { "month" };
            Err(Error::OtherDateOrder { value: text.to_owned(), first })
        }
        _ => Err(bad_cell(text, "a date, such as 2024-01-31")),
    }
}
