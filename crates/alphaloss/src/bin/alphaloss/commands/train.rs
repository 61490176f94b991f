//! `alphaloss train`

use alphaloss::{Evaluation, Summary};
use anyhow::Result;
use report::thousands;

use super::learning::Learnt;
use crate::args::Train;
use crate::words::{self, Section};
use crate::{files, pages, terminal};

const STRONGEST_SHOWN: usize = 8;

pub fn run(args: &Train) -> Result<()> {
    let (learning, options) = (&args.learning, args.options());
    learning.check(&options)?;
    let mut outputs = learning.outputs();
    let mut model_file = outputs.file(&args.output)?;
    let mut report_file = outputs.optional(learning.reporting.report.as_ref())?;

    let learnt = learning.learn(&learning.reading(options.task), options)?;
    model_file.write_with(|writer| learnt.fit.model.write_json(writer))?;
    if let Some(file) = &mut report_file {
        file.write(pages::training(&learnt)?.to_html())?;
    }
    files::finish([model_file].into_iter().chain(report_file))?;

    if learning.reporting.json {
        return terminal::print_json(&learnt.json());
    }
    let mut sections = summary(&learnt);
    let saved = [&args.output].into_iter().chain(&learning.reporting.report);
    sections.push(Section::new("Saved", saved.map(|path| path.display().to_string())));
    terminal::print(&sections)
}

fn summary(learnt: &Learnt) -> Vec<Section> {
    let summary = &learnt.fit.summary;
    let mut sections = Vec::from(learnt.data_sections());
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
    sections.extend(summary.comparison.as_ref().map(words::measures::did_it_help));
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
