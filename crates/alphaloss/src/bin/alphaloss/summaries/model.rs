//! What a model is, and what it has learnt.

use alphaloss::{Boost, Choice, Effect, Fit, Loss, Model, Options, Predictor, Task};
use datasets::encoding::{Column, Inputs, Rule};
use linmodel::boost::Contest;
use report::{percent, significant};
use serde_json::{Value, json};

use super::{Section, brief, count};

/// The method and its settings. The options that it was `tuned_with`, where known, tell which of them were chosen.
pub fn method(model: &Model, tuned_with: Option<&Options>) -> Section {
    let training = model.training();
    let mut settings = vec![name(model).to_owned()];
    let mut chosen = Vec::new();
    let mut add = |name, shown: Option<String>, open: fn(&Options) -> bool| {
        chosen.extend((shown.is_some() && tuned_with.is_some_and(open)).then_some(name));
        settings.extend(shown);
    };
    let shown =
        |name, value: Option<Choice>| Some(format!("{name} = {}", significant(value?.fixed()?, 3)));
    add("α", shown("α", training.alpha), |options| options.alpha == Choice::Auto);
    add("C", shown("C", training.c), |options| options.c == Choice::Auto);
    add("rounds", training.rounds.map(|rounds| count(rounds, "round")), |options| {
        options.rounds.is_none()
    });
    settings.extend((training.l1_ratio > 0.0).then(|| format!("L1 ratio {}", training.l1_ratio)));
    settings.extend((!training.scale && training.c.is_some()).then(|| "unscaled".into()));

    let mut line = settings.join(", ");
    if !chosen.is_empty() {
        line += &format!(" ({} chosen by cross-validation)", chosen.join(" and "));
    }
    let reading = match (training.denoise, training.balanced) {
        (false, false) => None,
        (true, false) => Some("probabilities describe the true labels, not the given ones"),
        (false, true) => Some("probabilities assume that the classes are equally common"),
        (true, true) => Some(
            "probabilities describe the true labels, and assume that the classes are equally common",
        ),
    };
    Section::new("Model", [line].into_iter().chain(reading.map(String::from)))
}

/// Which kind of model won, and by how much.
pub fn choice(fit: &Fit) -> Section {
    let line = |contest: Contest| {
        let (measure, shown): (_, fn(f64) -> f64) = match fit.model.task() {
            Task::Regress => ("root mean squared error", f64::sqrt),
            _ => ("log-loss", |loss| loss),
        };
        let [linear, trees] =
            [contest.linear_loss, contest.trees_loss].map(|loss| significant(shown(loss), 3));
        if matches!(fit.model.predictor(), Predictor::Trees(_)) {
            format!(
                "trees beat a linear model: {measure} {trees} against {linear} on held-out rows"
            )
        } else if fit.runner_up.is_none() {
            let rows = count(contest.rows, "held-out row");
            format!(
                "a linear model beat trees in a trial: {measure} {linear} against {trees} on {rows}"
            )
        } else if contest.trees_lose() {
            format!(
                "a linear model beat trees: {measure} {linear} against {trees} on held-out rows"
            )
        } else {
            format!(
                "trees were not clearly better, so the model is linear: {measure} {linear}, and {trees} with trees"
            )
        }
    };
    Section::new("Choice", fit.summary.choice.map(line))
}

fn name(model: &Model) -> &'static str {
    let training = model.training();
    if let Predictor::Trees(_) = model.predictor() {
        return match training.loss {
            Some(Loss::Alpha) => "boosted trees with α-loss",
            Some(Loss::Logistic) => "boosted trees with log-loss",
            Some(Loss::Hinge) => "boosted trees with the hinge loss",
            Some(Loss::SquaredHinge) => "boosted trees with a squared hinge",
            Some(Loss::Exponential) => "boosted trees with exponential loss",
            _ => "boosted trees with squared error",
        };
    }
    match (model.task(), training.boost, training.loss) {
        (Task::Regress, ..) => "least-squares regression",
        (_, Some(Boost::AdaBoost), _) => "AdaBoost on stumps",
        (_, Some(Boost::LogitBoost), _) => "LogitBoost on stumps",
        (_, Some(Boost::Alpha), _) => "α-loss boosting on stumps",
        (_, Some(Boost::RankBoost), _) => "RankBoost on stumps",
        (Task::Rank, _, Some(Loss::Alpha)) => "linear ranker with pairwise α-loss",
        (Task::Rank, _, Some(Loss::Logistic)) => "linear RankNet",
        (Task::Rank, _, Some(Loss::Hinge)) => "RankSVM",
        (Task::Rank, _, Some(Loss::SquaredHinge)) => "RankSVM with a squared hinge",
        (Task::Rank, _, Some(Loss::Exponential)) => "linear ranker with pairwise exponential loss",
        (Task::Rank, ..) => "ranker",
        (_, _, Some(Loss::Alpha)) => "linear classifier with α-loss",
        (_, _, Some(Loss::Logistic)) => "logistic regression",
        (_, _, Some(Loss::Hinge)) => "linear SVM",
        (_, _, Some(Loss::SquaredHinge)) => "linear SVM with a squared hinge",
        (_, _, Some(Loss::Exponential)) => "linear classifier with exponential loss",
        (_, _, Some(Loss::Squared)) => "least-squares classifier",
        (_, _, Some(Loss::Lda)) => "linear discriminant analysis",
        (_, _, None) => "classifier",
    }
}

