//! Numbers, as programs and people write them.

use super::digits::prefix;
use super::spelling::normalise;
use crate::Decimal;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '¢'];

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

/// The value of a text that is one bare number.
pub fn plain(text: &str, decimal: Decimal) -> Option<f64> {
    prefix(text.as_bytes(), decimal.mark())
        .and_then(|(value, length)| (length == text.len()).then_some(value))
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
    unit.strip_prefix(CURRENCIES) == Some("")
}

/// Reads thousands marks, accountants' negatives, currencies and units too.
pub fn written(text: &str, decimal: Option<Decimal>) -> Written {
    let unsigned = text.trim_start_matches(['-', '+']);
    if unsigned.eq_ignore_ascii_case("inf") || unsigned.eq_ignore_ascii_case("infinity") {
        return Written::Value(f64::INFINITY, String::new());
    }
    if text.len() > 400 || text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return Written::NotANumber;
    }
    let text = normalise(text);
    let Some((sign, digits, unit)) = take_apart(text.trim()) else {
        return Written::NotANumber;
    };
    let mark = decimal.unwrap_or_default();
    let value = match (ungroup(digits, mark), ungroup(digits, mark.other())) {
        (None, None) => return Written::NotANumber,
        (Some(value), _) if decimal.is_some() => value,
        (Some(value), None) | (None, Some(value)) if decimal.is_none() => value,
        (Some(value), Some(other)) if value == other => value,
        _ => return Written::UnclearMark,
    };
    Written::Value(sign * value, unit.to_owned())
}

/// The sign, the digits with their marks and exponent, and the unit.
fn take_apart(text: &str) -> Option<(f64, &str, &str)> {
    let negated = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .or_else(|| text.strip_suffix('-'));
    let (before, rest) = {
        let text = negated.unwrap_or(text);
        text.split_at(text.find(|c: char| c.is_ascii_digit() || c == '.' || c == ',')?)
    };
    let (digits, after) = rest.split_at(rest.rfind(|c: char| c.is_ascii_digit())? + 1);
    let (currency, after) = (before.trim_matches(['-', '+', ' ']), after.trim_start());
    let signs = before.matches(['-', '+']).count() + usize::from(negated.is_some());
    let is_unit =
        after.len() <= 12 && after.chars().all(|c| c.is_alphabetic() || "%°/".contains(c));
    let unit = match currency {
        "" if is_unit || is_currency(after) => after,
        _ if is_currency(currency) && after.is_empty() => currency,
        _ => return None,
    };
    (signs <= 1).then_some((
        if negated.is_some() || before.contains('-') { -1.0 } else { 1.0 },
        digits,
        unit,
    ))
}

/// The value of unsigned digits whose thousands, if marked, are marked in the right places.
fn ungroup(digits: &str, decimal: Decimal) -> Option<f64> {
    let (mark, thousands) = (char::from(decimal.mark()), char::from(decimal.other().mark()));
    let (whole, rest) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    if rest.contains(thousands)
        || !whole.chars().all(|c| c.is_ascii_digit() || [thousands, ' ', '\''].contains(&c))
    {
        return None;
    }
    let groups: Vec<_> = whole.split([thousands, ' ', '\'']).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // India groups by two above the first thousand.
        let regular = middle
            .iter()
            .all(|group| group.len() == 3 || (group.len() == 2 && whole.contains(',')));
        if !(regular
            && (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && last.len() == 3)
        {
            return None;
        }
    }
    fast_float2::parse(groups.concat() + &rest.replace(mark, ".")).ok()
}
