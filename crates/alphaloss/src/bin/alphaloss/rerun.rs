//! The running command's arguments, turned into the command that comes next.

use clap::CommandFactory;

use crate::args::Cli;

/// The options that name this run's own files, or that mean something else to another command.
const NOT_CARRIED: [&str; 4] = ["output", "report", "json", "corrections"];

#[cfg(feature = "review")]
pub fn as_train(corrections: &str) -> String {
    rewritten("train", &["--corrections", corrections, "-o", "model.json"])
}

pub fn as_review(corrections: &str) -> String {
    rewritten("review", &["--corrections", corrections])
}

/// The `subcommand` with every given argument that it shares, and then `more`.
fn rewritten(subcommand: &str, more: &[&str]) -> String {
    let mut cli = Cli::command();
    let matches = cli.try_get_matches_from_mut(std::env::args_os()).unwrap_or_default();
    let mut words = vec!["alphaloss".to_owned(), subcommand.to_owned()];
    let arguments =
        cli.find_subcommand(subcommand).into_iter().flat_map(|next| next.get_arguments());
    let mut arguments: Vec<_> = arguments.collect();
    arguments.sort_by_key(|argument| !argument.is_positional());
    for (argument, (_, given)) in
        arguments.into_iter().filter_map(|next| Some((next, matches.subcommand()?)))
    {
        let id = argument.get_id().as_str();
        let is_given = given.ids().any(|known| known == id)
            && given.value_source(id) == Some(clap::parser::ValueSource::CommandLine);
        if !is_given || NOT_CARRIED.contains(&id) {
            continue;
        }
        let long = argument.get_long().map(|long| format!("--{long}"));
        let name = long.or(argument.get_short().map(|short| format!("-{short}")));
        for value in given.get_raw(id).into_iter().flatten().map(|value| value.to_string_lossy()) {
            match &name {
                Some(name) if !argument.get_action().takes_values() => words.push(name.clone()),
                Some(name) if value.starts_with('-') => words.push(format!("{name}={value}")),
                name => words.extend(name.iter().cloned().chain([value.into_owned()])),
            }
        }
    }
    let words = words.iter().map(String::as_str).chain(more.iter().copied());
    shlex::try_join(words).expect("an argument holds no NUL")
}
