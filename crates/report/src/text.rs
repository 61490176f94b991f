//! Plain text, and numbers as people read them.

/// One line of text, free of the characters that XML forbids or that reorder their neighbours.
pub(crate) fn plain(text: impl AsRef<str>) -> String {
    let visible = |c: char| match c {
        '\t' | '\n' | '\r' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if c.is_control() => '\u{fffd}',
        _ => c,
    };
    text.as_ref().trim().chars().map(visible).collect()
}

/// At most `limit` characters of a text, the last of them `…` if it was cut.
pub fn shortened(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).take(limit).collect()
}

/// A fraction as a percentage: `percent(0.8538, 1)` is `85.4%`.
pub fn percent(fraction: f64, decimals: usize) -> String {
    format!("{:.decimals$}%", 100.0 * fraction)
}

/// A count with its digits grouped: `11,500`.
pub fn thousands(count: usize) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    let groups: Vec<String> = digits.rchunks(3).rev().map(String::from_iter).collect();
    groups.join(",")
}

/// A number rounded to `digits` significant digits, without trailing zeros.
///
/// ```
/// assert_eq!(report::significant(-0.012345, 3), "-0.0123");
/// assert_eq!(report::significant(2.5e-7, 3), "2.5e-7");
/// assert_eq!(report::significant(f64::INFINITY, 3), "∞");
/// ```
pub fn significant(value: f64, digits: usize) -> String {
    let decimals = digits.clamp(1, 17) - 1;
    let rounded = format!("{value:.decimals$e}").parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}").replace("inf", "∞")
    }
}
