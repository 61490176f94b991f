//! TF-IDF weights of words and of pairs of neighbouring words.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use unicode_normalization::char::is_combining_mark;

use super::{Cache, require};
use crate::Result;
use crate::table::{Cells, Column};
use crate::value::{number, spelling};

/// Long numbers rarely repeat, but their length tells a short code from a telephone number.
const LONG_NUMBERS: [&str; 8] = [
    "#####",
    "######",
    "#######",
    "########",
    "#########",
    "##########",
    "###########",
    "############",
];

/// The terms of a text column.
///
/// A term that a cell holds `n` times weighs `(1 + ln n) (1 + ln((1 + rows) / (1 + frequency)))`. The cell's
/// weights are then scaled to length 1 and rounded to single precision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    /// The training rows.
    rows: u64,
    terms: Vec<String>,
    /// The training rows that hold each term.
    frequencies: Vec<u64>,
    #[serde(skip)]
    index: Cache<Box<Index>>,
}

#[derive(Clone, Debug, Default)]
struct Index {
    words: HashMap<Box<str>, u32>,
    pairs: HashMap<u64, u32>,
    rarities: Vec<f64>,
}

fn pair(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

/// Scripts that are written without spaces, where each character is taken as a word.
pub(super) fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

/// Calls `visit` with each word in lower case, and with each emoji and sign that carries meaning.
fn for_each_word(text: &str, buffer: &mut String, mut visit: impl FnMut(&str)) {
    if spelling::is_gap(text, false) {
        return;
    } else if text.is_ascii() {
        text.clone_into(buffer);
        buffer.make_ascii_lowercase();
    } else {
        *buffer = spelling::normalise(text).to_lowercase();
    }
    let in_word = |c: char| {
        c.is_ascii_alphanumeric()
            || (!c.is_ascii() && (c.is_alphanumeric() || is_combining_mark(c)) && !is_ideograph(c))
    };
    let mut word = |word: &str| match word.len().checked_sub(LONG_NUMBERS[0].len()) {
        Some(extra) if word.bytes().all(|byte| byte.is_ascii_digit()) => {
            visit(LONG_NUMBERS[extra.min(LONG_NUMBERS.len() - 1)])
        }
        _ if word.is_empty() => {}
        _ => visit(word),
    };
    let mut start = 0;
    for (at, c) in buffer.char_indices() {
        if in_word(c) || (c == '\'' && start < at && buffer[at + 1..].starts_with(in_word)) {
            continue;
        }
        word(&buffer[start..at]);
        start = at + c.len_utf8();
        let sign = &buffer[at..start];
        let is_emoji = matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}');
        if c != ' '
            && (is_ideograph(c) || is_emoji || "%&*+/=@".contains(c) || number::is_currency(sign))
        {
            word(sign);
        }
    }
    word(&buffer[start..]);
}

/// The words of one run of cells, numbered within the run.
#[derive(Default)]
struct Tokens {
    words: HashMap<Box<str>, u32>,
    /// The words of all rows, each row's followed by `END`.
    sequence: Vec<u32>,
}

const END: u32 = u32::MAX;

impl Tokens {
    fn new(run: &Cells, counts: impl Fn(usize) -> bool) -> Self {
        let (mut tokens, mut buffer) = (Self::default(), String::new());
        for row in (0..run.len()).filter(|&row| counts(row)) {
            for_each_word(&run.spelling(row), &mut buffer, |word| {
                let next = tokens.words.len() as u32;
                let id = tokens
                    .words
                    .get(word)
                    .copied()
                    .unwrap_or_else(|| *tokens.words.entry(word.into()).or_insert(next));
                tokens.sequence.push(id);
            });
            tokens.sequence.push(END);
        }
        tokens
    }
}

