//! One visit to every training row, with the classes along the vectors.
//!
//! α-loss lies below log-loss weighted by `p^q`, where `p` is the present probability of the label. So
//! each row takes a Newton step towards `a = v p^q (e - softmax(scores))`, for its weight `v` and the
//! indicator `e` of its label, allowing for what a change of `a` does to its own scores.

use fearless_simd::{dispatch, prelude::*};

use super::rows::{Entry, GROUP, Row, ScaledRows};
use crate::linalg::kernel::math::{exp, load, splat, store};
use crate::linalg::kernel::{Panel, Vector, prefetch};
use crate::linalg::level;

/// The most that one step may change the log-odds of two classes. Newton's method on a sigmoid cycles
/// if its steps are much longer.
const LONGEST_STEP: f32 = 2.0;

const PREFETCH_ROWS: usize = 3;

pub(super) struct Epoch<'a> {
    pub rows: &'a ScaledRows,
    pub q: f32,
    pub c: f32,
}

impl Epoch<'_> {
    /// `order` has each row's line of `duals` and its number. Returns the duality gap over the objective.
    pub fn run(
        &self,
        order: &[(usize, usize)],
        weights: &mut Panel<f32>,
        duals: &mut Panel<f32>,
    ) -> f64 {
        dispatch!(level(), simd => self.run_in(simd, order, weights, duals))
    }

    #[inline(always)]
    fn run_in<S: Simd>(
        &self,
        simd: S,
        order: &[(usize, usize)],
        weights: &mut Panel<f32>,
        duals: &mut Panel<f32>,
    ) -> f64 {
        let (rows, stride) = (self.rows, weights.stride());
        let mut scratch = Panel::<f32>::zeros(3, rows.classes);
        let (scores, rest) = scratch.values_mut().split_at_mut(stride);
        let (changes, padding) = rest.split_at_mut(stride);
        // No probability may fall on the lanes past the last class.
        padding[rows.classes..].fill(-1e30);
        let (mut gap, mut objective) = (0.0, 0.0);
        for (turn, &(line, row)) in order.iter().enumerate() {
            if let Some(&(_, row)) = order.get(turn + 2 * PREFETCH_ROWS) {
                prefetch(&raw const rows.rows[row], 1);
            }
            if let Some(&(line, row)) = order.get(turn + PREFETCH_ROWS) {
                let entries = rows.entries(&rows.rows[row]);
                prefetch(entries.as_ptr(), entries.len());
                prefetch(duals.line(line).as_ptr(), stride);
            }
            let row = &rows.rows[row];
            scores.copy_from_slice(padding);
            add_scores(simd, rows.entries(row), weights, scores);
            let (own_gap, own_objective) =
                self.step(simd, row, scores, duals.line_mut(line), changes);
            (gap, objective) = (gap + f64::from(own_gap), objective + f64::from(own_objective));
            for entry in rows.entries(row).as_flattened() {
                let (line, by) = (weights.line_mut(entry.column as usize), self.c * entry.value);
                for at in lanes::<S>(stride) {
                    let sum = load(simd, changes, at).mul_add(by, load(simd, line, at));
                    store::<f32, S>(sum, line, at);
                }
            }
        }
        gap / objective.abs()
    }

    /// Moves a row's `duals`, and writes by how much. Returns its parts of the gap and of the objective.
    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        row: &Row,
        scores: &mut [f32],
        duals: &mut [f32],
        changes: &mut [f32],
    ) -> (f32, f32) {
        let (zero, stride) = (splat::<f32, S>(simd, 0.0), scores.len());
        let (mut top, mut penalty) = (load(simd, scores, 0), zero);
        for at in lanes::<S>(stride) {
            top = top.max(load(simd, scores, at));
            penalty = load(simd, scores, at).mul_add(load(simd, duals, at), penalty);
        }
        let (top, own, mut total) = (top.reduce_max(), scores[row.class], zero);
        let odds = scores;
        for at in lanes::<S>(stride) {
            let value = exp::<f32, S>(simd, load(simd, odds, at) - top);
            store::<f32, S>(value, odds, at);
            total += value;
        }
        let total = total.reduce_sum();
        let log_loss = total.ln() + top - own;
        let power = if self.q > 0.0 { (-self.q * log_loss).exp() } else { 1.0 };
        let loss = if self.q > 0.0 { (1.0 - power) / self.q } else { log_loss };
        let (pull, reach) = (row.weight * power, self.c * row.length);

        // Solves `(I + u (diag(p) - p pᵀ)) change = residual` by the Sherman-Morrison formula.
        let (u, per_odds) = (pull * reach, total.recip());
        let (mut gap, mut along, mut norm) = (zero, zero, zero);
        changes.fill(0.0);
        changes[row.class] = pull;
        for at in lanes::<S>(stride) {
            let p = load(simd, odds, at) * per_odds;
            let residual = load(simd, changes, at) - p.mul_add(pull, load(simd, duals, at));
            let damping = p.mul_add(u, 1.0).recip();
            gap += residual * residual / (p.mul_add(2.0 * pull, residual.abs()) + 1e-20);
            along = (p * damping).mul_add(residual, along);
            norm = p.mul_add(damping, norm);
            store::<f32, S>(residual * damping, changes, at);
            store::<f32, S>(p * damping, odds, at);
        }
        let shared = u * along.reduce_sum() / norm.reduce_sum();
        let (mut highest, mut lowest) = (zero, zero);
        for at in lanes::<S>(stride) {
            let change = load(simd, odds, at).mul_add(shared, load(simd, changes, at));
            (highest, lowest) = (highest.max(change), lowest.min(change));
            store::<f32, S>(change, changes, at);
        }
        let range = reach * (highest.reduce_max() - lowest.reduce_min());
        let length = LONGEST_STEP / range.max(LONGEST_STEP);
        for at in lanes::<S>(stride) {
            let change = load(simd, changes, at) * length;
            store::<f32, S>(change, changes, at);
            store::<f32, S>(load(simd, duals, at) + change, duals, at);
        }
        (gap.reduce_sum(), row.weight * loss + 0.5 * penalty.reduce_sum())
    }
}

/// The scores of one row, padded like a line of `weights`.
pub(super) fn score(entries: &[[Entry; GROUP]], weights: &Panel<f32>, scores: &mut [f32]) {
    scores.fill(0.0);
    dispatch!(level(), simd => add_scores(simd, entries, weights, scores));
}

#[inline(always)]
fn add_scores<S: Simd>(
    simd: S,
    entries: &[[Entry; GROUP]],
    weights: &Panel<f32>,
    scores: &mut [f32],
) {
    for group in entries {
        let mut lines = [&[][..]; GROUP];
        for (line, entry) in lines.iter_mut().zip(group) {
            *line = weights.line(entry.column as usize);
        }
        for at in lanes::<S>(weights.stride()) {
            let mut sum = load(simd, lines[0], at) * group[0].value;
            for next in 1..GROUP {
                sum = load(simd, lines[next], at).mul_add(group[next].value, sum);
            }
            store::<f32, S>(sum + load(simd, scores, at), scores, at);
        }
    }
}

/// Where the vectors of a line start.
#[inline(always)]
fn lanes<S: Simd>(stride: usize) -> impl Iterator<Item = usize> {
    (0..stride / Vector::<f32, S>::LEN).map(|vector| vector * Vector::<f32, S>::LEN)
}
