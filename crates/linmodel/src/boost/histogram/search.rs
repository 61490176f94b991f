//! The search of a histogram for its best split.

use super::binned::Binned;
use super::gradients::{Gradients, Sums};
use super::part::Part;
use super::split::Split;
use super::summing::{Histogram, Rows};
use super::tasks::in_round;
use crate::linalg::vectorized;

/// Cells are compared this many at a time, and only the best such stretch is searched in detail.
const STRETCH: usize = 256;
/// A level's mean is shrunk as if it had this many of the smallest leaves more, with no gradient.
const LEVEL_SMOOTHING: f32 = 2.0;

/// What a split is to make large.
#[derive(Clone, Copy)]
pub(in crate::boost) enum Criterion {
    /// The fall in the loss under a Newton step on each side. For gradients of ±1 times the
    /// curvature, this is the Gini criterion.
    Newton,
    /// The size of the gradient of the rows that move.
    MovedGradient,
}

/// The rules of one round's search, in the units of its [`Sums`].
#[derive(Clone, Copy)]
pub(in crate::boost) struct Search {
    criterion: Criterion,
    l2: f32,
    least_curvature: f32,
    /// What a split of pure noise gains on average.
    noise: f32,
}

impl Search {
    /// `l2` is added to the curvature of each side, which must have `least_curvature` without it.
    pub fn new(gradients: &Gradients, criterion: Criterion, l2: f64, least_curvature: f64) -> Self {
        let Gradients { gradient_unit, curvature_unit, dispersion, .. } = *gradients;
        Self {
            criterion,
            l2: (l2 / curvature_unit) as f32,
            least_curvature: ((least_curvature / curvature_unit) as f32).max(f32::MIN_POSITIVE),
            noise: (dispersion * curvature_unit / gradient_unit.powi(2)) as f32,
        }
    }

    /// Whether rows of these sums are enough for two sides.
    pub fn can_split(&self, total: Sums) -> bool {
        total.curvature() >= 2.0 * self.least_curvature
    }

    /// The best split of all the rows by one of the `used` variables, and each part's histogram.
    pub fn of_all_rows(
        &self,
        binned: &Binned,
        gradients: &Gradients,
        used: &[bool],
    ) -> (Option<Split>, Vec<Histogram>) {
        let rows = [Rows::all(gradients)];
        let search = |part: &Part| {
            let histogram = part.histograms(binned, gradients, used, &rows).remove(0);
            (self.best(part, &histogram, gradients.total), histogram)
        };
        let found =
            in_round(binned.parts.iter().collect(), binned.cycles_per_part(rows[0].count), search);
        let (splits, histograms): (Vec<_>, _) = found.into_iter().unzip();
        (Split::best(splits), histograms)
    }

    /// The split of the greatest positive gain among a part's variables; the first such.
    pub fn best(&self, part: &Part, histogram: &[Sums], total: Sums) -> Option<Split> {
        if !self.can_split(total) {
            return None;
        }
        let above_threshold = |position: usize, cell: usize, missing: Option<Sums>, gain| {
            let cells = part.cells(position..position + 1);
            let last = cells.len() - 1 - usize::from(missing.is_some());
            let stays = histogram[cell] + missing.unwrap_or_default();
            Split {
                variable: part.variables.start + position,
                moved: vec![[(cell - cells.start + 1) as u8, last as u8]],
                sides: [stays, total - stays],
                gain,
            }
        };
        // A variable's last cell leaves nothing to move, so all numbers are searched as one.
        let numbers = &histogram[part.cells(0..part.numbers)];
        let missing_move = self.best_cell(numbers, Sums::default(), total).map(|(cell, gain)| {
            let position = part.starts().partition_point(|&start| start <= cell) - 1;
            above_threshold(position, cell, None, gain)
        });
        let missing_stay = part.with_missing.iter().map(|&position| {
            let cells = part.cells(position..position + 1);
            let missing = histogram[cells.end - 1] - histogram[cells.end - 2];
            let (cell, gain) =
                self.best_cell(&histogram[cells.start..cells.end - 2], missing, total)?;
            Some(above_threshold(position, cells.start + cell, Some(missing), gain))
        });
        let categories = (part.numbers..part.variables.len()).map(|position| {
            let levels = &histogram[part.cells(position..position + 1)];
            self.best_levels(part.variables.start + position, levels, total)
        });
        let mut best =
            Split::best([missing_move].into_iter().chain(missing_stay).chain(categories))?;
        if let Criterion::Newton = self.criterion {
            // Two leaves pay the penalty twice.
            let (curvature, l2) = (total.curvature(), self.l2);
            best.gain -=
                total.gradient().powi(2) * l2 / ((curvature + l2) * (curvature + 2.0 * l2));
        }
        Some(best).filter(|best| best.gain > 0.0)
    }

