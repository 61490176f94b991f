//! Excel workbooks. A sheet becomes the CSV that it would be exported as, so titles, header rows and
//! totals are found in the same way.

use std::io::{self, BufReader, Read};

use calamine::{Data, ExcelDateTime, Reader, Sheet, SheetType, SheetVisible, Xls, Xlsx};

use super::blocks::Blocks;
use super::seekable::{Seekable, guarded};
use super::stream::Stream;
use super::{Hints, Layout, Opened, csv, unsupported};
use crate::value::spelling::name_key;
use crate::value::{clock, number};
use crate::{Decimal, Diagnostic, Error, Format, Options, Quotes, Result, limits};

const NAME: &str = "as an Excel workbook";
/// A sheet with no more rows than this is passed over if a later one has more.
const COVER_ROWS: usize = 10;

pub fn open(stream: Stream<'_>, options: &Options, hints: &Hints<'_>) -> Result<Opened<'static>> {
    let mut workbook = Workbook::new(stream)?;
    let sheets = workbook.sheets();
    let names = || sheets.iter().map(|sheet| sheet.name.clone());
    let is_shown = |sheet: &&Sheet| sheet.visible == SheetVisible::Visible;
    let candidates: Vec<_> = match &options.sheet {
        None => sheets.iter().filter(is_shown).collect(),
        Some(wanted) => {
            let named = sheets.iter().find(|sheet| name_key(&sheet.name) == name_key(wanted));
            let numbered = || sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            let unknown = || Error::NoSuchSheet { name: wanted.clone(), sheets: names().collect() };
            vec![named.or_else(numbered).ok_or_else(unknown)?]
        }
    };
    let mut chosen = None;
    for Sheet { name, .. } in &candidates {
        let grid = workbook.grid(name)?;
        let rows = grid.rows.len();
        if rows == 0 {
            continue;
        }
        let opened = open_sheet(name, grid, options, hints);
        let is_table = opened.as_ref().is_ok_and(|opened| holds_table(opened, rows, hints));
        if is_table || chosen.is_none() {
            chosen = Some((name, opened));
        }
        if is_table {
            break;
        }
    }
    let (sheet, opened) = chosen.ok_or(Error::NoRows)?;
    let mut opened = opened?;
    let others: Vec<_> =
        candidates.iter().map(|other| other.name.clone()).filter(|other| other != sheet).collect();
    if !others.is_empty() {
        opened.diagnostics.push(Diagnostic::SheetChosen { sheet: sheet.clone(), others });
    }
    Ok(opened)
}

fn open_sheet(
    name: &str,
    grid: Grid,
    options: &Options,
    hints: &Hints<'_>,
) -> Result<Opened<'static>> {
    let text = grid.into_csv()?;
    let size = Some(text.len() as u64);
    let blocks = Blocks::new(Stream::new(io::Cursor::new(text), size)?, None)?;
    let (separator, quotes, decimal) =
        (Some(b','), Some(Quotes::Standard), options.decimal.or(Some(Decimal::Point)));
    let opened =
        csv::open(blocks, &Options { separator, quotes, decimal, ..options.clone() }, hints)?;
    let (format, sheet) = (Some(Format::Excel), Some(name.to_owned()));
    Ok(Opened {
        layout: Layout { format, sheet, separator: None, quotes: None, ..opened.layout },
        ..opened
    })
}

/// Whether a sheet has a column that is asked for or, if none is, whether it is more than a cover.
fn holds_table(opened: &Opened<'_>, rows: usize, hints: &Hints<'_>) -> bool {
    let mut asked =
        hints.names.iter().filter(|name| hints.header || name.parse::<usize>().is_err()).peekable();
    match asked.peek() {
        Some(_) => asked.any(|name| matches!(opened.names.find(name), Ok(Some(_)))),
        None => opened.names.all.len() > 1 && rows > COVER_ROWS,
    }
}

enum Workbook {
    Xlsx(Box<Xlsx<BufReader<Seekable>>>),
    Xls(Box<Xls<BufReader<Seekable>>>),
}

impl Workbook {
    fn new(stream: Stream<'_>) -> Result<Self> {
        let is_zip = stream.start().starts_with(b"PK");
        let file = Seekable::new(stream)?;
        if !is_zip {
            check_size(file.size)?;
            return Ok(Self::Xls(Box::new(guarded(NAME, || Xls::new(BufReader::new(file)))?)));
        }
        check_archive(&file)?;
        Ok(Self::Xlsx(Box::new(guarded(NAME, || Xlsx::new(BufReader::new(file)))?)))
    }

    /// Those that hold cells.
    fn sheets(&self) -> Vec<Sheet> {
        let all = match self {
            Self::Xlsx(book) => book.sheets_metadata(),
            Self::Xls(book) => book.sheets_metadata(),
        };
        all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect()
    }

    fn grid(&mut self, sheet: &str) -> Result<Grid> {
        let mut grid = Grid::default();
        match self {
            // Cell by cell, since one far corner would make the whole range take gigabytes.
            Self::Xlsx(book) => {
                let mut cells = guarded(NAME, || book.worksheet_cells_reader(sheet))?;
                while let Some(cell) = guarded(NAME, || cells.next_cell())? {
                    let (row, column) = cell.get_position();
                    grid.push(row as usize, column as usize, &cell.get_value().clone().into())?;
                }
            }
            Self::Xls(book) => {
                let range = guarded(NAME, || book.worksheet_range(sheet))?;
                let top = range.start().map_or(0, |(row, _)| row as usize);
                range
                    .used_cells()
                    .try_for_each(|(row, column, cell)| grid.push(top + row, column, cell))?;
            }
        }
        Ok(grid)
    }
}

