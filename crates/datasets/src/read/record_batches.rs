//! Files that decode to Arrow's record batches: Parquet and Feather.

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType, FieldRef, Schema};
use rayon::prelude::*;

use super::frame::{batch_rows, push_rows};
use super::seekable::guarded;
use super::{Layout, Opened, Request, Source};
use crate::frame::Series;
use crate::names::Names;
use crate::table::Table;
use crate::{Error, Format, Result, limits};

/// A guess at the length of a list, for sizing batches: that of a small embedding.
const LIST_LENGTH: usize = 256;

pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send>;

pub trait Decoder: Send {
    const FORMAT: Format;
    const NAME: &'static str;

    /// Readers that together give these fields in order, in batches of equal length, best of `rows` rows.
    fn start(&self, fields: &[usize], rows: usize) -> Result<Vec<Batches>>;
}

/// A field that is no struct, and its place in each struct that holds it, from the schema down.
struct Leaf {
    name: String,
    path: Vec<usize>,
    field: FieldRef,
}

fn add_leaves(fields: &[FieldRef], parent: Option<&Leaf>, leaves: &mut Vec<Leaf>) {
    for (place, field) in fields.iter().enumerate() {
        let leaf = Leaf {
            name: parent
                .map_or(field.name().clone(), |parent| format!("{}.{}", parent.name, field.name())),
            path: parent.iter().flat_map(|parent| &parent.path).copied().chain([place]).collect(),
            field: field.clone(),
        };
        match field.data_type() {
            DataType::Struct(children) => add_leaves(children, Some(&leaf), leaves),
            _ => leaves.push(leaf),
        }
    }
}

/// `pandas` is that library's entry in the file's metadata.
pub fn open<D: Decoder + 'static>(
    decoder: D,
    schema: &Schema,
    pandas: Option<&str>,
) -> Result<Opened<'static>> {
    let mut leaves = Vec::new();
    add_leaves(schema.fields(), None, &mut leaves);
    limits::check("the number of columns", leaves.len(), limits::COLUMNS)?;
    let names = Names::given(leaves.iter().map(|leaf| &leaf.name));
    let is_declared =
        |&index: &usize| matches!(leaves[index].field.data_type(), DataType::Dictionary(..));
    let categories = (0..leaves.len()).filter(is_declared).collect();
    let row_labels = pandas.and_then(|pandas| pandas_index(pandas, &names)).unwrap_or_default();
    let source = RecordBatches { decoder, leaves, readers: None, arrays: Vec::new(), left: 0..0 };
    Ok(Opened { row_labels, categories, ..Opened::new(names, Layout::of(Some(D::FORMAT)), source) })
}

/// pandas stores a frame's index among its columns, and lists it in the metadata.
fn pandas_index(metadata: &str, names: &Names) -> Option<Vec<usize>> {
    let pandas: serde_json::Value = serde_json::from_str(metadata).ok()?;
    let listed = pandas.get("index_columns")?.as_array()?.iter();
    Some(listed.filter_map(|name| names.find(name.as_str()?).ok()?).collect())
}

struct RecordBatches<D> {
    decoder: D,
    leaves: Vec<Leaf>,
    readers: Option<Vec<Batches>>,
    /// The wanted fields of the current batch, and its rows that are still to come.
    arrays: Vec<ArrayRef>,
    left: std::ops::Range<usize>,
}

impl<D: Decoder> RecordBatches<D> {
    /// Tells whether there was another batch.
    fn advance(&mut self, fields: &[usize], rows: usize) -> Result<bool> {
        let readers = match &mut self.readers {
            Some(readers) => readers,
            none => none.insert(self.decoder.start(fields, rows)?),
        };
        let next = |reader: &mut Batches| guarded(D::NAME, || reader.next().transpose());
        let batches = readers.par_iter_mut().map(next).collect::<Vec<_>>();
        let batches = batches.into_iter().collect::<Result<Vec<_>>>()?;
        let length = |batch: &Option<RecordBatch>| batch.as_ref().map(RecordBatch::num_rows);
        let rows = batches.first().and_then(length);
        self.arrays = batches.iter().flatten().flat_map(|batch| batch.columns().to_vec()).collect();
        self.left = 0..rows.unwrap_or(0);
        if batches.iter().any(|batch| length(batch) != rows)
            || (rows.is_some() && self.arrays.len() != fields.len())
        {
            return Err(Error::malformed(D::NAME, "its columns differ in length"));
        }
        Ok(rows.is_some())
    }
}

impl<D: Decoder> Source for RecordBatches<D> {
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool> {
        let wanted = || request.columns.iter().map(|wanted| &self.leaves[wanted.index]);
        let width = |leaf: &Leaf| if leaf.field.data_type().is_nested() { LIST_LENGTH } else { 1 };
        let step = batch_rows(wanted().map(width).sum());
        let mut fields: Vec<_> = wanted().map(|leaf| leaf.path[0]).collect();
        fields.sort_unstable();
        fields.dedup();
        while self.left.is_empty() {
            if !self.advance(&fields, step)? {
                return Ok(false);
            }
        }
        let (start, rows) = (self.left.start, self.left.len().min(step));
        self.left.start += rows;
        let (leaves, arrays) = (&self.leaves, &self.arrays);
        let part = |index: usize| {
            let path = &leaves[index].path;
            let top = arrays[fields.partition_point(|&field| field < path[0])].slice(start, rows);
            path[1..].iter().fold(top, |parent, &place| parent.as_struct().column(place).clone())
        };
        guarded(D::NAME, || {
            let parts: Vec<_> = request.columns.iter().map(|wanted| part(wanted.index)).collect();
            let series: Vec<_> = (parts.par_iter().zip(&request.columns))
                .map(|(array, wanted)| Series::from_arrow(&leaves[wanted.index].field, array))
                .collect();
            push_rows(table, request, 0..rows, |at, wanted, rows| {
                series[at].cells(rows, wanted.verbatim)
            });
            Ok::<_, Error>(true)
        })
    }
}
