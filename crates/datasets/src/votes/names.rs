//! The names of items and annotators.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::KeptColumn;
use crate::value::unicode::normalise;

/// An item or annotator, and the first row that names it.
pub(super) struct Item {
    pub name: String,
    pub row: usize,
}

/// The distinct names of a column, and each row's place among them unless its cell is a gap.
pub(super) fn number<'a>(
    column: &'a KeptColumn,
    key: impl Fn(&'a str) -> Cow<'a, str>,
) -> (Vec<Item>, Vec<Option<u32>>) {
    let (mut items, mut ids, mut known) = (Vec::new(), Vec::new(), HashMap::default());
    for run in column.cells.runs() {
        let mut of_code = vec![None; run.texts().len()];
        for code in (0..run.len()).map(|row| run.code(row)) {
            let (name, row) = (run.text(code), ids.len());
            let add = || {
                items.push(Item { name: name.to_owned(), row });
                items.len() as u32 - 1
            };
            let find = || (!name.is_empty()).then(|| *known.entry(key(name)).or_insert_with(add));
            ids.push(*of_code[code].get_or_insert_with(find));
        }
    }
    (items, ids)
}

/// A name in one Unicode form, and without the `.0` that a whole number gains in a column of floats.
pub(super) fn item_key(name: &str) -> Cow<'_, str> {
    let is_whole = |digits: &&str| digits.bytes().all(|byte| byte.is_ascii_digit());
    normalise(name.strip_suffix(".0").filter(is_whole).unwrap_or(name))
}
