//! From the scores of a block of rows to their slopes or curvatures.

use std::ops::Range;

use alpha_loss::Form;

use super::job::Job;
use super::matrix::LabelledMatrix;
use crate::data::{Folds, Target};
use crate::linalg::kernel::loss::{Derivative, Softmax, Tally, margins, residuals};
use crate::linalg::kernel::{Panel, Real};
use crate::linalg::{level, vectorized};

// The lines of a `BlockLabels`.
const TARGET: usize = 0;
const WEIGHT: usize = 1;
const FOLD: usize = 2;

/// The targets, weights and folds of a block as vectors, converted once for all the jobs of a pass.
pub(super) struct BlockLabels<'a, T> {
    matrix: &'a LabelledMatrix<'a>,
    class_factors: &'a [f64],
    /// The factor of every class, if they all have the same.
    common_factor: Option<f64>,
    wanted: Derivative,
    lines: Panel<T>,
    job_weights: Panel<T>,
    signs: Panel<T>,
}

impl<'a, T: Real> BlockLabels<'a, T> {
    pub(super) fn new(
        matrix: &'a LabelledMatrix<'a>,
        class_factors: &'a [f64],
        wanted: Derivative,
    ) -> Self {
        let first = class_factors[0];
        Self {
            matrix,
            class_factors,
            common_factor: class_factors.iter().all(|&factor| factor == first).then_some(first),
            wanted,
            lines: Panel::default(),
            job_weights: Panel::default(),
            signs: Panel::default(),
        }
    }

    /// Replaces the scores of every job and output by their derivatives, and adds to their tallies.
    pub(super) fn respond(
        &mut self,
        jobs: &[Job<'_>],
        rows: Range<usize>,
        scores: &mut Panel<T>,
        tallies: &mut [Tally],
    ) {
        self.load(rows);
        let (level, wanted, outputs) = (level(), self.wanted, self.matrix.target.outputs());
        let targets = self.lines.line(TARGET);
        if outputs == 1 {
            write_signs(targets, 1, self.signs.line_mut(0));
        }
        for (index, (job, tallies)) in jobs.iter().zip(tallies.chunks_mut(outputs)).enumerate() {
            let weights = match job.held_out {
                Some(fold) => without_fold(
                    &self.lines,
                    self.matrix.follows_time,
                    fold,
                    self.job_weights.line_mut(0),
                ),
                None => self.lines.line(WEIGHT),
            };
            let first = index * outputs;
            match (self.matrix.target, job.loss.form()) {
                (Target::Values(_), _) => {
                    tallies[0] +=
                        residuals(level, wanted, targets, weights, scores.line_mut(first));
                }
                (_, Form::Alpha { q, gain }) if outputs > 1 => {
                    let softmax = Softmax { q, gain, wanted, classes: targets, weights };
                    softmax.apply(level, scores, first, tallies);
                }
                _ => {
                    for (class, tally) in tallies.iter_mut().enumerate() {
                        if outputs > 1 {
                            write_signs(targets, class, self.signs.line_mut(0));
                        }
                        let (signs, scores) = (self.signs.line(0), scores.line_mut(first + class));
                        *tally += margins(level, job.loss, wanted, signs, weights, scores);
                    }
                }
            }
        }
    }

    fn load(&mut self, rows: Range<usize>) {
        self.lines.reshape(3, rows.len());
        self.job_weights.reshape(1, rows.len());
        self.signs.reshape(1, rows.len());
        let (matrix, lines) = (self.matrix, &mut self.lines);
        match matrix.target {
            Target::Classes(labels) => {
                let ids = labels.ids();
                fill(lines.line_mut(TARGET), &ids[rows.clone()], |id| (id as i32).into())
            }
            Target::Values(values) => {
                let values = values.get();
                fill(lines.line_mut(TARGET), &values[rows.clone()], |value| value)
            }
        }
        if let Some(folds) = matrix.folds {
            fill(lines.line_mut(FOLD), &folds[rows.clone()], f64::from);
        }
        let line = &mut lines.line_mut(WEIGHT)[..rows.len()];
        match (matrix.weights, self.common_factor) {
            (None, Some(factor)) => line.fill(T::of(factor)),
            (Some(weights), Some(factor)) => fill(line, &weights[rows], |weight| weight * factor),
            (_, None) => {
                for (to, row) in line.iter_mut().zip(rows) {
                    *to = T::of(
                        matrix.weight_of(row) * self.class_factors[matrix.target.class_of(row)],
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn fill<T: Real, E: Copy>(to: &mut [T], from: &[E], value: impl Fn(E) -> f64) {
    vectorized(
        #[inline(always)]
        || to.iter_mut().zip(from).for_each(|(to, &from)| *to = T::of(value(from))),
    );
}

fn write_signs<T: Real>(classes: &[T], positive: usize, signs: &mut [T]) {
    let positive = T::of(positive as f64);
    fill(signs, classes, |class| if class == positive { 1.0 } else { -1.0 });
}

fn without_fold<'a, T: Real>(
    lines: &Panel<T>,
    follows_time: bool,
    fold: u8,
    out: &'a mut [T],
) -> &'a [T] {
    let (fold, rows) = (T::from(fold), lines.line(WEIGHT).iter().zip(lines.line(FOLD)));
    vectorized(
        #[inline(always)]
        || {
            for (out, (&weight, &row_fold)) in out.iter_mut().zip(rows) {
                *out =
                    if Folds::trains(follows_time, fold, row_fold) { weight } else { T::default() };
            }
        },
    );
    out
}
