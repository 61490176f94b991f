//! Dates and times, as days since the start of 1970.

use std::sync::LazyLock;

use chrono::format::{Item, Parsed, StrftimeItems, parse, parse_and_remainder};
use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Timelike};
use serde::{Deserialize, Serialize};

/// The order of day and month in a date that ends with the year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// `31/01/2024`
    DayFirst,
    /// `01/31/2024`
    MonthFirst,
}

pub const MICROSECONDS_IN_DAY: i64 = 86_400_000_000;

type Patterns = LazyLock<Vec<Vec<Item<'static>>>>;

fn compile(patterns: &[&'static str]) -> Vec<Vec<Item<'static>>> {
    patterns.iter().map(|pattern| StrftimeItems::new(pattern).collect()).collect()
}

static UNAMBIGUOUS: Patterns = Patterns::new(|| {
    compile(&[
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%d %B %Y",
        "%d-%B-%Y",
        "%d-%B-%y",
        "%B %d, %Y",
        "%B %d %Y",
        "%A, %B %d, %Y",
        "%A, %d %B %Y",
    ])
});
static DAY_FIRST: Patterns = Patterns::new(|| compile(&["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"]));
static MONTH_FIRST: Patterns = Patterns::new(|| compile(&["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"]));
static TIMES: Patterns = Patterns::new(|| {
    compile(&[
        "%H:%M:%S%.f",
        "%H:%M:%S%.f %#z",
        "%H:%M",
        "%H:%M %#z",
        "%I:%M:%S %p",
        "%I:%M %p",
        "%H:%M:%S%.f UTC",
    ])
});

/// What a text says as a date.
#[derive(Debug, PartialEq)]
pub enum Reading {
    /// Days since 1970, and the order of day and month that the text proves.
    Days(f64, Option<DateOrder>),
    Ambiguous,
    NotADate,
}

/// A time with an offset is moved to UTC; one without is taken as it stands.
pub fn read(text: &str, order: Option<DateOrder>) -> Reading {
    // Most names and words end here, untried against the patterns.
    if !text.contains(['-', '/', '.', ' ']) && !text.starts_with(|c: char| c.is_ascii_digit()) {
        return Reading::NotADate;
    } else if let Some(days) = first_match(text, &UNAMBIGUOUS) {
        return Reading::Days(days, None);
    }
    let under = |wanted, patterns| {
        order.is_none_or(|order| order == wanted).then(|| first_match(text, patterns)).flatten()
    };
    match (under(DateOrder::DayFirst, &DAY_FIRST), under(DateOrder::MonthFirst, &MONTH_FIRST)) {
        (Some(days), None) => Reading::Days(days, Some(DateOrder::DayFirst)),
        (None, Some(days)) => Reading::Days(days, Some(DateOrder::MonthFirst)),
        (Some(days), Some(other)) if days == other => Reading::Days(days, None),
        (Some(_), Some(_)) => Reading::Ambiguous,
        (None, None) => Reading::NotADate,
    }
}

fn first_match(text: &str, patterns: &Patterns) -> Option<f64> {
    patterns.iter().find_map(|pattern| {
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, pattern.iter()).ok()?;
        // Fields take any number of digits, which would make a date of the version 1.2.3.
        let is_version = text.len() < 8 && text.contains('.');
        let date = parsed.to_naive_date().ok().filter(|date| date.year() >= 1000 && !is_version)?;
        let days = date.signed_duration_since(NaiveDate::default()).num_days() as f64;
        Some(if rest.is_empty() {
            days
        } else {
            days + seconds(rest.strip_prefix(['T', ' '])?)? / 86_400.0
        })
    })
}

fn seconds(time: &str) -> Option<f64> {
    TIMES.iter().find_map(|pattern| {
        let mut parsed = Parsed::new();
        parse(&mut parsed, time, pattern.iter()).ok()?;
        let time: NaiveTime = parsed.to_naive_time().ok()?;
        let whole = time.num_seconds_from_midnight() as i32 - parsed.offset().unwrap_or(0);
        Some(f64::from(whole) + f64::from(time.nanosecond()) / 1e9)
    })
}

/// The days that [`read`] gives for the same moment.
pub fn from_microseconds(microseconds: i64) -> f64 {
    let time = microseconds.rem_euclid(MICROSECONDS_IN_DAY);
    let seconds = (time / 1_000_000) as f64 + (time % 1_000_000) as f64 / 1e6;
    microseconds.div_euclid(MICROSECONDS_IN_DAY) as f64 + seconds / 86_400.0
}

/// ISO text for microseconds since 1970, without the time if it is midnight.
pub fn spell(microseconds: i64) -> String {
    match DateTime::from_timestamp_micros(microseconds) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date_naive().to_string(),
        Some(moment) => moment.naive_utc().to_string(),
        None => format!("{microseconds} microseconds after 1970"),
    }
}
