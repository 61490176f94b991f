//! One module for each subcommand.

pub mod audit;
pub mod audit_values;
pub mod consensus;
pub mod evaluate;
pub mod export;
pub mod inspect;
pub mod predict;
#[cfg(feature = "review")]
pub mod review;
pub mod train;

use alphaloss::Model;
use anyhow::Result;
use clap::CommandFactory;

use crate::args::{Cli, Decision};
use crate::files::Output;
use crate::summaries::warnings::advised;
use crate::terminal::tell;

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "alphaloss", &mut script);
    Output::standard().write(script)
}

impl Decision {
    /// Warns of a threshold that no row can cross or, given their `highest` probability, that none did.
    fn check(&self, model: &Model, highest: Option<f64>) -> Result<bool> {
        let Some(threshold) = self.threshold.or(model.threshold()) else { return Ok(true) };
        let warning = model.check_threshold(threshold, highest)?;
        warning.iter().for_each(|warning| tell("warning", advised(warning)));
        Ok(warning.is_none())
    }
}
