//! JSON Lines: one object on each line. A nested object gives columns such as `user.age`.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::blocks::{self, Block, Blocks};
use super::lines::Lines;
use super::{Layout, Opened, detect};
use crate::error::Fault;
use crate::names::Names;
use crate::table::Interner;
use crate::value::list;
use crate::{Error, Format, Result, limits};

/// Objects nested deeper than this are left as one value.
const DEEPEST: usize = 8;

/// Any line may bring a new key, so `first_pass` finds the columns and `blocks` gives the same text again.
pub fn open<'a>(first_pass: Blocks<'_>, blocks: Blocks<'a>) -> Result<Opened<'a>> {
    let keys = find_keys(first_pass)?;
    let names = Names::given(keys.texts.iter());
    let indices: HashMap<_, _> = keys.texts.iter().map(str::to_owned).zip(0..).collect();
    let parse = move |line: &str| {
        let mut row = Vec::new();
        let is_row = for_each_value(line, &mut |key, value| {
            row.extend(indices.get(key).copied().zip(Some(cell(value)?)));
            Ok(())
        })?;
        Ok(is_row.then_some(row))
    };
    let source = Lines::new(blocks, names.all.len(), parse);
    Ok(Opened::new(names, Layout::of(Some(Format::JsonLines)), source))
}

/// Every key, in order of first appearance.
fn find_keys(mut blocks: Blocks<'_>) -> Result<Interner> {
    let scan = |block: &Block| -> Result<_, Fault> {
        let (mut keys, mut lines, mut rows, mut values) = (Interner::default(), 0, 0, 0);
        for line in blocks::lines(blocks::text(block.bytes())?) {
            let mut add = |key: &str, _: &str| {
                (_, values) = (keys.intern(key), values + 1);
                Ok(())
            };
            rows += usize::from(for_each_value(line, &mut add).map_err(|error| error.at(lines))?);
            lines += 1;
        }
        Ok((keys.texts, [lines, rows, values]))
    };
    let (mut keys, mut line, mut rows, mut values, mut more) = (Interner::default(), 1, 0, 0, true);
    while more {
        for (_, found) in blocks.round(true, scan)? {
            let (new, counts) = found.map_err(|fault| fault.counting_from_line(line))?;
            new.iter().for_each(|key| _ = keys.intern(key));
            (line, rows, values) = (line + counts[0] as u64, rows + counts[1], values + counts[2]);
        }
        limits::check("the number of columns", keys.texts.len(), limits::COLUMNS)?;
        let absent = keys.texts.len().saturating_mul(rows).saturating_sub(values);
        limits::check("the number of keys that rows leave out", absent, limits::IMPLIED_CELLS)?;
        more = blocks.end_round();
    }
    if keys.texts.len() == 0 { Err(Error::NoRows) } else { Ok(keys) }
}

type Visit<'a> = dyn FnMut(&str, &str) -> Result<()> + 'a;

/// Visits each key and the JSON of its value, and tells whether the line was a row.
fn for_each_value(line: &str, visit: &mut Visit<'_>) -> Result<bool> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let is_row = !line.is_empty() && !detect::is_comment(line);
    if is_row {
        flatten(&as_strict_json(line), "", 0, visit)?;
    }
    Ok(is_row)
}

fn flatten(object: &str, prefix: &str, depth: usize, visit: &mut Visit<'_>) -> Result<()> {
    let Entries(entries) = serde_json::from_str(object).map_err(malformed)?;
    for (key, value) in entries {
        let key = if prefix.is_empty() { key } else { format!("{prefix}.{key}") };
        match value.get() {
            inner if inner.starts_with('{') && depth < DEEPEST => {
                flatten(inner, &key, depth + 1, visit)?
            }
            value => visit(&key, value)?,
        }
    }
    Ok(())
}

/// Python writes `NaN` and `Infinity`, which JSON lacks.
fn as_strict_json(line: &str) -> Cow<'_, str> {
    if !line.contains("NaN") && !line.contains("Infinity") {
        return line.into();
    }
    let mut in_string = false;
    let strict = |part: &str| {
        part.replace("NaN", "null").replace("-Infinity", "\"-inf\"").replace("Infinity", "\"inf\"")
    };
    let mend = |part: &str| {
        let mended = if in_string { part.to_owned() } else { strict(part) };
        let escapes = part.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        in_string ^= escapes % 2 == 0;
        mended
    };
    line.split_inclusive('"').map(mend).collect::<String>().into()
}

/// The text that a CSV file would hold for a value.
fn cell(json: &str) -> Result<String> {
    Ok(match json.as_bytes() {
        b"null" => String::new(),
        [b'"', ..] => serde_json::from_str(json).map_err(malformed)?,
        [b'[', ..] if !json.contains(['"', '{']) && !json[1..].contains('[') => json.to_owned(),
        [b'[' | b'{', ..] => serde_json::from_str::<Vec<String>>(json)
            .map_or(list::NESTED.into(), |words| list::join(&words)),
        _ => json.to_owned(),
    })
}

fn malformed(error: serde_json::Error) -> Error {
    let reason = error.to_string();
    let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
    Error::malformed("JSON Lines", reason.chars().take(100).collect::<String>().escape_debug())
}

/// An object's keys in their order, with their values unparsed.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one object on each line")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
