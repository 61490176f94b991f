//! How well a model did.

use std::collections::BTreeMap;

use alphaloss::{ClassifierMeasures, Evaluation, RankerMeasures};
use linmodel::{Comparison, Estimate};
use report::{percent, significant};

use super::{Section, amount, brief, count, first_few};

/// By the names of their measures.
pub type Intervals = BTreeMap<String, Estimate>;

/// The name and value of each measure, with the baseline beside the first.
pub fn figures(evaluation: &Evaluation, intervals: &Intervals) -> Vec<(String, String)> {
    let figure = |name: &str, key: &str, value, shown: fn(Option<f64>) -> String| {
        (name.to_owned(), shown(value) + &bounds(intervals.get(key), shown))
    };
    let rate = |value: Option<f64>| value.map_or_else(String::new, |value| percent(value, 2));
    let size = |value: Option<f64>| value.map_or_else(String::new, |value| significant(value, 5));
    match evaluation {
        Evaluation::Classifier(measures) => vec![
            figure("accuracy", "accuracy", Some(measures.accuracy), rate),
            figure("majority-class baseline", "", Some(measures.majority_accuracy), rate),
            figure(
                "balanced accuracy",
                "balanced_accuracy",
                Some(measures.balanced_accuracy),
                rate,
            ),
            figure("log-loss", "log_loss", Some(measures.log_loss), decimal),
            figure("AUC", "auc", measures.auc, decimal),
        ],
        Evaluation::Regression(measures) => vec![
            figure("RMSE", "rmse", Some(measures.rmse), size),
            figure("R²", "r2", measures.r2, decimal),
        ],
        Evaluation::Ranker(measures) => {
            let keys = measures.measures.iter().map(|measure| &measure.name);
            let means = keys.map(|key| figure(&rank_name(key), key, measures.means[key], decimal));
            let mut figures: Vec<_> = means.collect();
            figures.insert(1, figure("random-order baseline", "", measures.random_ndcg, decimal));
            figures
        }
    }
}

/// An interval, to follow its value.
pub fn bounds(interval: Option<&Estimate>, shown: fn(Option<f64>) -> String) -> String {
    let ends =
        |ends: &Estimate| format!(" ({} to {})", shown(Some(ends.low)), shown(Some(ends.high)));
    interval.map(ends).unwrap_or_default()
}

/// Why a measure is undefined, if one is.
pub fn undefined(evaluation: &Evaluation) -> Option<String> {
    match evaluation {
        Evaluation::Classifier(measures) if measures.auc.is_none() => {
            Some("AUC is undefined because the rows hold only one class".into())
        }
        Evaluation::Regression(measures) if measures.r2.is_none() => {
            Some("R² is undefined because the label never varies".into())
        }
        _ => None,
    }
}

pub fn quality(opening: String, evaluation: &Evaluation, intervals: &Intervals) -> Section {
    let figures = figures(evaluation, intervals);
    let width = figures.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let lines = figures.iter().map(|(name, value)| format!("{name:width$}  {value}"));
    Section::new("Quality", [opening].into_iter().chain(lines).chain(undefined(evaluation)))
}

/// The detail behind the figures: a classifier's classes, or a ranker's rules.
pub fn detail(evaluation: &Evaluation) -> Section {
    match evaluation {
        Evaluation::Classifier(measures) => Section::new("Classes", per_class(measures)),
        Evaluation::Ranker(measures) => Section::new("Rules", rules(measures)),
        Evaluation::Regression(_) => Section::new("", []),
    }
}

fn per_class(measures: &ClassifierMeasures) -> Vec<String> {
    first_few(measures.per_class.iter().map(|class| {
        let rows =
            format!("{} {}", amount(class.rows), if class.rows == 1.0 { "row" } else { "rows" });
        format!(
            "{}: {rows}, precision {}, recall {}",
            brief(&class.class),
            share(class.precision),
            share(class.recall)
        )
    }))
}

pub fn rules(measures: &RankerMeasures) -> impl Iterator<Item = String> {
    measures.measures.iter().map(|measure| {
        format!(
            "{}: {} ({} of {})",
            rank_name(&measure.name),
            measure.rules,
            measure.queries_left_out,
            count(measures.queries, "query")
        )
    })
}

/// The comparison takes the classes as common as they are, so a `balanced` model has other figures here.
pub fn did_it_help(comparison: &Comparison, balanced: bool) -> Section {
    let (log_loss, accuracy) = (comparison.log_loss_gain, comparison.accuracy_gain);
    if log_loss.low == log_loss.high && accuracy.value == 0.0 {
        let finding =
            "nothing clearly beat plain logistic regression, so that is the model you get";
        return Section::new("Did it help?", [finding.into()]);
    }
    let verdict = match log_loss.high < 0.0 {
        _ if comparison.helped() => "yes: its probabilities are better than those of",
        true => "no: its probabilities are worse than those of",
        false => "about as good as",
    };
    let baseline = comparison.baseline_accuracy;
    let lines = [
        format!("{verdict} plain logistic regression"),
        format!(
            "accuracy {} against {}, on the labels as given{}",
            percent(baseline + accuracy.value, 2),
            percent(baseline, 2),
            if balanced { " and without balancing" } else { "" }
        ),
    ];
    Section::new("Did it help?", lines)
}

pub fn share(value: Option<f64>) -> String {
    value.map_or("undefined".into(), |value| percent(value, 1))
}

fn decimal(value: Option<f64>) -> String {
    value.map_or("undefined".into(), |value| format!("{value:.4}"))
}

fn rank_name(key: &str) -> String {
    if key == "kendall_tau" { "Kendall's τ".into() } else { key.to_uppercase() }
}
