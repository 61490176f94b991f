//! Votes, indexed by item and by annotator.

use std::ops::Range;

use crate::data::check_ids;
use crate::error::{Error, Result, expect_at_most, expect_count};

/// The pooled confusions are a square table.
const MOST_CLASSES: usize = 2_000;
/// Each item and each column holds a number for every class.
const MOST_CELLS: usize = 1_000_000_000;

/// What annotators said of items. One who abstains casts no vote.
///
/// Items, annotators and classes are numbered from 0. Several votes of one annotator on one item count
/// as the commonest of them.
#[derive(Clone, Debug)]
pub struct Votes {
    pub(super) classes: usize,
    /// The label of each column, which is an annotator with a label that it has used.
    pub(super) labels: Vec<u32>,
    /// Where each annotator's columns start.
    first_columns: Vec<usize>,
    pub(super) columns_of_item: Lists,
    pub(super) items_of_column: Lists,
    repeats: usize,
}

impl Votes {
    /// From one entry a vote. Some of the `items` may have none.
    pub fn new(
        item: &[u32],
        annotator: &[u32],
        label: &[u32],
        items: usize,
        classes: usize,
    ) -> Result<Self> {
        expect_count("annotators, one for each vote", item.len(), annotator.len())?;
        expect_count("labels, one for each vote", item.len(), label.len())?;
        expect_at_most("votes", item.len(), u32::MAX as usize, "split the items")?;
        expect_at_most("classes", classes, MOST_CLASSES, "merge some of them")?;
        check_ids(label, classes)?;
        let Some(first) = label.first() else { return Err(Error::NoRows) };
        if label.iter().all(|other| other == first) {
            return Err(Error::OneClass);
        }
        let count = |ids: &[u32]| ids.iter().max().map_or(0, |&last| last as usize + 1);
        expect_at_most("items", count(item), items, "number them from 0")?;
        let annotators = count(annotator);
        let check_size = |rows: usize| {
            let what = "probabilities to hold";
            expect_at_most(what, rows.saturating_mul(classes), MOST_CELLS, "split the items")
        };
        check_size(items.saturating_add(annotators))?;

        let mut votes = Self::index([item, annotator, label], items, annotators, classes);
        if let Some([item, annotator, label]) = votes.without_repeats() {
            let repeats = votes.len() - item.len();
            votes = Self::index([&item, &annotator, &label], items, annotators, classes);
            votes.repeats = repeats;
        }
        check_size(items + votes.labels.len())?;
        Ok(votes)
    }

    fn index(ids: [&[u32]; 3], items: usize, annotators: usize, classes: usize) -> Self {
        let [item, annotator, label] = ids;
        let cast = item.iter().copied().zip(label.iter().copied());
        let mut by_annotator = Lists::group(annotators, annotator, cast);
        let (mut labels, mut first_columns) = (Vec::new(), vec![0]);
        let mut column_of = vec![None; classes];
        for own in by_annotator.iter_mut() {
            let first = labels.len();
            let used = own.iter().map(|&(_, label)| label);
            labels.extend(used.filter(|&label| column_of[label as usize].replace(0).is_none()));
            labels[first..].sort_unstable();
            for (column, &label) in labels.iter().enumerate().skip(first) {
                column_of[label as usize] = Some(column as u32);
            }
            own.iter_mut().for_each(|(_, id)| *id = column_of[*id as usize].unwrap_or_default());
            labels[first..].iter().for_each(|&label| column_of[label as usize] = None);
            first_columns.push(labels.len());
        }
        // Grouping is stable, so the order of the input leaves no trace but among an annotator's repeats.
        let (item, column): (Vec<_>, Vec<_>) = by_annotator.entries.into_iter().unzip();
        let columns_of_item = Lists::group(items, &item, column);
        let items_of_column =
            Lists::group(labels.len(), &columns_of_item.entries, columns_of_item.owners());
        Self { classes, labels, first_columns, columns_of_item, items_of_column, repeats: 0 }
    }

