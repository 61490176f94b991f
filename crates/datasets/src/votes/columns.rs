//! Which columns of a table hold the items, the annotators and their votes.

use crate::names::Names;
use crate::value::spelling::name_key;
use crate::{Error, Result};

/// Usual names, best first. Each may end in `id`.
const ITEM_NAMES: [&str; 10] =
    ["item", "task", "question", "example", "sample", "image", "document", "hit", "row", ""];
const ANNOTATOR_NAMES: [&str; 10] = [
    "annotator",
    "worker",
    "rater",
    "labeler",
    "labeller",
    "coder",
    "judge",
    "voter",
    "reviewer",
    "rule",
];
const LABEL_NAMES: [&str; 7] =
    ["label", "vote", "answer", "annotation", "response", "rating", "class"];

/// The columns of a table of votes, by name or by position from 1. Those not given are found by usual names.
#[derive(Clone, Debug, Default)]
pub struct VoteColumns {
    /// What was voted on. With a column for each annotator, the default is the row.
    pub item: Option<String>,
    /// One column that names who voted, or else several that each hold one annotator's votes.
    pub annotators: Vec<String>,
    /// The vote, if each row has one.
    pub label: Option<String>,
}

/// Indices into the file's columns.
pub(super) struct Shape {
    pub item: Option<usize>,
    /// `None` if each of the `labels` is an annotator.
    pub annotator: Option<usize>,
    pub labels: Vec<usize>,
}

impl VoteColumns {
    pub(super) fn names(&self) -> Vec<&str> {
        self.item.iter().chain(&self.annotators).chain(&self.label).map(String::as_str).collect()
    }

    pub(super) fn shape(&self, names: &Names, ignored: &[usize]) -> Result<Shape> {
        let select = |name: &Option<String>| name.as_deref().map(|name| names.select(name));
        let (item, label) = (select(&self.item).transpose()?, select(&self.label).transpose()?);
        let annotators = names.select_all(&self.annotators)?;
        let mut named: Vec<usize> = item.iter().chain(&label).chain(&annotators).copied().collect();
        named.sort_unstable();
        if let Some(pair) = named.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::NotVotes("one column is named twice").in_column(&names.all[pair[0]]));
        }
        let spare =
            || (0..names.all.len()).filter(|at| !named.contains(at) && !ignored.contains(at));
        let usual = |words: &[&str]| {
            words.iter().find_map(|word| spare().find(|&at| is_called(&names.all[at], word)))
        };
        let item = item.or_else(|| usual(&ITEM_NAMES));
        let annotator = match (&annotators[..], label) {
            ([], _) => usual(&ANNOTATOR_NAMES),
            (&[only], _) => Some(only),
            (_, None) => return Ok(Shape { item, annotator: None, labels: annotators }),
            (_, Some(_)) => {
                return Err(Error::NotVotes(
                    "with a column of labels, one column names the annotators",
                ));
            }
        };
        let others: Vec<usize> =
            spare().filter(|&at| ![item, annotator].contains(&Some(at))).collect();
        match (item, annotator, label) {
            (_, None, None) if others.len() >= 2 => Ok(Shape { item, annotator, labels: others }),
            (_, None, _) => Err(Error::NotVotes("cannot tell which column names the annotators")),
            (None, ..) => Err(Error::NotVotes("cannot tell which column names the items")),
            _ => {
                let only = others.first().copied().filter(|_| others.len() == 1);
                let label = label.or_else(|| usual(&LABEL_NAMES)).or(only);
                let label =
                    label.ok_or(Error::NotVotes("cannot tell which column holds the labels"))?;
                Ok(Shape { item, annotator, labels: vec![label] })
            }
        }
    }
}

fn is_called(name: &str, word: &str) -> bool {
    matches!(name_key(name).strip_prefix(word), Some("" | "id"))
}

/// Whether columns are named as in a table of votes: an annotator and an item, or numbered annotators.
pub fn named_like_votes<'a>(columns: impl Iterator<Item = &'a str> + Clone) -> bool {
    let count = |words: &[&str]| {
        let stems = columns.clone().map(|name| name.trim_end_matches(|c: char| c.is_ascii_digit()));
        stems.filter(|stem| words.iter().any(|word| is_called(stem, word))).count()
    };
    let annotators = count(&ANNOTATOR_NAMES);
    annotators >= 2 || (annotators == 1 && count(&ITEM_NAMES) > 0)
}
