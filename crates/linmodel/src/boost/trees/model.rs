//! A sum of trees, and its scores.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::tree::{MAX_LEAVES, Tree};
use crate::boost::histogram::{Block, LANES, MAX_BINS, Reader, Variable};
use crate::error::{Result, expect_count};
use crate::estimator::Scorer;
use crate::linalg::Features;
use crate::linalg::{level, parallel};

/// Vectors of rows that go through a tree together, in registers.
const ABREAST: usize = 4;
/// Rows that are binned and scored together, within the first cache.
pub(super) const BATCH: usize = 2 * ABREAST * LANES;

/// Boosted trees: each score is an intercept plus the scale times the sum of its trees' values.
///
/// Deserialising checks that the parts agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Trees {
    columns: usize,
    intercepts: Vec<f64>,
    scale: f64,
    variables: Vec<Variable>,
    importances: Vec<f32>,
    trees: Vec<Tree>,
}

impl Trees {
    /// Keeps only the variables and thresholds that the trees use. `gains` has one for each of `all`.
    pub(super) fn new(
        columns: usize,
        intercepts: Vec<f64>,
        all: &[Variable],
        gains: &[f64],
        mut trees: Vec<Tree>,
    ) -> Self {
        // The bins at which a range starts, or after which it ends.
        let mut edges = vec![Vec::new(); all.len()];
        for step in trees.iter().flat_map(|tree| &tree.moves) {
            let [first, last] = step.bins.map(usize::from);
            edges[step.variable as usize].extend([first, last + 1]);
        }
        let (mut variables, mut positions) = (Vec::new(), Vec::with_capacity(all.len()));
        let (mut importances, total) =
            (Vec::new(), gains.iter().sum::<f64>().max(f64::MIN_POSITIVE));
        for ((variable, edges), gain) in all.iter().zip(&mut edges).zip(gains) {
            positions.push(variables.len() as u32);
            if edges.is_empty() {
                continue;
            }
            let mut variable = variable.clone();
            let mut kept = Vec::from_iter(1..variable.bins());
            if let Variable::Number { thresholds, .. } = &mut variable {
                edges.sort_unstable();
                kept.retain(|edge| *edge > thresholds.len() || edges.binary_search(edge).is_ok());
                *thresholds =
                    kept.iter().filter_map(|edge| thresholds.get(edge - 1)).copied().collect();
            }
            *edges = kept;
            variables.push(variable);
            importances.push((gain / total) as f32);
        }
        for step in trees.iter_mut().flat_map(|tree| &mut tree.moves) {
            let edges = &edges[step.variable as usize];
            step.bins =
                step.bins.map(|bin| edges.partition_point(|&edge| edge <= bin.into()) as u8);
            step.variable = positions[step.variable as usize];
        }
        Self { columns, intercepts, scale: 1.0, variables, importances, trees }
    }

    /// Makes each score `factor * score + shifts[output]`.
    pub(super) fn rescale(&mut self, factor: f64, shifts: &[f64]) {
        self.scale *= factor;
        for (intercept, shift) in self.intercepts.iter_mut().zip(shifts) {
            *intercept = factor * *intercept + shift;
        }
    }

    /// The number of columns that the model was trained on.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// What the trees add to: one for two classes or a regression, else one for each class.
    pub fn intercepts(&self) -> &[f64] {
        &self.intercepts
    }

    /// The factor on every leaf's value.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// What the trees ask about.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Each variable's share of the training loss that the splits saved.
    pub fn importances(&self) -> &[f32] {
        &self.importances
    }

    /// In the order in which they were grown.
    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// The scores, rows by outputs.
    ///
    /// # Errors
    /// If `x` has other columns than the training data, or a value that is not finite.
    pub fn scores<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>> {
        self.add_up(x.into())
    }

