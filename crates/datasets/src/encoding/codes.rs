//! Numbers that are no quantities: codes for things, and codes for "no answer".

use std::collections::BTreeMap;

use crate::table::Column;
use crate::value::number;

/// A code for "no answer" lies further from the real values than this many times their range.
const FAR: f64 = 2.0;

/// Whether a cell is padded (`007`), masked (`941xx`), suffixed (`12345-4471`, `250A`) or partly letters (`V57.1`).
pub fn looks_like_code(text: &str) -> bool {
    let is_mark = |c: char| c.is_ascii_uppercase() || "x*#".contains(c);
    let is_suffixed =
        || text.split_once('-').is_some_and(|(stem, suffix)| stem.len() >= 3 && !suffix.is_empty());
    number::is_padded(text)
        || (text.contains(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "*#.-_/".contains(c))
            && text.parse::<f64>().is_err()
            && (text.starts_with(char::is_alphabetic) || text.contains(is_mark) || is_suffixed()))
}

/// Whether a number is one that surveys and instruments write for a gap: 99, -999, 999.9, and beside them 98 or 888.
pub fn may_mean_missing(value: f64) -> bool {
    let digits = number::spell(value.abs()).replace('.', "");
    match digits.as_bytes() {
        [b'7'..=b'9'] => value < -1.0,
        [start @ .., last @ b'6'..=b'9'] if value.abs() > 10.0 => {
            start.iter().all(|&digit| digit == b'9') || start.iter().all(|digit| digit == last)
        }
        _ => false,
    }
}

/// The codes that recur, and lie far from all other values or below a scale that starts at 0. One must be all nines.
pub fn missing_codes(column: &Column) -> Vec<String> {
    let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
    let mut candidates = BTreeMap::<u64, usize>::new();
    for value in column.numbers() {
        if (lowest..=highest).contains(&value) {
            continue;
        } else if let Some(rows) = candidates.get_mut(&value.to_bits()) {
            *rows += 1;
        } else if may_mean_missing(value) {
            candidates.insert(value.to_bits(), 1);
        } else {
            (lowest, highest) = (lowest.min(value), highest.max(value));
        }
    }
    let reach = FAR * (highest - lowest);
    let stands_apart = |value: f64| {
        value < lowest - reach || value > highest + reach || (value < 0.0 && lowest >= 0.0)
    };
    let found: Vec<_> = (candidates.into_iter())
        .filter(|&(bits, _)| lowest < highest && stands_apart(f64::from_bits(bits)))
        .map(|(bits, rows)| (number::spell(f64::from_bits(bits)), rows))
        .collect();
    let is_proof =
        |(code, rows): &(String, usize)| *rows > 1 && code.chars().all(|c| "-9.".contains(c));
    if found.iter().any(is_proof) {
        found.into_iter().map(|(code, _)| code).collect()
    } else {
        Vec::new()
    }
}
