//! Parquet files with flat columns.

mod file;
mod values;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::Compression;
use parquet::column::reader::ColumnReader;
use parquet::errors::ParquetError;
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescPtr;
use rayon::prelude::*;

use self::file::SharedFile;
use super::frame::{batch_rows, run_rows};
use super::stream::Stream;
use super::{Layout, Opened, Request, Source, unsupported};
use crate::names::Names;
use crate::table::Table;
use crate::{Error, Format, Result, Series, limits};

pub fn open(mut stream: Stream<'_>) -> Result<Opened<'_>> {
    let file: Box<dyn FileReader> = match stream.file.map(SharedFile::new).transpose()? {
        Some(file) => Box::new(guarded(|| SerializedFileReader::new(file))?),
        None => {
            let mut bytes = Vec::new();
            stream.reader.read_to_end(&mut bytes)?;
            Box::new(guarded(|| SerializedFileReader::new(bytes::Bytes::from(bytes)))?)
        }
    };
    let mut chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO))
    {
        let remedy = "save it with Snappy, Zstandard, gzip or LZ4";
        return Err(unsupported("Parquet with Brotli or LZO compression", remedy));
    }
    let metadata = file.metadata().file_metadata();
    let leaves = metadata.schema_descr().columns().iter().cloned().enumerate();
    let mut columns: Vec<_> = leaves.collect();
    // A map, or a list of records, has several leaves but is one column to leave out.
    columns.dedup_by(|(_, a), (_, b)| {
        a.max_rep_level() > 0 && b.max_rep_level() > 0 && name(a) == name(b)
    });
    limits::check("the number of columns", columns.len(), limits::COLUMNS)?;
    let names = Names::given(columns.iter().map(|(_, column)| name(column)));
    let row_labels = pandas_index(metadata, &names).unwrap_or_default();
    let source = Parquet { file, columns, next_group: 0, readers: Vec::new(), left: 0 };
    Ok(Opened { row_labels, ..Opened::new(names, Layout::of(Some(Format::Parquet)), source) })
}

fn name(column: &ColumnDescPtr) -> String {
    match column.max_rep_level() {
        0 => column.path().string(),
        _ => column.path().parts()[0].clone(),
    }
}

/// pandas stores a frame's index after its columns, and lists it in the metadata.
fn pandas_index(metadata: &FileMetaData, names: &Names) -> Option<Vec<usize>> {
    let entry = metadata.key_value_metadata()?.iter().find(|entry| entry.key == "pandas")?;
    let pandas: serde_json::Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
    let listed = pandas.get("index_columns")?.as_array()?.iter();
    Some(listed.filter_map(|name| names.find(name.as_str()?).ok()?).collect())
}

/// The decoder panics on some damaged files.
fn guarded<T>(decode: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(result) => {
            result.map_err(|error| Error::malformed("Parquet", error.to_string().escape_debug()))
        }
        Err(_) => Err(Error::malformed("Parquet", "the file is damaged")),
    }
}

struct Parquet {
    file: Box<dyn FileReader>,
    /// Each with its place among the leaves of the schema.
    columns: Vec<(usize, ColumnDescPtr)>,
    next_group: usize,
    /// One for each wanted column of the current row group, which has `left` rows to go.
    readers: Vec<ColumnReader>,
    left: usize,
}

impl Source for Parquet {
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool> {
        while self.left == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(false);
            }
            guarded(|| {
                let group = self.file.get_row_group(self.next_group)?;
                self.left = group.metadata().num_rows().try_into()?;
                self.readers = request
                    .columns
                    .iter()
                    .map(|wanted| group.get_column_reader(self.columns[wanted.index].0))
                    .collect::<Result<_, _>>()?;
                Ok(())
            })?;
            self.next_group += 1;
        }
        let rows = self.left.min(batch_rows(request.columns.len()));
        let step = run_rows(request.columns.len());
        let decoded: Vec<_> =
            (self.readers.par_iter_mut().zip(&request.columns).zip(&mut table.columns))
                .map(|((reader, wanted), cells)| {
                    let column = &self.columns[wanted.index].1;
                    let mut push = |series: Series<'_>| {
                        for start in (0..rows).step_by(step) {
                            cells
                                .push(series.cells(start..rows.min(start + step), wanted.verbatim));
                        }
                    };
                    values::decode(reader, column, rows, wanted.verbatim, &mut push)
                        .map_err(|error| error.in_column(&name(column)))
                })
                .collect();
        decoded.into_iter().collect::<Result<()>>()?;
        table.origins.push(rows, None);
        self.left -= rows;
        Ok(true)
    }
}
