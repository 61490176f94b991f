//! Text in blocks of whole lines, parsed on all threads while the next blocks are read.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr2, memchr2_iter, memrchr, memrchr2};
use rayon::prelude::*;

use super::stream::Stream;
use crate::error::Fault;
use crate::{Error, Result, limits};

/// A block's cells should stay in the cache, yet a block of a wide table should hold enough rows.
const SMALLEST_BLOCK: usize = 128 << 10;
const LARGEST_BLOCK: usize = 4 << 20;
const LINES_IN_BLOCK: usize = 512;
/// Each block costs every column some 70 bytes, so a very wide table needs larger ones.
const FEWEST_LINES: usize = 16;
const BLOCKS_PER_THREAD: usize = 8;
/// Fewer when rows are scored as they come, so that each batch reuses the memory of the last.
const STREAMED_BLOCKS_PER_THREAD: usize = 2;
const LARGEST_ROUND: usize = 16 << 20;
/// The last block holds at least this many bytes, so that it has all of any footer.
pub const TAIL: usize = 8 << 10;

#[derive(Default)]
pub struct Block {
    /// Reused from round to round; only `len` bytes count.
    buffer: Vec<u8>,
    len: usize,
    pub last: bool,
}

impl Block {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }
}

pub struct Blocks<'a> {
    cutter: Cutter<'a>,
    current: Vec<Block>,
    next: Vec<Block>,
}

struct Cutter<'a> {
    reader: Box<dyn Read + Send + 'a>,
    /// Bytes that have been read but are in no block yet.
    rest: Vec<u8>,
    block_size: usize,
    exhausted: bool,
    finished: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(stream: Stream<'a>, encoding: Option<&str>) -> Result<Self> {
        let encoding = encoding.map(|label| {
            encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                let examples = "utf-8, latin1, windows-1252, utf-16le or shift_jis";
                Error::InvalidArgument(format!("{label:?} is not a known encoding; try {examples}"))
            })
        });
        let reader = (DecodeReaderBytesBuilder::new().encoding(encoding.transpose()?))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(stream.reader);
        let size = stream.size.map_or(SMALLEST_BLOCK, |size| SMALLEST_BLOCK.min(size as usize + 1));
        let mut cutter = Cutter {
            reader: Box::new(reader),
            rest: Vec::new(),
            block_size: 0,
            exhausted: false,
            finished: false,
        };

        // The head holds enough lines to show the layout.
        let mut head = Block::default();
        let lines = loop {
            cutter.fill(&mut head, size)?;
            let lines = memchr2_iter(b'\n', b'\r', head.bytes()).take(LINES_IN_BLOCK).count();
            // No table starts with a zero byte, though UTF-8 allows one.
            if memchr(0, &head.bytes()[..head.len.min(4)]).is_some() {
                return Err(Error::NotUtf8);
            } else if cutter.exhausted || lines >= 64 || (lines >= 6 && head.len > LARGEST_BLOCK) {
                break lines;
            }
            check_line(head.bytes())?;
        };
        let line_length = if lines < LINES_IN_BLOCK { head.len / lines.max(1) } else { 0 };
        cutter.block_size = (line_length * LINES_IN_BLOCK)
            .clamp(SMALLEST_BLOCK, LARGEST_BLOCK)
            .max((line_length * FEWEST_LINES).min(limits::LINE_BYTES));
        head.buffer.truncate(head.len);
        cutter.rest = head.buffer;
        Ok(Self { cutter, current: Vec::new(), next: Vec::new() })
    }

    /// The first whole lines, until a round is read.
    pub fn head(&self) -> Result<&str> {
        text(self.head_bytes()).map_err(|fault| fault.counting_from_line(1))
    }

    pub fn head_bytes(&self) -> &[u8] {
        let rest = &self.cutter.rest[..];
        if self.cutter.exhausted { rest } else { &rest[..end_of_lines(rest).unwrap_or(0)] }
    }

    /// All of the text, in place of any round.
    #[cfg(feature = "json")]
    pub fn into_reader(self) -> impl Read {
        std::io::Cursor::new(self.cutter.rest).chain(self.cutter.reader)
    }

    /// Leaves out the first bytes of the head.
    pub fn skip(&mut self, bytes: usize) {
        self.cutter.rest.drain(..bytes);
    }

    /// The next blocks, each with what `parse` made of it.
    pub fn round<T: Send>(
        &mut self,
        whole: bool,
        parse: impl Fn(&Block) -> T + Sync,
    ) -> Result<impl Iterator<Item = (&Block, T)>> {
        if self.current.is_empty() {
            self.cutter.cut(&mut self.next, 2)?;
        }
        std::mem::swap(&mut self.current, &mut self.next);
        let parsed = match &self.current[..] {
            // Waking the threads would cost a small file more than parsing it.
            [only] if only.last => {
                self.next.clear();
                vec![parse(only)]
            }
            blocks => {
                let each = if whole { BLOCKS_PER_THREAD } else { STREAMED_BLOCKS_PER_THREAD };
                let count = (each * rayon::current_num_threads())
                    .min(LARGEST_ROUND.div_ceil(self.cutter.block_size));
                let (cut, parsed) = rayon::join(
                    || self.cutter.cut(&mut self.next, count),
                    || blocks.par_iter().with_max_len(1).map(&parse).collect(),
                );
                cut?;
                // The file is not small, so fewer and longer runs pay.
                self.cutter.block_size = self.cutter.block_size.max(2 * SMALLEST_BLOCK);
                parsed
            }
        };
        Ok(self.current.iter().zip(parsed))
    }

    /// Ends a round, and tells whether another follows. After the last, the text is freed.
    pub fn end_round(&mut self) -> bool {
        if self.next.is_empty() {
            (self.current, self.cutter.rest) = Default::default();
        }
        !self.next.is_empty()
    }
}

