//! The format that the start of an input shows. Formats that cannot be read are refused by name.

use super::blocks::lines;
use super::{Hints, fasttext, svmlight, unsupported};
use crate::{Error, Format, Result};

const EXPORT: &str = "export the table as CSV";

/// `None` for text.
pub fn binary_format(start: &[u8]) -> Result<Option<Format>> {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    let opens_with = |tag: &str| {
        text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
    };
    let unpack = "unpack it first; only gzip is read directly";
    match start {
        [0, 0, 0x08..=0x0e, ..] => Ok(Some(Format::Idx)),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Ok(Some(Format::Npy)),
        [b'P', b'A', b'R', b'1', next @ 0..=0x1f, ..] if !next.is_ascii_whitespace() => {
            Ok(Some(Format::Parquet))
        }
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] => Ok(Some(Format::Feather)),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Ok(Some(Format::Excel)),
        [b'F', b'E', b'A', b'1', 0, ..] => {
            Err(unsupported("version 1 of Feather", "save it as version 2"))
        }
        [0xff, 0xff, 0xff, 0xff, ..] => {
            Err(unsupported("an Arrow stream", "save it as Feather or Parquet"))
        }
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Err(unsupported("bzip2", unpack)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Err(unsupported("xz", unpack)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Err(unsupported("Zstandard", unpack)),
        _ if opens_with("<!doctype html") || opens_with("<html") => Err(Error::WebPage),
        _ if opens_with("<?xml") => Err(unsupported("XML", EXPORT)),
        _ if opens_with("version https://git-lfs") => {
            Err(unsupported("a Git LFS pointer", "fetch the data itself with `git lfs pull`"))
        }
        _ => Ok(None),
    }
}

/// From the first whole lines of a text.
pub fn text_format(head: &str, hints: &Hints<'_>) -> Result<Format> {
    let filled = || lines(head).map(str::trim).filter(|line| !line.is_empty());
    let json = || filled().filter(|line| !is_comment(line));
    let opening: String =
        json().flat_map(str::chars).filter(|c| !c.is_whitespace()).take(2).collect();
    let declaration = filled()
        .find(|line| !line.starts_with('%'))
        .and_then(|line| line.split_whitespace().next());
    let first = json().next().unwrap_or("");
    if opening == "{\"" && first.ends_with('}') {
        Ok(Format::JsonLines)
    } else if opening == "{\"" || opening == "[{" || first == "[" {
        Err(unsupported("JSON that is not one object on each line", "save it as JSON Lines or CSV"))
    } else if declaration.is_some_and(|word| word.eq_ignore_ascii_case("@relation")) {
        Err(unsupported("ARFF", EXPORT))
    } else if svmlight::looks_like(head, hints.svmlight) {
        Ok(Format::Svmlight)
    } else if fasttext::looks_like(head, hints.text_lines) {
        Ok(Format::Fasttext)
    } else if !first.is_empty() && filled().take(50).all(is_vowpal_wabbit) {
        Err(unsupported("the format of Vowpal Wabbit", "convert it to svmlight or CSV"))
    } else {
        Ok(Format::Csv)
    }
}

/// JSON has no comments, but people put these around it.
pub fn is_comment(line: &str) -> bool {
    ["#", "//", "```"].iter().any(|mark| line.starts_with(mark))
}

/// `label [weight] ['tag]|namespace name:value ...`. In a table, a bar has spaces on both sides or on neither.
fn is_vowpal_wabbit(line: &str) -> bool {
    let Some((labels, features)) = line.split_once('|') else { return false };
    let is_number = |text: &str| text.parse::<f64>().is_ok();
    let is_pair = |word: &str| {
        word.rsplit_once(':').is_some_and(|(name, value)| !is_number(name) && is_number(value))
    };
    let label = labels.split([' ', ':', ',']).next().unwrap_or("");
    let has_namespace = labels.contains(' ') && features.starts_with(char::is_alphabetic);
    let has_words = labels.ends_with(' ')
        && !features.contains('|')
        && features.split_whitespace().nth(1).is_some();
    (label.is_empty() || is_number(label))
        && (has_namespace || has_words || features.split_whitespace().any(is_pair))
}
