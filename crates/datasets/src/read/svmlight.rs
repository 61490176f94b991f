//! `label qid:1 index:value ... # comment`

use super::blocks::{self, Blocks};
use super::{Layout, Opened, Request, Source};
use crate::error::Fault;
use crate::names::Names;
use crate::table::{Builder, Cells, Table};
use crate::wording::quote;
use crate::{Csr, Decimal, Diagnostic, Error, Format, Matrix, Origins, Result, Values, limits};

/// What a line holds beside its features, as the columns of a table.
const COLUMNS: [&str; 3] = ["label", "qid", "comment"];

/// Each line without its comment, if anything is left.
fn data_lines(head: &str) -> impl Iterator<Item = &str> {
    blocks::lines(head).map(|line| split_comment(line).0.trim()).filter(|line| !line.is_empty())
}

fn split_comment(line: &str) -> (&str, &str) {
    memchr::memchr(b'#', line.as_bytes()).map_or((line, ""), |at| (&line[..at], &line[at + 1..]))
}

/// `expected` settles a file whose rows have no features at all.
pub fn looks_like(head: &str, expected: bool) -> bool {
    let is_pair = |token: &str| {
        token.split_once(':').is_some_and(|(index, value)| {
            index == "qid" || (index.parse::<i64>().is_ok() && value.parse::<f64>().is_ok())
        })
    };
    let (mut with_pairs, mut others) = (0, 0);
    for line in data_lines(head).take(50) {
        let mut tokens = line.split_ascii_whitespace().take(4);
        let label = tokens.next().unwrap_or("");
        let tokens: Vec<_> = tokens.collect();
        // Several labels are refused later by name, rather than taken for cells of CSV.
        let is_list =
            !tokens.is_empty() && label.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b','));
        if (label.contains([',', ';', '|', '"']) && !is_list)
            || !tokens.iter().copied().all(is_pair)
        {
            others += 1;
        } else if is_pair(label) || !tokens.is_empty() {
            with_pairs += 1;
        }
    }
    with_pairs > others || (expected && others == 0)
}

pub fn open(blocks: Blocks<'_>) -> Result<Opened<'_>> {
    let has_query = data_lines(blocks.head()?)
        .take(50)
        .any(|line| line.split_ascii_whitespace().take(2).any(|token| token.starts_with("qid:")));
    let opened = Opened::new(
        Names::given(COLUMNS),
        Layout::of(Some(Format::Svmlight)),
        Svmlight { blocks, line: 1, labelled: false, opens_with_pair: None },
    );
    Ok(Opened { query: has_query.then_some(1), ..opened })
}

struct Svmlight<'a> {
    blocks: Blocks<'a>,
    line: u64,
    /// Whether any line so far had a label, and the first that had `index:value` in its place.
    labelled: bool,
    opens_with_pair: Option<u64>,
}

impl Source for Svmlight<'_> {
    /// The matrix has the file's own indices as its columns.
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool> {
        let mut parts = Vec::new();
        for (_, parsed) in
            self.blocks.round(request.whole, |block| parse(block.bytes(), request))?
        {
            let parsed = parsed.map_err(|fault| fault.counting_from_line(self.line))?;
            self.labelled |= parsed.labelled;
            self.opens_with_pair =
                self.opens_with_pair.or(parsed.opens_with_pair.map(|line| self.line + line as u64));
            if let Some(line) = self.opens_with_pair.filter(|_| self.labelled) {
                return Err(weighted_label().at_line(line));
            }
            table.push(parsed.columns);
            table.origins.append(&parsed.origins, self.line);
            self.line += parsed.line_count as u64;
            parts.push(parsed.matrix);
        }
        if let Matrix::Sparse(matrix) =
            table.matrix.get_or_insert_with(|| Matrix::Sparse(Csr::empty(0)))
        {
            matrix.append(parts)?;
        }
        Ok(self.blocks.end_round())
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.opens_with_pair
            .map(|line| Diagnostic::FirstFieldIsFeature { line })
            .into_iter()
            .collect()
    }
}

struct Parsed {
    matrix: Csr,
    columns: Vec<Cells>,
    origins: Origins,
    line_count: usize,
    labelled: bool,
    opens_with_pair: Option<usize>,
}

