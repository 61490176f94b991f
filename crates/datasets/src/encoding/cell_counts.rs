//! A count of what the cells of a column look like.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::codes::looks_like_code;
use crate::Decimal;
use crate::table::{Cell, Cells, Column};
use crate::value::number::{self, Written, is_currency, is_lettered, written};
use crate::value::spelling::{boolean, is_missing_among_numbers};
use crate::value::{clock, list};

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
    /// Those of them that are bounds, such as `<0.5`.
    pub bounds: usize,
    /// Numbers and words that are written as codes are, and the first of them.
    pub codes: usize,
    pub code: Option<String>,
    /// The lists of numbers that have each length. Other nested values have length 0.
    pub lists: HashMap<usize, usize>,
    pub booleans: usize,
    pub words: usize,
    /// The first few units, each with its rows. Bare numbers have the empty unit.
    units: Vec<(String, usize)>,
    /// The first few distinct words, each with its rows.
    pub examples: Vec<(String, usize)>,
}

impl CellCounts {
    pub fn new(column: &Column, decimal: Option<Decimal>) -> Self {
        let mut kinds = Self::default();
        if column.runs().iter().all(|run| run.texts().len() == 0 && run.vectors.is_none()) {
            kinds.numbers = column.len();
            return kinds;
        }
        for part in
            column.runs().par_iter().map(|run| Self::of_run(run, decimal)).collect::<Vec<_>>()
        {
            kinds.numbers += part.numbers;
            kinds.lettered += part.lettered;
            kinds.bounds += part.bounds;
            kinds.codes += part.codes;
            kinds.code = kinds.code.or(part.code);
            part.lists
                .into_iter()
                .for_each(|(length, rows)| *kinds.lists.entry(length).or_default() += rows);
            kinds.booleans += part.booleans;
            kinds.words += part.words;
            part.units.iter().for_each(|(unit, rows)| kinds.add_unit(unit, *rows));
            part.examples.iter().for_each(|(word, rows)| kinds.add_example(word, *rows));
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
            kinds.add(text, rows, decimal);
        }
        match &run.vectors {
            Some(vectors) => _ = kinds.lists.insert(vectors.width, bare),
            None => {
                kinds.numbers += bare;
                kinds.add_unit("", bare);
            }
        }
        kinds
    }

    fn add(&mut self, text: &str, rows: usize, decimal: Option<Decimal>) {
        if is_missing_among_numbers(text) || text == "[]" {
            return;
        } else if boolean(text).is_some() {
            return self.booleans += rows;
        } else if let Some(numbers) =
            list::numbers(text).or_else(|| (text == list::NESTED).then(Vec::new))
        {
            return *self.lists.entry(numbers.len()).or_default() += rows;
        } else if let Some((_, unit)) = clock::span(text) {
            self.numbers += rows;
            return self.add_unit(unit, rows);
        } else if looks_like_code(text) {
            self.codes += rows;
            self.code.get_or_insert_with(|| text.to_owned());
        }
        let bound = number::after_bound(text);
        match written(bound.unwrap_or(text), decimal) {
            Written::Value(_, unit) => {
                self.numbers += rows;
                self.lettered += if is_lettered(&unit) { rows } else { 0 };
                self.bounds += bound.map_or(0, |_| rows);
                self.add_unit(&unit, rows);
            }
            Written::UnclearMark => self.numbers += rows,
            Written::NotANumber => {
                self.words += rows;
                self.add_example(text, rows);
            }
        }
    }

    fn add_unit(&mut self, unit: &str, rows: usize) {
        tally(&mut self.units, unit, rows, UNITS + 2);
    }

    fn add_example(&mut self, word: &str, rows: usize) {
        tally(&mut self.examples, word, rows, EXAMPLES);
    }

    /// The commonest unit. A currency is often written on some cells only, so it goes before none.
    pub fn unit(&self) -> &str {
        // Python leaves out the days of a duration that is shorter than one.
        let has = |wanted| self.units.iter().any(|(unit, _)| unit == wanted);
        if has(clock::DAYS) && has(clock::CLOCK) {
            return clock::DAYS;
        }
        self.units
            .iter()
            .max_by_key(|(unit, rows)| (is_currency(unit), *rows, unit))
            .map_or("", |(unit, _)| unit)
    }
}

/// Adds to the rows of a text, in a list that holds the first `most` texts.
fn tally(list: &mut Vec<(String, usize)>, text: &str, rows: usize, most: usize) {
    match list.iter().position(|(known, _)| known == text) {
        Some(at) => list[at].1 += rows,
        None if list.len() < most => list.push((text.to_owned(), rows)),
        None => {}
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
