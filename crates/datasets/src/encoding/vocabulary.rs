//! TF-IDF weights of the terms of a text.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::characters::{self, Gram};
use super::words::for_each_word;
use super::{Cache, is_default, require};
use crate::Result;
use crate::table::{Cells, Column, Interner, Texts};

/// What a text is cut into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Terms {
    /// Words, and pairs of neighbouring words.
    #[default]
    Words,
    /// Runs of two to four characters within a word. They survive misspelling and inflection, and need no spaces.
    Characters,
}

/// The terms of a text column.
///
/// A term that a cell holds `n` times weighs `(1 + ln n) (1 + ln((1 + rows) / (1 + frequency)))`. The cell's
/// weights are then scaled to length 1 and rounded to single precision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    #[serde(default, skip_serializing_if = "is_default")]
    kind: Terms,
    /// The training rows.
    rows: u64,
    terms: Vec<String>,
    /// The training rows that hold each term.
    frequencies: Vec<u64>,
    #[serde(skip)]
    index: Cache<Index>,
}

#[derive(Clone, Debug, Default)]
struct Index {
    words: Interner,
    /// The term of each word.
    terms: Vec<u32>,
    pairs: HashMap<u64, u32>,
    grams: HashMap<Gram, u32>,
    rarities: Vec<f64>,
}

impl Index {
    /// Adds each known term of a text, as often as it occurs.
    #[inline]
    fn find(&self, kind: Terms, text: &str, buffer: &mut String, terms: &mut Vec<u32>) {
        if kind == Terms::Characters {
            return characters::for_each_gram(text, buffer, |gram| {
                terms.extend(self.grams.get(&gram))
            });
        }
        let mut previous = None;
        for_each_word(text, buffer, |word| {
            let id = self.words.find(word);
            terms.extend(id.map(|id| self.terms[id as usize]));
            terms.extend(
                previous.zip(id).and_then(|(first, second)| self.pairs.get(&pair(first, second))),
            );
            previous = id;
        });
    }
}

fn rarities(rows: u64, frequencies: &[u64]) -> Vec<f64> {
    frequencies
        .iter()
        .map(|&frequency| 1.0 + ((1.0 + rows as f64) / (1.0 + frequency as f64)).ln())
        .collect()
}

