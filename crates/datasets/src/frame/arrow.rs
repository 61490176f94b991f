//! What a value of each Arrow type means. Parquet, Feather and data frames all pass through here.
//!
//! A value that is no plain number, boolean or timestamp becomes the text that pandas would write to
//! CSV, so that all sources share one reading of it.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{self as kinds, ArrowPrimitiveType, DecimalType};
use arrow_array::{Array, ArrayRef, downcast_integer_array};
use arrow_schema::{DataType, Field, TimeUnit};
use chrono::{Days, NaiveDate};

use super::Series;
use crate::value::date::{self, MICROSECONDS_IN_DAY};
use crate::value::{clock, list};

impl<'a> Series<'a> {
    /// The values of an Arrow array. Maps, structs and nested lists give a column that training leaves out.
    pub fn from_arrow(field: &Field, array: &'a ArrayRef) -> Self {
        let array = &**array;
        match array.data_type() {
            DataType::Null => Self::Numbers(vec![f64::NAN; array.len()].into()),
            DataType::Boolean => Self::Booleans(array.as_boolean().iter().collect()),
            DataType::Float16 => {
                Self::Singles(values::<kinds::Float16Type, _>(array, f32::NAN, f32::from).into())
            }
            DataType::Float32 => Self::Singles(floats::<kinds::Float32Type>(array, f32::NAN)),
            DataType::Float64 => Self::Numbers(floats::<kinds::Float64Type>(array, f64::NAN)),
            kind if kind.is_integer() => {
                period_unit(field).map_or_else(|| integers(array), |unit| periods(array, &unit))
            }
            DataType::Decimal32(..) => decimals::<kinds::Decimal32Type>(array),
            DataType::Decimal64(..) => decimals::<kinds::Decimal64Type>(array),
            DataType::Decimal128(..) => decimals::<kinds::Decimal128Type>(array),
            DataType::Decimal256(..) => decimals::<kinds::Decimal256Type>(array),
            DataType::Date32 => timestamps(array, 1000 * i128::from(MICROSECONDS_IN_DAY)),
            DataType::Date64 => timestamps(array, nanoseconds(&TimeUnit::Millisecond)),
            DataType::Timestamp(unit, _) => timestamps(array, nanoseconds(unit)),
            DataType::Time32(unit) | DataType::Time64(unit) => texts(ticks(array), |ticks| {
                clock::spell_time(i128::from(ticks) * nanoseconds(unit))
            }),
            DataType::Duration(unit) => texts(ticks(array), |ticks| {
                clock::spell_duration(i128::from(ticks) * nanoseconds(unit))
            }),
            DataType::Utf8 => texts(array.as_string::<i32>(), |text| text),
            DataType::LargeUtf8 => texts(array.as_string::<i64>(), |text| text),
            DataType::Utf8View => texts(array.as_string_view(), |text| text),
            DataType::Binary => texts(array.as_binary::<i32>(), binary),
            DataType::LargeBinary => texts(array.as_binary::<i64>(), binary),
            DataType::BinaryView => texts(array.as_binary_view(), binary),
            DataType::FixedSizeBinary(_) => texts(array.as_fixed_size_binary(), binary),
            DataType::Dictionary(..) => {
                let dictionary = array.as_any_dictionary();
                let levels = Series::from_arrow(field, dictionary.values());
                let texts =
                    (0..levels.len()).map(|level| levels.spelling(level).into_owned()).collect();
                let codes =
                    whole_numbers(dictionary.keys()).into_iter().map(|code| code.unwrap_or(-1));
                Self::Coded { codes: codes.collect(), texts }
            }
            DataType::List(item) => {
                let (offsets, items) =
                    (array.as_list::<i32>().offsets(), array.as_list::<i32>().values());
                lists(array, item, items, |row| offsets[row] as usize)
            }
            DataType::LargeList(item) => {
                let (offsets, items) =
                    (array.as_list::<i64>().offsets(), array.as_list::<i64>().values());
                lists(array, item, items, |row| offsets[row] as usize)
            }
            DataType::FixedSizeList(item, width) => {
                lists(array, item, array.as_fixed_size_list().values(), |row| row * *width as usize)
            }
            _ => nested(array),
        }
    }
}

