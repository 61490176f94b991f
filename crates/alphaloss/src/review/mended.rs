//! The data with its labels mended.

use std::borrow::Cow;

use super::rows::WrittenRows;
use crate::corrections::{class_ids, row_numbered};
use crate::{Error, Result, spreadsheet_safe};

/// A table keeps its rows and columns. Other data gives the number and label of each row.
pub(super) fn to_csv(
    rows: &WrittenRows,
    checked: &[Option<u32>],
    suggested: &[u32],
) -> Result<Vec<u8>> {
    let (data, labels) = (&rows.data, class_ids(&rows.data)?);
    let separator = data.layout.separator.filter(|found| [';', '\t'].contains(found));
    let mut csv =
        csv::WriterBuilder::new().delimiter(separator.unwrap_or(',') as u8).from_writer(Vec::new());
    let failed = |source| Error::Io { path: "the mended data".into(), source };
    let mut write = |number: &str, mut cells: Vec<&str>, label: Option<&str>, source: &str| {
        let mut cells: Vec<Cow<str>> = cells.drain(..).map(spreadsheet_safe).collect();
        if cells.is_empty() {
            cells.push(number.into());
        }
        match (rows.label_place(), label.map(spreadsheet_safe)) {
            (Some(place), Some(label)) => cells[place] = label,
            (Some(_), None) => {}
            (None, label) => cells.push(label.unwrap_or_default()),
        }
        let cells = cells.iter().map(|cell| &**cell).chain([source]);
        csv.write_record(cells).map_err(|error| failed(error.into()))
    };

    let label_name = rows.label_place().is_none().then_some("label");
    let mut source_name = String::from("label_source");
    while rows.names().any(|name| name == source_name) {
        source_name.push('_');
    }
    write("row", rows.names().collect(), label_name, &source_name)?;
    let numbers = (0..labels.len()).map(|row| data.rows.origins.data_row(row));
    let mut numbers: Vec<u64> = numbers.chain(data.unlabelled.data_rows.iter().copied()).collect();
    numbers.sort_unstable();
    for number in numbers {
        let (class, source) = match row_numbered(data, number as f64) {
            None => (None, ""),
            Some(row) if checked[row].is_some() => (checked[row], "checked"),
            Some(row) if suggested[row] != labels[row] => (Some(suggested[row]), "inferred"),
            Some(row) => (Some(labels[row]), "given"),
        };
        let label = class.map(|class| &*data.encoding.classes()[class as usize]);
        write(&number.to_string(), rows.cells(number).collect(), label, source)?;
    }
    csv.into_inner().map_err(|error| failed(error.into_error()))
}
