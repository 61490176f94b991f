//! Numbers, as programs and people write them.

use serde::{Deserialize, Serialize};

use super::unicode::normalise;

/// Up to this many digits, a double holds every whole number.
pub const EXACT_DIGITS: usize = 15;
/// The most bytes of a number with marks or a unit.
const LONGEST: usize = 400;
const CURRENCY_SIGNS: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '¢'];
const CURRENCY_WORDS: [&str; 14] =
    ["USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "US$", "R$", "kr", "Rs", "zł"];

/// A decimal mark. The other of the two may group thousands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// `1,234.5`
    #[default]
    #[serde(alias = ".")]
    Point,
    /// `1.234,5`
    #[serde(alias = ",")]
    Comma,
}

impl Decimal {
    pub(crate) fn mark(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

#[inline]
fn float(bytes: &[u8], decimal: Decimal) -> Option<f64> {
    if decimal == Decimal::Point {
        return fast_float2::parse(bytes).ok();
    }
    let swapped = bytes.iter().map(|&byte| match byte {
        b',' => b'.',
        b'.' => b',',
        other => other,
    });
    fast_float2::parse(swapped.collect::<Vec<_>>()).ok()
}

/// The value of a text that is one bare, finite number.
///
/// Whole numbers too long for a double are declined, so that two long codes never become one.
#[inline]
pub fn plain(text: &str, decimal: Decimal) -> Option<f64> {
    let bytes = text.as_bytes();
    let first = bytes.first().filter(|first| matches!(first, b'+'..=b'9'))?;
    let digits = &bytes[usize::from(matches!(first, b'-' | b'+'))..];
    let is_code = digits.len() > EXACT_DIGITS && digits.iter().all(u8::is_ascii_digit);
    float(bytes, decimal).filter(|value| value.is_finite() && !is_code)
}

/// Whether the text is a whole number with leading zeros, as codes of a fixed width are.
#[inline]
pub fn is_padded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', rest @ ..] if !rest.is_empty() && rest.iter().all(u8::is_ascii_digit))
}

/// What follows the sign in a bound or estimate such as `<0.5`, `>= 100` or `~3`.
pub fn after_bound(text: &str) -> Option<&str> {
    Some(text.strip_prefix(['<', '>', '≤', '≥', '~', '≈'])?.trim_start_matches(['=', ' ']))
}

/// The shortest text that reads back as `value`; empty for NaN.
pub fn spell(value: f64) -> String {
    // Adding zero turns -0 into 0.
    if value.is_nan() { String::new() } else { (value + 0.0).to_string() }
}

/// A number as a person wrote it.
#[derive(Debug, PartialEq)]
pub enum Written {
    /// A value, which may be infinite, and its unit or currency, which may be empty.
    Value(f64, String),
    /// A number under another decimal mark than the file's, or one that depends on a mark that is not known.
    UnclearMark,
    NotANumber,
}

pub fn is_currency(unit: &str) -> bool {
    unit.strip_prefix(CURRENCY_SIGNS) == Some("") || CURRENCY_WORDS.contains(&unit)
}

/// Whether a unit has letters, and so could instead be part of a name such as `1st`.
pub fn is_lettered(unit: &str) -> bool {
    unit.starts_with(char::is_alphabetic) && !is_currency(unit)
}

/// Reads thousands marks, accountants' negatives, currencies and units too.
pub fn written(text: &str, decimal: Option<Decimal>) -> Written {
    let unsigned = text.trim_start_matches(['-', '+']);
    if unsigned.eq_ignore_ascii_case("inf") || unsigned.eq_ignore_ascii_case("infinity") {
        return Written::Value(f64::INFINITY, "".into());
    }
    // `AUD 12` is an amount, but `AUD12` is a code.
    let opens_with = |word: &&str| {
        text.strip_prefix(word)
            .is_some_and(|rest| word.ends_with('$') || rest.starts_with(char::is_whitespace))
    };
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !CURRENCY_WORDS.iter().any(opens_with);
    if is_word || text.len() > LONGEST {
        return Written::NotANumber;
    }
    let normal = normalise(text);
    let Some((sign, digits, unit)) = take_apart(normal.trim()) else {
        return Written::NotANumber;
    };
    let mark = decimal.unwrap_or_default();
    let value = ungroup(digits, mark);
    let settled = value.is_some() && decimal.is_some();
    let value = match (value, if settled { None } else { ungroup(digits, mark.other()) }) {
        (None, None) => return Written::NotANumber,
        (Some(value), None) => value,
        (None, Some(other)) if decimal.is_none() => other,
        (Some(value), Some(other)) if value == other => value,
        _ => return Written::UnclearMark,
    };
    Written::Value(sign * value, unit.to_owned())
}

/// The sign, the digits with their marks and exponent, and the unit.
fn take_apart(text: &str) -> Option<(f64, &str, &str)> {
    // Spreadsheets' accounting formats write zero as a dash, and may put the currency outside the brackets.
    let beside_dash = text.strip_suffix('-').or_else(|| text.strip_prefix('-')).map(str::trim);
    if let Some(currency) = beside_dash.filter(|rest| is_currency(rest)) {
        return Some((1.0, "0", currency));
    }
    let (before, rest) =
        text.split_at(text.find(|c: char| c.is_ascii_digit() || c == '.' || c == ',')?);
    let (digits, after) = rest.split_at(rest.rfind(|c: char| c.is_ascii_digit())? + 1);
    let bracketed = before.contains('(') && after.contains(')');
    let negated = bracketed || after.ends_with('-');
    let (currency, after) = match bracketed {
        true => (before.trim_matches(['(', ' ']), after.trim_matches([')', ' '])),
        false => {
            (before.trim_matches(['-', '+', ' ']), after.strip_suffix('-').unwrap_or(after).trim())
        }
    };
    let signs = before.matches(['-', '+']).count() + usize::from(negated);
    let is_unit =
        after.len() <= 12 && after.chars().all(|c| c.is_alphabetic() || "%°/".contains(c));
    let unit = match currency {
        "" if is_unit || is_currency(after) => after,
        _ if is_currency(currency) && after.is_empty() => currency,
        _ => return None,
    };
    (signs <= 1).then_some((if negated || before.contains('-') { -1.0 } else { 1.0 }, digits, unit))
}

/// The value of unsigned digits whose thousands, if marked, are marked in the right places.
fn ungroup(digits: &str, decimal: Decimal) -> Option<f64> {
    let (digits, thousands) = (digits.as_bytes(), decimal.other().mark());
    let is_space = |byte: &u8| [thousands, b' ', b'\''].contains(byte);
    let end = digits.iter().position(|byte| !byte.is_ascii_digit() && !is_space(byte));
    let (whole, rest) = digits.split_at(end.unwrap_or(digits.len()));
    if rest.first().is_some_and(|&byte| ![decimal.mark(), b'e', b'E'].contains(&byte)) {
        return None;
    }
    let mut groups = whole.split(is_space);
    if let (Some(first), Some(last)) = (groups.next(), groups.next_back()) {
        // India groups by two above the first thousand.
        let regular =
            groups.all(|group| group.len() == 3 || (group.len() == 2 && whole.contains(&b',')));
        if !(regular && (1..=3).contains(&first.len()) && first[0] != b'0' && last.len() == 3) {
            return None;
        }
    }
    let mut bare = Vec::with_capacity(digits.len());
    bare.extend(whole.iter().filter(|byte| !is_space(byte)).chain(rest));
    float(&bare, decimal)
}
