//! `alphaloss audit`

use anyhow::{Context, Result};

use crate::args::Audit;
use crate::files::{self, Outputs};
use crate::findings::Findings;
use crate::learnt::Learnt;
use crate::words::{self, Section};
use crate::{pages, terminal};

pub fn run(args: &Audit) -> Result<()> {
    let (Audit { learning, listing, .. }, options) = (args, args.options());
    options.check()?;
    let mut outputs = Outputs::sparing(learning.inputs());
    let rows_output = outputs.file_or_standard(listing.output.as_ref())?;
    let mut report_file = outputs.optional(learning.reporting.report.as_ref())?;

    let reading = datasets::Options { keep: listing.keep.clone(), ..learning.reading() };
    let learnt = Learnt::new(learning, &reading, None, options)?;
    let findings = Findings::of(&learnt)
        .with_context(|| format!("{} has too few rows of each class to audit", learnt.file))?;
    if let Some(file) = &mut report_file {
        file.write(pages::audit(&learnt, &findings, &learning.source)?.to_html())?;
    }
    let rows_are_printed = rows_output.is_standard();
    if rows_are_printed {
        // The report comes first, so that a reader who stops early does not cost it.
        files::finish(report_file)?;
        if !learning.reporting.json {
            findings.write(rows_output, listing)?;
        }
    } else {
        files::finish([findings.write(rows_output, listing)?].into_iter().chain(report_file))?;
    }

    if learning.reporting.json {
        let mut fields = learnt.json();
        fields["flagged_rows"] = findings.flagged_json();
        return terminal::print_json(&fields);
    }
    let mut sections = summary(&learnt, &findings);
    if rows_are_printed {
        terminal::aside(&terminal::layout(&sections));
        return Ok(());
    }
    sections.push(words::saved(listing.output.iter().chain(&learning.reporting.report)));
    let to_check = listing.output.iter().filter(|_| findings.summary.flagged > 0);
    sections.extend(to_check.map(|path| words::labels::next_steps(path)));
    terminal::print(&sections)
}

fn summary(learnt: &Learnt, findings: &Findings) -> Vec<Section> {
    let (audit, classes) = (findings.summary, learnt.data.encoding.classes());
    let mut sections = words::data::sections(&learnt.file, &learnt.data);
    sections.extend([
        learnt.method_section(),
        words::labels::flags(audit, findings.order.len()),
        words::labels::flip_rates(audit, classes),
        words::labels::caution(audit, classes),
    ]);
    sections
}