fn values<T: ArrowPrimitiveType, U: Copy>(
    array: &dyn Array,
    null: U,
    convert: impl Fn(T::Native) -> U,
) -> Vec<U> {
    array.as_primitive::<T>().iter().map(|value| value.map_or(null, &convert)).collect()
}

fn floats<T: ArrowPrimitiveType>(array: &dyn Array, nan: T::Native) -> Cow<'_, [T::Native]> {
    match array.null_count() {
        0 => array.as_primitive::<T>().values()[..].into(),
        _ => values::<T, _>(array, nan, |value| value).into(),
    }
}

fn texts<'a, T, S: Into<Cow<'a, str>>>(
    cells: impl IntoIterator<Item = Option<T>>,
    spell: impl Fn(T) -> S,
) -> Series<'a> {
    Series::Texts(
        cells.into_iter().map(|cell| cell.map_or("".into(), |value| spell(value).into())).collect(),
    )
}

#[allow(clippy::unnecessary_cast, reason = "the macro repeats this for every type")]
fn whole_numbers(array: &dyn Array) -> Vec<Option<i64>> {
    downcast_integer_array! {
        array => array.iter().map(|value| Some(value? as i64)).collect(),
        _ => vec![None; array.len()]
    }
}

fn integers(array: &dyn Array) -> Series<'static> {
    match array.as_primitive_opt::<kinds::UInt64Type>() {
        Some(large) if large.values().iter().any(|&value| i64::try_from(value).is_err()) => {
            texts(large, |value| value.to_string())
        }
        _ => Series::Integers(whole_numbers(array)),
    }
}

/// The stored integers of a date, time or duration.
fn ticks(array: &dyn Array) -> Vec<Option<i64>> {
    let data = array.to_data();
    let tick = |row: usize| match array.data_type().primitive_width() {
        Some(4) => i64::from(data.buffer::<i32>(0)[row]),
        _ => data.buffer::<i64>(0)[row],
    };
    (0..array.len()).map(|row| array.is_valid(row).then(|| tick(row))).collect()
}

fn nanoseconds(unit: &TimeUnit) -> i128 {
    match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    }
}

/// Arrow holds a moment in UTC, whatever its zone.
fn timestamps(array: &dyn Array, nanoseconds: i128) -> Series<'static> {
    let microseconds =
        |ticks: Option<i64>| (i128::from(ticks?) * nanoseconds).div_euclid(1000).try_into().ok();
    Series::Timestamps(ticks(array).into_iter().map(microseconds).collect())
}

/// Every digit is kept, since long decimals are often identifiers.
fn decimals<T: DecimalType>(array: &dyn Array) -> Series<'static> {
    let array = array.as_primitive::<T>();
    texts((0..array.len()).map(|row| array.is_valid(row).then_some(row)), |row| {
        let text = array.value_as_string(row);
        if text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        } else {
            text
        }
    })
}

/// Text if it is that. Sixteen other bytes are a UUID, which not every writer marks as one.
fn binary(bytes: &[u8]) -> Cow<'_, str> {
    match (str::from_utf8(bytes), <[u8; 16]>::try_from(bytes)) {
        (Ok(text), uuid) if uuid.is_err() || !text.contains(char::is_control) => text.into(),
        (_, Ok(uuid)) => {
            let mut text = format!("{:032x}", u128::from_be_bytes(uuid));
            [20, 16, 12, 8].into_iter().for_each(|at| text.insert(at, '-'));
            text.into()
        }
        _ => bytes.escape_ascii().to_string().into(),
    }
}

/// The frequency of a pandas period, such as `M` or `Q-DEC`.
fn period_unit(field: &Field) -> Option<String> {
    let metadata = field
        .extension_type_name()
        .filter(|&name| name == "pandas.period")
        .and(field.extension_type_metadata())?;
    let metadata: serde_json::Value = serde_json::from_str(metadata).ok()?;
    Some(
        metadata.get("freq")?.as_str()?.trim_start_matches(|c: char| c.is_ascii_digit()).to_owned(),
    )
}