impl Cutter<'_> {
    /// Adds `size` bytes to a block, or as many as it has if that is more, or all that are left.
    fn fill(&mut self, block: &mut Block, size: usize) -> Result<()> {
        let end = block.len + size.max(block.len.min(LARGEST_BLOCK));
        if block.buffer.len() < end {
            block.buffer.resize(end, 0);
        }
        while block.len < end && !self.exhausted {
            match self.reader.read(&mut block.buffer[block.len..end]) {
                Ok(read) => (block.len, self.exhausted) = (block.len + read, read == 0),
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    fn cut(&mut self, blocks: &mut Vec<Block>, count: usize) -> Result<()> {
        let mut spare = std::mem::take(blocks);
        let mut bytes = 0;
        while blocks.len() < count && bytes < LARGEST_ROUND && !self.finished {
            let mut block = spare.pop().unwrap_or_default();
            block.len = self.rest.len();
            match block.buffer.get_mut(..block.len) {
                Some(start) => start.copy_from_slice(&self.rest),
                None => block.buffer = std::mem::take(&mut self.rest),
            }
            let end = loop {
                if self.exhausted {
                    break block.len;
                } else if let Some(end) =
                    end_of_lines(&block.bytes()[..block.len.saturating_sub(TAIL)])
                        .filter(|_| block.len >= self.block_size / 2)
                {
                    break end;
                }
                check_line(block.bytes())?;
                self.fill(&mut block, self.block_size)?;
            };
            self.rest.clear();
            self.rest.extend(&block.bytes()[end..]);
            (block.len, block.last, self.finished) = (end, self.exhausted, self.exhausted);
            bytes += end;
            blocks.push(block);
        }
        Ok(())
    }
}

/// Where the last whole line ends. A final CR may be half of a CRLF.
fn end_of_lines(bytes: &[u8]) -> Option<usize> {
    memrchr(b'\n', bytes)
        .or_else(|| memrchr(b'\r', &bytes[..bytes.len().saturating_sub(1)]))
        .map(|at| at + 1)
}

fn check_line(bytes: &[u8]) -> Result<()> {
    let length = bytes.len() - memrchr2(b'\n', b'\r', bytes).unwrap_or(0);
    limits::check("the number of bytes in a line", length, limits::LINE_BYTES)
}

/// The first line and what follows it. Lines end with LF, CRLF or CR.
pub fn split_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_at(memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
    (line, rest.strip_prefix("\r\n").or_else(|| rest.get(1..)).unwrap_or(""))
}

pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, rest) = Some(text).filter(|text| !text.is_empty()).map(split_line)?;
        text = rest;
        Some(line)
    })
}

/// The number of line ends.
pub fn line_ends(bytes: &[u8]) -> usize {
    memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'))
        .count()
}

pub fn text(bytes: &[u8]) -> Result<&str, Fault> {
    simdutf8::compat::from_utf8(bytes)
        .map_err(|error| Error::NotUtf8.at(line_ends(&bytes[..error.valid_up_to()])))
}
