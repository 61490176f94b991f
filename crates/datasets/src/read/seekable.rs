//! Input for the formats that are read from the end, which threads can read at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use super::stream::Stream;
use crate::{Error, Result};

trait Storage: Read + Seek + Send {}
impl Storage for File {}
impl Storage for io::Cursor<Vec<u8>> {}

/// A reader with a position of its own. Clones of a `File` share one, so threads would read each other's pages.
#[derive(Clone)]
pub struct Seekable {
    storage: Arc<Mutex<dyn Storage>>,
    pub size: u64,
    position: u64,
}

impl Seekable {
    /// What is not a plain file is held in memory.
    pub fn new(stream: Stream<'_>) -> Result<Self> {
        let (size, storage): (_, Arc<Mutex<dyn Storage>>) = match stream {
            Stream { file: Some(file), size: Some(size), .. } => (size, Arc::new(Mutex::new(file))),
            _ => {
                let bytes = super::stream::hold(stream.reader)?;
                (bytes.len() as u64, Arc::new(Mutex::new(io::Cursor::new(bytes))))
            }
        };
        Ok(Self { storage, size, position: 0 })
    }

    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }

    /// A length from a damaged file earns no memory.
    pub fn bytes(&self, position: u64, length: usize) -> io::Result<Vec<u8>> {
        if position.saturating_add(length as u64) > self.size {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the file is cut short"));
        }
        let mut bytes = vec![0; length];
        self.at(position).read_exact(&mut bytes).map(|()| bytes)
    }
}

impl Read for Seekable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut storage = self.storage.lock().unwrap_or_else(PoisonError::into_inner);
        storage.seek(SeekFrom::Start(self.position))?;
        storage.read(buffer).inspect(|&read| self.position += read as u64)
    }
}

impl Seek for Seekable {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.position)
    }
}

/// Runs another crate's decoder, which may panic on a damaged file.
pub fn guarded<T, E: ToString>(
    format: &'static str,
    decode: impl FnOnce() -> Result<T, E>,
) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(result) => {
            result.map_err(|error| Error::malformed(format, error.to_string().escape_debug()))
        }
        Err(_) => Err(Error::malformed(format, "the file is damaged")),
    }
}
