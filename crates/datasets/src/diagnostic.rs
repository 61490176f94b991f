//! What a user should be told about how their data was read.

use std::fmt;

use serde::Serialize;

use crate::Remedy;
use crate::wording::{count, list, quote, shorten};

/// Why a column is not a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    /// It names or counts rows.
    Identifier,
    /// It has one value, or none.
    Constant,
    /// It holds records, or lists of numbers that differ in length.
    Nested,
    /// A consensus made it together with the label.
    Consensus,
}

/// One decision or finding. It displays as a sentence that is safe to print on a terminal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)] // The fields are plain from each variant's description.
pub enum Diagnostic {
    /// No label column was named, so this one was taken.
    LabelChosen { column: String },
    /// Rows were left out because their label is empty or one of these marks.
    Unlabelled { rows: usize, marks: Vec<String> },
    /// Rows that repeat the header, as in files that were joined, were left out.
    RepeatedHeader { rows: usize },
    /// The last row sums the others and was left out.
    TotalRow { line: u64 },
    /// Remarks below the table were left out.
    Footer { line: u64 },
    /// Empty rows at the end of a scored file were left out.
    EmptyRows { rows: usize },
    /// The header takes several lines, and a name on any of them finds its column.
    HeaderRows { first: u64, last: u64 },
    /// Columns whose names repeat were given these.
    RepeatedNames { columns: Vec<String> },
    /// No sheet was named, so this one was taken.
    SheetChosen { sheet: String, others: Vec<String> },
    /// Lines of svmlight have no label, though their first field could be `label:weight`.
    FirstFieldIsFeature { line: u64 },
    /// Some classes, such as `example`, are lists of others.
    SeveralLabels { example: String, rows: usize },
    /// The rarest class is spelled as its column's name.
    HeaderAsClass { class: String, rows: usize },
    /// Cells such as `value` could not be read, and count as missing.
    Unreadable { column: String, value: String, line: Option<u64>, rows: usize, expected: String },
    /// Bounds such as `value` were read as their numbers.
    Bounds { column: String, value: String, line: Option<u64>, rows: usize },
    /// Numbers such as `value` were read under the other decimal mark than the file's.
    OtherDecimalMark { column: String, value: String, line: Option<u64>, rows: usize },
    /// Numbers such as -999 were taken for missing values.
    MissingCodes { column: String, codes: Vec<String>, rows: usize },
    /// A column has dates, but too many other cells to be read as dates.
    PartlyDates { column: String, other: Option<String> },
    /// Other spellings, each with its number of rows, were read as `value`.
    Spellings { column: String, value: String, others: Vec<(String, usize)> },
    /// A class has too few rows to learn or to validate.
    RareClass { class: String, rows: usize },
    /// Votes that are spelled as `mark` were taken as abstentions.
    Abstentions { mark: String, votes: usize },
    /// Columns that are not features.
    LeftOut { reason: LeftOut, columns: Vec<String> },
    /// A column is used although it is sorted and never repeats, as identifiers are.
    Sorted { column: String },
    /// A column holds sentences, so its terms are the features.
    ReadAsText { column: String },
    /// Text is cut into runs of characters, since those suit it better than words.
    CutIntoCharacters { columns: Vec<String> },
    /// A column mixes numbers with other values, such as `example`, so each value is a level.
    ReadAsCategory { column: String, example: String },
    /// A column of numbers is named as codes are, or has codes such as `example`, so each value is a level.
    ReadAsCodes { column: String, example: Option<String> },
    /// A column of numbers, dates or booleans has missing values. They get the training mean and, if they are `marked`,
    /// a feature by which the model tells them apart.
    #[serde(rename = "gaps_filled")]
    MissingFilled { column: String, rows: usize, marked: bool },
    /// A category has missing values, which are a level of their own.
    #[serde(rename = "gaps_as_level")]
    MissingAsLevel { column: String, rows: usize },
    /// Scored rows hold levels that training never saw; `values` has the first few.
    UnseenLevels { column: String, values: Vec<String>, rows: usize },
    /// Scored svmlight values have an index outside the model's.
    UnseenIndices { values: usize },
}

impl Diagnostic {
    /// Whether cells lost their value on a guess, which deserves more than a note in passing.
    pub fn loses_values(&self) -> bool {
        matches!(
            self,
            Self::Unreadable { .. }
                | Self::MissingCodes { .. }
                | Self::PartlyDates { .. }
                | Self::LeftOut { reason: LeftOut::Nested, .. }
        )
    }

