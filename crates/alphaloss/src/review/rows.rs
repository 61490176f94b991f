//! The rows as they are written, in the form that a reader can best judge.

use std::borrow::Cow;
use std::hash::Hasher;
use std::sync::Arc;

use datasets::encoding::{Inputs, Rule};
use datasets::{Dataset, Format, Input, KeptColumn};
use serde::Serialize;
use twox_hash::XxHash64;

use crate::corrections::class_ids;
use crate::{Result, features};

/// The characters of a row that the list of answers shows.
const EXCERPT: usize = 80;

pub(super) struct WrittenRows {
    pub data: Arc<Dataset>,
    pub file: String,
    /// The number of each batch's first data row, and its columns. Empty unless the data is a table.
    batches: Vec<(u64, Vec<KeptColumn>)>,
}

/// What the page shows of a row's content.
#[derive(Serialize)]
pub(super) struct Content<'a> {
    fields: Vec<Field<'a>>,
    picture: Option<Picture>,
}

#[derive(Serialize)]
struct Field<'a> {
    name: Cow<'a, str>,
    value: Cow<'a, str>,
    is_text: bool,
    drove_doubt: bool,
    /// The terms of a text that did.
    terms: Vec<&'a str>,
}

#[derive(Serialize)]
struct Picture {
    height: usize,
    width: usize,
    pixels: Vec<f64>,
}

impl WrittenRows {
    pub fn read(data: Arc<Dataset>, input: Input<'_>, reading: &datasets::Options) -> Result<Self> {
        let mut batches = Vec::new();
        if !matches!(data.layout.format, Some(Format::Svmlight | Format::Idx | Format::Npy)) {
            let reading = datasets::Options { keep: vec!["*".into()], ..reading.clone() };
            for batch in data.encoding.batches(input, &reading)? {
                let batch = batch?;
                if batch.matrix.dim().0 > 0 {
                    batches.push((batch.origins.data_row(0), batch.kept));
                }
            }
        }
        Ok(Self { data, file: input.name(), batches })
    }

    /// The column names of a table.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.batches.iter().take(1).flat_map(|(_, columns)| columns).map(|column| &*column.name)
    }

    /// The place of the label among a table's columns, unless it has a file of its own.
    pub fn label_place(&self) -> Option<usize> {
        let label = self.data.encoding.label().filter(|_| !self.batches.is_empty())?;
        Some(label.position - 1)
    }

    /// The cells of the data row with this number.
    pub fn cells(&self, number: u64) -> impl Iterator<Item = &str> {
        let before = &self.batches[..self.batches.partition_point(|batch| batch.0 <= number)];
        before.last().into_iter().flat_map(move |(first, columns)| {
            columns.iter().map(move |column| column.get((number - first) as usize))
        })
    }

    /// Depends on the labelled rows alone, and not on the file's format or on the columns in use.
    pub fn fingerprint(&self) -> Result<String> {
        let (mut hash, x) = (XxHash64::with_seed(0), features(&self.data.rows.matrix)?);
        for (row, &label) in class_ids(&self.data)?.iter().enumerate() {
            let number = self.data.rows.origins.data_row(row);
            let label = &*self.data.encoding.classes()[label as usize];
            hash.write(&number.to_le_bytes());
            for cell in self.cells(number).chain([label]) {
                hash.write(cell.as_bytes());
                hash.write(&[0xff]);
            }
            if self.batches.is_empty() {
                x.for_each_in_row(row, |feature, value| {
                    if value != 0.0 {
                        hash.write(&(feature as u64).to_le_bytes());
                        hash.write(&value.to_le_bytes());
                    }
                });
            }
        }
        // The letter stops a spreadsheet from reading it as a number.
        Ok(format!("x{:016x}", hash.finish()))
    }

    /// The content of a labelled row, with the `reasons` for doubting it marked.
    pub fn content<'a>(&'a self, row: usize, reasons: &'a [String]) -> Content<'a> {
        if !self.batches.is_empty() {
            return Content { fields: self.table_fields(row, reasons), picture: None };
        }
        let values = self.data.rows.matrix.select(&[row]).to_dense().into_iter();
        if let Some([height, width]) = self.data.encoding.image_shape() {
            let picture = Picture { height, width, pixels: values.collect() };
            return Content { fields: Vec::new(), picture: Some(picture) };
        }
        let fields = values.enumerate().filter(|&(_, value)| value != 0.0).map(|(at, value)| {
            Field::new(
                self.data.encoding.feature_name(at).into(),
                value.to_string().into(),
                reasons,
            )
        });
        Content { fields: fields.collect(), picture: None }
    }

    /// The start of a row's text, or else of its cells.
    pub fn excerpt(&self, row: usize) -> String {
        let mut fields = self.table_fields(row, &[]);
        fields.sort_by_key(|field| !field.is_text);
        let cells = fields.iter().flat_map(|field| ", ".chars().chain(field.value.chars()));
        let mut rest = cells.skip(2);
        let start: String = rest.by_ref().take(EXCERPT).collect();
        start + rest.next().map_or("", |_| "…")
    }

    fn table_fields<'a>(&'a self, row: usize, reasons: &'a [String]) -> Vec<Field<'a>> {
        let cells = self.names().zip(self.cells(self.data.rows.origins.data_row(row)));
        let mut fields: Vec<Field> =
            cells.map(|(name, value)| Field::new(name.into(), value.into(), reasons)).collect();
        if let Inputs::Table { columns, .. } = self.data.encoding.inputs() {
            for column in columns.iter().filter(|column| matches!(column.rule, Rule::Words(_))) {
                let Some(field) = fields.get_mut(column.position - 1) else { continue };
                let term =
                    |reason: &'a String| reason.strip_prefix(&column.name)?.strip_prefix(':');
                field.terms = reasons.iter().filter_map(term).collect();
                (field.is_text, field.drove_doubt) = (true, !field.terms.is_empty());
            }
        }
        self.label_place().map(|place| fields.remove(place));
        fields
    }
}

impl<'a> Field<'a> {
    fn new(name: Cow<'a, str>, value: Cow<'a, str>, reasons: &[String]) -> Self {
        let drove_doubt = reasons.iter().any(|reason| *reason == name);
        Self { name, value, is_text: false, drove_doubt, terms: Vec::new() }
    }
}
