//! `alphaloss review`

use std::sync::Arc;

use alphaloss::review::{Addresses, ReviewPage};
use anyhow::{Result, ensure};

use crate::args::Review;
use crate::files::Outputs;
use crate::findings;
use crate::summaries::{Section, count};
use crate::terminal::{self, tell};
use crate::{loading, rerun};

pub fn run(args: &Review) -> Result<()> {
    let (judging, options) = (&args.judging, args.judging.options());
    let (source, reading) = (&judging.learning.source, judging.learning.reading());
    options.check()?;
    let is_pipe = source.data.as_os_str() == "-"
        || source.data.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    ensure!(!is_pipe, "review reads the data more than once, so it needs a file and not a pipe");
    Outputs::sparing(judging.inputs()).file(&args.corrections)?;

    let data = Arc::new(loading::read(source, &judging.reading(), options.task, true)?);
    let mut page = ReviewPage::open(
        data.clone(),
        &source.data,
        &reading,
        &args.corrections,
        args.port.unwrap_or(0),
    )?;
    let evidence = findings::evidence(judging, &data, &options)?;
    let file = args.corrections.display().to_string();
    if let Some(copy) = page.take_over_file()? {
        tell(
            "note",
            format!("{file} now holds the answers alone; all of it is kept as {}", copy.display()),
        );
    }

    let saved = format!("{} so far, in {file}", count(page.answered(), "answer"));
    let ready = |Addresses { page, launch, .. }: &Addresses| {
        _ = terminal::print(&[
            Section::new("Open", [page.clone()]),
            Section::new(
                "Saved",
                [saved, "Ctrl-C stops the review, and the same command resumes it".into()],
            ),
        ]);
        if !args.no_open && open::that_detached(launch).is_err() {
            tell("note", "no browser could be started, so open the address yourself");
        }
    };
    match page.serve(&evidence, rerun::as_train(&file), ready)? {}
}