    /// The settings that would change the decision, as alternatives.
    pub fn remedies(&self) -> &'static [Remedy] {
        match self {
            Self::LabelChosen { .. } => &[Remedy::Label],
            Self::Unlabelled { marks, .. } if !marks.is_empty() => &[Remedy::ExactSpelling],
            Self::Spellings { .. } | Self::Abstentions { .. } => &[Remedy::ExactSpelling],
            Self::LeftOut { reason: LeftOut::Identifier, .. } | Self::ReadAsCodes { .. } => {
                &[Remedy::Use]
            }
            Self::Sorted { .. } => &[Remedy::Ignore],
            Self::MissingCodes { .. } => &[Remedy::Use],
            Self::SheetChosen { .. } => &[Remedy::Sheet],
            Self::HeaderRows { .. } => &[Remedy::Header],
            Self::HeaderAsClass { .. } => &[Remedy::Missing],
            _ => &[],
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::LabelChosen { column } => {
                format!("took {} as the label", quote(column))
            }
            Self::Unlabelled { rows, marks } if marks.is_empty() => {
                format!("left out {} with no label", count(*rows, "row"))
            }
            Self::Unlabelled { rows, marks } => format!(
                "left out {} with no label, taking {} to mean none",
                count(*rows, "row"),
                list(marks)
            ),
            Self::RepeatedHeader { rows } => {
                format!("left out {} of the header", count(*rows, "repeat"))
            }
            Self::TotalRow { line } => format!("left out the row of totals on line {line}"),
            Self::Spellings { column, value, others } => format!(
                "in {}, read {} as {}",
                quote(column),
                shorten(others, |(other, rows)| format!(
                    "{} ({})",
                    quote(other),
                    count(*rows, "row")
                )),
                quote(value)
            ),
            Self::Footer { line } => format!("left out the remarks from line {line} on"),
            Self::EmptyRows { rows } => {
                format!("left out {} at the end", count(*rows, "empty row"))
            }
            Self::HeaderRows { first, last } => {
                format!("read lines {first} to {last} as the header")
            }
            Self::RepeatedNames { columns } => {
                format!(
                    "some columns share a name, so the later ones are now called {}",
                    list(columns)
                )
            }
            Self::SheetChosen { sheet, others } => {
                format!("read the sheet {}, and not {}", quote(sheet), list(others))
            }
            Self::FirstFieldIsFeature { line } => format!(
                "line {line} has no plain label, so its first field was read as a feature, and not as label:weight"
            ),
            Self::SeveralLabels { example, rows } => format!(
                "found several labels in one cell in {}, such as {}; each combination is a class of its own, so keep one label in each row if that is not meant",
                count(*rows, "row"),
                quote(example)
            ),
            Self::HeaderAsClass { class, rows } => format!(
                "class {} ({}) is spelled as its column's name, and may be a stray header",
                quote(class),
                count(*rows, "row")
            ),
            Self::Unreadable { column, value, line, rows, expected } => format!(
                "{} is not {expected}, so it was read as a missing value",
                cells(column, value, *line, *rows)
            ),
            Self::Bounds { column, value, line, rows } => format!(
                "{} gives only a limit, which was taken as the value",
                cells(column, value, *line, *rows)
            ),
            Self::OtherDecimalMark { column, value, line, rows } => format!(
                "{} has another decimal mark than the rest of the file, and was read as a decimal",
                cells(column, value, *line, *rows)
            ),
            Self::MissingCodes { column, codes, rows } => format!(
                "in {}, took {} ({}) to mean a missing value, as it lies far from all other values",
                quote(column),
                codes.join(" and "),
                count(*rows, "row")
            ),
            Self::PartlyDates { column, other } => format!(
                "{} was not read as dates, since too many of its cells are not dates{}; write them all like 2024-01-31",
                quote(column),
                other.as_ref().map_or(String::new(), |other| format!(", such as {}", quote(other)))
            ),
            Self::LeftOut { reason: LeftOut::Nested, columns } => {
                format!("left out as records or lists of unequal length: {}", list(columns))
            }
            Self::LeftOut { reason: LeftOut::Consensus, columns } => {
                format!(
                    "left out as results of a consensus, which give the label away: {}",
                    list(columns)
                )
            }
            Self::Abstentions { mark, votes } => {
                format!("read {} as an abstention in {}", quote(mark), count(*votes, "cell"))
            }
            Self::RareClass { class, rows } => {
                format!(
                    "class {} has only {}, too few to learn it well",
                    quote(class),
                    count(*rows, "row")
                )
            }
            Self::LeftOut { reason: LeftOut::Identifier, columns } => {
                format!("left out as identifiers: {}", list(columns))
            }
            Self::LeftOut { reason: LeftOut::Constant, columns } => {
                format!("left out as constant: {}", list(columns))
            }
            Self::Sorted { column } => {
                format!(
                    "{} is used, but may be an identifier: it is sorted and never repeats",
                    quote(column)
                )
            }
            Self::ReadAsText { column } => {
                format!("read {} as text", quote(column))
            }
            Self::CutIntoCharacters { columns } => format!(
                "read {} as short runs of characters, which suit it better than whole words",
                list(columns)
            ),
            Self::ReadAsCategory { column, example } => {
                format!(
                    "read {} as a category, since it has {} among its numbers",
                    quote(column),
                    quote(example)
                )
            }
            Self::ReadAsCodes { column, example: Some(code) } => format!(
                "read {} as a category, since it holds codes such as {}",
                quote(column),
                quote(code)
            ),
            Self::ReadAsCodes { column, example: None } => {
                format!("read {} as a category, since it is named like a code", quote(column))
            }
            Self::MissingFilled { column, rows, marked: false } => format!(
                "{} has {}, for which the model uses the training mean",
                quote(column),
                count(*rows, "missing value")
            ),
            Self::MissingFilled { column, rows, marked: true }
            | Self::MissingAsLevel { column, rows } => format!(
                "{} has {}, which the model treats as a separate case",
                quote(column),
                count(*rows, "missing value")
            ),
            Self::UnseenLevels { column, values, rows } => format!(
                "{} has values that training never saw in {}, so they match none of its categories: {}",
                quote(column),
                count(*rows, "row"),
                list(values)
            ),
            Self::UnseenIndices { values } => {
                format!("ignored {} whose index training never saw", count(*values, "value"))
            }
        };
        f.write_str(&text)
    }
}

/// The first of some odd cells, as the subject of a sentence.
fn cells(column: &str, value: &str, line: Option<u64>, rows: usize) -> String {
    let place = line.map_or(String::new(), |line| format!(" on line {line}"));
    let more = if rows > 1 {
        format!(" (the first of {})", count(rows, "such cell"))
    } else {
        String::new()
    };
    format!("in {}, {}{place}{more}", quote(column), quote(value))
}
