//! Keeps the cells of a CSV file text when a spreadsheet opens it.

use std::borrow::Cow;

/// The cell, behind an apostrophe if a spreadsheet would run it as a formula.
///
/// ```
/// assert_eq!(["=A1", "-1.5"].map(alphaloss::spreadsheet_safe), ["'=A1", "-1.5"]);
/// ```
pub fn spreadsheet_safe(cell: &str) -> Cow<'_, str> {
    if is_formula(cell) { format!("'{cell}").into() } else { cell.into() }
}

/// A signed number, or a sign alone, is only read.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    match text.strip_prefix(['+', '-']) {
        Some(rest) => {
            let digits = rest
                .trim_end_matches('%')
                .bytes()
                .all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
            !digits && !text.parse().is_ok_and(f64::is_finite)
        }
        None => text.starts_with(['=', '@']),
    }
}
