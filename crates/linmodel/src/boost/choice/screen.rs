//! The sample on which trees are tried first, where a full fit would be dear.

use crate::boost::histogram::ColumnGroup;
use crate::data::Labels;
use crate::linalg::{Features, hash};

/// Trees on twice this many cells take about a second, and need no trial.
const CHEAP_CELLS: usize = 1_000_000;
/// Trees need rows to show what they can do: at least this many, this many for each class, and
/// one in this many of all.
const FEWEST_ROWS: usize = 2000;
const ROWS_PER_CLASS: usize = 30;
const SMALLEST_SHARE: usize = 16;

/// The rows to try trees on, or `None` if they are cheap enough to fit outright.
pub(super) fn sample(x: &Features, rows: &Labels, groups: &[ColumnGroup]) -> Option<Vec<usize>> {
    let merged = groups.iter().map(|group| match group {
        ColumnGroup::Category(columns) => columns.len().saturating_sub(1),
        ColumnGroup::WithMissing { .. } => 1,
    });
    let variables = x.columns().saturating_sub(merged.sum()).max(1);
    let (count, affordable) = (rows.weighted_rows().count(), CHEAP_CELLS / variables);
    let wanted = FEWEST_ROWS.max(ROWS_PER_CLASS * rows.classes()).max(count / SMALLEST_SHARE);
    // A sample of most of the rows would save little, and the linear model has scored them all.
    let share = Some(wanted.max(affordable) as f64 / count as f64).filter(|&share| share < 0.5);
    let is_drawn = |&row: &usize| share.is_none_or(|share| hash(row as u64) < share);

    (count > 2 * affordable)
        .then(|| rows.weighted_rows().map(|(row, ..)| row).filter(is_drawn).collect())
}
