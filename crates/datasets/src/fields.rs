//! The values of the columns that are not features: numeric labels, weights, times, groups and queries.

use foldhash::HashMap;

use crate::error::Fault;
use crate::table::Column;
use crate::value::date::{self, Reading};
use crate::value::number::{Written, is_lettered, written};
use crate::{DateOrder, Decimal, Error, Result, limits};

pub fn numbers(
    column: &Column,
    decimal: Option<Decimal>,
    expected: &'static str,
) -> Result<Vec<f64>, Fault> {
    if column.runs().iter().any(|run| run.vectors.is_some()) {
        return Err(Error::UnexpectedType("lists").at(0));
    } else if column.holds_days() {
        return Err(Error::UnexpectedType("dates").at(0));
    }
    let mut first_unit = None;
    let read = |text: &str| match written(text, decimal) {
        Written::Value(value, unit)
            if value.is_finite()
                && (unit.is_empty() || *first_unit.get_or_insert_with(|| unit.clone()) == unit)
                && !is_lettered(&unit) =>
        {
            Ok(value)
        }
        Written::UnclearMark => Err(Error::DecimalMark(text.to_owned())),
        _ => Err(Error::BadValue { value: text.to_owned(), expected }),
    };
    column.map(|value| value, read)
}

pub fn weights(column: &Column, decimal: Option<Decimal>) -> Result<Vec<f64>, Fault> {
    let expected = "a weight, which must be a number from 0 to 1e100";
    let weights = numbers(column, decimal, expected)?;
    match weights.iter().position(|weight| !(0.0..=limits::WEIGHT).contains(weight)) {
        Some(row) => {
            Err(Error::BadValue { value: format!("{:?}", weights[row]), expected }.at(row))
        }
        None => Ok(weights),
    }
}

/// All dates or all numbers, without gaps.
pub fn times(
    column: &Column,
    decimal: Option<Decimal>,
    order: Option<DateOrder>,
) -> Result<Vec<f64>, Fault> {
    let expected = "a date or a number like the other rows' times";
    let is_date = |text| date::read(text, order) != Reading::NotADate;
    if !column.holds_days() && !column.texts().any(is_date) {
        return numbers(column, decimal, expected);
    }
    let order = order.or_else(|| date::proven_order(column.texts()));
    let days = |text: &str| match date::read(text, order) {
        Reading::Days(days, _) => Ok(days),
        Reading::Ambiguous => Err(Error::AmbiguousDate(text.to_owned())),
        Reading::NotADate => Err(Error::BadValue { value: text.to_owned(), expected }),
    };
    match column.numbers().next().filter(|_| !column.holds_days()) {
        None => column.map(|days| days, days),
        Some(number) => {
            let row = column.map(|_| true, |_| Ok(false))?.iter().position(|&is_number| is_number);
            Err(Error::BadValue { value: number.to_string(), expected }.at(row.unwrap_or(0)))
        }
    }
}

/// Numbers for distinct texts, in order of first appearance.
#[derive(Default)]
pub struct Numbering {
    known: HashMap<String, u32>,
    count: u32,
}

impl Numbering {
    /// With `gaps_alone` each empty cell has a number of its own; otherwise it is an error.
    pub fn number(&mut self, column: &Column, gaps_alone: bool) -> Result<Vec<u32>, Fault> {
        let mut numbers = Vec::with_capacity(column.len());
        for run in column.runs() {
            let mut of_code = vec![None; run.texts().len()];
            for row in 0..run.len() {
                let code = run.code(row);
                let text = run.text(code);
                let number = match of_code[code] {
                    Some(number) => number,
                    None if text.is_empty() && gaps_alone => self.count,
                    None if text.is_empty() => {
                        return Err(Error::InvalidArgument(
                            "every row needs a query, but this one has none".into(),
                        )
                        .at(numbers.len()));
                    }
                    None => *of_code[code]
                        .insert(*self.known.entry(text.to_owned()).or_insert(self.count)),
                };
                self.count += u32::from(number == self.count);
                numbers.push(number);
            }
        }
        Ok(numbers)
    }
}
