//! The graph's inputs, and the encoding that turns them into features.

use std::collections::BTreeMap;

use datasets::Encoding;
use datasets::encoding::{Column, Inputs, Levels, MISSING_MARKS, Missing, Rule};

use super::graph::{Graph, Value};
use super::proto::Element;
use crate::model::columns_of;
use crate::{Error, Result};

/// Tensors that stand for the features.
#[derive(Default)]
pub struct Sources {
    /// Rows × numbers with their gaps filled, and the feature that each column is.
    pub numbers: Option<(Value, Vec<usize>)>,
    /// Rows × indicators of gaps, and the feature that each column is.
    pub gaps: Option<(Value, Vec<usize>)>,
    /// Rows × 1 level numbers, and the features of the levels. An unseen level is one past the last.
    pub categories: Vec<(Value, std::ops::Range<usize>)>,
}

/// A table with names or categories gets an input for each column; anything else gets one matrix.
pub fn declare(graph: &mut Graph, encoding: &Encoding) -> Result<Sources> {
    let Inputs::Table { header, width, columns } = encoding.inputs() else {
        let matrix = graph.input("features", Element::Double, encoding.features());
        return Ok(Sources {
            numbers: Some((matrix, (0..encoding.features()).collect())),
            ..Sources::default()
        });
    };
    let elements = columns.iter().map(element).collect::<Result<Vec<_>>>()?;
    let (mut sources, mut numeric, mut numeric_inputs) =
        (Sources::default(), Vec::new(), Vec::new());
    let one_matrix = !header && columns.iter().all(|column| column.rule.missing().is_some());
    let named = columns.iter().zip(elements).filter(|_| !one_matrix);
    let inputs: Vec<Value> = named
        .map(|(column, element)| graph.input(&column.name, element, width_of(column)))
        .collect();

    for (index, (column, features)) in columns_of(encoding).enumerate() {
        if let Rule::Category(levels) = &column.rule {
            let known = spellings(levels, encoding.missing_codes(column));
            let level = graph.look_up(&inputs[index], known, features.len());
            sources.categories.push((level, features));
        } else {
            numeric.extend(Number::each_of(column, features.start, encoding));
            numeric_inputs.extend(inputs.get(index));
        }
    }

    if one_matrix {
        let fields = encoding.label().into_iter().chain(encoding.query());
        let labels: Vec<usize> = fields.map(|field| field.position).collect();
        let kept: Vec<usize> = (1..=*width).filter(|position| !labels.contains(position)).collect();
        let matrix = graph.input("features", Element::Double, kept.len());
        let place = |column: &Column| kept.partition_point(|&position| position < column.position);
        let used = graph.columns(&matrix, columns.iter().map(place));
        fill_gaps(graph, &used, &numeric, &mut sources);
    } else if !numeric.is_empty() {
        let joined = graph.apply_with("Concat", &numeric_inputs, &[("axis", 1)]);
        fill_gaps(graph, &joined, &numeric, &mut sources);
    }
    Ok(sources)
}

fn element(column: &Column) -> Result<Element> {
    let what = match column.rule {
        Rule::Number { .. } | Rule::Boolean { .. } | Rule::Vector { .. } => {
            return Ok(Element::Double);
        }
        Rule::Category(_) => return Ok(Element::Text),
        Rule::Date { .. } => "the dates",
        Rule::Words(_) => "the words",
    };
    Err(Error::NotInOnnx { what, column: column.name.clone() })
}

fn width_of(column: &Column) -> usize {
    if let Rule::Vector { fills, .. } = &column.rule { fills.len() } else { 1 }
}

/// One number of the input.
struct Number {
    feature: usize,
    /// Its indicator, if it has one, is the next feature.
    missing: Missing,
    /// What stands for a gap, beside NaN.
    codes: Vec<f64>,
}

impl Number {
    /// The last number of a vector tells whether the vector is missing.
    fn each_of(column: &Column, first: usize, encoding: &Encoding) -> Vec<Self> {
        if let Rule::Vector { fills, indicator } = &column.rule {
            let number = |(at, &fill): (usize, &f64)| {
                let missing = Missing { fill, indicator: *indicator && at + 1 == fills.len() };
                Self { feature: first + at, missing, codes: Vec::new() }
            };
            return fills.iter().enumerate().map(number).collect();
        }
        let codes = encoding.missing_codes(column).filter_map(|code| code.parse().ok()).collect();
        Vec::from_iter(column.rule.missing().map(|missing| Self { feature: first, missing, codes }))
    }
}

/// `numbers` describes each column of `raw`.
fn fill_gaps(graph: &mut Graph, raw: &Value, numbers: &[Number], sources: &mut Sources) {
    let mut is_gap = graph.apply("IsNaN", &[raw]);
    for at in 0..numbers.iter().map(|number| number.codes.len()).max().unwrap_or(0) {
        let code = |number: &Number| number.codes.get(at).copied().unwrap_or(f64::NAN);
        let is_code = graph.with_list("Equal", raw, &numbers.iter().map(code).collect::<Vec<_>>());
        is_gap = graph.apply("Or", &[&is_gap, &is_code]);
    }
    let fills = graph.list(&numbers.iter().map(|number| number.missing.fill).collect::<Vec<_>>());
    sources.numbers = Some((
        graph.apply("Where", &[&is_gap, &fills, raw]),
        numbers.iter().map(|number| number.feature).collect(),
    ));

    let flagged = numbers.iter().enumerate().filter(|(_, number)| number.missing.indicator);
    let (places, features): (Vec<usize>, Vec<usize>) =
        flagged.map(|(place, number)| (place, number.feature + 1)).unzip();
    if !places.is_empty() {
        let indicators = graph.columns(&is_gap, places);
        sources.gaps = Some((graph.as_numbers(&indicators), features));
    }
}

/// ONNX compares texts exactly, so each level is listed in the usual spellings that the encoding takes for it.
fn spellings<'a>(
    levels: &Levels,
    missing_codes: impl Iterator<Item = &'a str>,
) -> BTreeMap<String, usize> {
    let cased = levels.values().iter().flat_map(|value| {
        let lower = value.to_lowercase();
        let title = lower.split_inclusive([' ', '-']).map(capitalised).collect();
        [value.clone(), value.to_uppercase(), capitalised(&lower), title, lower]
    });
    let ended = cased.flat_map(|text| {
        [format!("{text}."), format!("{text}.0"), text.trim_end_matches(".0").to_owned(), text]
    });
    let known = ended
        .chain(MISSING_MARKS.map(String::from))
        .filter_map(|text| Some((levels.find(&text)?, text)));
    // Python's runtime passes None as this text. A level that is spelt just so keeps it.
    let none = levels.find("").filter(|_| !levels.values().iter().any(|value| value == "None"));
    known
        .chain(none.map(|gap| (gap, "None".into())))
        .chain(missing_codes.filter_map(|code| Some((levels.find("")?, code.into()))))
        .flat_map(|(level, text)| {
            [format!(" {text}"), format!("{text} "), text].map(|padded| (padded, level as usize))
        })
        .collect()
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
