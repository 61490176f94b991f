//! The limited-memory BFGS correction to a preconditioner (Nocedal and Wright, algorithm 7.4).

use std::collections::VecDeque;

use crate::linalg::kernel::vector::{add_scaled, dot, update_over};

/// A step and the change of gradient along it.
#[derive(Clone, Debug)]
pub(super) struct Pair {
    pub step: Vec<f64>,
    pub change: Vec<f64>,
    /// `step · change`, which is positive.
    pub curvature: f64,
}

impl Pair {
    /// Updates the curvature, and says whether the objective curves upwards along the step.
    fn measure(&mut self) -> bool {
        self.curvature = dot(&self.step, &self.change);
        self.curvature.is_normal() && self.curvature > 0.0
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lbfgs {
    pairs: VecDeque<Pair>,
    spare: Vec<Pair>,
}

impl Lbfgs {
    pub(super) fn newest(&self) -> Option<&Pair> {
        self.pairs.back()
    }

    pub(super) fn clear(&mut self) {
        self.spare.extend(self.pairs.drain(..));
    }

    /// Keeps the pair that `write` fills in, dropping the oldest beyond `capacity`, unless the
    /// objective does not curve upwards along it. Says whether it was kept.
    pub(super) fn record(
        &mut self,
        dimension: usize,
        capacity: usize,
        write: impl FnOnce(&mut [f64], &mut [f64]),
    ) -> bool {
        let excess = (self.pairs.len() + 1).saturating_sub(capacity);
        self.spare.extend(self.pairs.drain(..excess));
        let new =
            || Pair { step: vec![0.0; dimension], change: vec![0.0; dimension], curvature: 0.0 };
        let mut pair = self.spare.pop().unwrap_or_else(new);
        write(&mut pair.step, &mut pair.change);
        let kept = pair.measure();
        if kept {
            self.pairs.push_back(pair);
        } else {
            self.spare.push(pair);
        }
        kept
    }

    /// Makes the pairs what they would have been under other L2 strengths.
    pub(super) fn change_penalty(&mut self, old: &[f64], new: &[f64]) {
        self.pairs.retain_mut(|pair| {
            for (change, step) in pair.change.chunks_mut(new.len()).zip(pair.step.chunks(new.len()))
            {
                update_over(change, [step, old, new], |change, [step, old, new]| {
                    change - old * step + new * step
                });
            }
            pair.measure()
        });
    }

    /// Multiplies `vector` by the estimated inverse Hessian, which corrects `precondition`.
    pub(super) fn apply(&self, vector: &mut [f64], precondition: impl FnOnce(&mut [f64])) {
        let mut shares = Vec::with_capacity(self.pairs.len());
        for pair in self.pairs.iter().rev() {
            let share = dot(&pair.step, vector) / pair.curvature;
            add_scaled(vector, -share, &pair.change);
            shares.push(share);
        }
        precondition(vector);
        for (pair, share) in self.pairs.iter().zip(shares.iter().rev()) {
            let correction = share - dot(&pair.change, vector) / pair.curvature;
            add_scaled(vector, correction, &pair.step);
        }
    }
}
