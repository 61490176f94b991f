//! Delimited text.

mod footer;
mod header;
mod parse;
mod records;
mod sniff;

use std::ops::Range;

use self::footer::{Footer, Shape};
use self::parse::Parser;
use self::sniff::Sample;
use super::blocks::{Blocks, split_line};
use super::{Hints, Layout, Opened, Request, Source};
use crate::table::{Cells, Table};
use crate::value::number;
use crate::value::spelling::name_key;
use crate::{Decimal, Diagnostic, Error, Format, Options, Result, limits};

/// The most rows of bare separators in one run.
const BLANK_RUN: usize = 4096;

pub fn open<'a>(
    mut blocks: Blocks<'a>,
    options: &Options,
    hints: &Hints<'_>,
) -> Result<Opened<'a>> {
    if options.separator.is_some_and(|byte| {
        !byte.is_ascii() || byte.is_ascii_digit() || b"\"\r\n.+-".contains(&byte)
    }) {
        return Err(Error::InvalidArgument(
            "the separator must be ASCII, and no quote, line end or part of a number".into(),
        ));
    }
    let head = blocks.head()?;
    let (mut text, mut skipped, mut separator) = (head, 0, options.separator);
    // Excel reads a first line such as `sep=;`.
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', stated @ (b'\t' | b',' | b';' | b'|')] =
        split_line(text).0.trim_matches('"').as_bytes()
    {
        (text, skipped, separator) = (split_line(text).1, 1, separator.or(Some(*stated)));
    }
    while skipped < options.skip_lines.unwrap_or(0) && !text.is_empty() {
        (text, skipped) = (split_line(text).1, skipped + 1);
    }

    // A number is a position, unless it comes from a model.
    let is_word = |name: &&&str| hints.header || number::plain(name, Decimal::Point).is_none();
    let known = hints.names.iter().filter(is_word).map(|name| name_key(name)).collect();
    let sample = Sample::choose(text, separator, options, &known);
    if sample.records.is_empty() {
        return Err(if text.contains('"') {
            Error::UnclosedQuote.at_line(skipped as u64 + 1)
        } else {
            Error::NoRows
        });
    }
    for record in &sample.records {
        limits::check("the number of columns", record.cells.len(), limits::COLUMNS)?;
    }
    let header::Header { names, rows } = header::find(&sample, options, hints, &known);
    let (above, body) = (&sample.records[rows.clone()], &sample.records[rows.end..]);
    let top = &sample.records[rows.start];
    let start = above.last().map_or(top.start, |record| record.end);
    // With one column, a row that equals the header may be data.
    let can_repeat = |record: &&records::Record<'_>| {
        record.filled().count() > 1
            && record.filled().any(|cell| cell.contains(char::is_alphabetic))
    };
    let headers = above
        .iter()
        .filter(can_repeat)
        .map(|record| record.cells.iter().map(|cell| cell.to_string()).collect());
    let dialect = sample.dialect;
    let decimal = match options.decimal {
        None => sniff::decimal(&text[start.byte..], dialect, hints.decimal)?,
        given => given,
    };
    let skipped_lines = (skipped + top.start.line) as u64;
    let layout = Layout {
        format: Some(Format::Csv),
        separator: Some(dialect.separator.into()),
        quotes: Some(dialect.quotes),
        decimal,
        header_line: names.given.then_some(skipped_lines + 1),
        skipped_lines,
        sheet: None,
    };
    let shape =
        Shape { dialect, width: names.all.len(), opens_with_values: header::holds_values(0, body) };
    let parser = Parser { shape, decimal: decimal.unwrap_or_default(), headers: headers.collect() };
    let line = (skipped + start.line + 1) as u64;
    let stacked = (above.len() > 1)
        .then_some(Diagnostic::HeaderRows { first: skipped_lines + 1, last: line - 1 });
    blocks.skip(head.len() - text.len() + start.byte);
    let (unfinished, tried, blank_rows, repeated_headers, ending) = Default::default();
    let source =
        Csv { blocks, parser, line, unfinished, tried, blank_rows, repeated_headers, ending };
    Ok(Opened { diagnostics: stacked.into_iter().collect(), ..Opened::new(names, layout, source) })
}

struct Csv<'a> {
    blocks: Blocks<'a>,
    parser: Parser,
    /// The next line to parse.
    line: u64,
    /// A record that the end of a block cut inside quotes.
    unfinished: Vec<u8>,
    /// Its length when it was last parsed.
    tried: usize,
    /// The lines of bare separators since the last row.
    blank_rows: Vec<Range<u64>>,
    repeated_headers: usize,
    /// What was left out below the last row.
    ending: Option<Diagnostic>,
}

impl Source for Csv<'_> {
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool> {
        let parse = |bytes: &[u8], last| self.parser.parse(bytes, last, &request.columns);
        for (block, mut parsed) in
            self.blocks.round(request.whole, |block| parse(block.bytes(), block.last))?
        {
            // Blocks are parsed on the guess that each starts a record; one that does not is parsed again.
            let mut bytes = block.bytes();
            if !self.unfinished.is_empty() {
                self.unfinished.extend(bytes);
                // Waiting for it to double keeps the time linear when a quote never closes.
                if self.unfinished.len() <= (2 * self.tried).min(limits::LINE_BYTES) && !block.last
                {
                    continue;
                }
                bytes = &self.unfinished;
                parsed = parse(bytes, block.last);
            }
            let parsed = parsed.map_err(|fault| fault.counting_from_line(self.line))?;
            if parsed.origins.len() > 0 {
                for lines in self.blank_rows.drain(..) {
                    for line in lines.clone().step_by(BLANK_RUN) {
                        let rows = BLANK_RUN.min((lines.end - line) as usize);
                        table.push(vec![
                            Cells::from_numbers(vec![f64::NAN; rows]);
                            request.columns.len()
                        ]);
                        table.origins.push(rows, Some(line));
                    }
                }
                table.push(parsed.columns);
                table.origins.append(&parsed.origins, self.line);
            }
            for line in parsed.trailing.iter().map(|&line| self.line + line) {
                match self.blank_rows.last_mut() {
                    Some(lines) if lines.end == line => lines.end += 1,
                    _ => self.blank_rows.push(line..line + 1),
                }
            }
            self.line += parsed.end.line as u64;
            self.repeated_headers += parsed.repeated_headers;
            let rows = self.blank_rows.iter().map(|lines| (lines.end - lines.start) as usize).sum();
            self.ending = match parsed.footer {
                Some(Footer::Totals) => Some(Diagnostic::TotalRow { line: self.line }),
                Some(Footer::Remarks) => Some(Diagnostic::Footer { line: self.line }),
                // Only a row that is to be scored could be missed.
                None => (rows > 0 && !request.whole).then_some(Diagnostic::EmptyRows { rows }),
            };
            self.unfinished = bytes[parsed.end.byte..].to_vec();
            self.tried = self.unfinished.len();
            if self.tried > limits::LINE_BYTES {
                return Err(Error::UnclosedQuote.at_line(self.line));
            }
        }
        Ok(self.blocks.end_round())
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let headers = Some(self.repeated_headers).filter(|&rows| rows > 0);
        let headers = headers.map(|rows| Diagnostic::RepeatedHeader { rows });
        headers.into_iter().chain(self.ending.clone()).collect()
    }
}
