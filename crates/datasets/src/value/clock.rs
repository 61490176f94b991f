//! Times of day and durations, as text.

use chrono::Timelike;
use chrono::format::{Item, Parsed, StrftimeItems, parse};
use std::sync::LazyLock;

pub const SECONDS_IN_DAY: f64 = 86_400.0;
/// The unit of a duration.
pub const DAYS: &str = "days";
/// The unit of a reading of a clock, which is held in seconds.
pub const CLOCK: &str = "h:mm:ss";

static TIMES: LazyLock<Vec<Vec<Item<'static>>>> = LazyLock::new(|| {
    let patterns = [
        "%H:%M:%S%.f",
        "%H:%M:%S%.f %#z",
        "%H:%M",
        "%H:%M %#z",
        "%I:%M:%S%.f %p",
        "%I:%M:%S%.f %p %#z",
        "%I:%M %p",
        "%I:%M %p %#z",
        "%I %p",
        "%H%M%S%.f",
        "%H%M%S%.f %#z",
        "%H",
    ];
    patterns.iter().map(|pattern| StrftimeItems::new(pattern).collect()).collect()
});

/// The seconds since midnight, in UTC if the time has an offset.
pub fn time_of_day(text: &str) -> Option<f64> {
    TIMES.iter().find_map(|pattern| {
        let mut parsed = Parsed::new();
        parse(&mut parsed, text, pattern.iter()).ok()?;
        if parsed.minute().is_none() {
            parsed.set_minute(0).ok()?;
        }
        let time = parsed.to_naive_time().ok()?;
        let whole = time.num_seconds_from_midnight() as i32 - parsed.offset().unwrap_or(0);
        Some(f64::from(whole) + f64::from(time.nanosecond()) / 1e9)
    })
}

/// The value and unit of `9:30`, `5:30 PM`, `36:15:00.5`, `2 days 06:00:00` or `P2DT6H`.
pub fn span(text: &str) -> Option<(f64, &'static str)> {
    if let Some(seconds) = iso_duration(text) {
        return Some((seconds / SECONDS_IN_DAY, DAYS));
    } else if !text.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return None;
    }
    let Some((days, rest)) = text.split_once(" day") else {
        let has_half_day = text.contains(':') && text.ends_with(['M', 'm']);
        return Some((if has_half_day { time_of_day(text) } else { clock(text) }?, CLOCK));
    };
    let rest = rest.trim_start_matches(['s', ',', ' ', '+']);
    let seconds = if rest.is_empty() { 0.0 } else { clock(rest)? };
    Some(((unsigned_or_negative(days)? * SECONDS_IN_DAY + seconds) / SECONDS_IN_DAY, DAYS))
}

fn unsigned(text: &str) -> Option<f64> {
    let is_plain =
        text.len() <= 20 && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_plain.then(|| text.parse().ok())?
}

fn unsigned_or_negative(text: &str) -> Option<f64> {
    text.strip_prefix('-').map_or_else(|| unsigned(text), |size| Some(-unsigned(size)?))
}

/// Seconds, with any number of hours.
fn clock(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |size| (-1.0, size));
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let sixtieths = |part: &str| {
        unsigned(part).filter(|&value| value < 60.0 && part.find('.').unwrap_or(part.len()) == 2)
    };
    Some(sign * (3600.0 * unsigned(hours)? + 60.0 * sixtieths(minutes)? + sixtieths(seconds)?))
}

/// Seconds. `P2D` alone could be a code, and months have no fixed length, so a time must be there.
fn iso_duration(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |size| (-1.0, size));
    let (days, mut time) =
        text.strip_prefix('P')?.split_once('T').filter(|(_, time)| !time.is_empty())?;
    let mut seconds =
        if days.is_empty() { 0.0 } else { SECONDS_IN_DAY * unsigned(days.strip_suffix('D')?)? };
    for (letter, length) in [('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((count, rest)) = time.split_once(letter) {
            (seconds, time) = (seconds + length * unsigned(count)?, rest);
        }
    }
    time.is_empty().then_some(sign * seconds)
}

#[cfg(any(feature = "arrow", feature = "excel"))]
const NANOSECONDS_IN_SECOND: i128 = 1_000_000_000;

/// A time of day as Python writes it: `09:30:00` or `09:30:00.250000`.
#[cfg(any(feature = "arrow", feature = "excel"))]
pub fn spell_time(nanoseconds: i128) -> String {
    let (seconds, fraction) =
        (nanoseconds / NANOSECONDS_IN_SECOND, nanoseconds % NANOSECONDS_IN_SECOND);
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match fraction {
        0 => whole,
        _ if fraction % 1000 == 0 => format!("{whole}.{:06}", fraction / 1000),
        _ => format!("{whole}.{fraction:09}"),
    }
}

/// A duration as pandas writes it: `2 days 06:00:00`. The time counts forwards even from negative days.
#[cfg(any(feature = "arrow", feature = "excel"))]
pub fn spell_duration(nanoseconds: i128) -> String {
    let day = 86_400 * NANOSECONDS_IN_SECOND;
    let sign = if nanoseconds < 0 { "+" } else { "" };
    format!(
        "{} days {sign}{}",
        nanoseconds.div_euclid(day),
        spell_time(nanoseconds.rem_euclid(day))
    )
}