fn check_size(bytes: u64) -> Result<()> {
    let bytes = bytes.try_into().unwrap_or(usize::MAX);
    limits::check("the number of bytes that the workbook unpacks to", bytes, limits::WORKBOOK_BYTES)
}

/// The stated sizes give a quick refusal. They may lie, so each part is then held to its own.
fn check_archive(file: &Seekable) -> Result<()> {
    let mut archive =
        guarded("as a zip archive", || zip::ZipArchive::new(BufReader::new(file.clone())))?;
    if archive.index_for_name("xl/workbook.bin").is_some()
        || archive.index_for_name("content.xml").is_some()
    {
        return Err(unsupported("an xlsb or OpenDocument workbook", "save it as xlsx or CSV"));
    } else if archive.index_for_name("[Content_Types].xml").is_none() {
        return Err(unsupported("a zip archive or npz file", "unpack it first"));
    }
    let mut total = 0u64;
    for index in 0..archive.len() {
        total = total
            .saturating_add(guarded(NAME, || archive.by_index_raw(index).map(|part| part.size()))?);
    }
    check_size(total)?;
    (0..archive.len()).try_for_each(|index| {
        guarded(NAME, || {
            let part = archive.by_index(index)?;
            let stated = part.size();
            match io::copy(&mut part.take(stated + 1), &mut io::sink())? > stated {
                true => Err(io::Error::other("a part is longer than it says")),
                false => Ok(()),
            }
        })
    })
}

/// The filled cells of a sheet, in reading order.
#[derive(Default)]
struct Grid {
    /// Each row from its first filled cell to its last, as CSV.
    text: String,
    rows: Vec<Row>,
}

struct Row {
    number: usize,
    first: usize,
    last: usize,
    /// Where it starts in the text.
    start: usize,
}

impl Grid {
    fn push(&mut self, number: usize, column: usize, cell: &Data) -> Result<()> {
        let cell = spell(cell);
        match self.rows.last_mut() {
            _ if cell.is_empty() => return Ok(()),
            Some(row) if (row.number, row.last) >= (number, column) => {
                return Err(Error::malformed(NAME, "its cells are out of order"));
            }
            Some(row) if row.number == number => {
                limits::check("the number of columns", column, limits::COLUMNS)?;
                self.text.extend(std::iter::repeat_n(',', column - row.last));
                row.last = column;
            }
            _ => {
                self.rows.push(Row { number, first: column, last: column, start: self.text.len() })
            }
        }
        self.text.push_str(&cell);
        // Many cells may share one long string.
        check_size(self.text.len() as u64)
    }

    /// Each row keeps its number as its line. Empty columns on the left are left out.
    fn into_csv(self) -> Result<Vec<u8>> {
        let left = self.rows.iter().map(|row| row.first).min().unwrap_or(0);
        let right = self.rows.iter().map(|row| row.last).max().unwrap_or(0);
        let height = self.rows.last().map_or(0, |row| row.number + 1);
        let area = height.saturating_mul(right + 1 - left);
        limits::check("the number of cells that the sheet spans", area, limits::IMPLIED_CELLS)?;
        let (mut csv, mut lines) = (Vec::with_capacity(self.text.len() + height), 0);
        let commas = |count| std::iter::repeat_n(b',', count);
        let ends = self.rows.iter().skip(1).map(|row| row.start).chain([self.text.len()]);
        for (row, end) in self.rows.iter().zip(ends) {
            (lines..row.number).for_each(|_| csv.extend(commas(right - left).chain(*b"\n")));
            csv.extend(commas(row.first - left));
            csv.extend(&self.text.as_bytes()[row.start..end]);
            csv.extend(commas(right - row.last).chain(*b"\n"));
            lines = row.number + 1;
        }
        Ok(csv)
    }
}

fn spell(cell: &Data) -> String {
    match cell {
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => match text.trim()
        {
            text if text.contains([',', '"', '\n', '\r']) => {
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            text => text.to_owned(),
        },
        Data::Float(value) => number::spell(*value),
        Data::DateTime(moment) => spell_moment(moment),
        other => other.to_string(),
    }
}

/// Excel counts days, and a moment within the first is a time of day.
fn spell_moment(moment: &ExcelDateTime) -> String {
    /// 9999-12-31, after which Excel shows no date.
    const LAST_DAY: f64 = 2_958_466.0;
    let days = moment.as_f64();
    let nanoseconds =
        || i128::from((days * clock::SECONDS_IN_DAY * 1e3).round() as i64) * 1_000_000;
    if moment.is_duration() {
        clock::spell_duration(nanoseconds())
    } else if (0.0..1.0).contains(&days) {
        clock::spell_time(nanoseconds())
    } else if !(1.0..LAST_DAY).contains(&days) {
        number::spell(days)
    } else {
        match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}")
            }
        }
    }
}
