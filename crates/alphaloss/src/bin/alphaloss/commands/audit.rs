//! `alphaloss audit`

use alphaloss::Corrections;
use anyhow::Result;
use datasets::Input;

use crate::args::Audit;
use crate::earlier_audit::EarlierAudit;
use crate::files::{self, Outputs};
use crate::findings::Findings;
use crate::summaries::{self, Section};
use crate::{loading, reports, rerun, terminal, votes_advice};

pub fn run(args: &Audit) -> Result<()> {
    let (Audit { judging, listing, reporting, .. }, options) = (args, args.judging.options());
    options.check()?;
    let mut outputs = Outputs::sparing(judging.inputs());
    // The rows may replace the corrections, since they carry every check over.
    let rows_output = outputs.file_or_standard(listing.output.as_ref())?;
    outputs.spare(&args.corrections);
    let mut report_file = outputs.optional(reporting.report.as_ref())?;
    let rows_file = listing.output.as_ref().filter(|_| !rows_output.is_standard());

    let source = &judging.learning.source;
    let reading = datasets::Options { keep: listing.keep.clone(), ..judging.reading() };
    let data = loading::read(source, &reading, options.task, reporting.json)?;
    if judging.probabilities.is_none() {
        votes_advice::check(&source.input().name(), &data)?;
    }
    let corrections =
        args.corrections.as_ref().map(|path| Corrections::read(Input::path(path), &data));
    let corrections = corrections.transpose()?;
    let earlier = || rows_file.and_then(|path| EarlierAudit::at(path, &data, corrections.as_ref()));
    earlier().map_or(Ok(()), |earlier| earlier.refuse_to_lose_checks())?;

    let findings = Findings::new(judging, &data, corrections.as_ref(), &options)?;
    let next = args.next.map(|count| findings.reviewed.next_rows(count as usize, &[]));
    let listed: Option<Vec<usize>> = next.as_ref().map(|next| {
        let files = rows_file.zip(args.corrections.as_ref());
        let replaces_checks =
            files.is_some_and(|(a, b)| same_file::is_same_file(a, b).unwrap_or(false));
        let checked = (0..findings.checked.len()).filter(|&row| findings.checked[row].is_some());
        next.iter().map(|next| next.row).chain(checked.filter(|_| replaces_checks)).collect()
    });
    if let Some(file) = &mut report_file {
        file.write(reports::audit(&findings, source)?.to_html())?;
    }
    if rows_file.is_some() {
        let written = findings.write(rows_output, listing, listed.as_deref())?;
        let replace = || files::finish([written].into_iter().chain(report_file));
        // The file may have been edited while the audit ran.
        match earlier() {
            Some(earlier) => earlier.keep(replace)?,
            None => replace()?,
        }
    } else {
        // The report comes first, so that a reader who stops early does not cost it.
        files::finish(report_file)?;
        if !reporting.json {
            findings.write(rows_output, listing, listed.as_deref())?;
        }
    }

    if reporting.json {
        return terminal::print_json(&findings.json(next.as_deref()));
    }
    let mut sections = summary(args, &findings, rows_file.is_some());
    if rows_file.is_none() {
        terminal::aside(&terminal::layout(&sections));
        return Ok(());
    }
    sections.push(summaries::saved(listing.output.iter().chain(&reporting.report)));
    terminal::print(&sections)
}

fn summary(args: &Audit, findings: &Findings, saved: bool) -> Vec<Section> {
    let (reviewed, classes) = (&findings.reviewed, findings.data.encoding.classes());
    let mut sections =
        summaries::labels::findings(&reviewed.audit.summary, &reviewed.checks, classes);
    sections.push(next_steps(args, saved));
    if reviewed.checks.checked == 0 {
        sections.push(summaries::labels::flip_rates(&reviewed.audit.summary, classes));
    }
    sections.extend(summaries::data::sections(&findings.file, findings.data));
    sections.push(findings.method());
    sections.extend(findings.evidence.fit().map(summaries::model::choice));
    sections
}

fn next_steps(args: &Audit, saved: bool) -> Section {
    let name = |path: &std::path::PathBuf| path.display().to_string();
    let checks = args.corrections.as_ref().map_or("checks.csv".into(), name);
    let mut steps = vec![format!("check rows in your browser: {}", rerun::as_review(&checks))];
    if let Some(file) = args.listing.output.as_ref().filter(|_| saved).map(name) {
        let loses_checks = args.next.is_some() && args.corrections.is_some() && file != checks;
        steps.push(format!("or write each row's true class in the column `checked` of {file}"));
        steps.push(match loses_checks {
            true => format!("then add those lines to {checks}, and audit again or train"),
            false => format!("then audit again, or train, with --corrections {file}"),
        });
    }
    Section::new("Next", steps)
}
