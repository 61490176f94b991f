//! Parquet files with flat columns.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use rayon::prelude::*;

use super::frame::{batch_rows, push_rows};
use super::stream::Stream;
use super::{Layout, Opened, Request, Source, unsupported};
use crate::names::Names;
use crate::table::Table;
use crate::{Error, Format, Result, Series, limits};

pub fn open(mut stream: Stream<'_>) -> Result<Opened<'_>> {
    let file: Box<dyn FileReader> = match stream.file {
        Some(file) => {
            let shared = SharedFile {
                size: file.metadata()?.len(),
                file: Arc::new(Mutex::new(file)),
                position: 0,
            };
            Box::new(guarded(|| SerializedFileReader::new(shared))?)
        }
        None => {
            let mut bytes = Vec::new();
            stream.reader.read_to_end(&mut bytes)?;
            Box::new(guarded(|| SerializedFileReader::new(bytes::Bytes::from(bytes)))?)
        }
    };
    let columns = file.metadata().file_metadata().schema_descr().columns().to_vec();
    limits::check("the number of columns", columns.len(), limits::COLUMNS)?;
    let names = Names::given(columns.iter().map(|column| match column.max_rep_level() {
        0 => column.path().string(),
        _ => column.path().parts()[0].clone(),
    }));
    let source = Parquet { file, columns, next_group: 0, readers: Vec::new(), left: 0 };
    Ok(Opened::new(names, Layout::of(Some(Format::Parquet)), source))
}

/// A reader with a position of its own. Clones of a `File` share one, so threads would read each other's pages.
#[derive(Clone)]
struct SharedFile {
    file: Arc<Mutex<File>>,
    size: u64,
    position: u64,
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        file.read(buffer).inspect(|&read| self.position += read as u64)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(1024, Self { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        if position.saturating_add(length as u64) > self.size {
            return Err(ParquetError::EOF("the file is cut short".into()));
        }
        let mut bytes = vec![0; length];
        Self { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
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
    columns: Vec<ColumnDescPtr>,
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
                    .map(|wanted| group.get_column_reader(wanted.index))
                    .collect::<Result<_, _>>()?;
                Ok(())
            })?;
            self.next_group += 1;
        }
        let rows = self.left.min(batch_rows(request.columns.len()));
        let decoded: Vec<_> = (self.readers.par_iter_mut().zip(&request.columns))
            .map(|(reader, wanted)| {
                let column = &self.columns[wanted.index];
                series(reader, column, rows)
                    .map_err(|error| error.in_column(&column.path().string()))
            })
            .collect();
        let series = decoded.into_iter().collect::<Result<Vec<_>>>()?;
        push_rows(table, request, 0..rows, |slot, wanted, rows| {
            series[slot].cells(rows, wanted.verbatim)
        });
        self.left -= rows;
        Ok(true)
    }
}

/// The next `rows` values, with `convert(None)` for each null.
fn take<T: DataType, U>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    rows: usize,
    convert: impl Fn(Option<&T::T>) -> U,
) -> Result<Vec<U>> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    let (read, ..) = guarded(|| reader.read_records(rows, Some(&mut levels), None, &mut values))?;
    if read != rows {
        return Err(Error::malformed("Parquet", "a column is shorter than its row group"));
    } else if values.len() == rows {
        return Ok(values.iter().map(|value| convert(Some(value))).collect());
    }
    let mut values = values.iter();
    Ok(levels
        .iter()
        .map(|&level| convert(if level == column.max_def_level() { values.next() } else { None }))
        .collect())
}

