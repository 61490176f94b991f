//! `alphaloss inspect`

use alphaloss::{Model, Predictor};
use anyhow::{Result, bail};
use datasets::encoding::{Column, Inputs, Rule, Terms};
use ndarray::{Axis, aview1};
use report::{percent, significant};
use serde_json::json;

use crate::args::Inspect;
use crate::csv_output::{CsvOutput, Dialect};
use crate::files::Output;
use crate::summaries::{self, Section, brief, count, first_few};
use crate::terminal;

/// Past this, a table is more likely a matrix than columns that anyone knows by name.
const MOST_COLUMNS: usize = 100;

pub fn run(args: &Inspect) -> Result<()> {
    let model = Model::load(&args.model)?;
    if args.weights {
        return weights(&model);
    }
    if args.json {
        let mut fields = summaries::model::json(&model);
        let named = |column: &Column| json!({ "name": column.name, "position": column.position, "kind": kind(&column.rule) });
        fields["columns"] = columns(&model).iter().map(named).collect();
        fields["odds_ratios"] = summaries::odds::json(&model);
        return terminal::print_json(&fields);
    }
    let training = model.training();
    let rates = model.classes().iter().zip(&training.flip_rates).map(|(class, rate)| {
        format!(
            "{}: {}",
            brief(class),
            rate.map_or("too few rows to judge".into(), |rate| percent(rate, 1))
        )
    });
    let meaning =
        training.flip_rates.first().map(|_| format!("{}:", summaries::labels::FLIP_RATES));
    terminal::print(&[
        summaries::model::method(&model, None),
        Section::new(
            "Trained on",
            [format!(
                "{}, {}",
                count(training.rows, "row"),
                count(model.encoding().features(), "feature")
            )],
        ),
        Section::new("Label", [summaries::data::label(model.encoding(), None)]),
        Section::new("Expects", expects(&model)),
        Section::new("Random flips", meaning.into_iter().chain(first_few(rates))),
        summaries::decision::threshold(&model, None),
        summaries::model::strongest(&model, usize::MAX),
        summaries::odds::section(&model),
    ])
}

fn columns(model: &Model) -> &[Column] {
    match model.encoding().inputs() {
        Inputs::Table { columns, .. } => columns,
        Inputs::Indices(_) => &[],
    }
}

fn expects(model: &Model) -> Vec<String> {
    let (encoding, columns) = (model.encoding(), columns(model));
    let opening = match (encoding.inputs(), encoding.image_shape()) {
        (_, Some([height, width])) => return vec![format!("images of {height} × {width} pixels")],
        (Inputs::Indices(_), _) => return vec!["numbered features, as in svmlight".into()],
        (Inputs::Table { header: true, .. }, _) => {
            format!("{}, by name", count(columns.len(), "column"))
        }
        (Inputs::Table { width, .. }, _) => {
            format!("{} of {width}, by position", count(columns.len(), "column"))
        }
    };
    let listed = columns.iter().filter(|_| columns.len() <= MOST_COLUMNS);
    [opening]
        .into_iter()
        .chain(listed.map(|column| format!("{}: {}", brief(&column.name), describe(&column.rule))))
        .collect()
}

fn kind(rule: &Rule) -> &'static str {
    match rule {
        Rule::Number { .. } => "number",
        Rule::Boolean { .. } => "boolean",
        Rule::Date { .. } => "date",
        Rule::Category(_) => "category",
        Rule::Words(_) => "text",
        Rule::Vector { .. } => "vector",
    }
}

fn describe(rule: &Rule) -> String {
    let detail = match rule {
        _ if rule.missing().is_some_and(|missing| missing.indicator) => {
            "a missing value is a separate case".into()
        }
        Rule::Number { missing, .. } | Rule::Boolean { missing } => {
            format!("a missing value becomes {}", significant(missing.fill, 5))
        }
        Rule::Date { .. } => "a missing value becomes the mean date".into(),
        Rule::Words(vocabulary) if vocabulary.kind() == Terms::Characters => {
            count(vocabulary.terms().len(), "character sequence")
        }
        Rule::Words(vocabulary) => count(vocabulary.terms().len(), "term"),
        Rule::Vector { fills, .. } => count(fills.len(), "number"),
        Rule::Category(levels) => first_few(
            levels
                .values()
                .iter()
                .map(|level| if level.is_empty() { "missing".into() } else { brief(level) }),
        )
        .join(", "),
    };
    format!("{} ({detail})", kind(rule))
}

fn weights(model: &Model) -> Result<()> {
    let (weights, knees) = match model.predictor() {
        Predictor::Linear(linear) => (linear.weights.view(), None),
        Predictor::Ranker(ranker) => {
            (aview1(ranker.weights()).insert_axis(Axis(0)), ranker.knees())
        }
        _ => bail!("a boosted model has steps, not weights; the model file lists them"),
    };
    let mut header = vec!["feature".to_owned()];
    match model.classes() {
        classes @ [_, _, _, ..] => {
            header.extend(classes.iter().map(|class| format!("weight_{class}")))
        }
        _ => header.push("weight".into()),
    }
    header.extend(knees.map(|_| "knee".into()));

    let mut csv = CsvOutput::new(Output::standard(), Dialect::STANDARD, header, []);
    if let Predictor::Linear(linear) = model.predictor() {
        csv.rows(1, |_, cells| {
            cells.text("(intercept)");
            linear.intercepts.iter().for_each(|&intercept| cells.number(intercept));
        })?;
    }
    let names = model.encoding().feature_names();
    csv.rows(names.len(), |feature, cells| {
        cells.text(&names[feature]);
        weights
            .column(feature)
            .iter()
            .chain(knees.map(|knees| &knees[feature]))
            .for_each(|&number| cells.number(number));
    })
}
