//! The bytes of an input, unpacked if they are gzip.

use std::fs::File;
use std::io::{self, Chain, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

const PEEK: u64 = 4096;

pub struct Stream<'a> {
    pub reader: Chain<Cursor<Vec<u8>>, Box<dyn Read + Send + 'a>>,
    /// The number of bytes, if it is known beforehand.
    pub size: Option<u64>,
    /// The file, if it is a regular one. It is packed unless there is a size.
    pub file: Option<File>,
}

impl<'a> Stream<'a> {
    pub fn file(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let stream = Self::new(file.try_clone()?, metadata.is_file().then_some(metadata.len()))?;
        Ok(Self { file: metadata.is_file().then_some(file), ..stream })
    }

    pub fn new(reader: impl Read + Send + 'a, size: Option<u64>) -> Result<Self> {
        let mut stream = Self::peek(Box::new(reader), size)?;
        // A download can be packed a second time on its way.
        for _ in 0..2 {
            if stream.start().starts_with(&[0x1f, 0x8b]) {
                stream = Self::peek(Box::new(Unpack(MultiGzDecoder::new(stream.reader))), None)?;
            }
        }
        Ok(stream)
    }

    fn peek(mut reader: Box<dyn Read + Send + 'a>, size: Option<u64>) -> Result<Self> {
        let mut start = Vec::with_capacity(PEEK as usize);
        if reader.by_ref().take(PEEK).read_to_end(&mut start)? == 0 {
            return Err(Error::Empty);
        }
        Ok(Self { reader: Cursor::new(start).chain(reader), size, file: None })
    }

    /// The first bytes, whether or not they have been read.
    pub fn start(&self) -> &[u8] {
        self.reader.get_ref().0.get_ref()
    }
}

/// Reads input that has to be held whole.
#[cfg(any(feature = "excel", feature = "feather", feature = "json", feature = "parquet"))]
pub fn hold(reader: impl Read) -> Result<Vec<u8>> {
    use crate::limits::{self, HELD_BYTES};
    let mut bytes = Vec::new();
    reader.take(HELD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let what = "the number of bytes that this format takes from a pipe or gzip";
    limits::check(what, bytes.len(), HELD_BYTES).map(|()| bytes)
}

struct Unpack<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Unpack<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(Error::Gzip(error)),
        })
    }
}
