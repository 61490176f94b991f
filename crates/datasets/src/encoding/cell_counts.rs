//! A count of what the cells of a column look like.

use foldhash::HashSet;
use rayon::prelude::*;

use crate::Decimal;
use crate::table::{Cell, Cells, Column};
use crate::value::number::{Written, is_currency, is_lettered, written};
use crate::value::spelling::{boolean, is_missing_among_numbers};

/// With more units than this, the letters are part of a code such as the seat 12A.
const UNITS: usize = 3;
/// The words that are kept as examples.
const EXAMPLES: usize = 50;

/// Each count is of rows. Gaps are in none.
#[derive(Default)]
pub struct CellCounts {
    /// Numbers, with or without a unit.
    pub numbers: usize,
    /// Those of them that have letters for a unit.
    pub lettered: usize,
    pub booleans: usize,
    pub words: usize,
    /// The first few units, each with its rows. Bare numbers have the empty unit.
    units: Vec<(String, usize)>,
    /// The first few distinct words.
    pub examples: Vec<String>,
}

impl CellCounts {
    pub fn new(column: &Column, decimal: Option<Decimal>) -> Self {
        let mut kinds = Self::default();
        if column.texts().next().is_none() {
            kinds.numbers = column.len();
            return kinds;
        }
        for part in
            column.runs().par_iter().map(|run| Self::of_run(run, decimal)).collect::<Vec<_>>()
        {
            kinds.numbers += part.numbers;
            kinds.lettered += part.lettered;
            kinds.booleans += part.booleans;
            kinds.words += part.words;
            part.units.iter().for_each(|(unit, rows)| kinds.add_unit(unit, *rows));
            part.examples.iter().for_each(|word| kinds.add_example(word));
        }
        if kinds.units.iter().filter(|(unit, _)| !unit.is_empty()).count() > UNITS {
            kinds.numbers -= kinds.lettered;
            kinds.words += std::mem::take(&mut kinds.lettered);
        }
        kinds
    }

    fn of_run(run: &Cells, decimal: Option<Decimal>) -> Self {
        let (mut kinds, mut bare) = (Self::default(), run.len());
        for (text, rows) in run.counted_texts() {
            bare -= rows;
            if is_missing_among_numbers(text) {
                continue;
            } else if boolean(text).is_some() {
                kinds.booleans += rows;
                continue;
            }
            match written(text, decimal) {
                Written::Value(_, unit) => {
                    kinds.numbers += rows;
                    kinds.lettered += if is_lettered(&unit) { rows } else { 0 };
                    kinds.add_unit(&unit, rows);
                }
                Written::UnclearMark => kinds.numbers += rows,
                Written::NotANumber => {
                    kinds.words += rows;
                    kinds.add_example(text);
                }
            }
        }
        kinds.numbers += bare;
        kinds.add_unit("", bare);
        kinds
    }

    fn add_unit(&mut self, unit: &str, rows: usize) {
        match self.units.iter().position(|(known, _)| known == unit) {
            Some(at) => self.units[at].1 += rows,
            None if self.units.len() <= UNITS + 1 => self.units.push((unit.to_owned(), rows)),
            None => {}
        }
    }

    fn add_example(&mut self, word: &str) {
        if self.examples.len() < EXAMPLES && !self.examples.iter().any(|known| known == word) {
            self.examples.push(word.to_owned());
        }
    }

    /// The commonest unit. A currency is often written on some cells only, so it goes before none.
    pub fn unit(&self) -> &str {
        self.units
            .iter()
            .max_by_key(|(unit, rows)| (is_currency(unit), *rows, unit))
            .map_or("", |(unit, _)| unit)
    }
}

/// Whether a column has at most `most` distinct values.
pub fn has_few_values(column: &Column, most: usize) -> bool {
    let (mut numbers, mut texts) = (HashSet::default(), HashSet::default());
    column.runs().iter().all(|run| {
        texts.extend(run.texts().filter(|text| !is_missing_among_numbers(text)));
        run.for_each(|_, cell| {
            if let Cell::Number(value) = cell {
                numbers.insert(value.to_bits());
            }
        });
        numbers.len() + texts.len() <= most
    })
}
