//! What each variable adds to a row's scores.

use fearless_simd::dispatch;
use ndarray::Array3;

use super::Trees;
use super::tree::Tree;
use crate::boost::histogram::LANES;
use crate::error::Result;
use crate::linalg::Features;
use crate::linalg::level;

/// A row's scores, shared out among the variables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contributions {
    /// For each output, the score of a row of which nothing is known.
    pub base: Vec<f64>,
    /// Rows × outputs × [`Trees::variables`]. With the base, they add up to the score.
    pub values: Array3<f64>,
}

impl Trees {
    /// Credits each split on a row's path with the change that it makes to the expected value of
    /// the tree (Saabas's method). [`Variable::column`](crate::boost::Variable::column) says which
    /// column a variable stands for.
    pub fn contributions<'a>(&self, x: impl Into<Features<'a>>) -> Result<Contributions> {
        let (x, outputs, variables) = (x.into(), self.intercepts().len(), self.variables().len());
        let mut base = self.intercepts().to_vec();
        let mut paths = Vec::with_capacity(self.trees().len());
        for tree in self.trees() {
            let (mean, of_leaves) = credits(tree);
            base[tree.output] += self.scale() * mean;
            paths.push(of_leaves);
        }
        let values = self.for_batches(x, outputs * variables, |block, rows, values| {
            for (tree, paths) in self.trees().iter().zip(&paths) {
                for first in (0..rows.len()).step_by(LANES) {
                    let leaves: [u8; LANES] =
                        dispatch!(level(), simd => *tree.leaves::<_, 1>(simd, block, first)[0]);
                    for (row, leaf) in (first..rows.len()).zip(leaves) {
                        let values = &mut values[(row * outputs + tree.output) * variables..];
                        for &(variable, change) in &paths[usize::from(leaf)] {
                            values[variable] += self.scale() * change;
                        }
                    }
                }
            }
        })?;
        let values = Array3::from_shape_vec((x.rows(), outputs, variables), values);
        Ok(Contributions { base, values: values.expect("a value for each output and variable") })
    }
}

/// A tree's mean value and, for each leaf, the variable and the change at each split on its path.
fn credits(tree: &Tree) -> (f64, Vec<Vec<(usize, f64)>>) {
    let mut means: Vec<f64> = tree.values.iter().copied().map(f64::from).collect();
    let mut weights: Vec<f64> = tree.weights.iter().copied().map(f64::from).collect();
    let mut changes = Vec::new();
    for moves in tree.splits().rev() {
        let (from, to) = (usize::from(moves[0].from), usize::from(moves[0].to));
        let share = weights[to] / (weights[from] + weights[to]);
        let mean = means[from] + share * (means[to] - means[from]);
        changes.push((moves[0], [means[from] - mean, means[to] - mean]));
        (means[from], weights[from]) = (mean, weights[from] + weights[to]);
    }
    let mut paths = vec![Vec::new()];
    for (step, [of_staying, of_moving]) in changes.into_iter().rev() {
        let (from, variable) = (usize::from(step.from), step.variable as usize);
        paths.push([&paths[from][..], &[(variable, of_moving)]].concat());
        paths[from].push((variable, of_staying));
    }
    (means[0], paths)
}
