//! `alphaloss train`

use alphaloss::{Evaluation, Summary, Task};
use anyhow::{Result, ensure};
use report::thousands;

use crate::args::Train;
use crate::files::{self, Outputs};
use crate::learnt::Learnt;
use crate::words::{self, Section};
use crate::{pages, terminal};

const STRONGEST_SHOWN: usize = 8;

pub fn run(args: &Train) -> Result<()> {
    let (learning, options) = (&args.learning, args.options());
    ensure!(
        args.query.is_none() || options.task == Task::Rank,
        "--query names the queries of a ranker, so it needs --rank; --group keeps related rows in one fold"
    );
    options.check()?;
    let mut outputs = Outputs::sparing(learning.inputs().chain(&args.corrections));
    let mut model_file = outputs.file(&args.output)?;
    let mut report_file = outputs.optional(learning.reporting.report.as_ref())?;

    let learnt = Learnt::new(learning, &args.reading(), args.corrections.as_deref(), options)?;
    model_file.write_with(|writer| learnt.fit.model.write_json(writer))?;
    if let Some(file) = &mut report_file {
        file.write(pages::training(&learnt)?.to_html())?;
    }
    files::finish([model_file].into_iter().chain(report_file))?;

    if learning.reporting.json {
        return terminal::print_json(&learnt.json());
    }
    let mut sections = summary(&learnt);
    sections.push(words::saved([&args.output].into_iter().chain(&learning.reporting.report)));
    terminal::print(&sections)
}

fn summary(learnt: &Learnt) -> Vec<Section> {
    let summary = &learnt.fit.summary;
    let mut sections = words::data::sections(&learnt.file, &learnt.data);
    sections.extend(
        learnt.corrected.iter().map(|found| words::labels::corrected(found.labels, &found.file)),
    );
    sections.extend([pairs(learnt), learnt.method_section()]);
    sections.push(match &summary.cross_validation {
        Some(evaluation) => {
            words::measures::quality(format!("{}:", learnt.validation()), evaluation)
        }
        None if learnt.options.cross_validate || !learnt.warnings.is_empty() => {
            Section::new("Quality", ["not measured".into()])
        }
        None => Section::new(
            "Quality",
            ["not measured, as every setting is fixed; --cross-validate measures it".into()],
        ),
    });
    if let Some(Evaluation::Ranker(measures)) = &summary.cross_validation {
        sections.push(Section::new("Rules", words::measures::rules(measures)));
    }
    sections.extend(
        summary
            .comparison
            .iter()
            .map(|found| words::measures::did_it_help(found, learnt.options.balanced)),
    );
    sections.extend(
        summary.audit.as_ref().map(|audit| words::labels::in_brief(audit, learnt.options.denoise)),
    );
    sections.push(words::model::strongest(&learnt.fit.model, STRONGEST_SHOWN));
    sections
}

fn pairs(learnt: &Learnt) -> Section {
    let Summary { pairs, pairs_sampled, queries, .. } = learnt.fit.summary;
    let sampled = if pairs_sampled == Some(true) { ", of which a sample was used" } else { "" };
    let line = |(pairs, queries)| {
        format!(
            "{} pairs of unequal grade in {}{sampled}",
            thousands(pairs as usize),
            words::count(queries, "query")
        )
    };
    Section::new("Pairs", pairs.zip(queries).map(line))
}