    fn add_up(&self, x: Features) -> Result<Array2<f64>> {
        let outputs = self.intercepts.len();
        let scores = self.for_batches(x, outputs, |block, rows, scores| {
            let mut sums = vec![0.0; outputs * block.length];
            dispatch!(level(), simd => for tree in &self.trees {
                let sums = &mut sums[tree.output * block.length..][..block.length];
                let values = tree.value_table();
                let whole = block.length - block.length % (ABREAST * LANES);
                for first in (0..whole).step_by(ABREAST * LANES) {
                    add_tree::<_, ABREAST>(simd, tree, &values, block, first, sums);
                }
                for first in (whole..block.length).step_by(LANES) {
                    add_tree::<_, 1>(simd, tree, &values, block, first, sums);
                }
            });
            for (output, sums) in sums.chunks(block.length).enumerate() {
                for row in 0..rows.len() {
                    scores[row * outputs + output] =
                        self.intercepts[output] + self.scale * sums[row];
                }
            }
        })?;
        Ok(Array2::from_shape_vec((x.rows(), outputs), scores).expect("a score for each output"))
    }

    /// Bins the rows a batch at a time, and has `write` give `width` numbers for each.
    pub(super) fn for_batches(
        &self,
        x: Features,
        width: usize,
        write: impl Fn(&Block, Range<usize>, &mut [f64]) + Sync,
    ) -> Result<Vec<f64>> {
        expect_count("columns", self.columns, x.columns())?;
        let reader = Reader::new(&self.variables, &[]);
        let mut all = vec![0.0; x.rows() * width];
        let batches = all.chunks_mut(BATCH * width.max(1)).enumerate().collect();
        let cycles = BATCH * (self.trees.len() + 10 * self.variables.len());
        let outcomes = parallel::map(batches, cycles as f64, |(batch, numbers)| {
            let rows = batch * BATCH..x.rows().min((batch + 1) * BATCH);
            reader.read(&x, rows.clone()).map(|block| write(&block, rows, numbers))
        });
        outcomes.into_iter().collect::<Result<()>>().map(|()| all)
    }

    fn fault(&self) -> Option<&'static str> {
        let finite = |values: &[f64]| values.iter().all(|value| value.is_finite());
        let is_sound = |variable: &Variable| {
            let thresholds = variable.thresholds();
            let ordered = finite(thresholds) && thresholds.is_sorted_by(|a, b| a < b);
            (2..=MAX_BINS).contains(&variable.bins()) && ordered && variable.columns().is_sorted()
        };
        let values = self.trees.iter().flat_map(|tree| &tree.values);
        let reach = self.scale.abs() * values.map(|&value| f64::from(value).abs()).sum::<f64>();
        let stays_finite = |intercept: &f64| (intercept.abs() + reach).is_finite();
        if self.intercepts.is_empty() || !self.intercepts.iter().all(stays_finite) {
            return Some("trees need an intercept for each output, and scores that stay finite");
        }
        if !self.variables.iter().all(is_sound) {
            return Some("a variable needs 2 to 256 bins, and finite thresholds that increase");
        }
        let are_shares = self.importances.iter().all(|share| (0.0..=1.0).contains(share));
        if self.importances.len() != self.variables.len() || !are_shares {
            return Some("each variable needs an importance from 0 to 1");
        }
        let mut columns: Vec<usize> = self.variables.iter().flat_map(Variable::columns).collect();
        columns.sort_unstable();
        let in_model = self.variables.iter().all(|variable| variable.column() < self.columns);
        if !in_model || !columns.iter().chain([&self.columns]).is_sorted_by(|a, b| a < b) {
            return Some("each variable must have columns of the model to itself");
        }
        if self.trees.iter().any(|tree| tree.output >= self.intercepts.len()) {
            return Some("a tree adds to an output that the model does not have");
        }
        self.trees.iter().find_map(|tree| tree.fault(&self.variables))
    }
}

#[inline(always)]
fn add_tree<S: Simd, const N: usize>(
    simd: S,
    tree: &Tree,
    values: &[f32; MAX_LEAVES],
    block: &Block,
    first: usize,
    sums: &mut [f64],
) {
    let vectors = sums[first..][..N * LANES].as_chunks_mut::<LANES>().0;
    for (sums, leaves) in vectors.iter_mut().zip(tree.leaves::<S, N>(simd, block, first)) {
        for (sum, leaf) in sums.iter_mut().zip(*leaves) {
            *sum += f64::from(values[usize::from(leaf)]);
        }
    }
}

impl Scorer for Trees {
    fn score(&self, x: Features<'_>) -> Result<Array2<f64>> {
        self.add_up(x)
    }
}

impl Serialize for Trees {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Trees {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let trees = Self::deserialize(deserializer)?;
        trees.fault().map_or(Ok(trees), |fault| Err(serde::de::Error::custom(fault)))
    }
}