/// What the size of an effect means.
pub fn effect_meaning(model: &Model) -> String {
    match (model.predictor(), model.classes()) {
        (Predictor::Stumps(_), _) => "the most that each feature can move a score".into(),
        (Predictor::Trees(_), _) => "each column's share of what the trees have learnt".into(),
        (_, [_, positive]) => format!(
            "how far one standard deviation of a feature moves the score; + favours class {}",
            brief(positive)
        ),
        (_, [_, _, ..]) => {
            "how far one standard deviation of a feature moves a class's score".into()
        }
        _ if model.task() == Task::Regress => {
            "how far one standard deviation of a feature moves the prediction".into()
        }
        _ => "how far one standard deviation of a feature moves the score".into(),
    }
}

pub fn effect_size(model: &Model, effect: &Effect) -> String {
    if let Predictor::Trees(_) = model.predictor() {
        return percent(effect.effect, 1);
    }
    format!("{}{}", if effect.effect > 0.0 { "+" } else { "" }, significant(effect.effect, 3))
}

/// A feature's name or, where trees take a whole category as one, its column's.
fn feature_name(model: &Model, feature: usize) -> String {
    if let (Predictor::Trees(_), Inputs::Table { columns, .. }) =
        (model.predictor(), model.encoding().inputs())
    {
        let mut end = 0;
        let owner = columns.iter().find(|column| {
            end += column.rule.features();
            feature < end
        });
        if let Some(Column { name, rule: Rule::Category(_), .. }) = owner {
            return name.clone();
        }
    }
    model.encoding().feature_name(feature)
}

pub fn effect_name(model: &Model, effect: &Effect) -> String {
    let name = brief(&feature_name(model, effect.feature));
    effect
        .class
        .map_or(name.clone(), |class| format!("{name} → {}", brief(&model.classes()[class])))
}

pub fn strongest(model: &Model, most: usize) -> Section {
    let effects = || model.training().strongest.iter().take(most);
    let width = effects().map(|effect| effect_size(model, effect).len()).max();
    let lines = effects().map(|effect| {
        format!(
            "{:<1$}  {2}",
            effect_size(model, effect),
            width.unwrap_or(0),
            effect_name(model, effect)
        )
    });
    let opening =
        width.map_or("none: every weight is zero".into(), |_| effect_meaning(model) + ":");
    Section::new("Strongest", [opening].into_iter().chain(lines))
}

/// The training record, with names in place of indices.
pub fn json(model: &Model) -> Value {
    let (encoding, training) = (model.encoding(), model.training());
    let named = |effect: &Effect| {
        let class = effect.class.map(|class| &model.classes()[class]);
        json!({ "feature": feature_name(model, effect.feature), "effect": effect.effect, "class": class })
    };
    let mut fields = json!(training);
    fields["strongest"] = training.strongest.iter().map(named).collect();
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|name, _| !["means", "standard_errors"].contains(&name.as_str()));
    }
    fields["threshold"] = json!(model.threshold());
    fields["kind"] = json!(match model.predictor() {
        Predictor::Trees(_) => "trees",
        Predictor::Stumps(_) => "stumps",
        _ => "linear",
    });
    fields["task"] = json!(model.task());
    fields["label"] = json!(encoding.label().map(|label| &label.name));
    fields["classes"] = json!(model.classes());
    fields["features"] = encoding.features().into();
    fields
}
