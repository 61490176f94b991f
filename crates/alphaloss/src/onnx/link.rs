//! A classifier's link as ONNX operators.

use linmodel::{Link, LinkForm};
use ndarray::Array2;

use super::graph::{Graph, Value};
use super::proto::Element;

pub fn add_outputs(
    graph: &mut Graph,
    link: &Link,
    classes: &[String],
    threshold: Option<f64>,
    scores: &Value,
) {
    let probabilities = probabilities(graph, link, scores);
    let leads = match threshold {
        Some(threshold) => graph.with_list("Sub", &probabilities, &[1.0 - threshold, threshold]),
        None => probabilities.clone(),
    };
    let manner = [("axis", 1), ("keepdims", 0), ("select_last_index", threshold.is_some().into())];
    let chosen = graph.apply_with("ArgMax", &[&leads], &manner);
    let names = graph.texts(classes);
    let prediction = graph.apply("Gather", &[&names, &chosen]);
    graph.output("prediction", &prediction, Element::Text, None);
    graph.output("probabilities", &probabilities, Element::Double, Some(classes.len()));
}

fn probabilities(graph: &mut Graph, link: &Link, scores: &Value) -> Value {
    match link.form() {
        LinkForm::Linear { floor } => {
            let steps: [(&str, &[f64]); 4] = [
                ("Mul", &[-0.5, 0.5]),
                ("Add", &[0.5]),
                ("Max", &[*floor]),
                ("Min", &[1.0 - floor]),
            ];
            steps.into_iter().fold(scores.clone(), |value, (operator, numbers)| {
                graph.with_list(operator, &value, numbers)
            })
        }
        LinkForm::Softmax { scale, offsets, mixing } => {
            let chances = softmax(graph, *scale, offsets, scores);
            let Some(mixing) = mixing else { return chances };
            let mixing = Array2::from_shape_fn((offsets.len(), offsets.len()), |(class, label)| {
                mixing[class][label]
            });
            let mixed = graph.times(&chances, mixing.view());
            normalised(graph, &mixed)
        }
        LinkForm::Smoothed { scale, offsets, floor, factors } => {
            let chances = softmax(graph, *scale, offsets, scores);
            let raised = graph.with_list("Add", &chances, &[*floor]);
            let odds = graph.with_list("Mul", &raised, factors);
            normalised(graph, &odds)
        }
    }
}

fn softmax(graph: &mut Graph, scale: f64, offsets: &[f64], scores: &Value) -> Value {
    let scales = if offsets.len() == 2 { vec![0.0, scale] } else { vec![scale] };
    let scaled = graph.with_list("Mul", scores, &scales);
    let logits = graph.with_list("Add", &scaled, offsets);
    graph.apply_with("Softmax", &[&logits], &[("axis", 1)])
}

fn normalised(graph: &mut Graph, odds: &Value) -> Value {
    let across = graph.indices([1]);
    let totals = graph.apply("ReduceSum", &[odds, &across]);
    graph.apply("Div", &[odds, &totals])
}
