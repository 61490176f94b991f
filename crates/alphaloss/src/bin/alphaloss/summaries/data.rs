//! What was read.

use std::collections::HashMap;
use std::mem::discriminant;

use datasets::{Dataset, Diagnostic, Encoding, Target};
use report::thousands;
use serde_json::{Value, json};

use super::{LISTED, Section, brief, count, first_few};
use crate::reading_advice::told;

/// Whether a note belongs in the summary, under what was left out, rather than on standard error.
pub fn is_omission(note: &Diagnostic) -> bool {
    matches!(
        note,
        Diagnostic::LeftOut { .. }
            | Diagnostic::Unlabelled { .. }
            | Diagnostic::TotalRow { .. }
            | Diagnostic::Footer { .. }
            | Diagnostic::RepeatedHeader { .. }
    )
}

/// The first few notes of each kind, since a wide table may have one for every column.
pub fn notes<'a>(notes: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<String> {
    let mut notes = Vec::from_iter(notes);
    let missing = Vec::from_iter(notes.iter().copied().filter_map(separate_case));
    let together = (missing.len() > 1).then(|| {
        notes.retain(|note| separate_case(note).is_none());
        let columns = first_few(missing.into_iter()).join(", ");
        format!("the model treats missing values as a separate case in {columns}")
    });
    let mut seen = HashMap::new();
    let (shown, rest): (Vec<&Diagnostic>, Vec<&Diagnostic>) =
        notes.into_iter().partition(|&note| {
            *seen.entry(discriminant(note)).and_modify(|seen| *seen += 1).or_insert(1) <= LISTED
        });
    let more = (!rest.is_empty()).then(|| format!("and {} more like these", thousands(rest.len())));
    shown.into_iter().map(told).chain(more).chain(together).collect()
}

/// The column and its count, if the note is of missing values that the model has learnt from.
fn separate_case(note: &Diagnostic) -> Option<String> {
    match note {
        Diagnostic::MissingFilled { column, rows, marked: true }
        | Diagnostic::MissingAsLevel { column, rows } => {
            Some(format!("{:?} ({})", brief(column), count(*rows, "row")))
        }
        _ => None,
    }
}

pub fn sections(file: &str, data: &Dataset) -> Vec<Section> {
    let (rows, features) = data.rows.matrix.dim();
    let size = format!("{}, {}", count(rows, "row"), count(features, "feature"));
    let omissions = data.diagnostics.iter().filter(|note| is_omission(note)).map(told);
    vec![
        Section::new("Data", [format!("{file} ({})", data.layout), size]),
        Section::new("Label", [label(&data.encoding, Some(&class_rows(data)))]),
        Section::new(
            "Left out",
            omissions.map(|note| note.trim_start_matches("left out ").to_owned()),
        ),
    ]
}

fn label_name(encoding: &Encoding) -> String {
    brief(encoding.label().map_or("label", |label| &label.name))
}

/// The label's name and classes, with their `rows` if those are known.
pub fn label(encoding: &Encoding, rows: Option<&[usize]>) -> String {
    let (name, classes) = (label_name(encoding), encoding.classes());
    let listed = classes.iter().enumerate().map(|(id, class)| match rows {
        Some(rows) => format!("{} ({})", brief(class), thousands(rows[id])),
        None => brief(class),
    });
    let listed = first_few(listed).join(", ");
    match classes {
        [] => format!("{name}, a number"),
        [_, positive] => format!("{name}: {listed}; the positive class is {}", brief(positive)),
        _ => format!("{name}: {listed}"),
    }
}

pub fn json(file: &str, data: &Dataset) -> Value {
    json!({
        "file": file,
        "layout": data.layout,
        "rows": data.rows.matrix.dim().0,
        "class_rows": class_rows(data),
        "matrix_bytes": data.rows.matrix.bytes(),
    })
}

/// Each note's fields, and its sentence.
pub fn notes_json(notes: &[Diagnostic]) -> Value {
    let with_message = |note: &Diagnostic| {
        let mut fields = json!(note);
        fields["message"] = told(note).into();
        fields
    };
    notes.iter().map(with_message).collect()
}

fn class_rows(data: &Dataset) -> Vec<usize> {
    let mut rows = vec![0; data.encoding.classes().len()];
    if let Target::Classes(ids) = &data.rows.target {
        ids.iter().for_each(|&id| rows[id as usize] += 1);
    }
    rows
}
