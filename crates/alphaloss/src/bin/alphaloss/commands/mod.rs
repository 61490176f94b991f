//! One module for each subcommand.

pub mod audit;
pub mod evaluate;
pub mod export;
pub mod inspect;
pub mod learning;
pub mod predict;
pub mod train;

use alphaloss::Model;
use anyhow::{Result, ensure};
use clap::CommandFactory;
use ndarray::ArrayView2;

use crate::args::{Cli, Decision};
use crate::files::Output;

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "alphaloss", &mut script);
    Output::standard().write(script)
}

impl Decision {
    fn check(&self, model: &Model) -> Result<()> {
        ensure!(
            self.threshold.is_none() || model.classes().len() == 2,
            "--threshold moves the decision between two classes, but this model has {}",
            model.classes().len()
        );
        Ok(())
    }

    /// The class of each row of `probabilities`: the likeliest, or the positive one from the threshold up.
    fn classes(&self, probabilities: ArrayView2<f64>) -> Vec<u32> {
        let decide = |row: ndarray::ArrayView1<f64>| match self.threshold {
            Some(threshold) => u32::from(row[1] >= threshold),
            None => (1..row.len()).fold(
                0,
                |best, class| if row[class] > row[best] { class } else { best },
            ) as u32,
        };
        probabilities.rows().into_iter().map(decide).collect()
    }
}
