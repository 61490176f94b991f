//! Dates and times, as days since the start of 1970.
//!
//! People spell dates in too many ways to list, so a text is cut into its time and its fields, and
//! `chrono` judges those.

use std::ops::RangeInclusive;

use chrono::{DateTime, NaiveDate, NaiveTime, Weekday};
use serde::{Deserialize, Serialize};

use super::clock::{SECONDS_IN_DAY, time_of_day};

pub const MICROSECONDS_IN_DAY: i64 = 86_400_000_000;
/// The most bytes of a date, with its weekday, time and zone.
const LONGEST: usize = 80;
/// Without a day, only a year like these tells `2024-01` from a code.
const USUAL_YEARS: RangeInclusive<u32> = 1800..=2200;
/// A year of two digits lies in the hundred years from this one.
const FIRST_SHORT_YEAR: u32 = 1970;

/// The names in English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];

/// The order of the fields in a date such as `01/02/2024` or `01-02-03`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// `31/01/2024`
    DayFirst,
    /// `01/31/2024`
    MonthFirst,
    /// `24/01/31`
    YearFirst,
}

/// What a text says as a date.
#[derive(Debug, PartialEq)]
pub enum Reading {
    /// Days since 1970, and the order of day and month that the text proves.
    Days(f64, Option<DateOrder>),
    Ambiguous,
    NotADate,
}

#[derive(Clone, Copy)]
enum Field {
    /// A value and its number of digits.
    Number(u32, usize),
    Month(u32),
    /// `Q` for a quarter, `W` for a week or `M` for a month, in lower case.
    Period(u8),
}

/// A time with an offset is moved to UTC; any other is taken as it stands. A month, quarter or week is its first day.
pub fn read(text: &str, order: Option<DateOrder>) -> Reading {
    if text.len() > LONGEST || !text.contains(|c: char| c.is_ascii_digit()) {
        return Reading::NotADate;
    }
    let Some((fields, seconds, mark)) = take_apart(text) else { return Reading::NotADate };
    let days = |date: NaiveDate| f64::from(date.to_epoch_days()) + seconds / SECONDS_IN_DAY;
    let [Field::Number(first, first_digits @ 1..=2), Field::Number(second, 1..=2), last] =
        fields[..]
    else {
        let date = unambiguous(&fields, mark);
        return date.map_or(Reading::NotADate, |date| Reading::Days(days(date), None));
    };
    let under = |wanted| {
        match (wanted, last) {
            (DateOrder::DayFirst, _) => day(year(last)?, second, first),
            (DateOrder::MonthFirst, _) => day(year(last)?, first, second),
            (DateOrder::YearFirst, Field::Number(last, 1..=2)) => {
                day(year(Field::Number(first, first_digits))?, second, last)
            }
            _ => None,
        }
        .map(days)
    };
    let found = match (mark, order) {
        // Dots put the day first, and 1.2.3 is a version.
        ('.', _) if text.len() < 8 => None,
        ('.', None | Some(DateOrder::MonthFirst)) => {
            under(DateOrder::DayFirst).map(|days| (days, None))
        }
        ('.' | '/' | '-', Some(order)) => under(order).map(|days| (days, Some(order))),
        ('/' | '-', None) => match (under(DateOrder::DayFirst), under(DateOrder::MonthFirst)) {
            (Some(days), None) => Some((days, Some(DateOrder::DayFirst))),
            (None, Some(days)) => Some((days, Some(DateOrder::MonthFirst))),
            (Some(days), Some(other)) if days == other => Some((days, None)),
            (Some(_), Some(_)) => return Reading::Ambiguous,
            (None, None) => None,
        },
        _ => None,
    };
    found.map_or(Reading::NotADate, |(days, order)| Reading::Days(days, order))
}

/// The order that the first telling text shows.
pub fn proven_order<'a>(mut texts: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
    texts.find_map(|text| match read(text, None) {
        Reading::Days(_, order) => order,
        _ => None,
    })
}

/// The date of fields whose order shows in them. `mark` parts the first two.
fn unambiguous(fields: &[Field], mark: char) -> Option<NaiveDate> {
    use Field::{Month, Number, Period};
    let usual = |field| year(field).filter(|year| USUAL_YEARS.contains(year));
    let week = |field, week, weekday: u32| {
        let weekday = Weekday::try_from(u8::try_from(weekday.checked_sub(1)?).ok()?).ok()?;
        NaiveDate::from_isoywd_opt(usual(field)? as i32, week, weekday)
    };
    match *fields {
        [y @ Number(_, 4), Number(m, 1..=2) | Month(m), Number(d, 1..=2)]
        // pandas writes a week as its first and last day.
        | [y @ Number(_, 4), Number(m, 2), Number(d, 2), Number(_, 4), Number(_, 2), Number(_, 2)]
        | [Number(d, 1..=2), Month(m), y]
        | [Month(m), Number(d, 1..=2), y] => day(year(y)?, m, d),
        [y @ Number(_, 4), Number(m, 2)] | [Number(m, 1..=2), y @ Number(_, 4)]
            if matches!(mark, '-' | '/') =>
        {
            day(usual(y)?, m, 1)
        }
        [y @ Number(_, 4), Number(m, 1..=2)] if matches!(mark, '年' | '년') => day(usual(y)?, m, 1),
        [Month(m), y @ Number(_, 4)]
        | [y @ Number(_, 4), Month(m)]
        | [y @ Number(_, 4), Period(b'm'), Number(m, 1..=2)] => day(usual(y)?, m, 1),
        // Spreadsheets write a month as `Jan-24`.
        [Month(m), y] if matches!(mark, '-' | '\'') => day(year(y)?, m, 1),
        [y @ Number(_, 4), Period(b'q'), Number(q @ 1..=4, 1)]
        | [Period(b'q'), Number(q @ 1..=4, 1), y @ Number(_, 4)] => day(usual(y)?, 3 * q - 2, 1),
        [y @ Number(_, 4), Period(b'w'), Number(w, 1..=2)] => week(y, w, 1),
        [y @ Number(_, 4), Period(b'w'), Number(w, 2), Number(d, 1)] => week(y, w, d),
        // Without a time, 20240131 is a number.
        [Number(all, 8)] if mark == 'T' => day(all / 10_000, all / 100 % 100, all % 100),
        _ => None,
    }
}

