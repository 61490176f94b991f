//! The header of IDX, the format of MNIST.

use std::io::{ErrorKind, Read};

use super::stream::Stream;
use super::{Opened, array};
use crate::{Error, Format, Result};

pub fn open(mut stream: Stream<'_>) -> Result<Opened<'_>> {
    let mut word = || {
        let mut bytes = [0; 4];
        stream.reader.read_exact(&mut bytes).map(|()| bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Error::malformed("IDX", "the header is cut short"),
            _ => error.into(),
        })
    };
    let magic = word()?;
    let element = match magic[..3] {
        [0, 0, 0x08] => ('u', 1),
        [0, 0, 0x09] => ('i', 1),
        [0, 0, 0x0b] => ('i', 2),
        [0, 0, 0x0c] => ('i', 4),
        [0, 0, 0x0d] => ('f', 4),
        [0, 0, 0x0e] => ('f', 8),
        _ => {
            return Err(Error::malformed("IDX", "the first three bytes name no type of array"));
        }
    };
    let shape = (0..magic[3])
        .map(|_| Ok(u32::from_be_bytes(word()?) as usize))
        .collect::<Result<Vec<_>>>()?;
    let length = 4 + 4 * shape.len();
    array::open(
        stream,
        &array::Header {
            format: Format::Idx,
            length,
            shape,
            element,
            big_endian: true,
            column_major: false,
        },
    )
}
