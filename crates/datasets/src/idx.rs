//! The IDX format of MNIST.

use crate::{Error, Result};

pub(crate) fn parse(mut bytes: Vec<u8>) -> Result<(Vec<usize>, Vec<u8>)> {
    let malformed = |reason: &str| Error::Malformed {
        format: "IDX",
        reason: reason.into(),
    };
    let [0, 0, 8, rank @ 1..=255, ..] = bytes[..] else {
        return Err(malformed(
            "it does not start with the header of an array of bytes",
        ));
    };
    let header = 4 + 4 * usize::from(rank);
    let sizes = bytes
        .get(4..header)
        .ok_or_else(|| malformed("the header is cut short"))?;
    let shape: Vec<usize> = sizes
        .as_chunks()
        .0
        .iter()
        .map(|&b| u32::from_be_bytes(b) as usize)
        .collect();
    let promised = shape
        .iter()
        .fold(1u128, |n, &size| n.saturating_mul(size as u128))
        .saturating_add(header as u128);
    if promised != bytes.len() as u128 {
        return Err(Error::WrongSize {
            promised,
            found: bytes.len(),
        });
    }
    if shape.contains(&0) {
        return Err(Error::Empty);
    }
    bytes.drain(..header);
    Ok((shape, bytes))
}
