//! The HTML reports.

mod decision;
mod doubts;
mod model;
mod quality;
mod values;

use alphaloss::{Assessment, Fit, Model};
use anyhow::Result;
use datasets::{Dataset, Diagnostic};
use report::Document;

pub use quality::Outcomes;

use crate::args::Source;
use crate::findings::Findings;
use crate::summaries::{self, Section};
use crate::training_run::{Corrected, TrainingRun};

pub fn training(run: &TrainingRun) -> Result<Document> {
    let (model, summary) = (&run.fit.model, &run.fit.summary);
    let mut page = opening("Training on", &run.file, Some(&run.fit));
    page.paragraph(sentence(run.method_section()));
    if let (Some(evaluation), Some(held_out)) = (&summary.cross_validation, &run.fit.out_of_fold) {
        let outcomes = Outcomes {
            target: &run.data.rows.target,
            weights: held_out.weights.as_deref(),
            scores: held_out.scores.view(),
            costs: summaries::decision::costs(model),
            threshold: model.threshold(),
        };
        summary
            .checks
            .iter()
            .for_each(|checks| highlight(&mut page, summaries::labels::true_accuracy(checks)));
        page.heading("Quality").paragraph(format!(
            "These figures are {}: each row was scored by a model that never saw it.",
            run.validation()
        ));
        page.facts(summaries::measures::figures(evaluation, &Default::default()));
        highlight(&mut page, summaries::decision::threshold(model, summary.threshold.as_ref()));
        if let Some(Corrected { file, labels }) = &run.corrected {
            highlight(&mut page, summaries::labels::corrected(*labels, without_folders(file)));
        }
        summary.comparison.iter().for_each(|comparison| {
            highlight(&mut page, summaries::measures::did_it_help(comparison, run.options.balanced))
        });
        run.label_sections().into_iter().for_each(|section| highlight(&mut page, section));
        quality::describe(&mut page, model, evaluation, &outcomes)?;
    }
    model::weights(&mut page, model);
    summary.tuning.iter().for_each(|tuning| model::tuning(&mut page, model, tuning));
    data(&mut page, &run.file, &run.data);
    Ok(page)
}

pub fn evaluation(
    model: &Model,
    file: &str,
    measured_on: &str,
    assessment: &Assessment,
    outcomes: &Outcomes,
    notes: &[Diagnostic],
) -> Result<Document> {
    let mut page = Document::new(format!("Evaluation on {}", without_folders(file)));
    page.paragraph(sentence(summaries::model::method(model, None)));
    page.heading("Quality")
        .paragraph(format!("Measured {measured_on}."))
        .facts(summaries::measures::figures(&assessment.evaluation, &assessment.intervals));
    highlight(&mut page, summaries::decision::outcome(assessment, outcomes.costs));
    quality::describe(&mut page, model, &assessment.evaluation, outcomes)?;
    model::weights(&mut page, model);
    if !notes.is_empty() {
        page.heading("Notes on the data").list(summaries::data::notes(notes));
    }
    Ok(page)
}

pub fn audit(findings: &Findings, source: &Source) -> Result<Document> {
    let mut page = opening("Audit of", &findings.file, findings.evidence.fit());
    doubts::summary(&mut page, findings)?;
    doubts::rows(&mut page, findings, source)?;
    page.heading("The model that judged them").paragraph(sentence(findings.method()));
    data(&mut page, &findings.file, findings.data);
    Ok(page)
}

/// A page gets passed on, so it does not tell where the file was kept.
fn without_folders(file: &str) -> &str {
    file.rsplit(std::path::is_separator).next().unwrap_or(file)
}

fn opening(action: &str, file: &str, fit: Option<&Fit>) -> Document {
    let mut page = Document::new(format!("{action} {}", without_folders(file)));
    for warning in summaries::warnings::of(fit) {
        highlight(&mut page, Section::new("Warning", [warning]));
    }
    page
}

fn data(page: &mut Document, file: &str, data: &Dataset) {
    let sections = summaries::data::sections(without_folders(file), data);
    let lines = sections
        .iter()
        .flat_map(|section| section.lines.iter().map(|line| format!("{}: {line}", section.title)));
    let notes = data.diagnostics.iter().filter(|note| !summaries::data::is_omission(note));
    let notes = summaries::data::notes(notes).into_iter().map(|note| format!("Note: {note}"));
    page.heading("What was read").list(lines.chain(notes));
}

fn highlight(page: &mut Document, section: Section) {
    if !section.lines.is_empty() {
        page.note(section.title, sentence(section));
    }
}

/// The lines of a section, run together.
fn sentence(section: Section) -> String {
    let text = section.lines.join("; ").replace(":; ", ": ").replace('`', "");
    let first = text.chars().next().filter(char::is_ascii);
    format!(
        "{}{}.",
        String::from_iter(first.map(|first| first.to_ascii_uppercase())),
        &text[usize::from(first.is_some())..]
    )
}
