//! Parquet files.

use std::io::BufReader;

use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::record_batches::{self, Batches, Decoder};
use super::seekable::{Seekable, guarded};
use super::stream::Stream;
use super::{Hints, Opened, unsupported};
use crate::{Format, Result};

pub fn open(stream: Stream<'_>, hints: &Hints<'_>) -> Result<Opened<'static>> {
    let file = Seekable::new(stream)?;
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(hints.stored_types);
    let metadata = guarded(Parquet::NAME, || ArrowReaderMetadata::load(&file, options))?;
    let stored = metadata.metadata().clone();
    let mut chunks = stored.row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO))
    {
        let advice = "save it with Snappy, Zstandard, gzip or LZ4";
        return Err(unsupported("Parquet with Brotli or LZO compression", advice));
    }
    let mut entries = stored.file_metadata().key_value_metadata().into_iter().flatten();
    let pandas =
        entries.find(|entry| entry.key == "pandas").and_then(|entry| entry.value.as_deref());
    let schema = metadata.schema().clone();
    record_batches::open(Parquet { file, metadata }, &schema, pandas)
}

struct Parquet {
    file: Seekable,
    metadata: ArrowReaderMetadata,
}

impl Decoder for Parquet {
    const FORMAT: Format = Format::Parquet;
    const NAME: &'static str = "Parquet";

    /// One reader for each thread, each with its share of the columns.
    fn start(&self, fields: &[usize], rows: usize) -> Result<Vec<Batches>> {
        let reader = |fields: &[usize]| {
            guarded(Self::NAME, || {
                let mask =
                    ProjectionMask::roots(self.metadata.parquet_schema(), fields.iter().copied());
                let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
                    self.file.clone(),
                    self.metadata.clone(),
                );
                Ok::<Batches, ParquetError>(Box::new(
                    builder.with_projection(mask).with_batch_size(rows).build()?,
                ))
            })
        };
        match fields.len().div_ceil(rayon::current_num_threads()) {
            0 => Ok(vec![reader(fields)?]),
            share => fields.chunks(share).map(reader).collect(),
        }
    }
}

impl Length for Seekable {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Seekable {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(1024, self.at(position)))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        Ok(self.bytes(position, length)?.into())
    }
}
