//! One module for each subcommand.

pub mod audit;
pub mod evaluate;
pub mod export;
pub mod inspect;
pub mod predict;
pub mod train;

use alphaloss::Model;
use anyhow::{Result, ensure};
use clap::CommandFactory;
use ndarray::ArrayView1;

use crate::args::{Cli, Decision};
use crate::files::Output;

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "alphaloss", &mut script);
    Output::standard().write(script)
}

impl Decision {
    fn check(&self, model: &Model) -> Result<()> {
        let classes = model.classes().len();
        ensure!(
            self.threshold.is_none() || classes == 2,
            "--threshold moves the decision between two classes, but this model has {}",
            if classes == 0 { "none".into() } else { classes.to_string() }
        );
        Ok(())
    }

    /// The likeliest class, or the positive one from the threshold up.
    fn class(&self, probabilities: ArrayView1<f64>) -> u32 {
        let likelier = |best, class| {
            if probabilities[class] > probabilities[best] { class } else { best }
        };
        match self.threshold {
            Some(threshold) => u32::from(probabilities[1] >= threshold),
            None => (1..probabilities.len()).fold(0, likelier) as u32,
        }
    }
}
