//! Advancing many runs together, and choosing how far.

use super::histogram::{Binned, ColumnGroup};
use crate::error::{Result, expect_setting};
use crate::linalg::{Features, parallel};
use crate::selection::{Best, Trial};
use crate::solver::{Progress, Status};

/// The most rounds that an automatic choice tries.
const MOST_AUTOMATIC_ROUNDS: usize = 1024;
/// The search goes at least this far: the first rounds often do little by themselves.
const FEWEST_TRIED: usize = 32;

/// How the rounds are chosen: by trying 1, 2, 4, 8, 12, 16, 24, 32, 48, … from `first`.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    first: usize,
    /// The search ends at this multiple of the best rounds so far.
    patience: f64,
    /// More rounds are better only if the cost falls by this share.
    clear_gain: f64,
    /// For data too small to choose by.
    pub untuned: usize,
}

impl Schedule {
    /// Full steps make the cost jump about.
    pub const STUMPS: Self = Self { first: 1, patience: 3.0, clear_gain: 1e-3, untuned: 50 };
    /// Short steps make it smooth, and every round is dear.
    pub const TREES: Self = Self { first: 16, patience: 1.3, clear_gain: 2e-3, untuned: 100 };
}

/// A model being boosted on one weighting of the rows.
pub(crate) trait Run: Send {
    /// Boosts until it has had `rounds` in all, or is finished.
    fn advance(&mut self, course: &Course, rounds: usize) -> Result<()>;

    /// Whether no further round can help.
    fn is_finished(&self) -> bool;
}

impl<R: Run> Run for Vec<R> {
    fn advance(&mut self, course: &Course, rounds: usize) -> Result<()> {
        let advance = |run: &mut R| run.advance(course, rounds);
        let all = || parallel::map(self.iter_mut().collect(), f64::INFINITY, advance);
        parallel::in_pool(f64::INFINITY, all).into_iter().collect()
    }

    fn is_finished(&self) -> bool {
        self.iter().all(Run::is_finished)
    }
}

/// How far and how fast to boost.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// `None` to choose them.
    pub rounds: Option<usize>,
    pub learning_rate: f64,
    pub schedule: Schedule,
}

/// What every run of one fit shares.
pub(crate) struct Course<'a> {
    pub(super) binned: Binned,
    pub pace: Pace,
    progress: Option<&'a Progress>,
}

impl<'a> Course<'a> {
    pub fn new(
        x: &Features,
        weights: &[f64],
        groups: &[ColumnGroup],
        pace: Pace,
        progress: Option<&'a Progress>,
    ) -> Result<Self> {
        let Pace { rounds, learning_rate, .. } = pace;
        expect_setting(rounds != Some(0), "the number of rounds", 0.0, "at least 1")?;
        let usable = learning_rate > 0.0 && learning_rate <= 1.0;
        expect_setting(usable, "the learning rate", learning_rate, "above 0 and at most 1")?;
        Ok(Self { binned: Binned::new(x, weights, groups)?, pace, progress })
    }

    /// The rounds to run when no folds have chosen them.
    pub fn untuned_rounds(&self) -> usize {
        self.pace.rounds.unwrap_or(self.pace.schedule.untuned)
    }

    /// Reports a round as a pass, and the share of the rounds still to go as the gap.
    pub(super) fn check_in(&self, done: usize, rounds: usize) -> Result<()> {
        Status { passes: done, relative_gap: 1.0 - done as f64 / rounds as f64 }
            .report(self.progress)
    }

    /// Judges the runs at the given number of rounds or, without one, along the schedule. `judge`
    /// returns a positive cost.
    pub fn tune<R: Run, T>(
        &self,
        mut runs: Vec<R>,
        alpha: Option<f64>,
        trials: &mut Vec<Trial>,
        mut judge: impl FnMut(&[R]) -> Result<(f64, T)>,
    ) -> Result<Best<usize, T>> {
        let Schedule { first, patience, clear_gain, .. } = self.pace.schedule;
        let mut judge_at = |rounds, runs: &mut Vec<R>| {
            runs.advance(self, rounds)?;
            let (cost, verdict) = judge(runs)?;
            trials.push(Trial { alpha, setting: rounds as f64, cost });
            Result::<_>::Ok(Best { setting: rounds, cost, verdict })
        };
        let mut best = judge_at(self.pace.rounds.unwrap_or(first), &mut runs)?;
        let mut tried = best.setting;
        let end = |best: usize| (patience * best as f64) as usize;
        while self.pace.rounds.is_none()
            && tried < end(best.setting).clamp(FEWEST_TRIED, MOST_AUTOMATIC_ROUNDS)
            && !runs.is_finished()
        {
            tried += if tried < 8 { tried } else { 1 << (tried.ilog2() - 1) };
            let next = judge_at(tried, &mut runs)?;
            if next.cost < best.cost * (1.0 - clear_gain) {
                best = next;
            }
        }
        Ok(best)
    }
}
