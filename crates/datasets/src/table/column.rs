//! A whole column, in runs that threads can take one each.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;

use super::cells::VERBATIM;
use super::{Cell, Cells, Interner};
use crate::error::Fault;
use crate::value::number;
use crate::value::spelling::MissingCodes;
use crate::{Decimal, Result};

#[derive(Clone, Debug, Default)]
pub struct Column {
    runs: Vec<Cells>,
    ends: Vec<usize>,
}

impl Column {
    pub fn push(&mut self, run: Cells) {
        self.ends.push(self.len() + run.len());
        self.runs.push(run);
    }

    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn runs(&self) -> &[Cells] {
        &self.runs
    }

    pub fn into_runs(self) -> Vec<Cells> {
        self.runs
    }

    /// Whether the input gave this column a type of dates.
    pub fn holds_days(&self) -> bool {
        self.runs.iter().any(|run| run.days)
    }

    /// The first row of a run.
    pub fn start(&self, run: usize) -> usize {
        self.ends[run] - self.runs[run].len()
    }

    /// The text of a row in a column that was read verbatim.
    pub fn text(&self, row: usize) -> &str {
        let run = self.ends.partition_point(|&end| end <= row);
        self.runs[run].text(self.runs[run].code(row - self.start(run)))
    }

    /// The texts of each run, so a text may come more than once.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.runs.iter().flat_map(Cells::texts)
    }

    /// The numbers, in row order.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let cells = self.runs.iter().flat_map(|run| (0..run.len()).map(|row| run.get(row)));
        cells.filter_map(|cell| if let Cell::Number(value) = cell { Some(value) } else { None })
    }

    /// Each distinct value with its number of rows, in no order.
    pub fn counts(&self) -> Vec<(Cow<'_, str>, usize)> {
        let (mut texts, mut counts) = (Interner::default(), Vec::new());
        let mut numbers = HashMap::<u64, usize>::default();
        for run in &self.runs {
            let mut text_rows = 0;
            for (text, rows) in run.counted_texts() {
                match counts.get_mut(texts.intern(text) as usize) {
                    Some((_, total)) => *total += rows,
                    None => counts.push((text.into(), rows)),
                }
                text_rows += rows;
            }
            if text_rows < run.len() {
                run.for_each(|_, cell| {
                    if let Cell::Number(value) = cell {
                        *numbers.entry(value.to_bits()).or_default() += 1;
                    }
                });
            }
        }
        let numbers = numbers
            .into_iter()
            .map(|(bits, rows)| (number::spell(f64::from_bits(bits)).into(), rows));
        counts.extend(numbers);
        counts
    }

    /// One value for each row, from one call of `convert` for each text of a run.
    pub fn map<T: Copy>(
        &self,
        number: impl Fn(f64) -> T,
        mut convert: impl FnMut(&str) -> Result<T>,
    ) -> Result<Vec<T>, Fault> {
        let mut values = Vec::with_capacity(self.len());
        for run in &self.runs {
            run.map_into(&mut values, &number, &mut convert)
                .map_err(|fault| fault.after(values.len()))?;
        }
        Ok(values)
    }

    /// Like [`Self::map`], for a column that was read verbatim.
    pub fn map_texts<T: Copy>(
        &self,
        convert: impl FnMut(&str) -> Result<T>,
    ) -> Result<Vec<T>, Fault> {
        self.map(|_| unreachable!("{VERBATIM}"), convert)
    }

    /// A copy of the first rows.
    pub fn head(&self, rows: usize) -> Self {
        let mut head = Self::default();
        for run in &self.runs {
            match rows - head.len() {
                0 => break,
                wanted if wanted < run.len() => head.push(run.select(0..wanted)),
                _ => head.push(run.clone()),
            }
        }
        head
    }

    /// Changes every run, in parallel. `change` is also given the run's first row.
    pub fn update<T: Send>(&mut self, change: impl Fn(&mut Cells, usize) -> T + Sync) -> Vec<T> {
        let runs = self.runs.par_iter_mut().zip(&self.ends);
        runs.map(|(run, end)| change(run, end - run.len())).collect()
    }

    /// Empties the cells that hold one of the codes, and returns how many there were.
    pub fn clear(&mut self, codes: &[String], decimal: Option<Decimal>) -> usize {
        if codes.is_empty() {
            return 0;
        }
        let codes = MissingCodes::new(codes);
        self.update(|run, _| run.clear(&codes, decimal.unwrap_or_default())).into_iter().sum()
    }

    /// The rows in each run.
    #[cfg(feature = "parquet")]
    pub fn run_lengths(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().map(Cells::len)
    }

    /// A copy of `rows`, which must rise.
    pub fn select(&self, mut rows: &[usize]) -> Self {
        let mut selected = Self::default();
        for (run, &end) in self.runs.iter().zip(&self.ends) {
            let inside;
            (inside, rows) = rows.split_at(rows.partition_point(|&row| row < end));
            selected.push(match inside.len() == run.len() {
                true => run.clone(),
                false => run.select(inside.iter().map(|row| row + run.len() - end)),
            });
        }
        selected
    }
}
