//! The libraries' errors, warnings and diagnostics, with advice in a Python user's terms.

use std::fmt::Display;

use alphaloss::{Remedy, Setting, Warning};
use datasets::Diagnostic;

/// The message, followed by those remedies that apply in Python.
pub fn advised(message: impl Display, remedies: impl IntoIterator<Item = Remedy>) -> String {
    let worded: Vec<_> = remedies.into_iter().filter_map(worded).collect();
    match worded[..] {
        [] => message.to_string(),
        _ => format!("{message}; {}", worded.join(", or ")),
    }
}

pub fn told(diagnostic: &Diagnostic) -> String {
    advised(diagnostic, diagnostic.remedies().iter().copied().map(Remedy::Reading))
}

pub fn warned(warning: &Warning) -> String {
    let advice = match warning {
        Warning::NotConverged(_) => "a smaller C makes the fit easier",
        Warning::Separable { .. } => "a finite C cures this",
        Warning::WildCell { .. } => {
            "if that is a typo or a code for a missing value, mend it or make it NaN"
        }
        Warning::LabelMayBeQuantity { .. } => {
            return advised(warning, [Remedy::Regress, Remedy::Classify]);
        }
        Warning::LeakingColumn { left_out: false, .. } => "drop the column",
        Warning::ThresholdOutOfReach { .. } => {
            "choose one in that range, or fit with denoise=True for probabilities of the true class"
        }
        Warning::TooFewRowsToTune
        | Warning::EarliestRowsNotJudged
        | Warning::LeakingColumn { left_out: true, .. }
        | Warning::NoRowReachesThreshold { .. } => return warning.to_string(),
    };
    format!("{warning}; {advice}")
}

fn worded(remedy: Remedy) -> Option<String> {
    Some(match remedy {
        Remedy::Reading(remedy) => of_reading(remedy)?.into(),
        Remedy::Omit(setting) => format!("leave {} at its default", parameter(setting)),
        Remedy::Give(setting) => format!("set {}", parameter(setting)),
        Remedy::Rank => "use AlphaRanker or RankBoost".into(),
        Remedy::Regress => "use AlphaRegressor to predict the label as a number".into(),
        Remedy::Classify => "give y as strings if they are classes".into(),
        Remedy::PlainLogistic => r#"fit AlphaClassifier(loss="logistic", C=np.inf)"#.into(),
        Remedy::Corrections => "fit to the data that was audited".into(),
    })
}

fn parameter(setting: Setting) -> &'static str {
    match setting {
        Setting::Model => "model",
        Setting::Loss => "loss",
        Setting::Boost => "method",
        Setting::Alpha => "alpha",
        Setting::C => "C",
        Setting::L1Ratio => "l1_ratio",
        Setting::Denoise => "denoise",
        Setting::Balanced => "class_weight",
        Setting::Rounds => "rounds",
        Setting::Folds => "cv",
        Setting::Goal => "goal",
    }
}

fn of_reading(remedy: datasets::Remedy) -> Option<&'static str> {
    use datasets::Remedy;
    match remedy {
        Remedy::Decimal => Some("convert the column to numbers"),
        Remedy::DateOrder => Some("convert the column to dates"),
        Remedy::ExactSpelling => Some("rename a value to keep it apart"),
        Remedy::Missing => Some("replace it by NaN if it is missing"),
        Remedy::Ignore => Some(r#"columns={name: "ignore"} leaves the column out"#),
        Remedy::Use => Some(r#"columns={name: "use"} takes a column as it is"#),
        Remedy::Text => Some(r#"columns={name: "text"} reads a column's words"#),
        Remedy::Categorical => Some(r#"columns={name: "categorical"} makes a level of each value"#),
        // A frame has no layout, and its labels come separately.
        Remedy::Encoding
        | Remedy::Separator
        | Remedy::Quotes
        | Remedy::PlainQuotes
        | Remedy::SkipLines
        | Remedy::Header
        | Remedy::NoHeader
        | Remedy::Sheet
        | Remedy::Label
        | Remedy::LabelsFile
        | Remedy::Regress => None,
    }
}
