//! Boosted trees as an ONNX tree ensemble.
//!
//! The ensemble compares in single precision, so it is given bin numbers, which the graph finds in
//! double precision. Every row then reaches the same leaves as it does here.

use linmodel::boost::{Move, Tree, Trees, Variable};

use super::graph::{Graph, Value};
use super::inputs::Sources;
use super::proto::{Attribute, Element};
use crate::{Error, Result};

/// Rows × outputs: what the trees add to the intercepts.
pub fn term(graph: &mut Graph, trees: &Trees, sources: &Sources) -> Result<Value> {
    let mismatch = || Error::Mismatch("its trees ask about columns that the encoding lacks");
    let mut columns = Vec::new();
    for variable in trees.variables() {
        columns.push(bins(graph, variable, sources).ok_or_else(mismatch)?);
    }
    let mut ensemble = Ensemble::default();
    trees.trees().iter().for_each(|tree| ensemble.add(tree, trees.variables()));
    if columns.is_empty() || trees.trees().is_empty() {
        return zeros(graph, sources, trees.intercepts().len()).ok_or_else(mismatch);
    }
    let all = graph.apply_with("Concat", &Vec::from_iter(&columns), &[("axis", 1)]);
    let all = graph.cast(&all, Element::Float);
    let attributes = ensemble.into_attributes(trees.intercepts().len());
    let sums = graph.apply_ml("TreeEnsembleRegressor", &all, attributes);
    let sums = graph.as_numbers(&sums);
    Ok(graph.with_list("Mul", &sums, &[trees.scale()]))
}

/// Rows × 1 bin numbers, with NaN for the bin of missing values.
fn bins(graph: &mut Graph, variable: &Variable, sources: &Sources) -> Option<Value> {
    let mut column_of = |source: &Option<(Value, Vec<usize>)>, feature: usize| {
        let (values, features) = source.as_ref()?;
        Some(graph.columns(values, [features.binary_search(&feature).ok()?]))
    };
    match *variable {
        Variable::Number { column, ref thresholds, indicator } => {
            let values = column_of(&sources.numbers, column)?;
            let flags = indicator.map(|indicator| column_of(&sources.gaps, indicator));
            // One threshold that is never exceeded keeps the list from being empty.
            let exceeds =
                graph.with_list("Greater", &values, &[thresholds, &[f64::INFINITY][..]].concat());
            let (exceeds, axis) = (graph.as_numbers(&exceeds), graph.indices([1]));
            let bins = graph.apply("ReduceSum", &[&exceeds, &axis]);
            let Some(flags) = flags else { return Some(bins) };
            let (is_missing, nan) =
                (graph.with_list("Greater", &flags?, &[0.0]), graph.list(&[f64::NAN]));
            Some(graph.apply("Where", &[&is_missing, &nan, &bins]))
        }
        Variable::Category { column, levels } => {
            let (level, features) =
                sources.categories.iter().find(|(_, all)| all.contains(&column))?;
            let bin = |feature: usize| {
                feature
                    .checked_sub(column)
                    .filter(|&at| at < levels)
                    .map_or(0.0, |at| at as f64 + 1.0)
            };
            let table = graph.list(&features.clone().map(bin).chain([0.0]).collect::<Vec<_>>());
            Some(graph.apply("Gather", &[&table, level]))
        }
    }
}

/// Rows × outputs, for a model that found nothing to split.
fn zeros(graph: &mut Graph, sources: &Sources, outputs: usize) -> Option<Value> {
    let numbers = sources.numbers.iter().map(|(numbers, _)| numbers);
    let any = numbers.chain(sources.categories.iter().map(|(level, _)| level)).next()?;
    let first = graph.columns(any, [0]);
    let first = graph.as_numbers(&first);
    Some(graph.with_list("Mul", &first, &vec![0.0; outputs]))
}

#[derive(Clone, Copy)]
struct Node {
    mode: &'static str,
    variable: u32,
    bin: u8,
    /// The nodes for true and false.
    next: [usize; 2],
    missing_is_true: bool,
}

const LEAF: Node = Node { mode: "LEAF", variable: 0, bin: 0, next: [0; 2], missing_is_true: false };

#[derive(Default)]
struct Ensemble {
    /// Of each tree.
    nodes: Vec<Vec<Node>>,
    /// The tree, node, output and value of each leaf.
    leaves: Vec<(usize, usize, usize, f32)>,
}

impl Ensemble {
    /// A split becomes a chain of tests, any of which sends a row to the new leaf.
    fn add(&mut self, tree: &Tree, variables: &[Variable]) {
        let (mut nodes, mut node_of_leaf) = (vec![LEAF], vec![0]);
        for moves in tree.splits() {
            let (from, moved) = (usize::from(moves[0].from), nodes.len());
            nodes.push(LEAF);
            node_of_leaf.push(moved);
            for test in
                moves.iter().flat_map(|step| tests(step, &variables[step.variable as usize]))
            {
                let stays = nodes.len();
                nodes.push(LEAF);
                nodes[node_of_leaf[from]] = Node { next: [moved, stays], ..test };
                node_of_leaf[from] = stays;
            }
        }
        let leaf = |(node, &value)| (self.nodes.len(), node, tree.output, value);
        let mut leaves: Vec<_> = node_of_leaf.into_iter().zip(&tree.values).map(leaf).collect();
        leaves.sort_by_key(|leaf| leaf.1);
        self.leaves.extend(leaves);
        self.nodes.push(nodes);
    }

    fn into_attributes(self, outputs: usize) -> Vec<Attribute> {
        let trees = || self.nodes.iter().enumerate();
        let nodes = || self.nodes.iter().flatten();
        let of_nodes =
            |name, field: fn(&Node) -> usize| Attribute::integers(name, nodes().map(field));
        vec![
            Attribute::integer("n_targets", outputs as i64),
            Attribute::integers(
                "nodes_treeids",
                trees().flat_map(|(tree, all)| vec![tree; all.len()]),
            ),
            Attribute::integers("nodes_nodeids", trees().flat_map(|(_, all)| 0..all.len())),
            Attribute::texts("nodes_modes", nodes().map(|node| node.mode.into())),
            Attribute::floats("nodes_values", nodes().map(|node| node.bin.into())),
            of_nodes("nodes_featureids", |node| node.variable as usize),
            of_nodes("nodes_truenodeids", |node| node.next[0]),
            of_nodes("nodes_falsenodeids", |node| node.next[1]),
            of_nodes("nodes_missing_value_tracks_true", |node| node.missing_is_true.into()),
            Attribute::integers("target_treeids", self.leaves.iter().map(|leaf| leaf.0)),
            Attribute::integers("target_nodeids", self.leaves.iter().map(|leaf| leaf.1)),
            Attribute::integers("target_ids", self.leaves.iter().map(|leaf| leaf.2)),
            Attribute::floats("target_weights", self.leaves.iter().map(|leaf| leaf.3)),
        ]
    }
}

/// One comparison for a range that reaches a number's highest bin, and otherwise one for each bin.
fn tests(step: &Move, variable: &Variable) -> Vec<Node> {
    let ([first, last], highest) = (step.bins, variable.thresholds().len());
    let test = |mode, bin| Node { mode, variable: step.variable, bin, ..LEAF };
    if matches!(variable, Variable::Number { .. }) && usize::from(last) >= highest {
        return vec![Node {
            missing_is_true: usize::from(last) > highest,
            ..test("BRANCH_GTE", first)
        }];
    }
    (first..=last).map(|bin| test("BRANCH_EQ", bin)).collect()
}
