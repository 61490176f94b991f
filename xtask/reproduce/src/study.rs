//! What every experiment shares: the seed, the effort and the progress display.

use std::sync::atomic::AtomicUsize;
use std::time::Instant;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use ndarray_rand::rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

pub struct Study {
    pub seed: u64,
    pub is_quick: bool,
    /// Fits that were meant to converge and stopped short, which the report owns up to.
    pub unconverged_fits: AtomicUsize,
}

impl Study {
    pub fn new(seed: u64, is_quick: bool) -> Self {
        Self { seed, is_quick, unconverged_fits: AtomicUsize::new(0) }
    }

    /// How many of an experiment's `full` repeats to run.
    pub fn repeats(&self, full: usize) -> usize {
        if self.is_quick { (full / 10).max(2) } else { full }
    }

    /// Independent random numbers for each `repeat`.
    pub fn random(&self, repeat: usize) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(repeat as u64);
        random
    }

    pub fn seed_of(&self, repeat: usize) -> u64 {
        self.random(repeat).next_u64()
    }

    /// How many splits the converged experiments are repeated on.
    pub fn splits(&self) -> usize {
        self.repeats(5)
    }

    /// Runs `job` with the seed of each split, in parallel.
    pub fn on_each_split<T: Send>(&self, job: impl Fn(u64) -> Result<T> + Sync) -> Result<Vec<T>> {
        (0..self.splits()).into_par_iter().map(|repeat| job(self.seed_of(repeat))).collect()
    }
}

/// Runs one experiment, with a spinner while it lasts and its time on standard error afterwards.
pub fn stage<T>(name: &'static str, experiment: impl FnOnce() -> Result<T>) -> Result<T> {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>5}  {msg}")?;
    let spinner = ProgressBar::new_spinner().with_style(style).with_message(name);
    spinner.enable_steady_tick(std::time::Duration::from_millis(120));
    let start = Instant::now();
    let outcome = experiment();
    spinner.finish_and_clear();
    let outcome = outcome.context(name)?;
    eprintln!("{:>5.1} s  {name}", start.elapsed().as_secs_f64());
    Ok(outcome)
}