fn parse(bytes: &[u8], request: &Request) -> Result<Parsed, Fault> {
    let pairs = memchr::memchr_iter(b':', bytes).count();
    let mut entries = Entries {
        indices: Vec::with_capacity(pairs),
        values: Vec::with_capacity(pairs),
        columns: 0,
    };
    let mut builders: Vec<_> = request.columns.iter().map(|_| Builder::new(0)).collect();
    let (mut indptr, mut origins, mut line_count) = (vec![0], Origins::default(), 0);
    let (mut labelled, mut opens_with_pair) = (false, None);
    for line in blocks::lines(blocks::text(bytes)?) {
        let (data, comment) = split_comment(line);
        let data = data.trim_ascii();
        if !data.is_empty() {
            let (label, rest) = Some(split_token(data))
                .filter(|(label, _)| !label.contains(':'))
                .unwrap_or(("", data));
            labelled |= !label.is_empty();
            // A line whose label is empty starts with a space.
            if label.is_empty() && line.starts_with(data) && !data.starts_with("qid:") {
                opens_with_pair.get_or_insert(line_count);
                if is_weighted_label(data) {
                    return Err(weighted_label().at(line_count));
                }
            }
            let (query, rest) = rest.strip_prefix("qid:").map_or(("", rest), split_token);
            entries.add_row(label, rest).map_err(|error| error.at(line_count))?;
            for (builder, wanted) in builders.iter_mut().zip(&request.columns) {
                builder.add(
                    [label, query, comment][wanted.index].trim_ascii(),
                    wanted.verbatim,
                    Decimal::Point,
                );
            }
            indptr.push(entries.indices.len() as u32);
            origins.push(1, Some(line_count as u64));
        }
        line_count += 1;
    }
    let matrix = Csr {
        columns: entries.columns,
        indptr,
        indices: entries.indices,
        values: Values::narrowest(entries.values),
    };
    Ok(Parsed {
        matrix,
        columns: builders.into_iter().map(Builder::finish).collect(),
        origins,
        line_count,
        labelled,
        opens_with_pair,
    })
}

/// XGBoost's `label:weight` shows where it cannot be the first of rising indices.
fn is_weighted_label(data: &str) -> bool {
    let mut indices =
        data.split_ascii_whitespace().map(|pair| pair.split(':').next()?.parse::<u64>().ok());
    match (indices.next().flatten(), indices.next()) {
        (Some(first), Some(second)) => second.is_none_or(|second| second <= first),
        (first, _) => first.is_none() || data.starts_with('+'),
    }
}

fn weighted_label() -> Error {
    super::unsupported(
        "a first field of the form label:weight",
        "write a plain label on every line",
    )
}

fn split_token(text: &str) -> (&str, &str) {
    let (token, rest) = text
        .split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
    (token, rest.trim_ascii_start())
}

struct Entries {
    indices: Vec<u32>,
    values: Vec<f64>,
    columns: usize,
}

impl Entries {
    fn add_row(&mut self, label: &str, pairs: &str) -> Result<()> {
        if label.contains(',') {
            return Err(malformed(format!(
                "{} is several labels, but a row can have only one",
                quote(label)
            )));
        }
        let (start, mut next, mut rising) = (self.indices.len(), 0, true);
        for token in pairs.split_ascii_whitespace() {
            let (index, value) = pair(token)?;
            rising &= index >= next;
            next = index + 1;
            self.indices.push(index);
            self.values.push(value);
        }
        if !rising {
            next = self.sort_from(start)? + 1;
        }
        self.columns = self.columns.max(next as usize);
        Ok(())
    }

    /// Sorts the last row, and returns its highest index.
    fn sort_from(&mut self, start: usize) -> Result<u32> {
        let mut row: Vec<_> = self.indices.drain(start..).zip(self.values.drain(start..)).collect();
        row.sort_by_key(|&(index, _)| index);
        if let Some(pair) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(malformed(format!("index {} appears twice in this row", pair[0].0)));
        }
        self.indices.extend(row.iter().map(|&(index, _)| index));
        self.values.extend(row.iter().map(|&(_, value)| value));
        Ok(row.last().map_or(0, |&(index, _)| index))
    }
}

#[inline]
fn pair(token: &str) -> Result<(u32, f64)> {
    let digits = token.bytes().take_while(u8::is_ascii_digit).count();
    let (index, value) = token.split_at(digits);
    let value = (value.strip_prefix(':').filter(|_| digits > 0))
        .ok_or_else(|| malformed(format!("{} is not index:value", quote(token))))?;
    let index = index.parse().unwrap_or(usize::MAX);
    limits::check("a feature index", index, limits::FEATURE_INDEX)?;
    let value = (fast_float2::parse(value).ok().filter(|value: &f64| value.is_finite()))
        .ok_or_else(|| {
            malformed(format!("the value in {} is not a finite number", quote(token)))
        })?;
    Ok((index as u32, value))
}

fn malformed(reason: String) -> Error {
    Error::malformed("svmlight", reason)
}
