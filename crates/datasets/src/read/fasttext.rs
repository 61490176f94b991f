//! fastText's lines: `__label__spam you have won`.

use super::blocks::{self, Blocks};
use super::lines::Lines;
use super::{Layout, Opened};
use crate::Format;
use crate::names::Names;
use crate::value::list;
use crate::value::spelling::name_key;

const PREFIX: &str = "__label__";
const COLUMNS: [&str; 2] = ["label", "text"];

/// Lines without labels count if they are `expected`, unless the first is a header with a column of text.
pub fn looks_like(head: &str, expected: bool) -> bool {
    let is_labelled = |line: &str| {
        line.split_whitespace().any(|word| word.starts_with(PREFIX) && !word.contains([',', ';']))
    };
    let lines = || blocks::lines(head).filter(|line| !line.trim().is_empty()).take(50);
    let names_text = |line: &str| {
        line.split([',', ';', '\t', '|']).any(|cell| name_key(cell.trim_matches('"')) == COLUMNS[1])
    };
    (expected || 2 * lines().filter(|line| is_labelled(line)).count() > lines().count())
        && !lines().next().is_some_and(names_text)
}

pub fn open(blocks: Blocks<'_>) -> Opened<'_> {
    // Among bare lines, an empty one is an empty text.
    let has_labels = looks_like(&String::from_utf8_lossy(blocks.head_bytes()), false);
    let parse = move |line: &str| {
        if has_labels && line.trim().is_empty() {
            return Ok(None);
        }
        let (labels, words): (Vec<_>, Vec<_>) =
            line.split_whitespace().partition(|word| word.starts_with(PREFIX));
        let mut labels: Vec<_> = labels.iter().map(|label| &label[PREFIX.len()..]).collect();
        labels.sort_unstable();
        Ok(Some(vec![(0, list::join(&labels)), (1, words.join(" "))]))
    };
    let source = Lines::new(blocks, COLUMNS.len(), parse);
    Opened {
        texts: vec![1],
        ..Opened::new(Names::given(COLUMNS), Layout::of(Some(Format::Fasttext)), source)
    }
}
