//! What the audit says about the labels.

use std::path::Path;

use linmodel::{AuditSummary, ClassAudit, Identifiability};
use report::{percent, thousands};

use super::{Section, brief, count, first_few};

/// The training summary's line or two.
pub fn in_brief(audit: &AuditSummary, denoised: bool) -> Section {
    let looks = if audit.flagged == 1 { "looks" } else { "look" };
    let finding = match audit.flagged {
        0 => "none stands out as wrong".to_owned(),
        flagged => {
            format!("{} {looks} wrong, which `alphaloss audit` lists", count(flagged, "label"))
        }
    };
    let advice = match (denoised, audit.suggests_denoising()) {
        (false, true) => {
            Some("the evidence for flipped labels is strong: --denoise would model the true ones")
        }
        (true, _) if audit.flagged > 0 => {
            Some("they count as mistakes in the quality above, which therefore reads low")
        }
        (_, false) if audit.flagged > 0 && audit.cannot_tell_from_overlap() => {
            Some("but the data cannot tell wrong labels from classes that overlap")
        }
        _ => None,
    };
    Section::new("Wrong labels", [finding].into_iter().chain(advice.map(String::from)))
}

pub fn flags(audit: &AuditSummary, rows: usize) -> Section {
    let mut flagged = format!(
        "{} of {} flagged as more likely wrong than right",
        thousands(audit.flagged),
        count(rows, "row")
    );
    if audit.flagged > 0 {
        flagged += &format!(
            "; about {} of those flags should be false",
            about(audit.expected_false_flags)
        );
    }
    Section::new(
        "Flagged",
        [
            flagged,
            format!("wrong labels in all, flagged or not: about {}", about(audit.expected_wrong)),
        ],
    )
}

pub fn flip_rates(audit: &AuditSummary, classes: &[String]) -> Section {
    let lines = audit
        .classes
        .iter()
        .zip(classes)
        .map(|(class, name)| format!("{}: {}", brief(name), flip_rate(class)));
    let opening = "the share of each true class that has another label:".to_owned();
    Section::new("Flip rates", [opening].into_iter().chain(first_few(lines)))
}

pub fn flip_rate(class: &ClassAudit) -> String {
    match class.flip_rate {
        Some(rate) => format!(
            "at most {} (95% interval {} to {})",
            percent(rate.value, 1),
            percent(rate.low, 1),
            percent(rate.high, 1)
        ),
        None => format!("too few rows to judge ({})", class.rows),
    }
}

pub fn caution(audit: &AuditSummary, classes: &[String]) -> Section {
    let overlapping = audit
        .classes
        .iter()
        .zip(classes)
        .filter(|(class, _)| class.verdict == Identifiability::Overlaps);
    let names: Vec<String> = overlapping.map(|(_, name)| brief(name)).collect();
    let lines = (!names.is_empty()).then(|| {
        [
            format!(
                "the data cannot tell label noise from overlap for these classes: {}",
                first_few(names.into_iter()).join(", ")
            ),
            "few of their rows are near-certain, so a doubtful row may be merely unusual"
                .to_owned(),
        ]
    });
    Section::new("Caution", lines.into_iter().flatten())
}

pub fn next_steps(doubts: &Path) -> Section {
    let doubts = doubts.display();
    let steps = [
        format!(
            "check the flagged rows of {doubts}, and edit their suggested labels where you disagree"
        ),
        format!("then train with --corrections {doubts}; or, without checking, with --denoise"),
    ];
    Section::new("Next", steps)
}

pub fn corrected(labels: usize, file: &str) -> Section {
    let caveat = "a suggestion taken unchecked agrees with the model, so the quality reads high";
    let changed = format!("{}, from {file}", count(labels, "label"));
    Section::new("Corrected", [changed].into_iter().chain((labels > 0).then(|| caveat.into())))
}

pub fn about(rows: f64) -> String {
    thousands(rows.round() as usize)
}
