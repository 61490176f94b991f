//! The header of NumPy's format, and its arrays of strings and booleans.

use std::borrow::Cow;

use ndarray_npy::npy::header::Header;

use super::array::{self, Payload};
use super::stream::Stream;
use super::{Opened, frame, unsupported};
use crate::names::Names;
use crate::{Error, Format, Frame, Result, Series};

const LONGEST_STRING: usize = 10_000;

pub fn open(mut stream: Stream<'_>) -> Result<Opened<'_>> {
    let length = match *stream.start() {
        [_, _, _, _, _, _, 1, _, a, b, ..] => 10 + usize::from(u16::from_le_bytes([a, b])),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => {
            (u32::from_le_bytes([a, b, c, d]) as usize).saturating_add(12)
        }
        _ => usize::MAX,
    };
    // The header's parser allocates whatever length is claimed, and takes exponential time on nested brackets.
    let text = stream
        .start()
        .get(..length)
        .ok_or_else(|| Error::malformed("npy", "the header is cut short or too long"))?;
    if text[10..].iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err(unsupported(
            "an array of records or dates",
            "save a plain array, or export the table as CSV or Parquet",
        ));
    }
    let Header { type_descriptor, layout, shape } = Header::from_reader(&mut stream.reader)
        .map_err(|error| Error::malformed("npy", error.to_string().escape_debug()))?;
    let descriptor = type_descriptor.as_string().map_or("", String::as_str);
    let (letter, size) =
        (descriptor.chars().nth(1), descriptor.get(2..).and_then(|size| size.parse().ok()));
    let element = letter
        .zip(size)
        .ok_or_else(|| unsupported("an array of objects", "save it as numbers or strings"))?;
    let big_endian = descriptor.starts_with('>');
    let header = array::Header {
        format: Format::Npy,
        length,
        shape,
        element,
        big_endian,
        column_major: layout.is_fortran(),
    };
    match element {
        ('U', characters @ 1..=LONGEST_STRING) => {
            strings(stream, &array::Header { element: ('U', 4 * characters), ..header })
        }
        ('S', 1..=LONGEST_STRING) => strings(stream, &header),
        ('b', 1) if header.shape.iter().skip(1).all(|&size| size == 1) => booleans(stream, &header),
        _ => array::open(stream, &header),
    }
}

/// Strings are UTF-32 or bytes, padded with zeros.
fn strings<'a>(stream: Stream<'a>, header: &array::Header) -> Result<Opened<'a>> {
    let mut payload = Payload::new(stream, header)?;
    if payload.width > 1 {
        return Err(unsupported("a table of strings", "export it as CSV or Parquet"));
    }
    let code = if header.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    let string = |item: &[u8]| -> String {
        if header.element.0 == 'S' {
            return String::from_utf8_lossy(item).trim_end_matches('\0').into();
        }
        let codes =
            item.as_chunks().0.iter().map(|&bytes| code(bytes)).take_while(|&code| code != 0);
        codes.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    let size = header.element.1;
    let texts = payload.read(payload.rows, size, |bytes, texts| {
        texts.extend(bytes.chunks(size).map(|item| string(item).into()))
    })?;
    column(Series::Texts(texts))
}

/// As labels, these must match the `True` and `False` of other files.
fn booleans<'a>(stream: Stream<'a>, header: &array::Header) -> Result<Opened<'a>> {
    let mut payload = Payload::new(stream, header)?;
    let decode = |bytes: &[u8], values: &mut Vec<_>| {
        values.extend(bytes.iter().map(|&byte| Some(byte != 0)))
    };
    column(Series::Booleans(payload.read(payload.rows, 1, decode)?))
}

fn column(series: Series<'static>) -> Result<Opened<'static>> {
    let mut frame = Frame::default();
    frame.push("", series)?;
    Ok(frame::open(Cow::Owned(frame), Names::numbered(1), Some(Format::Npy)))
}
