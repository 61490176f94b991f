//! Lists in one cell.

/// Stands for a value that is more than a flat list, such as a map or a list of records.
pub const NESTED: &str = "[…]";

/// The numbers of `[1, 2.5, null]`, or of `[1. 2.5 nan]` as NumPy writes it. A gap is NaN.
pub fn numbers(text: &str) -> Option<Vec<f64>> {
    let inside = text.strip_prefix('[')?.strip_suffix(']')?;
    let items = inside.split(|c: char| c == ',' || c.is_ascii_whitespace());
    let number = |item: &str| match item {
        "null" | "None" => Some(f64::NAN),
        _ => fast_float2::parse(item).ok().filter(|value: &f64| !value.is_infinite()),
    };
    items.filter(|item| !item.is_empty()).map(number).collect()
}

/// The text that [`numbers`] reads back, or a gap if all are NaN.
pub fn spell(values: &[f64]) -> String {
    if values.iter().all(|value| value.is_nan()) { String::new() } else { format!("{values:?}") }
}

/// A list of words is its items side by side, so a list of one label is that label.
pub fn join(items: &[impl AsRef<str>]) -> String {
    items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ")
}