impl Vocabulary {
    /// Takes every word, and every pair that two rows share. Rows of weight 0 do not count.
    pub(super) fn learn(column: &Column, weights: Option<&[f64]>) -> Self {
        let (mut words, mut sequences) = (HashMap::<Box<str>, u32>::default(), Vec::new());
        // A few runs at a time, so that their own lists of words never take much memory.
        let runs: Vec<_> = column.runs().iter().enumerate().collect();
        for runs in runs.chunks(32) {
            let tokenise = |&(at, run): &(usize, &Cells)| {
                Tokens::new(run, |row| {
                    weights.is_none_or(|weights| weights[column.start(at) + row] > 0.0)
                })
            };
            for tokens in runs.par_iter().map(tokenise).collect::<Vec<_>>() {
                let mut ids = vec![0; tokens.words.len()];
                for (word, local) in tokens.words {
                    let next = words.len() as u32;
                    ids[local as usize] = *words.entry(word).or_insert(next);
                }
                sequences.push((tokens.sequence, ids));
            }
        }
        let mut words: Vec<_> = words.into_iter().collect();
        words.par_sort_unstable();
        let mut ranks = vec![0; words.len()];
        words
            .iter()
            .zip(0..)
            .for_each(|((_, id), rank)| ranks[*id as usize] = rank);

        let (mut rows, mut frequencies, mut last_row) =
            (0, vec![0; words.len()], vec![u64::MAX; words.len()]);
        let (mut pairs, mut in_row, mut previous) = (Vec::new(), HashSet::default(), None);
        for (sequence, ids) in sequences {
            for local in sequence {
                let Some(word) = ids.get(local as usize).map(|&id| ranks[id as usize]) else {
                    (rows, previous) = (rows + 1, None);
                    pairs.extend(in_row.drain());
                    continue;
                };
                frequencies[word as usize] +=
                    u64::from(std::mem::replace(&mut last_row[word as usize], rows) != rows);
                in_row.extend(previous.replace(word).map(|previous| pair(previous, word)));
            }
        }
        pairs.par_sort_unstable();

        let mut terms: Vec<String> = words.into_iter().map(|(word, _)| word.into()).collect();
        for repeats in pairs
            .chunk_by(|a: &u64, b| a == b)
            .filter(|repeats| repeats.len() > 1)
        {
            terms.push(
                [
                    &*terms[(repeats[0] >> 32) as usize],
                    &terms[repeats[0] as u32 as usize],
                ]
                .join(" "),
            );
            frequencies.push(repeats.len() as u64);
        }
        Self {
            rows,
            terms,
            frequencies,
            index: Cache::default(),
        }
    }

    /// The words, then the pairs with a space inside. A run of `#` stands for a number of that many digits.
    pub fn terms(&self) -> &[String] {
        &self.terms
    }

    fn index(&self) -> &Index {
        self.index.0.get_or_init(|| {
            let mut index = Box::<Index>::default();
            index.words.reserve(
                self.terms
                    .iter()
                    .take_while(|term| !term.contains(' '))
                    .count(),
            );
            index
                .pairs
                .reserve(self.terms.len().saturating_sub(index.words.capacity()));
            for (term, id) in self.terms.iter().zip(0..) {
                match term
                    .split_once(' ')
                    .and_then(|(first, second)| index.words.get(first).zip(index.words.get(second)))
                {
                    Some((&first, &second)) => index.pairs.insert(pair(first, second), id),
                    None => index.words.insert(term.as_str().into(), id),
                };
            }
            let rarity =
                |&frequency: &u64| 1.0 + ((1.0 + self.rows as f64) / (1.0 + frequency as f64)).ln();
            index.rarities = self.frequencies.iter().map(rarity).collect();
            index
        })
    }

    pub(super) fn emit(&self, cells: &Cells, mut put: impl FnMut(usize, usize, f64)) {
        let index = self.index();
        let (mut buffer, mut terms, mut weights) = (String::new(), Vec::new(), Vec::new());
        for row in 0..cells.len() {
            let mut previous = None;
            terms.clear();
            for_each_word(&cells.spelling(row), &mut buffer, |word| {
                let id = index.words.get(word).copied();
                terms.extend(id);
                terms.extend(
                    previous
                        .zip(id)
                        .and_then(|(first, second)| index.pairs.get(&pair(first, second))),
                );
                previous = id;
            });
            terms.sort_unstable();
            weights.clear();
            weights.extend(terms.chunk_by(|a: &u32, b| a == b).map(|repeats| {
                let times = if repeats.len() == 1 {
                    1.0
                } else {
                    1.0 + (repeats.len() as f64).ln()
                };
                (
                    repeats[0] as usize,
                    times * index.rarities[repeats[0] as usize],
                )
            }));
            let length = weights
                .iter()
                .map(|(_, weight)| weight * weight)
                .sum::<f64>()
                .sqrt();
            weights
                .iter()
                .for_each(|&(term, weight)| put(row, term, f64::from((weight / length) as f32)));
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        require(
            self.terms.len() == self.frequencies.len(),
            "terms and frequencies differ in number",
        )?;
        require(
            self.frequencies
                .iter()
                .all(|&frequency| frequency <= self.rows),
            "a term is in more rows than there are",
        )
    }
}