    /// In a form with no difference of large squares, which single precision could not hold.
    #[inline(always)]
    fn gain(&self, criterion: Criterion, stays: Sums, total: Sums) -> f32 {
        let moves = total - stays;
        let gain = match criterion {
            Criterion::Newton => {
                let (left, right) = (stays.curvature() + self.l2, moves.curvature() + self.l2);
                let contrast = stays.gradient() * right - moves.gradient() * left;
                contrast * contrast / (left * right * (left + right))
            }
            Criterion::MovedGradient => moves.gradient().abs(),
        };
        let enough = |side: Sums| side.curvature() >= self.least_curvature;
        if enough(stays) & enough(moves) { gain } else { 0.0 }
    }

    /// The first cumulative cell of the greatest positive gain, when `extra` stays too.
    fn best_cell(&self, cells: &[Sums], extra: Sums, total: Sums) -> Option<(usize, f32)> {
        vectorized(
            #[inline(always)]
            || match self.criterion {
                Criterion::Newton => self.best_cell_by(Criterion::Newton, cells, extra, total),
                Criterion::MovedGradient => {
                    self.best_cell_by(Criterion::MovedGradient, cells, extra, total)
                }
            },
        )
    }

    #[inline(always)]
    fn best_cell_by(
        &self,
        criterion: Criterion,
        cells: &[Sums],
        extra: Sums,
        total: Sums,
    ) -> Option<(usize, f32)> {
        // Gains are never negative, so their bits are in the same order, and integers vectorise.
        let (mut best, mut best_stretch) = (0, 0);
        for (index, stretch) in cells.chunks(STRETCH).enumerate() {
            let mut top = 0;
            for &cell in stretch {
                top = top.max(self.gain(criterion, cell + extra, total).to_bits());
            }
            if top > best {
                (best, best_stretch) = (top, index * STRETCH);
            }
        }
        let mut first = u32::MAX;
        let stretch = &cells[best_stretch..cells.len().min(best_stretch + STRETCH)];
        for (at, &cell) in stretch.iter().enumerate() {
            let is_best = self.gain(criterion, cell + extra, total).to_bits() == best;
            first = first.min(if is_best { at as u32 } else { u32::MAX });
        }
        (best > 0).then(|| (best_stretch + first as usize, f32::from_bits(best)))
    }

    /// Sorts the levels by their mean gradient, and moves some from one end. Levels with too few
    /// rows to judge stay. Sorting finds a gain even in noise, so each further level pays for that.
    fn best_levels(&self, variable: usize, levels: &[Sums], total: Sums) -> Option<Split> {
        let centre = total.gradient() / total.curvature();
        let smoothing = LEVEL_SMOOTHING * self.least_curvature;
        let mean = |(bin, sums): (usize, &Sums)| {
            let excess = sums.gradient() - centre * sums.curvature();
            let is_judged = sums.curvature() >= self.least_curvature;
            is_judged.then(|| (excess / (sums.curvature() + smoothing), bin as u8))
        };
        let mut sorted: Vec<(f32, u8)> = levels.iter().enumerate().filter_map(mean).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut best, count) = (None, sorted.len());
        let mut to_beat = 0.0;
        for from_top in [false, true] {
            let mut stays = total;
            for taken in 0..count.div_ceil(2) {
                let at = if from_top { count - 1 - taken } else { taken };
                stays = stays - levels[usize::from(sorted[at].1)];
                let gain = self.gain(self.criterion, stays, total) - taken as f32 * self.noise;
                if gain > to_beat {
                    to_beat = gain;
                    best = Some((if from_top { at..count } else { 0..at + 1 }, stays));
                }
            }
        }
        let (chosen, stays) = best?;
        let mut bins: Vec<u8> = sorted[chosen].iter().map(|&(_, bin)| bin).collect();
        bins.sort_unstable();
        let moved = bins.chunk_by(|a, b| b - a == 1).map(|run| [run[0], run[run.len() - 1]]);
        Some(Split {
            variable,
            moved: moved.collect(),
            sides: [stays, total - stays],
            gain: to_beat,
        })
    }
}