fn year(field: Field) -> Option<u32> {
    match field {
        Field::Number(year @ 1000..=9999, 4) => Some(year),
        Field::Number(short, 2) => {
            Some(FIRST_SHORT_YEAR + (short + 100 - FIRST_SHORT_YEAR % 100) % 100)
        }
        _ => None,
    }
}

fn day(year: u32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year as i32, month, day)
}

/// The fields of the date, the seconds of any time, and the character after the first field.
fn take_apart(text: &str) -> Option<(Vec<Field>, f64, char)> {
    let (date, time) = split_time(text);
    let (mut fields, mut mark) = (Vec::with_capacity(4), ' ');
    let mut rest = date;
    while let Some(first) = rest.chars().next() {
        let is_alike = |c: char| match first {
            '0'..='9' => c.is_ascii_digit(),
            _ => first.is_alphabetic() && c.is_alphabetic(),
        };
        let length = rest.find(|c| !is_alike(c)).unwrap_or(rest.len()).max(first.len_utf8());
        let token;
        (token, rest) = rest.split_at(length);
        let before = fields.len();
        match first {
            '0'..='9' => fields.push(Field::Number(token.parse().ok()?, length)),
            '-' | '/' | '.' | ',' | '\'' | ':' | '_' | '年' | '月' | '日' | '년' | '월' | '일' =>
                {}
            _ if first.is_whitespace() => {}
            _ => fields.extend(word(&token.to_lowercase())?),
        }
        if (before, fields.len()) == (0, 1) {
            mark = text[date.len() - rest.len()..].chars().next().unwrap_or(' ');
        }
    }
    let Some(mut time) = time else { return Some((fields, 0.0, mark)) };
    // Unix tools put the year last: `Wed Oct 10 20:19:24 +0000 2018`.
    if let ([Field::Month(_), _], Some((start, year))) = (&fields[..], time.rsplit_once(' ')) {
        fields.push(Field::Number(year.parse().ok()?, year.len()));
        time = start;
    }
    let seconds = time_of_day(time).or_else(|| time_of_day(&without_zone_names(time)))?;
    Some((fields, seconds, mark))
}

/// What a word adds to the fields, or `None` if no date has it.
fn word(word: &str) -> Option<Option<Field>> {
    const FILLERS: [&str; 12] =
        ["st", "nd", "rd", "th", "er", "of", "at", "de", "del", "tues", "thur", "thurs"];
    let abbreviates = |names: &&str| names.split(' ').any(|name| name.starts_with(word));
    match word.as_bytes() {
        &[letter @ (b'q' | b'w' | b'm')] => Some(Some(Field::Period(letter))),
        _ if FILLERS.contains(&word) || word.parse::<Weekday>().is_ok() => Some(None),
        [_, _, _, ..] => Some(Some(Field::Month(MONTHS.iter().position(abbreviates)? as u32 + 1))),
        _ => None,
    }
}

/// The date and any time, which starts after a `T`, at its hour, or after an ISO date.
fn split_time(text: &str) -> (&str, Option<&str>) {
    let bytes = text.as_bytes();
    let digits_before =
        |at: usize| bytes[..at].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let start =
        (1..bytes.len().saturating_sub(1)).find_map(|at| match (bytes[at], digits_before(at)) {
            (b'T', 1..) if bytes[at + 1].is_ascii_digit() => Some((at, at + 1)),
            (b' ', 2) if at == 10 && bytes[4] == b'-' => Some((at, at + 1)),
            // Web servers write `10/Oct/2000:13:55:36`.
            (b':', hour @ 1..=2) => Some((at - hour, at - hour)),
            _ => None,
        });
    start.map_or((text, None), |(end, start)| (&text[..end], Some(text[start..].trim())))
}

/// Names of zones are ambiguous, and the local time serves a model as well.
fn without_zone_names(time: &str) -> String {
    let time =
        time.split(['[', '(']).next().unwrap_or(time).replace("GMT", " ").replace("UTC", " ");
    let is_name = |word: &str| {
        word.contains('/')
            || (word.len() >= 3 && word.bytes().all(|byte| byte.is_ascii_uppercase()))
    };
    let words: Vec<_> = time.split_whitespace().filter(|word| !is_name(word)).collect();
    words.join(" ").replace(".m.", "m").replace(',', ".")
}

/// The days that [`read`] gives for the same moment.
pub fn from_microseconds(microseconds: i64) -> f64 {
    let time = microseconds.rem_euclid(MICROSECONDS_IN_DAY);
    let seconds = (time / 1_000_000) as f64 + (time % 1_000_000) as f64 / 1e6;
    microseconds.div_euclid(MICROSECONDS_IN_DAY) as f64 + seconds / SECONDS_IN_DAY
}

/// ISO text for microseconds since 1970, without the time if it is midnight.
pub fn spell(microseconds: i64) -> String {
    match DateTime::from_timestamp_micros(microseconds) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date_naive().to_string(),
        Some(moment) => moment.naive_utc().to_string(),
        None => format!("{microseconds} microseconds after 1970"),
    }
}
