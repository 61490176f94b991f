//! The boosting loop of trees: one tree for each output, every round.

use std::sync::{Arc, Mutex};

use super::Trees;
use super::grow::{Limits, grow};
use super::objective::{Objective, OutputRows, Shared};
use super::settings::Shape;
use super::tree::Tree;
use crate::boost::histogram::{BLOCK, Binned, Gradients, Sampling, in_round, padded};
use crate::boost::rounds::{Course, Run};
use crate::error::Result;
use crate::linalg::{hash, parallel};

/// The trees fitted to one weighting of the rows, and every row's scores under them.
pub(super) struct TreeRun {
    objective: Objective,
    shape: Shape,
    /// Padded, as are the weights and the scores.
    targets: Arc<[f32]>,
    weights: Vec<f32>,
    total_weight: f64,
    intercepts: Vec<f64>,
    /// For each output, those of every row, of weight zero too.
    pub scores: Vec<Vec<f32>>,
    /// `None` for a fold, of which only the scores matter.
    trees: Option<Vec<Tree>>,
    /// The loss that the splits on each variable have saved.
    gains: Vec<f64>,
    rounds: usize,
    /// The latest rounds that found no split.
    idle_rounds: usize,
}

/// The arrays over rows that one tree needs.
struct Workspace {
    gradients: Gradients,
    leaves: Vec<u8>,
}

impl TreeRun {
    /// Starts from the best constant scores. `weights` are in observations.
    pub fn new(
        objective: Objective,
        shape: Shape,
        targets: Arc<[f32]>,
        weights: &[f64],
        outputs: usize,
    ) -> Self {
        let intercepts = objective.best_constants(&targets, weights, outputs);
        Self {
            objective,
            shape,
            total_weight: weights.iter().sum(),
            weights: padded(weights.iter().map(|&weight| weight as f32)),
            scores: intercepts.iter().map(|&start| vec![start as f32; targets.len()]).collect(),
            targets,
            intercepts,
            trees: None,
            gains: Vec::new(),
            rounds: 0,
            idle_rounds: 0,
        }
    }

    pub fn keeping_trees(self, binned: &Binned) -> Self {
        Self { trees: Some(Vec::new()), gains: vec![0.0; binned.variables.len()], ..self }
    }

    pub fn into_model(self, binned: &Binned) -> Trees {
        let (variables, trees) = (&binned.variables, self.trees.unwrap_or_default());
        Trees::new(binned.columns, self.intercepts, variables, &self.gains, trees)
    }

    fn add_round(&mut self, course: &Course, shared: &mut Shared, spare: &Mutex<Vec<Workspace>>) {
        let Self { ref objective, shape, ref targets, ref weights, total_weight, rounds, .. } =
            *self;
        let (binned, outputs) = (&course.binned, self.scores.len());
        objective.prepare(targets, &self.scores, shared);
        let add_tree = |(output, scores): (usize, &mut Vec<f32>)| {
            let reused = spare.lock().ok().and_then(|mut spare| spare.pop());
            let Workspace { mut gradients, mut leaves } = reused.unwrap_or_else(|| Workspace {
                gradients: Gradients::new(targets.len()),
                leaves: vec![0; targets.len()],
            });
            let key = hash(shape.seed).to_bits() ^ (rounds * outputs + output) as u64;
            let rows = OutputRows { output, outputs, targets, scores, shared };
            let has_slope =
                gradients.fill(weights, Sampling::for_rows(binned.rows, key), |first, g, h| {
                    objective.derivatives(rows, first, g, h);
                });
            let grown = has_slope.then(|| {
                let used = sample_variables(binned.variables.len(), shape.column_share, key);
                let curvature = f64::from(gradients.total.curvature()) * gradients.curvature_unit;
                let per_row = curvature / total_weight;
                let limits = Limits {
                    leaves: shape.leaves,
                    learning_rate: course.pace.learning_rate,
                    l2: shape.l2 * per_row,
                    least_curvature: shape.min_leaf_rows * per_row,
                    longest_step: objective.longest_step(),
                };
                let (tree, gains) = grow(binned, &gradients, &used, &limits, &mut leaves);
                add_values(&tree, &leaves, scores);
                (Tree { output, ..tree }, gains)
            });
            if let Ok(mut spare) = spare.lock() {
                spare.push(Workspace { gradients, leaves });
            }
            grown
        };
        let outputs = self.scores.iter_mut().enumerate().collect();
        let grown = parallel::map(outputs, f64::INFINITY, add_tree);

        let has_split = grown.iter().flatten().any(|(tree, _)| !tree.moves.is_empty());
        self.idle_rounds = if has_split { 0 } else { self.idle_rounds + 1 };
        self.rounds += 1;
        let Some(trees) = &mut self.trees else { return };
        for (tree, gains) in grown.into_iter().flatten() {
            gains.into_iter().for_each(|(variable, gain)| self.gains[variable] += gain);
            if tree.moves.is_empty() {
                self.intercepts[tree.output] += f64::from(tree.values[0]);
            } else {
                trees.push(tree);
            }
        }
    }
}

impl Run for TreeRun {
    fn advance(&mut self, course: &Course, rounds: usize) -> Result<()> {
        let (mut shared, spare) = (Shared::default(), Mutex::default());
        while !self.is_finished() && self.rounds < rounds {
            course.check_in(self.rounds, rounds)?;
            self.add_round(course, &mut shared, &spare);
        }
        Ok(())
    }

    fn rounds(&self) -> usize {
        self.rounds
    }

    fn is_finished(&self) -> bool {
        // Another sample of the columns may yet find a split, but hardly after so many.
        const TRIES: f64 = 4.0;
        self.idle_rounds as f64 * self.shape.column_share >= TRIES
    }
}

/// Marks `share` of `count` variables, and at least one.
fn sample_variables(count: usize, share: f64, key: u64) -> Vec<bool> {
    let mut wanted = (share * count as f64).ceil() as usize;
    let key = hash(key).to_bits();
    let choose = |variable: usize| {
        let left = count - variable;
        let is_chosen =
            wanted == left || hash(key ^ variable as u64) * (left as f64) < wanted as f64;
        wanted -= usize::from(is_chosen);
        is_chosen
    };
    (0..count).map(choose).collect()
}

fn add_values(tree: &Tree, leaves: &[u8], scores: &mut [f32]) {
    let values = tree.value_table();
    let blocks = scores.chunks_mut(BLOCK).zip(leaves.chunks(BLOCK)).collect();
    in_round(blocks, BLOCK as f64, |(scores, leaves)| {
        scores
            .iter_mut()
            .zip(leaves)
            .for_each(|(score, &leaf)| *score += values[usize::from(leaf)]);
    });
}
