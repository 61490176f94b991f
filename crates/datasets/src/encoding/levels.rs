//! The levels of a category, or the classes of a label.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Cache, is_default, require};
use crate::table::Interner;
use crate::value::{number, spelling};
use crate::wording::LISTED;
use crate::{Decimal, Diagnostic, Result};

/// Distinct values, each of which stands for all its spellings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Levels {
    values: Vec<String>,
    /// Letter case and a final full stop count, and only the empty text is a gap.
    #[serde(default, skip_serializing_if = "is_default")]
    exact: bool,
    /// The mark in those values that are numbers.
    #[serde(default, skip_serializing_if = "is_default")]
    decimal: Decimal,
    #[serde(skip)]
    /// Each value and its key, and the level of each.
    index: Cache<(Interner, Vec<u32>)>,
}

/// Levels, with what else learning them showed.
pub(crate) struct Learnt {
    pub levels: Levels,
    /// The rows of each level.
    pub rows: Vec<usize>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Levels {
    pub(super) fn new(values: Vec<String>, exact: bool, decimal: Decimal) -> Self {
        Self { values, exact, decimal, index: Cache::default() }
    }

    /// From each spelling with its number of rows. Levels are sorted, by value if all are numbers.
    pub(crate) fn learn(
        column: &str,
        spellings: &[(Cow<'_, str>, usize)],
        exact: bool,
        decimal: Decimal,
    ) -> Learnt {
        let exact = exact || case_tells_codes_apart(spellings);
        let mut keyed: Vec<_> = spellings
            .par_iter()
            .with_min_len(1000)
            .map(|(text, rows)| (spelling::key(text, exact, decimal), Reverse(*rows), &**text, ""))
            .collect();
        keyed.par_sort_unstable();
        keep_codes_apart(&mut keyed, exact, decimal);
        let mut groups: Vec<_> = keyed.chunk_by(|a, b| (&a.0, a.3) == (&b.0, b.3)).collect();
        let value = |key: &str| {
            if key.is_empty() {
                Some(f64::NEG_INFINITY)
            } else {
                number::plain(key, Decimal::Point)
            }
        };
        if groups.iter().all(|group| value(&group[0].0).is_some()) {
            let mut valued: Vec<_> =
                groups.iter().map(|&group| (value(&group[0].0), group)).collect();
            valued.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("numbers are not NaN"));
            groups = valued.into_iter().map(|(_, group)| group).collect();
        }

        let (mut values, mut diagnostics) = (Vec::new(), Vec::new());
        for group in &groups {
            let (key, _, commonest, _) = &group[0];
            values.push(if key.is_empty() { String::new() } else { (*commonest).to_owned() });
            // Nobody needs telling that 1.0 is 1.
            let is_news = value(key).is_none()
                || group.iter().any(|spelling| has_spare_zeros(spelling.2, decimal));
            if group.len() > 1 && is_news && diagnostics.len() < LISTED {
                let others = group[1..]
                    .iter()
                    .map(|&(_, Reverse(rows), text, _)| (text.to_owned(), rows))
                    .collect();
                diagnostics.push(Diagnostic::Spellings {
                    column: column.to_owned(),
                    value: (*commonest).to_owned(),
                    others,
                });
            }
        }
        let rows = groups
            .iter()
            .map(|group| group.iter().map(|(_, Reverse(rows), ..)| rows).sum())
            .collect();
        Learnt { levels: Self::new(values, exact, decimal), rows, diagnostics }
    }

    /// The commonest spelling of each. The empty text stands for a gap.
    pub fn values(&self) -> &[String] {
        &self.values
    }

    /// The level that a text spells.
    pub fn find(&self, text: &str) -> Option<u32> {
        self.find_with(text, self.decimal)
    }

    pub(crate) fn find_with(&self, text: &str, decimal: Decimal) -> Option<u32> {
        let (texts, levels) = self.index.get(|| {
            let (mut texts, mut levels) = (Interner::default(), Vec::new());
            let key = |value: &String| Cow::from(spelling::key(value, self.exact, self.decimal));
            // Later entries win: a key that `1.1` and `1.10` share is that of `1.1`.
            let mut keys: Vec<_> = self.values.iter().zip(0..).collect();
            keys.sort_by_key(|(value, _)| !has_spare_zeros(value, self.decimal));
            let keys = keys.into_iter().map(|(value, level)| (key(value), level));
            for (text, level) in keys.chain(self.values.iter().map(Cow::from).zip(0..)) {
                let code = texts.intern(&text) as usize;
                levels.resize(texts.texts.len(), 0);
                levels[code] = level;
            }
            (texts, levels)
        });
        let code =
            texts.find(text).or_else(|| texts.find(&spelling::key(text, self.exact, decimal)))?;
        Some(levels[code as usize])
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.exact
    }

    pub(crate) fn move_to_end(&mut self, level: u32) {
        self.values[level as usize..].rotate_left(1);
        self.index = Cache::default();
    }

    pub(super) fn check(&self) -> Result<()> {
        require(!self.values.is_empty(), "a list of levels or classes is empty")?;
        require(
            self.values.iter().collect::<HashSet<_>>().len() == self.values.len(),
            "a level or class is listed twice",
        )
    }
}

/// Whether the values are short codes, such as the letters of an alphabet, of which many come in both cases.
fn case_tells_codes_apart(spellings: &[(Cow<'_, str>, usize)]) -> bool {
    let codes =
        || spellings.iter().map(|(text, _)| text).filter(|text| !spelling::is_missing(text, false));
    codes().all(|text| text.chars().count() <= 2)
        && codes().count()
            >= 8 + codes().map(|text| text.to_lowercase()).collect::<HashSet<_>>().len()
}

/// A spelling's key, its rows, its text, and what sets it apart from others of that key.
type Keyed<'a> = (String, Reverse<usize>, &'a str, &'a str);

/// Zeros that a number does not need but a code may: `007`, or the section `1.10`.
fn has_spare_zeros(text: &str, decimal: Decimal) -> bool {
    number::is_padded(text)
        || (text.ends_with('0')
            && number::plain(text, decimal).is_some_and(|value| value.fract() != 0.0))
}

/// Gives `1.10` a level beside `1.1`, unless most values come in several spellings, as formatted numbers do.
/// Only exact spelling sets `07` apart from `7`, since spreadsheets drop such zeros.
fn keep_codes_apart(keyed: &mut [Keyed<'_>], exact: bool, decimal: Decimal) {
    let groups = || keyed.chunk_by(|a, b| a.0 == b.0);
    if !exact && 2 * groups().filter(|group| group.len() > 1).count() > groups().count().max(2) {
        return;
    }
    for group in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
        for (.., text, mark) in group.iter_mut() {
            if has_spare_zeros(text, decimal) && (exact || !number::is_padded(text)) {
                *mark = text;
            }
        }
        group.sort_by_key(|&(.., mark)| mark);
    }
}
