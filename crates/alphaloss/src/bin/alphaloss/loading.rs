//! Reads the data to learn from, and tells the user what they should know of it.

use alphaloss::{Examples, Options, Task};
use anyhow::Result;
use datasets::Dataset;

use crate::args::Source;
use crate::summaries;
use crate::terminal::{Activity, tell};

/// With `tell_omissions`, what was left out goes to standard error too, as no summary will list it.
pub fn read(
    source: &Source,
    reading: &datasets::Options,
    task: Task,
    tell_omissions: bool,
) -> Result<Dataset> {
    let activity = Activity::start("Reading");
    let data = Dataset::read(source.input(), reading)?;
    datasets::release_freed();
    drop(activity);
    let aside = |note: &&_| tell_omissions || !summaries::data::is_omission(note);
    summaries::data::notes(data.diagnostics.iter().filter(aside))
        .iter()
        .for_each(|note| tell("note", note));
    match (task, &data.rows.queries) {
        (Task::Rank, None) => {
            tell("note", "all rows are ranked as one query; --query names a column of queries")
        }
        (Task::Classify | Task::Regress, Some(_)) => {
            tell("note", "the rows have queries; train --rank learns to order each query's rows")
        }
        _ => {}
    }
    Ok(data)
}

/// Cuts the text into runs of characters if those do clearly better than words, and says so.
pub fn choose_terms(data: &mut Dataset, options: &Options) -> Result<()> {
    let activity = Activity::start("Reading");
    let view = Examples::of(data)?.better_text_view(data, options)?;
    drop(activity);
    if let Some(view) = view {
        let known = data.diagnostics.len();
        data.adopt(view);
        summaries::data::notes(&data.diagnostics[known..])
            .iter()
            .for_each(|note| tell("note", note));
    }
    Ok(())
}
