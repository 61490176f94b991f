//! Threads that cannot change a result: work is cut by its size alone and joined in a fixed order.

use std::ops::Range;

/// Work below this many processor cycles is not worth handing to another thread.
const SMALLEST_TASK: f64 = 1e5;

/// The most pieces that one job is cut into.
const MOST_PIECES: usize = 64;

/// How a range of rows is cut into tasks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pieces: usize,
    /// Every piece starts a multiple of this many rows after the first.
    grain: usize,
}

impl Split {
    /// For a job of `cycles` in all, each piece of which also spends `overhead` on its own result.
    pub(crate) fn new(cycles: f64, overhead: f64, grain: usize) -> Self {
        let worthwhile = (cycles / SMALLEST_TASK) as usize;
        // The first cut pays for far more overhead than later ones, which only balance the load.
        let affordable = ((cycles / (40.0 * overhead)) as usize).max(if cycles > 3.0 * overhead {
            2
        } else {
            1
        });
        let pieces = worthwhile.min(affordable).clamp(1, MOST_PIECES);
        Self { pieces: 1 << pieces.ilog2(), grain }
    }

    /// Maps each piece of `rows` and merges the results pairwise, left with right.
    pub(crate) fn reduce<R: Send>(
        self,
        rows: Range<usize>,
        map: &(impl Fn(Range<usize>) -> R + Sync),
        merge: &(impl Fn(R, R) -> R + Sync),
    ) -> R {
        let grains = rows.len().div_ceil(self.grain);
        if self.pieces == 1 || grains < 2 {
            return map(rows);
        }
        let middle = rows.start + grains.div_ceil(2) * self.grain;
        let half = Self { pieces: self.pieces / 2, ..self };
        let (left, right) = join(
            || half.reduce(rows.start..middle, map, merge),
            || half.reduce(middle..rows.end, map, merge),
        );
        merge(left, right)
    }

    /// The rows in each piece of a job with `rows` in all.
    pub(crate) fn piece_rows(self, rows: usize) -> usize {
        rows.div_ceil(self.pieces).max(1).next_multiple_of(self.grain)
    }
}

/// [`rayon::join`]. The tasks are called through pointers, since a copy of rayon's machinery for
/// each caller would be a third of this crate's code.
pub(crate) fn join<A: Send, B: Send>(
    left: impl FnOnce() -> A + Send,
    right: impl FnOnce() -> B + Send,
) -> (A, B) {
    fn run(left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
        rayon::join(left, right);
    }
    let (mut left, mut right, mut a, mut b) = (Some(left), Some(right), None, None);
    run(&mut || a = left.take().map(|task| task()), &mut || b = right.take().map(|task| task()));
    a.zip(b).expect("both tasks have run")
}

/// Maps independent items that take about `cycles` each, on threads if that pays.
pub(crate) fn map<I: Send, R: Send>(
    items: Vec<I>,
    cycles: f64,
    each: impl Fn(I) -> R + Sync + Send,
) -> Vec<R> {
    fn halve<I: Send, R: Send>(
        mut items: Vec<I>,
        cycles: f64,
        each: &(dyn Fn(I) -> R + Sync),
    ) -> Vec<R> {
        if items.len() < 2 || cycles * (items.len() as f64) < 2.0 * SMALLEST_TASK {
            return items.into_iter().map(each).collect();
        }
        let later = items.split_off(items.len() / 2);
        let (mut results, mut rest) =
            join(|| halve(items, cycles, each), || halve(later, cycles, each));
        results.append(&mut rest);
        results
    }
    halve(items, cycles, &each)
}

/// Runs a loop whose steps take `cycles` each inside the thread pool, if they will use it, so that
/// the pool need not be woken for every step.
pub(crate) fn in_pool<R: Send>(cycles: f64, job: impl FnOnce() -> R + Send) -> R {
    if cycles < 2.0 * SMALLEST_TASK { job() } else { join(job, || ()).0 }
}

/// Consecutive ranges of at most `size` that cover `rows`.
pub(crate) fn blocks(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = rows.end;
    rows.step_by(size).map(move |start| start..end.min(start + size))
}
