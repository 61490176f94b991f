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
    /// Other spellings, each with its number of rows, were read as `value`.
    Spellings { column: String, value: String, others: Vec<(String, usize)> },
    /// A class has too few rows to learn or to validate.
    RareClass { class: String, rows: usize },
    /// Columns that are not features.
    LeftOut { reason: LeftOut, columns: Vec<String> },
    /// A column is used although it is sorted and never repeats, as identifiers are.
    Sorted { column: String },
    /// A column holds sentences, so its words are the features.
    ReadAsText { column: String },
    /// A column mixes numbers with other values, such as `example`, so each value is a level.
    ReadAsCategory { column: String, example: String },
    /// A column of whole numbers is named as codes are, so each value is a level.
    ReadAsCodes { column: String },
    /// A column of numbers, dates or booleans has gaps, which were given the training mean.
    #[serde(rename = "gaps_filled")]
    MissingFilled { column: String, rows: usize },
    /// A category has gaps, which are a level of their own.
    #[serde(rename = "gaps_as_level")]
    MissingAsLevel { column: String, rows: usize },
    /// Scored rows hold levels that training never saw; `values` has the first few.
    UnseenLevels { column: String, values: Vec<String>, rows: usize },
    /// Scored svmlight values have an index outside the model's.
    UnseenIndices { values: usize },
}

impl Diagnostic {
    /// The settings that would change the decision, as alternatives.
    pub fn remedies(&self) -> &'static [Remedy] {
        match self {
            Self::LabelChosen { .. } => &[Remedy::Label],
            Self::Unlabelled { marks, .. } if !marks.is_empty() => &[Remedy::ExactSpelling],
            Self::Spellings { .. } => &[Remedy::ExactSpelling],
            Self::LeftOut { reason: LeftOut::Identifier, .. } | Self::ReadAsCodes { .. } => {
                &[Remedy::Use]
            }
            Self::Sorted { .. } => &[Remedy::Ignore],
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
                "left out {} with no label, counting {} as none",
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
                format!("left out as constant (weight 0): {}", list(columns))
            }
            Self::Sorted { column } => {
                format!("{} is sorted and never repeats, as an identifier would be", quote(column))
            }
            Self::ReadAsText { column } => {
                format!("read {} as text: its words are the features", quote(column))
            }
            Self::ReadAsCategory { column, example } => {
                format!(
                    "read {} as a category, since it has {} among its numbers",
                    quote(column),
                    quote(example)
                )
            }
            Self::ReadAsCodes { column } => {
                format!("read {} as a category, since it is named like a code", quote(column))
            }
            Self::MissingFilled { column, rows } => {
                format!(
                    "{} in {}: filled with the training mean",
                    count(*rows, "gap"),
                    quote(column)
                )
            }
            Self::MissingAsLevel { column, rows } => {
                format!("{} in {}: a level of their own", count(*rows, "gap"), quote(column))
            }
            Self::UnseenLevels { column, values, rows } => format!(
                "{} has values that training never saw in {}, scored as none of the known levels: {}",
                quote(column),
                count(*rows, "row"),
                list(values)
            ),
            Self::UnseenIndices { values } => {
                format!("ignored {} with an index beyond the model", count(*values, "value"))
            }
        };
        f.write_str(&text)
    }
}
