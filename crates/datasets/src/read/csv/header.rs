//! Where the table starts, and whether with names.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;

use super::records::Record;
use super::sniff::{Sample, TITLE_LINES};
use crate::Options;
use crate::names::Names;
use crate::read::Hints;
use crate::value::spelling::{is_missing_among_numbers, is_value};

/// The most rows of names, questions and units.
const HEADER_ROWS: usize = 4;
/// The rows that show what a column holds.
const TELLING_ROWS: usize = 20;

pub struct Header {
    pub names: Names,
    /// The sample's records that hold names. If there are none, the table starts where they would.
    pub rows: Range<usize>,
}

pub fn find(
    sample: &Sample<'_>,
    options: &Options,
    hints: &Hints<'_>,
    known: &HashSet<String>,
) -> Header {
    let (records, width) = (&sample.records[..], sample.width);
    let (mut first, mut groups) = (0, None);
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
            (first, groups) = (first + 1, Some(first));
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
            || numbers_columns(top, body)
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
        return Header { names: Names::numbered(width), rows: first..first };
    }
    let mut rows = groups.filter(|&row| row + 1 == first).unwrap_or(first)..first + 1;
    while options.header.is_none()
        && rows.len() < HEADER_ROWS
        && continues_header(&records[rows.end..])
    {
        rows.end += 1;
    }
    let body = &records[rows.end..];
    let names = records[rows.clone()].iter().filter(|record| !is_rule(record)).map(|record| {
        let mut names: Vec<&str> = record.cells.iter().take(width).map(|cell| &**cell).collect();
        // NumPy writes its header as a comment, and R gives its column of row names no name.
        names[0] = names[0].strip_prefix("# ").unwrap_or(names[0]);
        if names.len() + 1 == width
            && body.iter().map(|record| &record.cells[0]).collect::<HashSet<_>>().len()
                == body.len()
        {
            names.insert(0, "");
        }
        names
    });
    Header { names: Names::of_rows(&names.collect::<Vec<_>>()), rows }
}

/// The line that databases and Markdown draw below the names.
fn is_rule(record: &Record<'_>) -> bool {
    record.filled().all(|cell| cell.len() > 2 && cell.chars().all(|c| "-+=:".contains(c)))
}

/// Whether the first record is a further row of names, questions or units, rather than data with odd cells.
fn continues_header(records: &[Record<'_>]) -> bool {
    let [top, body @ ..] = records else { return false };
    if top.filled().any(is_value) {
        return false;
    }
    let (mut above_values, mut above_levels, mut fitting) = (0, 0, 0);
    for (column, cell) in
        top.cells.iter().enumerate().filter(|(_, cell)| !is_missing_among_numbers(cell))
    {
        let levels = || {
            body.iter().filter_map(|record| record.cells.get(column)).collect::<HashSet<_>>().len()
        };
        if recurs(column, cell, body) {
            fitting += 1;
        } else if holds_values(column, body) {
            above_values += 1;
        } else if body.len() >= TELLING_ROWS && 4 * levels() <= body.len() {
            above_levels += 1;
        }
    }
    // A row of units has a dash where there is none.
    if above_values > 0 && fitting == 0 {
        above_values += top.filled().filter(|cell| cell.chars().all(|c| "-–—".contains(c))).count();
    }
    // A rare level is no surprise, so it is half the evidence that a word among numbers is.
    is_rule(top) || (2 * above_values + above_levels >= 4 && above_values + above_levels > fitting)
}

fn filled(record: &Record<'_>) -> usize {
    record.filled().count()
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

pub fn holds_values(column: usize, body: &[Record<'_>]) -> bool {
    let cells = body
        .iter()
        .filter_map(|record| record.cells.get(column))
        .filter(|cell| !is_missing_among_numbers(cell))
        .take(TELLING_ROWS);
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

/// Whether the cells are `0,1,2` and so on, as pandas names unnamed columns, and no other row's are.
fn numbers_columns(top: &Record<'_>, body: &[Record<'_>]) -> bool {
    // The index has an empty name.
    let has_index =
        top.cells[0].is_empty() && body.iter().all(|record| !record.cells[0].is_empty());
    let is_new = |(column, cell): (usize, &Cow<'_, str>)| !recurs(column, cell, body);
    // The label is often added under a name.
    let last = top.cells.len() - 1;
    let has_label = last > 0
        && !is_value(&top.cells[last])
        && !is_missing_among_numbers(&top.cells[last])
        && is_new((last, &top.cells[last]));
    let names = &top.cells[usize::from(has_index)..top.cells.len() - usize::from(has_label)];
    // Few small whole numbers can count up by chance.
    let is_no_chance = names.len() > 3
        || (names.len() > 1
            && body.len() >= TELLING_ROWS
            && top.cells.iter().enumerate().any(is_new));
    names.iter().zip(0..).all(|(name, index): (_, usize)| *name == index.to_string())
        && !body.iter().any(|record| record.cells == top.cells)
        && !body.is_empty()
        && (has_index || is_no_chance)
}
