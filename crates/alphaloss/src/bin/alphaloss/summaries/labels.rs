//! What the audit says about the labels.

use linmodel::{AuditSummary, ClassAudit, Identifiability};
use report::{percent, thousands};

use super::{Section, brief, count, first_few};

/// No model can see such mistakes, so no finding may read as a count of all of them.
pub const BLIND_SPOT: &str = "mistakes that follow a pattern look right to a model; only checking rows can find or count those";
pub const FLIP_RATES: &str =
    "the share of each class that seems to have got another label at random";

/// The training summary's line or two.
pub fn in_brief(audit: &AuditSummary, denoised: bool) -> Section {
    let looks = if audit.flagged == 1 { "looks" } else { "look" };
    let finding = match audit.flagged {
        0 => "none stands out, but mistakes that follow a pattern would not; `alphaloss review` finds those".to_owned(),
        flagged => {
            format!("{} {looks} wrong, which `alphaloss audit` lists", count(flagged, "label"))
        }
    };
    let advice = match (denoised, audit.suggests_denoising()) {
        (false, true) => Some("train with --denoise to predict the true classes in spite of them"),
        (true, _) if audit.flagged > 0 => {
            Some("they count as the model's mistakes, so its quality reads low")
        }
        (_, false) if audit.flagged > 0 && audit.cannot_tell_from_overlap() => {
            Some("the model is unsure of some classes, so check these rows before you change them")
        }
        _ => None,
    };
    Section::new("Wrong labels", [finding].into_iter().chain(advice.map(String::from)))
}

pub fn flags(audit: &AuditSummary, rows: usize) -> Section {
    let labels = count(rows, "label");
    let mut finding = match audit.flagged {
        0 => format!("none of {labels} stands out, which does not show that they are right"),
        1 => format!("1 of {labels} looks wrong"),
        flagged => format!("{} of {labels} look wrong", thousands(flagged)),
    };
    if audit.expected_false_flags >= 0.5 {
        finding +=
            &format!("; about {} of them may prove right", about(audit.expected_false_flags));
    }
    Section::new("Flagged", [finding, BLIND_SPOT.into()])
}

pub fn flip_rates(audit: &AuditSummary, classes: &[String]) -> Section {
    let lines = audit
        .classes
        .iter()
        .zip(classes)
        .map(|(class, name)| format!("{}: {}", brief(name), flip_rate(class)));
    Section::new("Random flips", [format!("{FLIP_RATES}:")].into_iter().chain(first_few(lines)))
}

pub fn flip_rate(class: &ClassAudit) -> String {
    match class.flip_rate {
        Some(rate) => format!(
            "{} (95% interval {} to {})",
            percent(rate.value, 1),
            percent(rate.low, 1),
            percent(rate.high, 1)
        ),
        None => format!("too few rows to judge ({})", class.rows),
    }
}

pub fn caution(audit: &AuditSummary, classes: &[String]) -> Section {
    let overlapping = audit.classes.iter().zip(classes);
    let names: Vec<String> = overlapping
        .filter(|(class, _)| class.verdict == Identifiability::Overlaps)
        .map(|(_, name)| format!("\"{}\"", brief(name)))
        .collect();
    let line = (!names.is_empty() && audit.flagged > 0).then(|| {
        format!(
            "the model is unsure about {}, so check these rows before you change them",
            first_few(names.into_iter()).join(", ")
        )
    });
    Section::new("Caution", line)
}

pub fn next_steps(doubts: &std::path::Path) -> Section {
    let doubts = doubts.display();
    let steps = [
        format!("check the rows at the top of {doubts}, and edit `suggested` where you disagree"),
        format!("then train with --corrections {doubts}; or, without checking, with --denoise"),
    ];
    Section::new("Next", steps)
}

pub fn corrected(labels: usize, file: &str) -> Section {
    let caveat = "suggestions that nobody checked agree with the model, so its quality reads high";
    let changed = format!("{}, from {file}", count(labels, "label"));
    Section::new("Corrected", [changed].into_iter().chain((labels > 0).then(|| caveat.into())))
}

pub fn about(rows: f64) -> String {
    thousands(rows.round() as usize)
}