/// pandas counts periods from the one that holds the start of 1970, or weeks from the one before.
fn periods(array: &dyn Array, frequency: &str) -> Series<'static> {
    const WEEK_ENDS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
    let (unit, anchor) = frequency.split_once('-').unwrap_or((frequency, "SUN"));
    let counts = whole_numbers(array);
    let moments = |length: i64| {
        counts.iter().map(|count| count.and_then(|count| count.checked_mul(length))).collect()
    };
    let year = |count: i64, in_year: i64| count.div_euclid(in_year).saturating_add(1970);
    match unit {
        "Y" | "A" => texts(counts, |count| year(count, 1).to_string()),
        "Q" => texts(counts, |count| format!("{}Q{}", year(count, 4), count.rem_euclid(4) + 1)),
        "M" => {
            texts(counts, |count| format!("{}-{:02}", year(count, 12), count.rem_euclid(12) + 1))
        }
        "W" => texts(counts, |count| {
            let shift = WEEK_ENDS.iter().position(|&end| end == anchor).unwrap_or(0) as i64;
            let start = i32::try_from(count.saturating_mul(7).saturating_add(shift - 10))
                .ok()
                .and_then(NaiveDate::from_epoch_days);
            let days = start.and_then(|start| Some((start, start.checked_add_days(Days::new(6))?)));
            days.map_or(String::new(), |(start, end)| format!("{start}/{end}"))
        }),
        "D" => Series::Timestamps(moments(date::MICROSECONDS_IN_DAY)),
        "h" | "H" => Series::Timestamps(moments(3_600_000_000)),
        "min" | "T" => Series::Timestamps(moments(60_000_000)),
        "s" | "S" => Series::Timestamps(moments(1_000_000)),
        _ => integers(array),
    }
}

/// `offset` is where a row starts among the `items`.
fn lists(
    array: &dyn Array,
    item: &Field,
    items: &ArrayRef,
    offset: impl Fn(usize) -> usize,
) -> Series<'static> {
    if item.data_type().is_nested() {
        return nested(array);
    }
    let first = offset(0);
    let items = items.slice(first, offset(array.len()) - first);
    let items = Series::from_arrow(item, &items);
    let span = |row| {
        Some(offset(row) - first..offset(row + 1) - first)
            .filter(|span| array.is_valid(row) && !span.is_empty())
    };
    let spans = || (0..array.len()).map(span);
    let numbers: Cow<'_, [f64]> = match &items {
        Series::Numbers(values) => values[..].into(),
        Series::Singles(values) => values.iter().copied().map(f64::from).collect(),
        Series::Integers(values) => {
            values.iter().map(|value| value.map_or(f64::NAN, |value| value as f64)).collect()
        }
        _ => {
            return texts(spans(), |span| {
                list::join(&span.map(|at| items.spelling(at)).collect::<Vec<_>>())
            });
        }
    };
    let width = spans().flatten().next().map_or(0, |span| span.len());
    // One long list among many nulls must not set the size of them all.
    let is_full = width.saturating_mul(array.len()) <= 16 * numbers.len();
    let is_finite = !numbers.iter().any(|value| value.is_infinite());
    if width == 0 || !is_full || !is_finite || spans().flatten().any(|span| span.len() != width) {
        return texts(spans(), |span: Range<usize>| list::spell(&numbers[span]));
    }
    let mut values = Vec::with_capacity(width * array.len());
    for (row, span) in spans().enumerate() {
        values.extend(&numbers[span.unwrap_or_default()]);
        values.resize((row + 1) * width, f64::NAN);
    }
    Series::Vectors { values: values.into(), width }
}

fn nested(array: &dyn Array) -> Series<'static> {
    texts((0..array.len()).map(|row| array.is_valid(row).then_some(list::NESTED)), |text| text)
}
