//! Bytes from a file, unpacked if need be.

use std::io::Read;
use std::path::Path;

use crate::{Error, Result};

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = std::fs::read(path).map_err(Error::Io)?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let packed = std::mem::take(&mut bytes);
        flate2::bufread::MultiGzDecoder::new(&packed[..])
            .read_to_end(&mut bytes)
            .map_err(Error::Gzip)?;
    }
    let start = bytes.trim_ascii_start();
    let opens_with = |tag: &[u8]| {
        start
            .get(..tag.len())
            .is_some_and(|s| s.eq_ignore_ascii_case(tag))
    };
    if start.is_empty() {
        Err(Error::Empty)
    } else if opens_with(b"<!doctype html") || opens_with(b"<html") {
        Err(Error::WebPage)
    } else {
        Ok(bytes)
    }
}
