//! The line and number of each row, for messages and outputs.

use crate::error::Fault;
use crate::{Error, Place};

/// Where rows stand in the input. The methods panic if a row is out of range.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    runs: Vec<Run>,
    len: usize,
    /// The data rows so far, including those left out and those of earlier batches.
    seen: u64,
}

/// Rows that follow each other in the input.
#[derive(Clone, Copy, Debug)]
struct Run {
    first: usize,
    data_row: u64,
    line: Option<u64>,
}

impl Origins {
    /// The row's number among the data rows, from 1. Rows left out for lack of a label count too.
    pub fn data_row(&self, row: usize) -> u64 {
        self.of(row).0
    }

    /// The line that the row starts on, from 1, if the input is text.
    pub fn line(&self, row: usize) -> Option<u64> {
        self.of(row).1
    }

    /// The row's line, or else its number, for a message.
    pub fn place(&self, row: usize) -> Place {
        let (data_row, line) = self.of(row);
        Place { line, row: line.is_none().then_some(data_row), ..Place::default() }
    }

    fn of(&self, row: usize) -> (u64, Option<u64>) {
        assert!(row < self.len, "row {row} of {}", self.len);
        self.runs[self.runs.partition_point(|run| run.first <= row) - 1].reach(row)
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn seen(&self) -> usize {
        self.seen as usize
    }

    /// An empty list for the rows that follow these.
    pub(crate) fn following(&self) -> Self {
        Self { seen: self.seen, ..Self::default() }
    }

    /// Adds `rows` rows, on successive lines from `line`.
    #[inline]
    pub(crate) fn push(&mut self, rows: usize, line: Option<u64>) {
        let data_row = self.seen + 1;
        if self.runs.last().is_none_or(|run| run.reach(self.len) != (data_row, line)) {
            self.runs.push(Run { first: self.len, data_row, line });
        }
        self.len += rows;
        self.seen += rows as u64;
    }

    /// Adds the rows of a block of text that starts on `first_line`.
    pub(crate) fn append(&mut self, block: &Self, first_line: u64) {
        for (at, run) in block.runs.iter().enumerate() {
            let end = block.runs.get(at + 1).map_or(block.len, |next| next.first);
            self.push(end - run.first, run.line.map(|line| first_line + line));
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Self::default();
        for (data_row, line) in rows.iter().map(|&row| self.of(row)) {
            selected.seen = data_row - 1;
            selected.push(1, line);
        }
        Self { seen: self.seen, ..selected }
    }

    pub(crate) fn locate(&self, fault: Fault, column: &str) -> Error {
        fault.error.placed(|place| *place = self.place(fault.offset)).in_column(column)
    }
}

impl Run {
    fn reach(&self, row: usize) -> (u64, Option<u64>) {
        let steps = (row - self.first) as u64;
        (self.data_row + steps, self.line.map(|line| line + steps))
    }
}
