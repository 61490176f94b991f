//! `alphaloss audit`

use anyhow::{Context, Result};

use crate::args::Audit;
use crate::earlier_audit::EarlierAudit;
use crate::files::{self, Outputs};
use crate::findings::Findings;
use crate::summaries::{self, Section};
use crate::training_run::TrainingRun;
use crate::{reports, terminal};

pub fn run(args: &Audit) -> Result<()> {
    let (Audit { learning, listing, .. }, options) = (args, args.options());
    options.check()?;
    let mut outputs = Outputs::sparing(learning.inputs());
    let rows_output = outputs.file_or_standard(listing.output.as_ref())?;
    let mut report_file = outputs.optional(learning.reporting.report.as_ref())?;

    let reading = datasets::Options { keep: listing.keep.clone(), ..learning.reading() };
    let run = TrainingRun::new(learning, &reading, None, options, true)?;
    let findings = Findings::of(&run)
        .with_context(|| format!("{} has too few rows of each class to audit", run.file))?;
    if let Some(file) = &mut report_file {
        file.write(reports::audit(&run, &findings, &learning.source)?.to_html())?;
    }
    let rows_are_printed = rows_output.is_standard();
    if rows_are_printed {
        // The report comes first, so that a reader who stops early does not cost it.
        files::finish(report_file)?;
        if !learning.reporting.json {
            findings.write(rows_output, listing)?;
        }
    } else {
        let earlier =
            listing.output.as_ref().and_then(|path| EarlierAudit::at(path, &run.data, None));
        let outputs = [findings.write(rows_output, listing)?].into_iter().chain(report_file);
        match earlier {
            None => files::finish(outputs)?,
            Some(earlier) => {
                earlier.refuse_to_lose_checks()?;
                if let Some(copy) = earlier.keep(|| files::finish(outputs))? {
                    let copy = copy.display();
                    terminal::tell(
                        "note",
                        format!("kept the earlier file as {copy}, in case it was edited"),
                    );
                }
            }
        }
    }

    if learning.reporting.json {
        let mut fields = run.json();
        fields["flagged_rows"] = findings.flagged_json();
        return terminal::print_json(&fields);
    }
    let mut sections = summary(&run, &findings);
    if rows_are_printed {
        terminal::aside(&terminal::layout(&sections));
        return Ok(());
    }
    sections.push(summaries::saved(listing.output.iter().chain(&learning.reporting.report)));
    let to_check = listing.output.iter().filter(|_| findings.summary.flagged > 0);
    sections.extend(to_check.map(|path| summaries::labels::next_steps(path)));
    terminal::print(&sections)
}

fn summary(run: &TrainingRun, findings: &Findings) -> Vec<Section> {
    let (audit, classes) = (findings.summary, run.data.encoding.classes());
    let mut sections = summaries::data::sections(&run.file, &run.data);
    sections.extend([
        run.method_section(),
        summaries::model::choice(&run.fit),
        summaries::labels::flags(audit, findings.order.len()),
        summaries::labels::flip_rates(audit, classes),
        summaries::labels::caution(audit, classes),
    ]);
    sections
}