fn series(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    rows: usize,
) -> Result<Series<'static>> {
    let refuse = |what| {
        Err(unsupported(what, "leave it out with --ignore, or convert it to numbers or strings"))
    };
    if column.max_rep_level() > 0 {
        return refuse("a column of lists");
    }
    let converted = column.converted_type();
    let scale = 10f64.powi(column.type_scale());
    let decimal = |bytes: Option<&[u8]>| {
        // Two's complement, most significant byte first.
        let whole = |bytes: &[u8]| {
            bytes
                .iter()
                .fold(-i128::from(bytes.first().is_some_and(|&byte| byte >= 0x80)), |sum, &byte| {
                    sum << 8 | i128::from(byte)
                })
        };
        bytes.map_or(f64::NAN, |bytes| whole(bytes) as f64 / scale)
    };
    let numbers = |values: Vec<f64>| Series::Numbers(values.into());
    let integers = match reader {
        ColumnReader::Int32ColumnReader(reader) if converted == ConvertedType::UINT_32 => {
            take(reader, column, rows, |value| value.map(|&value| i64::from(value as u32)))?
        }
        ColumnReader::Int32ColumnReader(reader) => {
            take(reader, column, rows, |value| value.map(|&value| i64::from(value)))?
        }
        ColumnReader::Int64ColumnReader(reader) => {
            take(reader, column, rows, |value| value.copied())?
        }
        ColumnReader::Int96ColumnReader(reader) => {
            return take(reader, column, rows, |value| value.map(|value| value.to_micros()))
                .map(Series::Timestamps);
        }
        ColumnReader::BoolColumnReader(reader) => {
            return take(reader, column, rows, |value| value.copied()).map(Series::Booleans);
        }
        ColumnReader::FloatColumnReader(reader) => {
            return take(reader, column, rows, |value| {
                value.map_or(f64::NAN, |&value| value.into())
            })
            .map(numbers);
        }
        ColumnReader::DoubleColumnReader(reader) => {
            return take(reader, column, rows, |value| value.map_or(f64::NAN, |&value| value))
                .map(numbers);
        }
        ColumnReader::ByteArrayColumnReader(reader) if converted == ConvertedType::DECIMAL => {
            return take(reader, column, rows, |value| decimal(value.map(|value| value.data())))
                .map(numbers);
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader)
            if converted == ConvertedType::DECIMAL && column.type_length() <= 16 =>
        {
            return take(reader, column, rows, |value| decimal(value.map(|value| value.data())))
                .map(numbers);
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            let text = |bytes: &[u8]| {
                Cow::Owned(
                    str::from_utf8(bytes)
                        .map_or_else(|_| bytes.escape_ascii().to_string(), str::to_owned),
                )
            };
            return take(reader, column, rows, |value| {
                value.map_or("".into(), |value| text(value.data()))
            })
            .map(Series::Texts);
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader)
            if column.logical_type_ref() == Some(&LogicalType::Uuid) =>
        {
            let hex =
                |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            return take(reader, column, rows, |value| {
                value.map(|value| hex(value.data())).unwrap_or_default().into()
            })
            .map(Series::Texts);
        }
        ColumnReader::FixedLenByteArrayColumnReader(_) => {
            return refuse("a column of binary values or half-precision numbers");
        }
    };
    Ok(from_integers(integers, column, scale))
}

/// Dates, decimals and unsigned numbers are all stored as signed integers.
fn from_integers(
    integers: Vec<Option<i64>>,
    column: &ColumnDescriptor,
    scale: f64,
) -> Series<'static> {
    let times = |microseconds: fn(i64) -> i64| {
        Series::Timestamps(integers.iter().map(|value| value.map(microseconds)).collect())
    };
    let unit = match column.logical_type_ref() {
        Some(LogicalType::Timestamp(timestamp)) => Some(&timestamp.unit),
        _ => None,
    };
    match (unit, column.converted_type()) {
        (Some(TimeUnit::NANOS), _) => times(|value| value.div_euclid(1000)),
        (Some(TimeUnit::MICROS), _) | (_, ConvertedType::TIMESTAMP_MICROS) => times(|value| value),
        (Some(TimeUnit::MILLIS), _) | (_, ConvertedType::TIMESTAMP_MILLIS) => {
            times(|value| value.saturating_mul(1000))
        }
        (_, ConvertedType::DATE) => times(|days| days.saturating_mul(86_400_000_000)),
        (_, ConvertedType::DECIMAL) => Series::Numbers(
            integers
                .iter()
                .map(|value| value.map_or(f64::NAN, |value| value as f64 / scale))
                .collect(),
        ),
        (_, ConvertedType::UINT_64) if integers.iter().flatten().any(|&value| value < 0) => {
            Series::Texts(
                integers
                    .iter()
                    .map(|value| {
                        value.map(|value| (value as u64).to_string()).unwrap_or_default().into()
                    })
                    .collect(),
            )
        }
        _ => Series::Integers(integers),
    }
}
