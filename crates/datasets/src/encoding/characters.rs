//! Runs of characters within the words of a text.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;

use super::words::{is_ideograph, lower_case};
use crate::table::{Cells, Column};

const LONGEST: usize = 4;
const CHARACTER_BITS: usize = 32;
/// A model holds a weight for each term and class, so only the commonest runs are kept.
const MOST_TERMS: usize = 100_000;

/// Up to four characters, with the last in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gram(u128);

impl Gram {
    pub fn of(text: &str) -> Self {
        text.chars().fold(Self(0), Self::push)
    }

    fn push(self, c: char) -> Self {
        Self(self.0 << CHARACTER_BITS | u128::from(c))
    }

    fn last(self, characters: usize) -> Self {
        Self(self.0 & u128::MAX >> (CHARACTER_BITS * (LONGEST - characters)))
    }

    pub fn spell(self) -> String {
        let codes = (0..LONGEST).rev().map(|at| (self.0 >> (CHARACTER_BITS * at)) as u32);
        codes.filter(|&code| code != 0).filter_map(char::from_u32).collect()
    }
}

/// Thai, Lao, Tibetan, Burmese and Khmer put no spaces between words, and one letter means nothing.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Calls `visit` with each run of two to four characters, where a space stands before and after each
/// word, and with each ideograph.
#[inline(always)]
pub fn for_each_gram(text: &str, buffer: &mut String, mut visit: impl FnMut(Gram)) {
    lower_case(text, buffer);
    let words = buffer.split(|c: char| c.is_whitespace() || c == '\0');
    for word in words.filter(|word| !word.is_empty()) {
        let mut window = Gram::of(" ");
        for (c, length) in word.chars().chain([' ']).zip(2..) {
            window = window.push(c);
            let shortest = if is_ideograph(c) { 1 } else { 2 };
            (shortest..=LONGEST.min(length)).for_each(|characters| visit(window.last(characters)));
        }
    }
}

/// The rows of positive weight, and the runs that two of them share, each with its rows, the commonest first.
pub fn count(column: &Column, weights: Option<&[f64]>) -> (u64, Vec<(Gram, u64)>) {
    let counts = |row: usize| weights.is_none_or(|weights| weights[row] > 0.0);
    // For each run of characters, its rows so far and the last of them.
    type Seen = HashMap<Gram, (u64, Option<usize>)>;
    let add = |mut seen: Seen, (at, run): (usize, &Cells)| {
        let (start, mut buffer) = (column.start(at), String::new());
        for row in (start..start + run.len()).filter(|&row| counts(row)) {
            for_each_gram(&run.spelling(row - start), &mut buffer, |gram| {
                let (rows, last) = seen.entry(gram).or_default();
                *rows += u64::from(last.replace(row) != Some(row));
            });
        }
        seen
    };
    let merge = |mut all: Seen, part: Seen| {
        part.into_iter().for_each(|(gram, (rows, _))| all.entry(gram).or_default().0 += rows);
        all
    };
    let seen = column.runs().par_iter().enumerate().fold(Seen::default, add).reduce_with(merge);
    let counted = seen.into_iter().flatten().map(|(gram, (rows, _))| (gram, rows));
    let mut shared: Vec<_> = counted.filter(|&(_, rows)| rows > 1).collect();
    shared.par_sort_unstable_by_key(|&(gram, rows)| (Reverse(rows), gram));
    shared.truncate(MOST_TERMS);
    ((0..column.len()).filter(|&row| counts(row)).count() as u64, shared)
}
