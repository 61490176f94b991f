//! The libraries' errors, with their remedies as options of the command.

use alphaloss::{Remedy, Setting};

use crate::reading_advice;

/// The `message` of `error`, followed by what the user can do about it.
pub fn advised(message: String, error: &anyhow::Error) -> String {
    // Options of reading do not apply to files other than the data, whose errors come wrapped.
    if let Some(error) = error.downcast_ref::<datasets::Error>() {
        return reading_advice::advised(message, error.remedies());
    }
    let remedies = error.downcast_ref().map(alphaloss::Error::remedies).unwrap_or_default();
    with_remedies(message, &remedies)
}

pub fn with_remedies(message: String, remedies: &[Remedy]) -> String {
    let (mut reading, mut others) = (Vec::new(), Vec::new());
    for &remedy in remedies {
        others.push(match remedy {
            Remedy::Reading(remedy) => {
                reading.push(remedy);
                continue;
            }
            Remedy::Omit(setting) => format!("leave out {}", option(setting)),
            Remedy::Give(setting) => format!("choose with {}", option(setting)),
            Remedy::Rank => "train with --rank".into(),
            Remedy::Regress => "train or audit with --regress to take the label as a number".into(),
            Remedy::Classify => "pass --classify if they are classes".into(),
            Remedy::PlainLogistic => "train with --loss logistic -C inf".into(),
            Remedy::Corrections => "train on the audited file with --corrections".into(),
        });
    }
    let message =
        if others.is_empty() { message } else { format!("{message}; {}", others.join(", or ")) };
    reading_advice::advised(message, &reading)
}

fn option(setting: Setting) -> &'static str {
    match setting {
        Setting::Model => "--model",
        Setting::Loss => "--loss",
        Setting::Boost => "--boost",
        Setting::Alpha => "--alpha",
        Setting::C => "-C",
        Setting::L1Ratio => "--l1-ratio",
        Setting::Denoise => "--denoise",
        Setting::Balanced => "--balanced",
        Setting::Rounds => "--rounds",
        Setting::Folds => "--folds",
        Setting::Goal => "--costs, --precision or --recall",
    }
}
