//! Distinct texts, numbered in order of first appearance.

use foldhash::HashMap;

/// A list of texts in one allocation.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, code: usize) -> &str {
        &self.joined[code.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[code]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|code| self.get(code))
    }
}

/// Texts, and the number of each.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    /// Levels and words are mostly short; as integers they need no allocation and no call to compare.
    short: HashMap<(u64, u64, u32), u32>,
    long: HashMap<Box<str>, u32>,
    pub texts: Texts,
}

/// The two ends of a text, which may overlap, and its length: all of it, up to 16 bytes.
#[inline(always)]
fn short_key(text: &str) -> Option<(u64, u64, u32)> {
    let bytes = text.as_bytes();
    let (first, last) = match bytes.len() {
        17.. => return None,
        8.. => {
            (u64::from_le_bytes(*bytes.first_chunk()?), u64::from_le_bytes(*bytes.last_chunk()?))
        }
        4.. => (
            u32::from_le_bytes(*bytes.first_chunk()?).into(),
            u32::from_le_bytes(*bytes.last_chunk()?).into(),
        ),
        length @ 1.. => {
            (u16::from_le_bytes([bytes[0], bytes[length / 2]]).into(), bytes[length - 1].into())
        }
        0 => (0, 0),
    };
    Some((first, last, bytes.len() as u32))
}

impl Interner {
    #[inline(always)]
    pub fn find(&self, text: &str) -> Option<u32> {
        match short_key(text) {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(text).copied(),
        }
    }

    #[inline(always)]
    pub fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| self.push(text))
    }

    /// Gives the text the next number, even if it has one.
    pub fn push(&mut self, text: &str) -> u32 {
        let code = self.texts.len() as u32;
        self.texts.joined.push_str(text);
        self.texts.ends.push(self.texts.joined.len());
        match short_key(text) {
            Some(key) => self.short.insert(key, code),
            None => self.long.insert(text.into(), code),
        };
        code
    }
}
