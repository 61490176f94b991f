//! What a user must know before trusting a result.

use std::fmt;

use linmodel::{Stop, WildCell};

/// A result stands, but may not be what its user wants.
///
/// It displays as the finding alone. The enum is exhaustive, so that each interface has to word its own advice.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Warning {
    NotConverged(Stop),
    Separable { feature: Option<String> },
    TooFewRowsToTune,
    EarliestRowsNotJudged,
    WildCell { feature: String, cell: WildCell, left_out: bool },
    LabelMayBeQuantity { classes: usize },
    LeakingColumn { column: String, exceptions: usize, left_out: bool },
    ThresholdOutOfReach { threshold: f64, class: String, lowest: f64, highest: f64 },
    NoRowReachesThreshold { threshold: f64, class: String, highest: f64 },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NO_BEST_FIT: &str = "so without a penalty the weights grow for ever";
        match self {
            Self::NotConverged(stop) => {
                write!(f, "the model may not be the best fit: the solver {stop}")
            }
            Self::Separable { feature: None } => {
                write!(f, "the classes are separable, {NO_BEST_FIT}")
            }
            Self::Separable { feature: Some(feature) } => {
                write!(f, "some rows are separable by {feature:?} alone, {NO_BEST_FIT}")
            }
            Self::EarliestRowsNotJudged => f.write_str(
                "the folds follow time, so the labels of the earliest period were not judged",
            ),
            Self::TooFewRowsToTune => f.write_str(
                "there are too few rows or groups to cross-validate, so nothing was tuned or calibrated",
            ),
            Self::WildCell { feature, cell: WildCell { value, outliers, others, .. }, left_out } => {
                let [value, least, most] = [*value, others.0, others.1].map(as_written);
                write!(f, "{feature:?} has a cell of {value}")?;
                if outliers.len() > 1 {
                    write!(f, " and {} more as extreme", outliers.len() - 1)?;
                }
                write!(f, ", while its other values lie from {least} to {most}")?;
                match (left_out, outliers.len()) {
                    (false, _) => Ok(()),
                    (true, 1) => f.write_str(", so its row was left out"),
                    (true, _) => f.write_str(", so their rows were left out"),
                }
            }
            Self::LabelMayBeQuantity { classes } => {
                write!(f, "the label's {classes} numbers were taken as classes, but may be a quantity")
            }
            Self::LeakingColumn { column, exceptions, left_out } => {
                write!(f, "{column:?} alone gives the label away")?;
                if *exceptions > 0 {
                    write!(f, " on all rows but {exceptions}")?;
                }
                f.write_str(match left_out {
                    true => ", so the labels were judged without it",
                    false => "; if it was made from the label, the quality reads too high",
                })
            }
            Self::ThresholdOutOfReach { threshold, class, lowest, highest } => write!(
                f,
                "a threshold of {threshold} selects {} row: this model allows for wrong labels, so its probability of {class:?} stays between {lowest:.3} and {highest:.3}",
                if threshold > highest { "no" } else { "every" }
            ),
            Self::NoRowReachesThreshold { threshold, class, highest } => write!(
                f,
                "a threshold of {threshold} selected no row: the highest probability of {class:?} was {highest:.3}"
            ),
        }
    }
}

/// A cell's value without the digits that widening it from single precision adds.
fn as_written(value: f64) -> String {
    let single = value as f32;
    let text =
        if f64::from(single) == value { format!("{single:?}") } else { format!("{value:?}") };
    text.trim_end_matches(".0").to_owned()
}
