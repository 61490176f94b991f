//! The `alphaloss` command.

mod args;
mod commands;
mod csv_output;
mod earlier_audit;
mod files;
mod findings;
mod json_summary;
mod loading;
mod memory;
mod reading_advice;
mod reasons;
mod remedies;
mod reports;
mod rerun;
mod summaries;
mod terminal;
mod training_run;
mod votes_advice;

use std::io;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;

use args::{Cli, Command};

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell("error", remedies::advised(message(&error), &error));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    // With this signal caught, a write past `ulimit -f` fails as one to a full disk does.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::new(false.into()))?;
    // As a member of the pool, this thread hands no small job to another and waits for it.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    pool.use_current_thread()
        .build_global()
        .map_err(|error| anyhow!("cannot start the threads: {error}; --threads 1 needs none"))?;
    match cli.command {
        Command::Train(args) => commands::train::run(&args),
        Command::Predict(args) => commands::predict::run(&args),
        Command::Evaluate(args) => commands::evaluate::run(&args),
        Command::Audit(args) if args.regress => commands::audit_values::run(&args),
        Command::Audit(args) => commands::audit::run(&args),
        #[cfg(feature = "review")]
        Command::Review(args) => commands::review::run(&args),
        #[cfg(not(feature = "review"))]
        Command::Review(_) => Err(anyhow!("this build lacks the cargo feature review")),
        Command::Consensus(args) => commands::consensus::run(&args),
        Command::Inspect(args) => commands::inspect::run(&args),
        Command::Export(args) => commands::export::run(&args),
        Command::Completions { shell } => commands::completions(shell),
    }
}

/// The reader has what it wanted, as `head` does, so there is nothing to report.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// The error and its causes, less those that it already quotes.
fn message(error: &anyhow::Error) -> String {
    error.chain().skip(1).map(|cause| cause.to_string()).fold(
        error.to_string(),
        |message, cause| {
            if message.ends_with(&cause) { message } else { format!("{message}: {cause}") }
        },
    )
}
