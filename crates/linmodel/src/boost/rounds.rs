//! Advancing many runs together, and choosing how far.

use super::histogram::{Binned, ColumnGroup};
use crate::error::{Result, expect_setting};
use crate::fit::Settings;
use crate::linalg::{Features, parallel};
use crate::selection::Cost;
use crate::solver::{Progress, Status};

/// The most rounds that an automatic choice tries, for few outputs and for many. Each output has its
/// own tree or stump, and between the two they share this many.
const MOST_ROUNDS: [usize; 2] = [1024, 256];
const MOST_LEARNERS: usize = 4096;
/// The search goes at least this far: the first rounds often do little by themselves.
const FEWEST_TRIED: usize = 48;

/// How the rounds are chosen: by trying 1, 2, 4, 8, 12, 16, 24, 32, 48, … from `first`.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    first: usize,
    /// The search ends at this multiple of the best rounds so far.
    patience: f64,
    /// More rounds are better only if the cost falls by this share of its scale.
    clear_gain: f64,
    /// For data too small to choose by.
    pub untuned: usize,
}

impl Schedule {
    /// Full steps make the cost jump about.
    pub const STUMPS: Self = Self { first: 1, patience: 3.0, clear_gain: 1e-3, untuned: 50 };
    /// Short steps make it smooth, and every round is dear.
    pub const TREES: Self = Self { first: 16, patience: 1.3, clear_gain: 4e-3, untuned: 100 };
}

/// A model being boosted on one weighting of the rows.
pub(crate) trait Run: Send {
    /// Boosts until it has had `rounds` in all, or is finished.
    fn advance(&mut self, course: &Course, rounds: usize) -> Result<()>;

    /// The rounds that it has had.
    fn rounds(&self) -> usize;

    /// Whether no further round can help.
    fn is_finished(&self) -> bool;
}

impl<R: Run> Run for Vec<R> {
    fn advance(&mut self, course: &Course, rounds: usize) -> Result<()> {
        let advance = |run: &mut R| run.advance(course, rounds);
        let all = || parallel::map(self.iter_mut().collect(), f64::INFINITY, advance);
        parallel::in_pool(f64::INFINITY, all).into_iter().collect()
    }

    fn rounds(&self) -> usize {
        self.iter().map(Run::rounds).max().unwrap_or(0)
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

    /// Reports a round as a pass, with a gap that falls evenly from 1 to a solver's default tolerance.
    pub(super) fn check_in(&self, done: usize, rounds: usize) -> Result<()> {
        let relative_gap = Settings::default().tol.powf(done as f64 / rounds as f64);
        Status { passes: done, relative_gap }.report(self.progress)
    }

    /// A cost of which a small share of `scale` is too little to pay for more rounds.
    pub fn cost(&self, value: f64, scale: f64) -> Cost {
        Cost::new(value, self.pace.schedule.clear_gain * scale)
    }

    /// Judges the runs at the given number of rounds or, without one, along the schedule, and gives
    /// the best. `judge` gets the rounds, the runs, and what it found at the best rounds so far.
    pub fn tune<R: Run, T>(
        &self,
        mut runs: Vec<R>,
        outputs: usize,
        mut judge: impl FnMut(usize, &[R], Option<&T>) -> Result<(Cost, T)>,
    ) -> Result<(Cost, T)> {
        let Schedule { first, patience, .. } = self.pace.schedule;
        let mut rounds = self.pace.rounds.unwrap_or(first);
        runs.advance(self, rounds)?;
        let (mut best, mut best_rounds) = (judge(rounds, &runs, None)?, rounds);
        let most = (MOST_LEARNERS / outputs).clamp(MOST_ROUNDS[1], MOST_ROUNDS[0]);
        let end = |best_rounds: usize| (patience * best_rounds as f64) as usize;
        while self.pace.rounds.is_none()
            && rounds < end(best_rounds).clamp(FEWEST_TRIED, most)
            && !runs.is_finished()
        {
            rounds += if rounds < 8 { rounds } else { 1 << (rounds.ilog2() - 1) };
            runs.advance(self, rounds)?;
            let next = judge(rounds, &runs, Some(&best.1))?;
            if next.0.value < best.0.value - best.0.negligible {
                (best, best_rounds) = (next, rounds);
            }
        }
        Ok(best)
    }
}
