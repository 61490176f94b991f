//! Parquet's physical and logical types as a [`Series`].

use std::borrow::Cow;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::schema::types::ColumnDescriptor;

use super::guarded;
use crate::read::unsupported;
use crate::value::date::MICROSECONDS_IN_DAY;
use crate::{Error, Result, Series};

const REMEDY: &str = "leave it out, or convert it to numbers or strings";

/// Some rows of a column: the values that are not null, and the level of every row.
struct Stored<T> {
    values: Vec<T>,
    levels: Vec<i16>,
    present: i16,
}

impl<T> Stored<T> {
    fn read<D: DataType<T = T>>(
        reader: &mut ColumnReaderImpl<D>,
        column: &ColumnDescriptor,
        rows: usize,
    ) -> Result<Self> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let (read, ..) =
            guarded(|| reader.read_records(rows, Some(&mut levels), None, &mut values))?;
        if read != rows {
            return Err(Error::malformed("Parquet", "a column is shorter than its row group"));
        } else if values.len() == rows {
            levels.clear();
        }
        Ok(Self { values, levels, present: column.max_def_level() })
    }

    /// One item for each row.
    fn map<'a, U: Clone>(&'a self, null: U, convert: impl Fn(&'a T) -> U) -> Vec<U> {
        let mut values = self.values.iter().map(convert);
        if self.levels.is_empty() {
            return values.collect();
        }
        let value = |&level| if level == self.present { values.next() } else { None };
        self.levels.iter().map(value).map(|value| value.unwrap_or_else(|| null.clone())).collect()
    }

    fn numbers(&self, convert: impl Fn(&T) -> f64) -> Series<'static> {
        Series::Numbers(self.map(f64::NAN, convert).into())
    }

    fn texts<'a>(&'a self, convert: impl Fn(&'a T) -> Cow<'a, str>) -> Series<'a> {
        Series::Texts(self.map("".into(), convert))
    }

    fn timestamps(&self, microseconds: impl Fn(&T) -> i64) -> Series<'static> {
        Series::Timestamps(self.map(None, |value| Some(microseconds(value))))
    }
}

/// Gives the next `rows` values to `take`.
pub fn decode(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    rows: usize,
    verbatim: bool,
    take: &mut dyn FnMut(Series<'_>),
) -> Result<()> {
    if column.max_rep_level() > 0 {
        return Err(unsupported("a column of lists", REMEDY));
    }
    macro_rules! read {
        ($reader:expr) => {
            &Stored::read($reader, column, rows)?
        };
    }
    match reader {
        ColumnReader::BoolColumnReader(reader) => {
            take(Series::Booleans(read!(reader).map(None, |&value| Some(value))))
        }
        ColumnReader::Int32ColumnReader(reader) => take(integers(read!(reader), column)),
        ColumnReader::Int64ColumnReader(reader) => take(integers(read!(reader), column)),
        ColumnReader::Int96ColumnReader(reader) => {
            take(read!(reader).timestamps(|value| value.to_micros()))
        }
        // As a double, 0.1 would be spelled with seventeen digits.
        ColumnReader::FloatColumnReader(reader) if verbatim => {
            take(read!(reader).texts(|value| value.to_string().into()))
        }
        ColumnReader::FloatColumnReader(reader) => {
            take(read!(reader).numbers(|&value| value.into()))
        }
        ColumnReader::DoubleColumnReader(reader) => take(read!(reader).numbers(|&value| value)),
        ColumnReader::ByteArrayColumnReader(reader) => take(bytes(read!(reader), column)?),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => take(bytes(read!(reader), column)?),
    }
    Ok(())
}

/// Dates, times, decimals and unsigned numbers are all stored as signed integers.
fn integers<'a, T: Copy + Into<i64>>(
    stored: &'a Stored<T>,
    column: &ColumnDescriptor,
) -> Series<'a> {
    let wide = |value: &T| -> i64 { (*value).into() };
    let scaled = |divisor: f64| stored.numbers(|value| wide(value) as f64 / divisor);
    let times = |factor: i64| stored.timestamps(|value| wide(value).saturating_mul(factor));
    let (timestamp, time) = match column.logical_type_ref() {
        Some(LogicalType::Timestamp(timestamp)) => (Some(&timestamp.unit), None),
        Some(LogicalType::Time(time)) => (None, Some(&time.unit)),
        _ => (None, None),
    };
    match (timestamp, time, column.converted_type()) {
        (Some(TimeUnit::NANOS), ..) => stored.timestamps(|value| wide(value).div_euclid(1000)),
        (Some(TimeUnit::MICROS), ..) | (.., ConvertedType::TIMESTAMP_MICROS) => times(1),
        (Some(TimeUnit::MILLIS), ..) | (.., ConvertedType::TIMESTAMP_MILLIS) => times(1000),
        (.., ConvertedType::DATE) => times(MICROSECONDS_IN_DAY),
        // Writers choose different units for a time of day, so it becomes seconds.
        (_, Some(TimeUnit::NANOS), _) => scaled(1e9),
        (_, Some(TimeUnit::MICROS), _) | (.., ConvertedType::TIME_MICROS) => scaled(1e6),
        (_, Some(TimeUnit::MILLIS), _) | (.., ConvertedType::TIME_MILLIS) => scaled(1e3),
        (.., ConvertedType::DECIMAL) => scaled(10f64.powi(column.type_scale())),
        (.., ConvertedType::UINT_32) => {
            Series::Integers(stored.map(None, |value| Some((wide(value) as u32).into())))
        }
        (.., ConvertedType::UINT_64) if stored.values.iter().any(|value| wide(value) < 0) => {
            stored.texts(|value| (wide(value) as u64).to_string().into())
        }
        _ => Series::Integers(stored.map(None, |value| Some(wide(value)))),
    }
}

fn bytes<'a, T: AsBytes>(stored: &'a Stored<T>, column: &ColumnDescriptor) -> Result<Series<'a>> {
    Ok(match (column.logical_type_ref(), column.converted_type()) {
        (_, ConvertedType::DECIMAL) => {
            let scale = 10f64.powi(column.type_scale());
            stored.numbers(|value| twos_complement(value.as_bytes()) / scale)
        }
        (Some(LogicalType::Float16), _) => stored.numbers(|value| {
            value
                .as_bytes()
                .try_into()
                .map_or(f64::NAN, |bytes| half::f16::from_le_bytes(bytes).into())
        }),
        (Some(LogicalType::Uuid), _) => stored.texts(|value| {
            value.as_bytes().iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
        }),
        (_, ConvertedType::INTERVAL) => return Err(unsupported("a column of intervals", REMEDY)),
        _ => stored.texts(|value| match str::from_utf8(value.as_bytes()) {
            Ok(text) => text.into(),
            Err(_) => value.as_bytes().escape_ascii().to_string().into(),
        }),
    })
}

/// The most significant byte comes first. Beyond sixteen, the further ones only scale the value.
fn twos_complement(bytes: &[u8]) -> f64 {
    let sign = -i128::from(bytes.first().is_some_and(|&byte| byte >= 0x80));
    let (whole, scale) = bytes.iter().fold((sign, 1.0), |(whole, scale), &byte| {
        whole
            .checked_mul(256)
            .map_or((whole, scale * 256.0), |whole| (whole | i128::from(byte), scale))
    });
    whole as f64 * scale
}
