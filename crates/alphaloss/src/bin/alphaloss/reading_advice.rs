//! The readers' remedies, as options of the command.

use std::fmt::Display;

use clap::parser::ValueSource;
use clap::{ArgAction, CommandFactory};
use datasets::{Diagnostic, Remedy};

use crate::args::Cli;

/// The message, followed by those remedies that the running command can still take.
pub fn advised(message: impl Display, remedies: &[Remedy]) -> String {
    let worded = remedies.iter().map(|&remedy| worded(remedy));
    let open: Vec<_> = worded.filter(|advice| is_open(advice)).collect();
    match open[..] {
        [] => message.to_string(),
        _ => format!("{message}; pass {}", open.join(", or ")),
    }
}

pub fn told(diagnostic: &Diagnostic) -> String {
    advised(diagnostic, diagnostic.remedies())
}

/// Each starts with its option.
fn worded(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::Encoding => "--encoding windows-1252, --encoding utf-16le or whichever it has",
        Remedy::Separator => "--separator if another character separates the cells",
        Remedy::Quotes => "--quotes if quotation marks mean something else",
        Remedy::PlainQuotes => "--quotes none if quotes are plain text",
        Remedy::SkipLines => "--skip-lines if the table starts later",
        Remedy::Header => "--header yes if the first row, and no other, holds names",
        Remedy::NoHeader => "--header no if the columns stand as in the training file",
        Remedy::Sheet => "--sheet to read another sheet",
        Remedy::Decimal => "--decimal comma or --decimal point",
        Remedy::DateOrder => "--date-order day-first, month-first or year-first",
        Remedy::Label => "--label to choose the column",
        Remedy::LabelsFile => "--labels to give a file of labels",
        Remedy::Regress => "--regress to predict a number",
        Remedy::ExactSpelling => "--exact-spelling to take each spelling as it stands",
        Remedy::Missing => "--missing if it stands for a missing value",
        Remedy::Ignore => "--ignore to leave the column out",
        Remedy::Use => "--use to take a column as it is",
        Remedy::Text => "--text to read a column's words",
        Remedy::Categorical => "--categorical to treat each value as a category",
    }
}

/// Whether the subcommand has the option, and either was not given it or takes it more than once.
fn is_open(advice: &str) -> bool {
    let long = advice.trim_start_matches('-').split(' ').next();
    let mut cli = Cli::command();
    let Ok(matches) = cli.try_get_matches_from_mut(std::env::args_os()) else { return false };
    let Some((name, given)) = matches.subcommand() else { return false };
    let mut options = cli.find_subcommand(name).into_iter().flat_map(clap::Command::get_arguments);
    options.find(|option| option.get_long() == long).is_some_and(|option| {
        matches!(option.get_action(), ArgAction::Append)
            || given.value_source(option.get_id().as_str()) != Some(ValueSource::CommandLine)
    })
}