    /// The items, annotators and labels of the votes that count, unless all do.
    fn without_repeats(&self) -> Option<[Vec<u32>; 3]> {
        let owner = |annotator| self.columns(annotator).map(move |_| annotator as u32);
        let owners: Vec<u32> = (0..self.annotators()).flat_map(owner).collect();
        let is_repeat = |a: &u32, b: &u32| owners[*a as usize] == owners[*b as usize];
        let lists = || (0..self.items()).map(|item| self.columns_of_item.get(item));
        lists().find(|columns| columns.windows(2).any(|pair| is_repeat(&pair[0], &pair[1])))?;

        let mut kept: [Vec<u32>; 3] = Default::default();
        for (item, columns) in (0..).zip(lists()) {
            let mut columns = columns.to_vec();
            columns.sort_unstable();
            for own in columns.chunk_by(is_repeat) {
                let most = own.chunk_by(u32::eq).map(<[u32]>::len).max();
                for same in own.chunk_by(u32::eq).filter(|same| Some(same.len()) == most) {
                    let vote = [item, owners[same[0] as usize], self.labels[same[0] as usize]];
                    kept.iter_mut().zip(vote).for_each(|(ids, id)| ids.push(id));
                }
            }
        }
        Some(kept)
    }

    /// The number of items, with or without votes.
    pub fn items(&self) -> usize {
        self.columns_of_item.starts.len() - 1
    }

    /// The number of annotators.
    pub fn annotators(&self) -> usize {
        self.first_columns.len() - 1
    }

    /// How many votes an item has.
    ///
    /// # Panics
    /// If the item is out of range.
    pub fn on(&self, item: usize) -> usize {
        self.columns_of_item.get(item).len()
    }

    /// How many votes were dropped because their annotator had voted on that item more than once.
    pub fn repeats(&self) -> usize {
        self.repeats
    }

    pub(super) fn len(&self) -> usize {
        self.columns_of_item.entries.len()
    }

    pub(super) fn columns(&self, annotator: usize) -> Range<usize> {
        self.first_columns[annotator]..self.first_columns[annotator + 1]
    }

    pub(super) fn cast_by(&self, annotator: usize) -> usize {
        let Range { start, end } = self.columns(annotator);
        self.items_of_column.starts[end] - self.items_of_column.starts[start]
    }
}

/// Lists, end to end.
#[derive(Clone, Debug)]
pub(super) struct Lists<T = u32> {
    starts: Vec<usize>,
    entries: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// A counting sort of `values` by their `keys`, which are below `lists`.
    fn group(lists: usize, keys: &[u32], values: impl IntoIterator<Item = T>) -> Self {
        // Each list's cursor is one place late, and so ends as the start of the next.
        let mut starts = vec![0; lists + 2];
        keys.iter().for_each(|&key| starts[key as usize + 2] += 1);
        (2..starts.len()).for_each(|list| starts[list] += starts[list - 1]);
        let mut entries = vec![T::default(); keys.len()];
        for (&key, value) in keys.iter().zip(values) {
            let next = &mut starts[key as usize + 1];
            entries[*next] = value;
            *next += 1;
        }
        starts.pop();
        Self { starts, entries }
    }

    #[inline(always)]
    pub(super) fn get(&self, list: usize) -> &[T] {
        &self.entries[self.starts[list]..self.starts[list + 1]]
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        let mut rest = &mut self.entries[..];
        self.starts.windows(2).map_while(move |ends| rest.split_off_mut(..ends[1] - ends[0]))
    }

    /// The list of each entry.
    fn owners(&self) -> impl Iterator<Item = u32> {
        let lists = self.starts.windows(2).zip(0..);
        lists.flat_map(|(ends, list)| std::iter::repeat_n(list, ends[1] - ends[0]))
    }
}
