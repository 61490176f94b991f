//! The library's warnings, with advice in the command's terms.

use alphaloss::{Fit, Warning};

pub fn of(fit: Option<&Fit>) -> Vec<String> {
    fit.iter().flat_map(|fit| &fit.warnings).map(advised).collect()
}

pub fn advised(warning: &Warning) -> String {
    let advice = match warning {
        Warning::NotConverged(_) => "a smaller -C makes the fit easier",
        Warning::Separable { .. } => "a finite -C prevents this",
        Warning::WildCell { .. } => {
            "correct it if it is a typo, or name it in --missing if it stands for a missing value"
        }
        Warning::LabelMayBeQuantity { .. } => {
            "train with --regress to predict it, or pass --classify if they are classes"
        }
        Warning::LeakingColumn { left_out: false, .. } => "--ignore leaves it out",
        Warning::ThresholdOutOfReach { .. } => {
            "choose one in that range, or train with --denoise for probabilities of the true class"
        }
        Warning::TooFewRowsToTune
        | Warning::EarliestRowsNotJudged
        | Warning::LeakingColumn { left_out: true, .. }
        | Warning::NoRowReachesThreshold { .. } => return warning.to_string(),
    };
    format!("{warning}; {advice}")
}
