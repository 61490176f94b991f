//! Advancing many runs together, and choosing how far.

use rayon::prelude::*;

use super::bins::Binned;
use super::run::Run;
use crate::error::{Result, expect_setting};
use crate::linalg::Features;
use crate::selection::{Best, Trial};
use crate::solver::{Progress, Status};

/// The most rounds that an automatic choice tries.
const MOST_AUTOMATIC_ROUNDS: usize = 1024;
/// The search goes at least this far: the first stumps often do little by themselves.
const FEWEST_TRIED: usize = 32;
/// The search goes on while the cost falls by this share.
const CLEAR_GAIN: f64 = 1e-3;
/// For data too small to choose by.
pub(crate) const UNTUNED_ROUNDS: usize = 50;

/// What every run of one fit shares.
pub(crate) struct Course<'a> {
    pub(super) binned: Binned,
    pub(super) learning_rate: f64,
    rounds: Option<usize>,
    progress: Option<&'a Progress>,
}

impl<'a> Course<'a> {
    pub fn new(
        x: &Features,
        weights: &[f64],
        rounds: Option<usize>,
        learning_rate: f64,
        progress: Option<&'a Progress>,
    ) -> Result<Self> {
        expect_setting(rounds != Some(0), "the number of rounds", 0.0, "at least 1")?;
        let usable = learning_rate > 0.0 && learning_rate <= 1.0;
        expect_setting(usable, "the learning rate", learning_rate, "above 0 and at most 1")?;
        Ok(Self { binned: Binned::new(x, weights)?, learning_rate, rounds, progress })
    }

    /// Reports a round as a pass, and the share of the rounds still to go as the gap.
    pub(super) fn check_in(&self, done: usize, rounds: usize) -> Result<()> {
        Status { passes: done, relative_gap: 1.0 - done as f64 / rounds as f64 }
            .report(self.progress)
    }

    pub fn advance(&self, runs: &mut [Run], rounds: usize) -> Result<()> {
        rayon::scope(|_| {
            runs.par_iter_mut().with_max_len(1).try_for_each(|run| run.advance(self, rounds))
        })
    }

    /// Judges the runs at the given number of rounds. Without one, judges them at 1, 2, 4, 8, 12, 16,
    /// 24, … rounds, until they have gone three times as far as the best. `judge` returns a
    /// positive cost.
    pub fn tune<T>(
        &self,
        runs: &mut [Run],
        alpha: Option<f64>,
        trials: &mut Vec<Trial>,
        mut judge: impl FnMut(&[Run]) -> Result<(f64, T)>,
    ) -> Result<Best<usize, T>> {
        let mut judge_at = |rounds, runs: &mut [Run]| {
            self.advance(runs, rounds)?;
            let (cost, verdict) = judge(runs)?;
            trials.push(Trial { alpha, setting: rounds as f64, cost });
            Result::<_>::Ok(Best { setting: rounds, cost, verdict })
        };
        let mut best = judge_at(self.rounds.unwrap_or(1), runs)?;
        let mut tried = best.setting;
        while self.rounds.is_none()
            && tried < (3 * best.setting).clamp(FEWEST_TRIED, MOST_AUTOMATIC_ROUNDS)
            && !runs.iter().all(|run| run.finished)
        {
            tried += if tried < 8 { tried } else { 1 << (tried.ilog2() - 1) };
            let next = judge_at(tried, runs)?;
            if next.cost < best.cost * (1.0 - CLEAR_GAIN) {
                best = next;
            }
        }
        Ok(best)
    }
}
