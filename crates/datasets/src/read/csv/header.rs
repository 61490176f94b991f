//! Where the table starts, and whether with names.

use std::borrow::Cow;

use foldhash::HashSet;

use super::sniff::{Record, Sample, TITLE_LINES};
use crate::Options;
use crate::names::Names;
use crate::read::Hints;
use crate::value::date::{self, Reading};
use crate::value::number::{Written, written};
use crate::value::spelling::{self, is_missing_among_numbers};

pub struct Header {
    pub names: Names,
    /// The sample's first record that belongs to the table.
    pub first: usize,
}

pub fn find(
    sample: &Sample<'_>,
    options: &Options,
    hints: &Hints<'_>,
    known: &HashSet<String>,
) -> Header {
    let (records, width) = (&sample.records[..], sample.width);
    let mut first = 0;
    if options.skip_lines.is_none() {
        first = records
            .iter()
            .take(TITLE_LINES)
            .position(|record| !is_title(record, width))
            .unwrap_or(0);
        // A row of group names has gaps where the row of column names below it has none.
        if let [upper, lower, body @ ..] = &records[first..]
            && filled(upper) < filled(lower)
            && upper.cells.iter().all(|cell| !is_value(cell))
            && names_above_values(lower, body)
        {
            first += 1;
        }
    }
    let mut named = options.header;
    if named != Some(false) && !known.is_empty() {
        // The row below the guess must match more than one name, since a value can equal a name.
        let candidates = if options.skip_lines.is_some() { 1 } else { first + 2 };
        let matches =
            records.iter().take(candidates).map(|record| record.matches(known)).enumerate();
        if let Some((at, _)) = matches
            .rev()
            .filter(|&(at, count)| count > usize::from(at != first && width > 1))
            .max_by_key(|&(_, count)| count)
        {
            (first, named) = (at, Some(true));
        }
    }
    let (top, body) = (&records[first], &records[first + 1..]);
    let named = named.unwrap_or_else(|| {
        names_above_values(top, body)
            || counts_columns(top, body)
            || (hints.width.is_none() && unlike_the_rest(top, body))
    });

    // Columns at the end that are empty throughout come from trailing separators.
    let width = if named && top.cells.len() > width { top.cells.len() } else { width };
    let used = |column: usize| {
        records[first..]
            .iter()
            .any(|record| record.cells.get(column).is_some_and(|cell| !cell.is_empty()))
    };
    let least = hints.width.filter(|_| !named).map_or(1, |expected| expected.min(width));
    let width = (least..width).rev().find(|&column| used(column)).map_or(least, |last| last + 1);
    if !named {
        return Header { names: Names::numbered(width), first };
    }
    let mut names: Vec<&str> = top.cells.iter().take(width).map(|cell| &**cell).collect();
    // NumPy writes its header as a comment, and R gives its column of row names no name.
    names[0] = names[0].strip_prefix("# ").unwrap_or(names[0]);
    if names.len() + 1 == width
        && body.iter().map(|record| &record.cells[0]).collect::<HashSet<_>>().len() == body.len()
    {
        names.insert(0, "");
    }
    Header { names: Names::given(names), first }
}

