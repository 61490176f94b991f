//! Results in words, which the terminal and the reports share.

pub mod data;
pub mod decision;
pub mod labels;
pub mod measures;
pub mod model;
pub mod odds;
pub mod votes;
pub mod warnings;

use std::path::PathBuf;

use report::{shortened, thousands};

/// The most classes or columns that a summary names.
const LISTED: usize = 12;

/// A few lines of plain text on one subject. Without lines it is not shown.
pub struct Section {
    pub title: &'static str,
    pub lines: Vec<String>,
}

impl Section {
    pub fn new(title: &'static str, lines: impl IntoIterator<Item = String>) -> Self {
        Self { title, lines: lines.into_iter().collect() }
    }
}

pub fn saved<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Section {
    Section::new("Saved", paths.map(|path| path.display().to_string()))
}

/// `1 row`, `1,200 rows`, `2 queries`.
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", thousands(number)),
        (_, None) => format!("{} {noun}s", thousands(number)),
    }
}

/// A summed weight, which is a count of rows unless the rows have weights.
pub fn amount(weight: f64) -> String {
    if weight.fract() == 0.0 && weight < 1e15 {
        thousands(weight as usize)
    } else {
        report::significant(weight, 4)
    }
}

/// The first few items, and then how many more there are.
pub fn first_few(items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = items.len().saturating_sub(LISTED);
    items.take(LISTED).chain((more > 0).then(|| format!("and {} more", thousands(more)))).collect()
}

/// A user's text, cut to a length that keeps a summary readable.
pub fn brief(text: &str) -> String {
    shortened(text, 60)
}