fn pair(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

/// The words of one run of cells, numbered within the run.
struct Tokens {
    words: Texts,
    /// The rows that hold each word.
    frequencies: Vec<u64>,
    /// Each row's distinct pairs.
    pairs: Vec<u64>,
    rows: u64,
}

impl Tokens {
    fn new(run: &Cells, counts: impl Fn(usize) -> bool) -> Self {
        let (mut words, mut buffer, mut in_row) = (Interner::default(), String::new(), Vec::new());
        // For each word, its rows so far and the last of them.
        let (mut seen, mut pairs, mut rows) = (Vec::new(), Vec::new(), 0);
        for row in (0..run.len()).filter(|&row| counts(row)) {
            let mut previous = None;
            rows += 1;
            for_each_word(&run.spelling(row), &mut buffer, |word| {
                let id = words.intern(word);
                seen.resize(words.texts.len(), (0, 0));
                let (frequency, last_row) = seen[id as usize];
                seen[id as usize] = (frequency + u64::from(last_row != rows), rows);
                in_row.extend(previous.replace(id).map(|previous| pair(previous, id)));
            });
            in_row.sort_unstable();
            in_row.dedup();
            pairs.append(&mut in_row);
        }
        Self {
            words: words.texts,
            frequencies: seen.into_iter().map(|(frequency, _)| frequency).collect(),
            pairs,
            rows,
        }
    }
}

/// A pair with both its words renumbered.
fn renumber(key: u64, ids: &[u32]) -> u64 {
    pair(ids[(key >> 32) as usize], ids[key as u32 as usize])
}

impl Vocabulary {
    /// Rows of weight 0 do not count.
    pub(crate) fn learn(kind: Terms, column: &Column, weights: Option<&[f64]>) -> Self {
        if kind == Terms::Words {
            return Self::of_words(column, weights);
        }
        let (rows, counted) = characters::count(column, weights);
        let (terms, frequencies) =
            counted.into_iter().map(|(gram, rows)| (gram.spell(), rows)).unzip();
        Self { kind, rows, terms, frequencies, index: Cache::default() }
    }

    /// Takes every word, and every pair that two rows share, in order of first appearance.
    fn of_words(column: &Column, weights: Option<&[f64]>) -> Self {
        let (mut words, mut frequencies, mut pairs, mut rows) =
            (Interner::default(), Vec::new(), Vec::new(), 0);
        // A few runs at a time, so that their own lists of words never take much memory.
        let runs: Vec<_> = column.runs().iter().enumerate().collect();
        for runs in runs.chunks(32) {
            let tokenise = |&(at, run): &(usize, &Cells)| {
                Tokens::new(run, |row| {
                    weights.is_none_or(|weights| weights[column.start(at) + row] > 0.0)
                })
            };
            for tokens in runs.par_iter().map(tokenise).collect::<Vec<_>>() {
                let ids: Vec<_> = tokens.words.iter().map(|word| words.intern(word)).collect();
                frequencies.resize(words.texts.len(), 0);
                ids.iter()
                    .zip(tokens.frequencies)
                    .for_each(|(&id, frequency)| frequencies[id as usize] += frequency);
                pairs.extend(tokens.pairs.into_iter().map(|key| renumber(key, &ids)));
                rows += tokens.rows;
            }
        }
        pairs.par_sort_unstable();

        let mut terms: Vec<_> = words.texts.iter().map(str::to_owned).collect();
        let mut index =
            Box::new(Index { terms: (0..terms.len() as u32).collect(), words, ..Index::default() });
        for repeats in pairs.chunk_by(|a, b| a == b).filter(|repeats| repeats.len() > 1) {
            index.pairs.insert(repeats[0], terms.len() as u32);
            terms.push(
                [&*terms[(repeats[0] >> 32) as usize], &terms[repeats[0] as u32 as usize]]
                    .join(" "),
            );
            frequencies.push(repeats.len() as u64);
        }
        index.rarities = rarities(rows, &frequencies);
        Self { kind: Terms::Words, rows, terms, frequencies, index: Cache(index.into()) }
    }

    /// What the terms are.
    pub fn kind(&self) -> Terms {
        self.kind
    }

    /// A term for display. Dots show where a run of characters lies inside its word.
    pub(super) fn term_name(&self, at: usize) -> String {
        let term = &self.terms[at];
        let dots = |at_edge: bool| if at_edge || self.kind == Terms::Words { "" } else { "…" };
        [dots(term.starts_with(' ')), term.trim(), dots(term.ends_with(' '))].concat()
    }

    /// The words, then the pairs with a space inside. A run of `#` stands for a number of that many digits.
    /// In a run of characters, a space marks the edge of the word.
    pub fn terms(&self) -> &[String] {
        &self.terms
    }

    fn index(&self) -> &Index {
        self.index.get(|| {
            let mut index = Index::default();
            for (term, id) in self.terms.iter().zip(0..) {
                if self.kind == Terms::Characters {
                    index.grams.insert(Gram::of(term), id);
                    continue;
                }
                match term.split_once(' ').and_then(|(first, second)| {
                    index.words.find(first).zip(index.words.find(second))
                }) {
                    Some((first, second)) => _ = index.pairs.insert(pair(first, second), id),
                    None => {
                        index.words.push(term);
                        index.terms.push(id);
                    }
                }
            }
            index.rarities = rarities(self.rows, &self.frequencies);
            index
        })
    }

    pub(super) fn emit(&self, cells: &Cells, mut put: impl FnMut(usize, usize, f64)) {
        let index = self.index();
        let (mut buffer, mut terms, mut weights) = (String::new(), Vec::new(), Vec::new());
        for row in 0..cells.len() {
            terms.clear();
            index.find(self.kind, &cells.spelling(row), &mut buffer, &mut terms);
            terms.sort_unstable();
            weights.clear();
            weights.extend(terms.chunk_by(|a: &u32, b| a == b).map(|repeats| {
                let times =
                    if repeats.len() == 1 { 1.0 } else { 1.0 + (repeats.len() as f64).ln() };
                (repeats[0] as usize, times * index.rarities[repeats[0] as usize])
            }));
            let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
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
            self.frequencies.iter().all(|&frequency| frequency <= self.rows),
            "a term is in more rows than there are",
        )
    }
}
