//! The bytes of an input, unpacked if they are gzip.

use std::fs::File;
use std::io::{self, Chain, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::unsupported;
use crate::{Error, Format, Result};

const PEEK: u64 = 4096;

pub struct Stream<'a> {
    pub reader: Chain<Cursor<Vec<u8>>, Box<dyn Read + Send + 'a>>,
    /// The number of bytes, if it is known beforehand.
    pub size: Option<u64>,
    /// The same bytes, for formats that are read from the end.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub file: Option<File>,
}

impl<'a> Stream<'a> {
    pub fn file(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let stream = Self::new(file.try_clone()?, metadata.is_file().then_some(metadata.len()))?;
        Ok(Self { file: stream.size.map(|_| file), ..stream })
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

    /// The format that the first bytes show, or `None` for text.
    pub fn binary_format(&self) -> Result<Option<Format>> {
        let text = self
            .start()
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(self.start())
            .trim_ascii_start();
        let opens_with = |tag: &&str| {
            text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
        };
        let (unpack, export) =
            ("unpack it first; only gzip is read directly", "export the table as CSV");
        match self.start() {
            [0, 0, 0x08..=0x0e, ..] => Ok(Some(Format::Idx)),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Ok(Some(Format::Npy)),
            [b'P', b'A', b'R', b'1', ..=0x1f, ..]
                if !matches!(self.start()[4], b'\t' | b'\n' | b'\r') =>
            {
                Ok(Some(Format::Parquet))
            }
            [b'P', b'K', 3, 4, ..] => Err(unsupported(
                "a zip archive, npz file or workbook",
                "unpack it, or export the sheet as CSV",
            )),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(unsupported("an Excel workbook", export)),
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Err(unsupported("bzip2", unpack)),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Err(unsupported("xz", unpack)),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Err(unsupported("Zstandard", unpack)),
            _ if ["<!doctype html", "<html"].iter().any(opens_with) => Err(Error::WebPage),
            _ if ["{\"", "{\n", "{\r", "[{", "[\n", "[\r", "<?xml"].iter().any(opens_with) => {
                Err(unsupported("JSON or XML", export))
            }
            _ if ["@relation "].iter().any(opens_with) => Err(unsupported("ARFF", export)),
            _ if ["version https://git-lfs"].iter().any(opens_with) => {
                Err(unsupported("a Git LFS pointer", "fetch the data itself with `git lfs pull`"))
            }
            _ => Ok(None),
        }
    }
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
