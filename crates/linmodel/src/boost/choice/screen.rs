//! The sample on which trees are tried first, where a full fit would be dear.

use crate::boost::histogram::ColumnGroup;
use crate::data::{ClassCounts, Labels};
use crate::linalg::{Features, hash};

/// Trees on twice this many cells take about a second, and need no trial.
const CHEAP_CELLS: usize = 1_000_000;
/// The search of a column's histograms costs about this many times their summing, until the bins stop
/// growing with the rows. It then costs as much as summing the second number of rows.
const SEARCH_FACTOR: usize = 8;
const ROWS_OF_SEARCH: usize = 25_000;
/// Trees need rows to show what they can do: at least this many, this many of each class, and one
/// in this many of all.
const FEWEST_ROWS: usize = 2000;
const ROWS_PER_CLASS: usize = 200;
const SMALLEST_SHARE: usize = 16;
/// Every class has trees of its own, so only the commonest are tried.
const MOST_CLASSES: usize = 10;

/// Some rows, with their classes numbered afresh.
pub(super) struct Sample {
    pub rows: Vec<usize>,
    pub ids: Vec<u32>,
    pub classes: usize,
}

/// The rows to try trees on, or `None` if they are cheap enough to fit outright.
pub(super) fn sample(x: &Features, labels: &Labels, groups: &[ColumnGroup]) -> Option<Sample> {
    let merged = groups.iter().map(|group| match group {
        ColumnGroup::Category(columns) => columns.len().saturating_sub(1),
        ColumnGroup::WithMissing { .. } => 1,
    });
    let affordable = CHEAP_CELLS / x.columns().saturating_sub(merged.sum()).max(1);
    let sizes = ClassCounts::of(labels).rows;
    let count = sizes.iter().sum::<f64>() as usize;
    if count + ROWS_OF_SEARCH.min(SEARCH_FACTOR * count) <= 2 * affordable {
        return None;
    }
    let mut tried = Vec::from_iter(0..labels.classes());
    tried.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    tried.truncate(MOST_CLASSES);
    let wanted = FEWEST_ROWS.max(affordable).max(count / SMALLEST_SHARE);
    let share = wanted as f64 / tried.iter().map(|&class| sizes[class]).sum::<f64>();
    // A sample of most of the rows would save little.
    let share = if share < 0.5 { share } else { 1.0 };
    let draw = |(row, class, _): (usize, usize, f64)| {
        let id = tried.iter().position(|&other| other == class)?;
        let chance = share.max(ROWS_PER_CLASS as f64 / sizes[class]);
        (hash(row as u64) < chance).then_some((row, id as u32))
    };
    let (rows, ids) = labels.weighted_rows().filter_map(draw).unzip();
    Some(Sample { rows, ids, classes: tried.len() })
}
