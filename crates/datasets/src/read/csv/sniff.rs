//! The separator, quoting and decimal mark, from the first lines.
//!
//! `csv-nose` is not used: in exports with decimal commas it misses the header, or splits at the commas.

use foldhash::{HashMap, HashSet};

use super::records::{Dialect, Record, Records};
use crate::value::number::{Written, written};
use crate::value::spelling::name_key;
use crate::{Decimal, Error, Options, Quotes, Result, limits};

/// In order of preference: decimal commas make a comma look as regular as the true separator.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
/// The most records that are taken for titles.
pub const TITLE_LINES: usize = 40;
const SAMPLE_RECORDS: usize = 100;
const SAMPLE_CELLS: usize = 20_000;

impl Record<'_> {
    /// How many of the cells are among these keys of column names.
    pub fn matches(&self, names: &HashSet<String>) -> usize {
        if names.is_empty() {
            0
        } else {
            self.cells.iter().filter(|cell| names.contains(&name_key(cell))).count()
        }
    }
}

/// The first records under one dialect.
pub struct Sample<'a> {
    pub dialect: Dialect,
    /// Blank ones are left out.
    pub records: Vec<Record<'a>>,
    /// The most common number of cells.
    pub width: usize,
    /// The share of the records that have it.
    regularity: f64,
}

impl<'a> Sample<'a> {
    fn new(text: &'a str, separator: u8, quotes: Quotes) -> Self {
        let dialect = Dialect { separator, quotes };
        let (mut sample, mut cells) = (Vec::new(), 0);
        for record in Records::new(text, dialect).filled() {
            cells += record.cells.len();
            sample.push(record);
            if sample.len() == SAMPLE_RECORDS
                || (cells > SAMPLE_CELLS && sample.len() >= 8)
                || cells > 3 * limits::COLUMNS
            {
                break;
            }
        }
        drop_repeated_headers(&mut sample);
        let mut counts = HashMap::<usize, usize>::default();
        for record in &sample {
            // Comments have no say unless there is nothing else.
            let is_comment = text[record.start.byte..].starts_with("# ");
            *counts.entry(record.cells.len()).or_default() +=
                if is_comment { 1 } else { SAMPLE_RECORDS };
        }
        let total = counts.values().sum::<usize>().max(1);
        let (count, width) =
            counts.into_iter().map(|(width, count)| (count, width)).max().unwrap_or((0, 1));
        Self { dialect, records: sample, width, regularity: count as f64 / total as f64 }
    }

    pub fn choose(
        text: &'a str,
        separator: Option<u8>,
        options: &Options,
        names: &HashSet<String>,
    ) -> Self {
        let with = |separator| match options.quotes {
            Some(quotes) => Self::new(text, separator, quotes),
            // Tab-separated text is mostly written without quoting, so one stray quote must not swallow lines.
            None if separator == b'\t' => {
                let regular = |quotes| Self::new(text, separator, quotes);
                let (same_line, standard) = (regular(Quotes::SameLine), regular(Quotes::Standard));
                if standard.regularity > same_line.regularity { standard } else { same_line }
            }
            None => Self::new(text, separator, Quotes::Standard),
        };
        if let Some(separator) = separator {
            return with(separator);
        }
        let occurs = |&separator: &u8| memchr::memchr(separator, text.as_bytes()).is_some();
        let named = |sample: &Self| {
            sample.records.iter().take(TITLE_LINES).map(|record| record.matches(names)).max()
        };
        let merit = |sample: &Self| {
            (sample.width > 1 && sample.regularity >= 0.5, sample.width > 1, sample.regularity)
        };
        let mut candidates: Vec<_> = SEPARATORS
            .into_iter()
            .filter(|separator| *separator == b',' || occurs(separator))
            .map(with)
            .collect();
        if candidates.iter().all(|sample| sample.width == 1 && named(sample) == Some(0)) {
            let is_table = |sample: &Self| {
                let irregular = sample
                    .records
                    .iter()
                    .filter(|record| record.cells.len() != sample.width)
                    .count();
                irregular <= 1 + sample.records.len() / 10
                    && sample.records.last().is_some_and(has_number)
            };
            candidates.extend(Some(with(b' ')).filter(is_table));
        }
        // Known names are the best evidence, but looking for them is slow, so only rivals are searched.
        let rivals = candidates.iter().filter(|sample| sample.width > 1).count() > 1;
        let rank = |sample: &Self| {
            let lone_column = sample.dialect.separator == b',' && sample.width == 1;
            (if rivals { named(sample) } else { None }, merit(sample), lone_column)
        };
        let better = |best, next| if rank(&next) > rank(&best) { next } else { best };
        candidates.into_iter().reduce(better).expect("the comma is always a candidate")
    }
}

/// Copies of the first record would hide that it is a header. In a table of words, frequent ones are data.
fn drop_repeated_headers(records: &mut Vec<Record<'_>>) {
    let [first, others @ ..] = &records[..] else { return };
    let copies = others.iter().filter(|record| record.cells == first.cells).count();
    if copies > 0
        && !has_number(first)
        && (20 * copies <= others.len() || others.iter().any(has_number))
    {
        let (start, names) = (first.start.byte, first.cells.clone());
        records.retain(|record| record.start.byte == start || record.cells != names);
    }
}

fn has_number(record: &Record<'_>) -> bool {
    record
        .cells
        .iter()
        .any(|cell| matches!(written(cell, None), Written::Value(..) | Written::UnclearMark))
}

/// The decimal mark that most of the first telling numbers in `rows` show. `trained` is that of a model's training file.
pub fn decimal(rows: &str, dialect: Dialect, trained: Option<Decimal>) -> Result<Option<Decimal>> {
    let commas_separate = dialect.separator == b',';
    if !rows.contains(if commas_separate { '"' } else { ',' }) && dialect.separator != b';' {
        return Ok(rows.contains('.').then_some(Decimal::Point));
    }
    let (mut points, mut commas, mut unclear) = (0, 0, None);
    for record in Records::new(rows, dialect).filled().take(10 * SAMPLE_RECORDS) {
        for cell in record.cells.into_iter().filter(|cell| cell.contains(['.', ','])) {
            let reads = |mark| matches!(written(&cell, Some(mark)), Written::Value(..));
            match (reads(Decimal::Point), reads(Decimal::Comma)) {
                (true, false) => points += 1,
                (false, true) => commas += 1,
                (true, true) => _ = unclear.get_or_insert(cell),
                (false, false) => {}
            }
        }
        if points + commas >= SAMPLE_RECORDS {
            break;
        }
    }
    Ok(match unclear {
        _ if commas_separate && points > 0 => Some(Decimal::Point),
        _ if points + commas > 0 => {
            Some(if commas > points { Decimal::Comma } else { Decimal::Point })
        }
        Some(cell) if trained.is_some_and(|mark| cell.as_bytes().contains(&mark.mark())) => trained,
        // Where semicolons separate, 1.234 is as likely a thousand as a one.
        Some(cell) if dialect.separator == b';' => {
            return Err(Error::DecimalMark(cell.into_owned()));
        }
        _ if commas_separate => Some(Decimal::Point),
        _ => None,
    })
}
