//! The values of the columns that are not features: numeric labels, weights, groups and queries.

use foldhash::HashMap;

use crate::error::Fault;
use crate::table::Column;
use crate::value::number::{Written, is_lettered, written};
use crate::{Decimal, Error, Result};

pub fn numbers(
    column: &Column,
    decimal: Option<Decimal>,
    expected: &'static str,
) -> Result<Vec<f64>, Fault> {
    if column.holds_days() {
        return Err(Error::UnexpectedDates.at(0));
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
    let expected = "a weight, which must be a finite number and not negative";
    let weights = numbers(column, decimal, expected)?;
    match weights.iter().position(|&weight| weight < 0.0) {
        Some(row) => Err(Error::BadValue { value: weights[row].to_string(), expected }.at(row)),
        None => Ok(weights),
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
