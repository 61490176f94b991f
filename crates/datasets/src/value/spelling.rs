//! Missing values, booleans, and spellings that mean the same.

use unicode_normalization::UnicodeNormalization;

use super::clock;
use super::date::{self, Reading};
use super::number::{self, Decimal, Written};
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
    } else if let Some(key) = typed_key(text) {
        return key;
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

/// Programs write a timestamp with more or fewer zeros, and a UUID with or without hyphens.
fn typed_key(text: &str) -> Option<String> {
    match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _, ..] => {
            let Reading::Days(days, _) = date::read(text, None) else { return None };
            Some(date::spell((days * date::MICROSECONDS_IN_DAY as f64).round() as i64))
        }
        uuid if uuid.len() == 36 && [8, 13, 18, 23].iter().all(|&at| uuid[at] == b'-') => {
            Some(text.replace('-', "").to_lowercase())
        }
        _ => None,
    }
}

/// Whether the text is a number, a date, a time or a boolean, as opposed to a name.
pub fn is_value(text: &str) -> bool {
    match number::written(number::after_bound(text).unwrap_or(text), None) {
        // `1st` and `2019 sales` are names.
        Written::Value(_, unit) if !unit.starts_with(char::is_alphabetic) => true,
        Written::UnclearMark => true,
        _ => {
            boolean(text).is_some()
                || date::read(text, None) != Reading::NotADate
                || (text.contains(':') && clock::span(text).is_some())
        }
    }
}

/// Further spellings of a missing value. A number matches by value, and a word in any letter case.
pub struct MissingCodes<'a> {
    words: &'a [String],
    numbers: Vec<f64>,
}

impl<'a> MissingCodes<'a> {
    pub fn new(codes: &'a [String]) -> Self {
        let numbers = codes.iter().filter_map(|code| number::plain(code, Decimal::Point));
        Self { words: codes, numbers: numbers.collect() }
    }

    pub fn has_number(&self, value: f64) -> bool {
        self.numbers.contains(&value)
    }

    pub fn has_text(&self, text: &str, decimal: Decimal) -> bool {
        self.words.iter().any(|word| word.eq_ignore_ascii_case(text))
            || number::plain(text, decimal).is_some_and(|value| self.has_number(value))
    }
}

/// What all spellings of one column name share: `Body Mass`, `body_mass` and `bodyMass`.
pub fn name_key(name: &str) -> String {
    normalise(name).to_lowercase().replace([' ', '_', '-'], "")
}
