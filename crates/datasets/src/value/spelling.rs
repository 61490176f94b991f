//! Missing values, booleans, and spellings that mean the same.

use unicode_normalization::UnicodeNormalization;

use super::number::{self, Decimal};
use super::unicode::normalise;

/// What programs write for a missing value. Letter case counts, so that `Na` and `Nan` stay names.
pub const MISSING_MARKS: [&str; 17] = [
    "", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "?", "<NA>", "NaT", "\\N", "#N/A",
    "#DIV/0!", "#VALUE!", "#NUM!", "#REF!",
];

/// Further gaps in a column of numbers, booleans or dates, where both lists match in any letter case.
const MISSING_AMONG_NUMBERS: [&str; 14] = [
    "none", "nil", "missing", "unknown", "n.a.", "-nan", "-", "--", "\u{2013}", "\u{2014}", ".",
    "(blank)", "#NAME?", "#NULL!",
];

pub fn is_missing(text: &str, exact: bool) -> bool {
    if exact { text.is_empty() } else { MISSING_MARKS.contains(&text) }
}

pub fn is_missing_among_numbers(text: &str) -> bool {
    !text.starts_with(|c: char| c.is_ascii_digit())
        && [&MISSING_MARKS[..], &MISSING_AMONG_NUMBERS]
            .iter()
            .any(|gaps| gaps.iter().any(|gap| gap.eq_ignore_ascii_case(text)))
}

pub fn boolean(text: &str) -> Option<bool> {
    [("false", false), ("true", true)]
        .into_iter()
        .find_map(|(word, value)| word.eq_ignore_ascii_case(text).then_some(value))
}

/// Any usual way to write true or false.
pub fn truth(text: &str) -> Option<bool> {
    let words = ["false", "true", "no", "yes", "n", "y", "f", "t", "0", "1"];
    words.iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| at % 2 == 1)
}

/// What all spellings of one class or level share. A gap's is empty.
pub fn key(text: &str, exact: bool, decimal: Decimal) -> String {
    if is_missing(text, exact) {
        return String::new();
    }
    let loose = if exact { text.into() } else { normalise(text) };
    let loose = loose
        .strip_suffix('.')
        .filter(|rest| !exact && rest.ends_with(char::is_alphanumeric))
        .unwrap_or(&loose);
    match number::plain(loose, decimal) {
        Some(value) => number::spell(value),
        None if exact => text.nfc().collect(),
        None if loose.contains("  ") => {
            loose.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
        }
        None => loose.to_lowercase(),
    }
}

/// What all spellings of one column name share: `Body Mass`, `body_mass` and `bodyMass`.
pub fn name_key(name: &str) -> String {
    normalise(name).to_lowercase().replace([' ', '_', '-'], "")
}
