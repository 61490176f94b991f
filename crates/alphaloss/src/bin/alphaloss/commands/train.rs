//! `alphaloss train`

use alphaloss::{Evaluation, Summary, Task};
use anyhow::{Result, ensure};
use report::thousands;

use crate::args::Train;
use crate::files::{self, Outputs};
use crate::summaries::{self, Section};
use crate::training_run::TrainingRun;
use crate::{reports, terminal};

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
    let mut report_file = outputs.optional(args.reporting.report.as_ref())?;

    let run = TrainingRun::new(args, options)?;
    model_file.write_with(|writer| run.fit.model.write_json(writer))?;
    if let Some(file) = &mut report_file {
        file.write(reports::training(&run)?.to_html())?;
    }
    files::finish([model_file].into_iter().chain(report_file))?;

    if args.reporting.json {
        return terminal::print_json(&run.json());
    }
    let mut sections = summary(&run);
    sections.push(summaries::saved([&args.output].into_iter().chain(&args.reporting.report)));
    let model = args.output.to_string_lossy();
    let predict = shlex::try_join(["alphaloss", "predict", &model, "DATA"])?;
    sections.push(Section::new("Next", [format!("score new rows: {predict}")]));
    terminal::print(&sections)
}

fn summary(run: &TrainingRun) -> Vec<Section> {
    let summary = &run.fit.summary;
    let mut sections =
        Vec::from_iter(summary.checks.as_ref().map(summaries::labels::true_accuracy));
    sections.push(match &summary.cross_validation {
        Some(evaluation) => summaries::measures::quality(
            format!("{}:", run.validation()),
            evaluation,
            &Default::default(),
        ),
        None if run.options.cross_validate || !run.fit.warnings.is_empty() => {
            Section::new("Quality", ["not measured".into()])
        }
        None => Section::new(
            "Quality",
            ["not measured, as every setting is fixed; --cross-validate measures it".into()],
        ),
    });
    sections.push(summaries::decision::threshold(&run.fit.model, summary.threshold.as_ref()));
    sections.extend(
        run.corrected.iter().map(|found| summaries::labels::corrected(found.labels, &found.file)),
    );
    sections.extend(run.label_sections());
    sections.extend([run.method_section(), summaries::model::choice(&run.fit)]);
    let helped = |found| summaries::measures::did_it_help(found, run.options.balanced);
    sections.extend(summary.comparison.iter().map(helped));
    sections.push(summaries::model::strongest(&run.fit.model, STRONGEST_SHOWN));
    sections.extend(summaries::data::sections(&run.file, &run.data));
    sections.push(pairs(run));
    if let Some(Evaluation::Ranker(measures)) = &summary.cross_validation {
        sections.push(Section::new("Rules", summaries::measures::rules(measures)));
    }
    sections
}

fn pairs(run: &TrainingRun) -> Section {
    let Summary { pairs, pairs_sampled, queries, .. } = run.fit.summary;
    let sampled = if pairs_sampled == Some(true) { ", of which a sample was used" } else { "" };
    let line = |(pairs, queries)| {
        format!(
            "{} pairs of unequal grade in {}{sampled}",
            thousands(pairs as usize),
            summaries::count(queries, "query")
        )
    };
    Section::new("Pairs", pairs.zip(queries).map(line))
}
