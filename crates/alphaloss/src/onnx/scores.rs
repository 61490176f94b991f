//! A predictor as a sum of ONNX terms.

use linmodel::boost::Stumps;
use linmodel::rank::LinearRanker;
use linmodel::{CsrValues, CsrView};
use ndarray::{Array2, ArrayView1, Axis, aview1};

use super::graph::{Graph, Value};
use super::inputs::Sources;
use crate::{Predictor, Result};

/// Rows × outputs.
pub fn of(graph: &mut Graph, predictor: &Predictor, sources: &Sources) -> Result<Value> {
    let mut intercepts = predictor.intercepts();
    if let Predictor::Trees(trees) = predictor {
        let term = super::trees::term(graph, trees, sources)?;
        return Ok(graph.with_list("Add", &term, &intercepts));
    }
    let mut terms = Vec::new();
    if let Some((numbers, features)) = &sources.numbers {
        terms.extend(match predictor {
            Predictor::Linear(linear) => {
                vec![graph.times(numbers, linear.weights.select(Axis(1), features).t())]
            }
            Predictor::Ranker(ranker) => ranker_terms(graph, ranker, numbers, features),
            Predictor::Stumps(stumps) => {
                vec![stump_term(graph, stumps, numbers, features, &mut intercepts)]
            }
            Predictor::Trees(_) => Vec::new(),
        });
    }
    if let Some((indicators, features)) = &sources.gaps {
        terms.push(graph.times(indicators, indicator_effects(predictor, features)?.view()));
    }
    for (level, features) in &sources.categories {
        let mut effects = indicator_effects(predictor, &features.clone().collect::<Vec<_>>())?;
        effects
            .push_row(aview1(&vec![0.0; intercepts.len()]))
            .expect("a row has one effect for each output");
        let effects = graph.numbers(effects.view());
        terms.push(graph.apply("GatherND", &[&effects, level]));
    }
    let intercepts = graph.list(&intercepts);
    Ok(terms.iter().fold(intercepts, |sum, term| graph.apply("Add", &[&sum, term])))
}

/// What each of `features` adds to the scores when it is 1, found by scoring a row that has it alone.
fn indicator_effects(predictor: &Predictor, features: &[usize]) -> Result<Array2<f64>> {
    let (pointers, ones): (Vec<usize>, _) =
        ((0..=features.len()).collect(), vec![1.0; features.len()]);
    let rows = CsrView::new(predictor.features(), &pointers[..], features, CsrValues::F64(&ones))?;
    Ok(predictor.scores(rows.into())? - aview1(&predictor.intercepts()))
}

fn ranker_terms(
    graph: &mut Graph,
    ranker: &LinearRanker,
    numbers: &Value,
    features: &[usize],
) -> Vec<Value> {
    let knee = |feature: usize| ranker.knees().map_or(0.0, |knees| knees[feature]);
    let weights_where = |compressed: bool| {
        Array2::from_shape_fn((features.len(), 1), |(place, _)| {
            if (knee(features[place]) > 0.0) == compressed {
                ranker.weights()[features[place]]
            } else {
                0.0
            }
        })
    };
    let mut terms = vec![graph.times(numbers, weights_where(false).view())];
    if ranker.knees().is_some() {
        let divisors: Vec<f64> = features
            .iter()
            .map(|&feature| if knee(feature) > 0.0 { knee(feature) } else { f64::MAX })
            .collect();
        let ratios = graph.with_list("Div", numbers, &divisors);
        let compressed = asinh(graph, &ratios);
        terms.push(graph.times(&compressed, weights_where(true).view()));
    }
    terms
}

/// `sign(x) ln(|x| + √(x² + 1))`, since runtimes have `Asinh` in single precision only.
fn asinh(graph: &mut Graph, x: &Value) -> Value {
    let square = graph.apply("Mul", &[x, x]);
    let radicand = graph.with_list("Add", &square, &[1.0]);
    let [root, size, sign] = [("Sqrt", &radicand), ("Abs", x), ("Sign", x)]
        .map(|(operator, value)| graph.apply(operator, &[value]));
    // The root is at most |x| + 1, which stays finite where the square does not.
    let bound = graph.with_list("Add", &size, &[1.0]);
    let root = graph.apply("Min", &[&root, &bound]);
    let sum = graph.apply("Add", &[&size, &root]);
    let logarithm = graph.apply("Log", &[&sum]);
    graph.apply("Mul", &[&sign, &logarithm])
}

/// Each threshold that a number exceeds adds its jump. The lowest steps go into the `intercepts`.
fn stump_term(
    graph: &mut Graph,
    stumps: &Stumps,
    numbers: &Value,
    features: &[usize],
    intercepts: &mut [f64],
) -> Value {
    // One threshold that is never exceeded keeps the tensors from being empty.
    let (mut places, mut thresholds, mut jumps) =
        (vec![0], vec![f64::INFINITY], vec![0.0; intercepts.len()]);
    for steps in stumps.steps() {
        let Ok(place) = features.binary_search(&steps.column) else {
            continue;
        };
        intercepts
            .iter_mut()
            .zip(&steps.values[0])
            .for_each(|(intercept, lowest)| *intercept += lowest);
        places.extend(steps.thresholds.iter().map(|_| place));
        thresholds.extend(&steps.thresholds);
        jumps
            .extend(steps.values.windows(2).flat_map(|pair| &aview1(&pair[1]) - &aview1(&pair[0])));
    }
    let compared = graph.columns(numbers, places);
    let exceeds = graph.with_list("Greater", &compared, &thresholds);
    let exceeds = graph.as_numbers(&exceeds);
    let jumps =
        ArrayView1::from(&jumps).into_shape_with_order((thresholds.len(), intercepts.len()));
    graph.times(&exceeds, jumps.expect("each threshold has one jump for each output"))
}
