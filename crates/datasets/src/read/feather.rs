//! Feather, which is Arrow's own file format.

use std::error::Error;

use arrow_ipc::reader::{FileReader, read_footer_length};
use arrow_ipc::{Block, root_as_footer, root_as_message};

use super::Opened;
use super::record_batches::{self, Batches, Decoder};
use super::seekable::{Seekable, guarded};
use super::stream::Stream;
use crate::{Format, Result, limits};

/// The length of the footer and the format's name.
const TRAILER: usize = 10;

pub fn open(stream: Stream<'_>) -> Result<Opened<'static>> {
    let file = Seekable::new(stream)?;
    let largest = guarded(Feather::NAME, || largest_batch(&file))?;
    limits::check("the number of bytes that one batch unpacks to", largest, limits::HELD_BYTES)?;
    let schema = guarded(Feather::NAME, || FileReader::try_new(file.clone(), None))?.schema();
    record_batches::open(
        Feather(file),
        &schema,
        schema.metadata().get("pandas").map(String::as_str),
    )
}

struct Feather(Seekable);

impl Decoder for Feather {
    const FORMAT: Format = Format::Feather;
    const NAME: &'static str = "Feather";

    fn start(&self, fields: &[usize], _: usize) -> Result<Vec<Batches>> {
        let reader =
            guarded(Self::NAME, || FileReader::try_new(self.0.clone(), Some(fields.to_vec())))?;
        Ok(vec![Box::new(reader)])
    }
}

/// A batch is decoded whole, and the dictionaries are held together, so their sizes are read first.
fn largest_batch(file: &Seekable) -> Result<usize, Box<dyn Error>> {
    let damaged = "the file is cut short";
    let end = file.size.checked_sub(TRAILER as u64).ok_or(damaged)?;
    let length = read_footer_length(file.bytes(end, TRAILER)?.try_into().map_err(|_| damaged)?)?;
    let footer = file.bytes(end.checked_sub(length as u64).ok_or(damaged)?, length)?;
    let footer = root_as_footer(&footer).map_err(|_| "the footer is damaged")?;
    let mut largest = 0;
    for block in footer.dictionaries().into_iter().flatten() {
        largest = unpacked_bytes(file, block)?.saturating_add(largest);
    }
    for block in footer.recordBatches().into_iter().flatten() {
        largest = unpacked_bytes(file, block)?.max(largest);
    }
    Ok(largest)
}

/// Each row counts as a byte, since a column of nulls takes none in the file.
fn unpacked_bytes(file: &Seekable, block: &Block) -> Result<usize, Box<dyn Error>> {
    let damaged = "a batch is damaged";
    let start = u64::try_from(block.offset())?;
    let header = file.bytes(start, block.metaDataLength().try_into()?)?;
    let (body, length) = (start + header.len() as u64, u64::try_from(block.bodyLength())?);
    file.bytes(body + length, 0)?;
    // A message follows its length and, since Arrow 0.15, a marker.
    let message = header.strip_prefix(&[0xff; 4]).unwrap_or(&header).get(4..).ok_or(damaged)?;
    let message = root_as_message(message).map_err(|_| damaged)?;
    let batch =
        message.header_as_record_batch().or_else(|| message.header_as_dictionary_batch()?.data());
    let batch = batch.ok_or(damaged)?;
    let mut bytes = length.saturating_add(batch.length().try_into()?);
    // A compressed buffer starts with its full length.
    for buffer in batch.compression().and(batch.buffers()).into_iter().flatten() {
        if buffer.length() > 0 {
            let prefix = file.bytes(body.saturating_add(buffer.offset().try_into()?), 8)?;
            let full = i64::from_le_bytes(prefix.try_into().map_err(|_| damaged)?);
            bytes = bytes.saturating_add(full.try_into().unwrap_or(0));
        }
    }
    Ok(bytes.try_into()?)
}
