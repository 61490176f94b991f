//! What the audit and the checked rows say about the labels.

use linmodel::{AuditSummary, Checks, ClassAudit, Estimate, Identifiability};
use report::{percent, thousands};

use super::{Section, brief, count, first_few};

/// No model can see such mistakes, so no finding may read as a count of all of them.
const BLIND_SPOT: &str = "mistakes that follow a pattern look right to a model, so only checking rows can find or count those";
pub const FLIP_RATES: &str = "the share of each true class that seems to be mislabelled at random";
/// Without it, rates above zero would seem to contradict an audit that flags nothing.
pub const FLIPS_ARE_NO_COUNT: &str =
    "these estimates do not count the wrong labels, and a flipped label need not be flagged";
const MISTAKES_SHOWN: usize = 3;

/// The training summary's line or two, while no row is checked. An audit asks more models, so its count may differ.
pub fn in_brief(audit: &AuditSummary, denoised: bool) -> Section {
    let finding = match audit.flagged {
        0 => "none stands out to this model, which does not show that they are right".to_owned(),
        1 => "1 label looks wrong to this model".to_owned(),
        flagged => format!("{} labels look wrong to this model", thousands(flagged)),
    };
    let advice = match (denoised, audit.suggests_denoising()) {
        (false, true) => Some("train with --denoise to predict the true classes in spite of them"),
        (true, _) if audit.flagged > 0 => {
            Some("they count as the model's mistakes, so its quality may read low")
        }
        (_, false) if audit.flagged > 0 && audit.cannot_tell_from_overlap() => {
            Some("the model is unsure of some classes, so check these rows before you change them")
        }
        _ => None,
    };
    let next = "`alphaloss audit` looks closer and lists the doubts; `alphaloss review` lets you check rows";
    Section::new("Wrong labels", [finding, next.into()].into_iter().chain(advice.map(String::from)))
}

/// What an audit found, the surest finding first.
pub fn findings(audit: &AuditSummary, checks: &Checks, classes: &[String]) -> Vec<Section> {
    match checks.checked {
        0 => vec![
            flags(audit, checks),
            caution(audit, classes),
            Section::new("Blind spot", [BLIND_SPOT.into()]),
        ],
        _ => vec![wrong_labels(audit, checks), checked(checks, classes), flags(audit, checks)],
    }
}

fn rows(audit: &AuditSummary) -> usize {
    audit.classes.iter().map(|class| class.rows).sum()
}

fn wrong_labels(audit: &AuditSummary, checks: &Checks) -> Section {
    let line = match checks.wrong {
        Some(Estimate { value, low, high }) if low == high => {
            format!("{} of the {} labels", about(value), thousands(rows(audit)))
        }
        Some(Estimate { value, low, high }) => format!(
            "about {} of the {} labels (95% interval {} to {}), judging by {} checked at random",
            about(value),
            thousands(rows(audit)),
            about(low),
            about(high),
            count(checks.random, "row")
        ),
        None => format!(
            "not counted yet: check {}; `review` and `audit --next` draw every second row at random",
            count(checks.random_needed, "more random row")
        ),
    };
    Section::new("Wrong labels", [line])
}

fn checked(checks: &Checks, classes: &[String]) -> Section {
    let name = |class: u32| brief(&classes[class as usize]);
    let mut found: Vec<_> = checks.mistakes.iter().filter(|mistake| mistake.checked > 0).collect();
    found.sort_by_key(|mistake| std::cmp::Reverse(mistake.checked));
    let mistakes = found.into_iter().take(MISTAKES_SHOWN).map(|mistake| {
        let (label, truth) = (name(mistake.given), name(mistake.truth));
        format!("labelled \"{label}\", really \"{truth}\": {}", thousands(mistake.checked))
    });
    let total = format!(
        "{}, of which {} had a wrong label",
        count(checks.checked, "row"),
        thousands(checks.found_wrong)
    );
    Section::new("Checked", [total].into_iter().chain(mistakes))
}

fn flags(audit: &AuditSummary, checks: &Checks) -> Section {
    let unchecked = rows(audit).saturating_sub(checks.checked);
    let labels = count(unchecked, if checks.checked == 0 { "label" } else { "unchecked label" });
    let mut finding = match audit.flagged.saturating_sub(checks.found_wrong) {
        0 if unchecked == 0 => return Section::new("Flagged", []),
        0 => format!("none of {labels} stands out, which does not show that they are right"),
        1 => format!("1 of {labels} looks wrong"),
        flagged => format!("{} of {labels} look wrong", thousands(flagged)),
    };
    if audit.expected_false_flags >= 0.5 {
        finding +=
            &format!("; about {} of them may prove right", about(audit.expected_false_flags));
    }
    Section::new("Flagged", [finding])
}

fn caution(audit: &AuditSummary, classes: &[String]) -> Section {
    let overlapping = audit.classes.iter().zip(classes);
    let names: Vec<String> = overlapping
        .filter(|(class, _)| class.verdict == Identifiability::Overlaps)
        .map(|(_, name)| format!("\"{}\"", brief(name)))
        .collect();
    let line = (!names.is_empty() && audit.flagged > 0).then(|| {
        let which = match names.len() == classes.len() {
            true => "every class".to_owned(),
            false => first_few(names.into_iter()).join(", "),
        };
        format!(
            "the model is unsure about {which}, so check the flagged rows before you change them"
        )
    });
    Section::new("Caution", line)
}

pub fn true_accuracy(checks: &Checks) -> Section {
    let line = |found| {
        format!("{} on the true labels, judging by the rows checked at random", share(found))
    };
    Section::new("Accuracy", checks.accuracy.map(line))
}

pub fn flip_rates(audit: &AuditSummary, classes: &[String]) -> Section {
    let lines = audit
        .classes
        .iter()
        .zip(classes)
        .map(|(class, name)| format!("{}: {}", brief(name), flip_rate(class)));
    let lines = first_few(lines).into_iter().chain([FLIPS_ARE_NO_COUNT.into()]);
    Section::new("Random flips", [format!("{FLIP_RATES}:")].into_iter().chain(lines))
}

pub fn flip_rate(class: &ClassAudit) -> String {
    class.flip_rate.map_or_else(|| format!("too few rows to judge ({})", class.rows), share)
}

fn share(Estimate { value, low, high }: Estimate) -> String {
    format!("{} (95% interval {} to {})", percent(value, 1), percent(low, 1), percent(high, 1))
}

pub fn corrected(labels: usize, file: &str) -> Section {
    let caveat =
        "suggestions that nobody checked agree with the model, so its quality may read high";
    let changed = format!("{}, from {file}", count(labels, "label"));
    Section::new("Corrected", [changed].into_iter().chain((labels > 0).then(|| caveat.into())))
}

fn about(rows: f64) -> String {
    thousands(rows.round() as usize)
}
