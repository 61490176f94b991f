//! The threshold between two classes, and what comes of it.

use alphaloss::{Assessment, Evaluation, Model};
use linmodel::metrics::{Costs, Goal, OperatingPoint};
use report::{percent, significant};

use super::measures::{bounds, share};
use super::{Section, brief};

/// The costs that training was given.
pub fn costs(model: &Model) -> Option<Costs> {
    match model.training().goal? {
        Goal::Costs(costs) => Some(costs),
        _ => None,
    }
}

/// The model's own threshold, with what it `achieved` out of fold if that is known.
pub fn threshold(model: &Model, achieved: Option<&OperatingPoint>) -> Section {
    let rule = model.threshold().zip(model.training().goal).map(|(threshold, goal)| {
        let purpose = match goal {
            Goal::Costs(costs) => format!("the least cost at {}", prices(costs)),
            Goal::Precision(wanted) => format!("a precision of {}", percent(wanted, 1)),
            Goal::Recall(wanted) => format!("a recall of {}", percent(wanted, 1)),
        };
        let (class, threshold) = (brief(&model.classes()[1]), significant(threshold, 4));
        format!("predicts {class} at a probability of {threshold} or more, for {purpose}")
    });
    let judged =
        if model.training().denoise { "the likely true labels" } else { "the labels as given" };
    let outcome = achieved.into_iter().flat_map(|point| {
        let cost =
            costs(model).map(|costs| format!(", cost {} a row", significant(costs.at(point), 4)));
        [
            format!(
                "it selects {} of held-out rows; judged by {judged}:",
                percent(point.selected, 1)
            ),
            format!(
                "precision {}, recall {}, lift {}{}",
                share(point.precision),
                percent(point.recall, 1),
                lift(point.lift),
                cost.unwrap_or_default()
            ),
        ]
    });
    Section::new("Threshold", rule.into_iter().chain(outcome))
}

/// What the decisions between two classes achieve on new rows.
pub fn outcome(assessment: &Assessment, costs: Option<Costs>) -> Section {
    let Evaluation::Classifier(measures) = &assessment.evaluation else {
        return Section::new("", []);
    };
    let [_, positive] = &measures.per_class[..] else { return Section::new("", []) };
    let with_interval = |name: &str, value| {
        let interval = assessment.intervals.get(name);
        format!("{name} {}{}", share(value), bounds(interval, share))
    };
    let lines = [
        format!("of class {}:", brief(&positive.class)),
        with_interval("precision", positive.precision),
        with_interval("recall", positive.recall),
        format!("lift {}", lift(positive.lift)),
    ];
    let cost = costs
        .and_then(|costs| Some((costs, assessment.mean_cost(costs)?)))
        .map(|(costs, cost)| format!("cost {} a row, at {}", significant(cost, 4), prices(costs)));
    Section::new("Selection", lines.into_iter().chain(cost))
}

pub fn lift(lift: Option<f64>) -> String {
    lift.map_or("undefined".into(), |lift| format!("{lift:.2}"))
}

pub fn prices(costs: Costs) -> String {
    format!(
        "{} for a false positive and {} for a false negative",
        costs.false_positive, costs.false_negative
    )
}