fn filled(record: &Record<'_>) -> usize {
    record.cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// A number, a date or a boolean.
fn is_value(cell: &str) -> bool {
    match written(cell, None) {
        // `1st` and `2019 sales` are names.
        Written::Value(_, unit) => !unit.starts_with(char::is_alphabetic),
        Written::UnclearMark => true,
        Written::NotANumber => {
            spelling::boolean(cell).is_some() || date::read(cell, None) != Reading::NotADate
        }
    }
}

/// A damaged first row of data is no title: skipping it would hide the damage.
fn is_title(record: &Record<'_>, width: usize) -> bool {
    let (opening, length) = (&record.cells[0], record.cells.len());
    let comment = opening.starts_with('#') && length != width;
    let lone_words = width > 1 && filled(record) == 1 && !opening.is_empty() && !is_value(opening);
    comment
        || (lone_words && (length != width || width > 2 || opening.contains(' ')))
        || (2 * length <= width && !is_value(opening))
}

/// Whether a cell is a word where the rest of its column holds values.
fn names_above_values(top: &Record<'_>, body: &[Record<'_>]) -> bool {
    let words = top
        .cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| !is_missing_among_numbers(cell) && !is_value(cell));
    let above_values = words.filter(|&(column, _)| holds_values(column, body)).count();
    // One odd cell among numbers is dirt in a row of data, unless the numbers beside it are names, as years can be.
    let values = top.cells.iter().filter(|cell| is_value(cell));
    above_values > 0
        && (values.clone().count() <= above_values
            || values.clone().collect::<HashSet<_>>().len() == values.count() && is_rising(top))
}

fn holds_values(column: usize, body: &[Record<'_>]) -> bool {
    let cells = body
        .iter()
        .filter_map(|record| record.cells.get(column))
        .filter(|cell| !is_missing_among_numbers(cell))
        .take(20);
    cells.map(|cell| if is_value(cell) { 1 } else { -4 }).sum::<i32>() > 0
}

/// Whether the numbers in a record rise or fall throughout, as years, wavelengths and positions do.
fn is_rising(record: &Record<'_>) -> bool {
    let numbers: Vec<f64> = record.cells.iter().filter_map(|cell| cell.parse().ok()).collect();
    numbers.is_sorted() || numbers.iter().rev().is_sorted()
}

/// Whether the cells count up by one, as pandas names unnamed columns, and no other row's do.
fn counts_columns(top: &Record<'_>, body: &[Record<'_>]) -> bool {
    let counts = |record: &Record<'_>| {
        let numbers: Vec<u64> = record.cells.iter().filter_map(|cell| cell.parse().ok()).collect();
        let words = record.cells.len() - numbers.len();
        words <= 2
            && numbers.len() >= 2
            && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
    };
    // In a table of small whole numbers, a short row can count up by chance.
    let fractions = || {
        body.iter().take(5).any(|record| {
            record.cells.iter().any(|cell| is_value(cell) && cell.contains(['.', ',']))
        })
    };
    let whole = top.cells.iter().all(|cell| cell.parse::<u64>().is_ok() || !is_value(cell));
    let new_words = || {
        top.cells
            .iter()
            .enumerate()
            .all(|(column, cell)| is_value(cell) || !recurs(column, cell, body))
    };
    whole
        && counts(top)
        && !body.is_empty()
        && !body.iter().any(counts)
        && new_words()
        && (top.cells.len() >= 6 || fractions())
}

fn recurs(column: usize, cell: &str, body: &[Record<'_>]) -> bool {
    !cell.is_empty()
        && body.iter().any(|record| record.cells.get(column).is_some_and(|other| other == cell))
}

/// In a table of words only, names are the row that has nothing in common with the others.
fn unlike_the_rest(top: &Record<'_>, body: &[Record<'_>]) -> bool {
    // A rare class may not recur, but the sentence beside it gives it away.
    let is_sentence =
        |cell: &&Cow<'_, str>| cell.split(' ').nth(5).is_some() && !cell.ends_with(['?', ':']);
    2 * top.cells.iter().filter(is_sentence).count() < top.cells.len()
        && top
            .cells
            .iter()
            .enumerate()
            .all(|(column, cell)| !is_value(cell) && !recurs(column, cell, body))
}

/// Whether the row below the names has words or dashes above the values, and nothing else.
pub fn has_units_row(body: &[Record<'_>]) -> bool {
    let [top, body @ ..] = body else { return false };
    let mut filled = top.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).peekable();
    filled.peek().is_some()
        && filled.all(|(column, cell)| {
            !is_value(cell) && !spelling::is_missing(cell, false) && holds_values(column, body)
        })
}
