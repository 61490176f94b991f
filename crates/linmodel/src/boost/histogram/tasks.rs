//! Threads within a round of boosting.

use crate::linalg::parallel;

/// A round's steps follow each other so closely that no thread goes to sleep, so a task pays when
/// it is this many times smaller than a pass over a matrix needs.
const EAGERNESS: f64 = 15.0;

/// Maps items that take about `cycles` each, on threads if that pays.
pub(in crate::boost) fn in_round<I: Send, R: Send>(
    items: Vec<I>,
    cycles: f64,
    each: impl Fn(I) -> R + Sync + Send,
) -> Vec<R> {
    parallel::map(items, EAGERNESS * cycles, each)
}
