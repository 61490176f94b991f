//! Which features each column of a table became.

use std::ops::Range;

use datasets::Encoding;
use datasets::encoding::{Column, Inputs};

/// Each column that is used, with its features. There are none unless the input is a table.
pub(crate) fn columns_of(encoding: &Encoding) -> impl Iterator<Item = (&Column, Range<usize>)> {
    let columns = match encoding.inputs() {
        Inputs::Table { columns, .. } => &columns[..],
        Inputs::Indices(_) => &[],
    };
    columns.iter().scan(0, |end, column| {
        let start = *end;
        *end += column.rule.features();
        Some((column, start..*end))
    })
}
