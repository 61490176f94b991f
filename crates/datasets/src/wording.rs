//! Counts, quotations and lists for messages.

/// The most items that a message lists.
pub const LISTED: usize = 12;

pub fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    (1..=(digits.len() - 1) / 3).for_each(|group| digits.insert(digits.len() + 1 - 4 * group, ','));
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A user's text in quotes, cut short and with control characters escaped.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

pub fn list(texts: &[String]) -> String {
    shorten(texts, |text| quote(text))
}

pub fn shorten<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    let shown = items.iter().take(LISTED).map(show).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(LISTED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
