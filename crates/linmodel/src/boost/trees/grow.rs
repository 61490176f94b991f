//! Growing one tree, always at the leaf that gains most.

use super::tree::{Move, Tree};
use crate::boost::histogram::{
    Binned, Criterion, Gradients, Histogram, Rows, Search, Split, Sums, in_round,
};

/// Past this many bytes of bins a pass waits on memory, so it prepares several leaves at once.
const CACHED_BYTES: usize = 4 << 20;

/// The limits on one tree.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub leaves: usize,
    pub learning_rate: f64,
    pub l2: f64,
    pub least_curvature: f64,
    /// Before the learning rate.
    pub longest_step: f64,
}

/// A leaf, or a child that has been searched ahead of its parent's split.
struct Node {
    sums: Sums,
    split: Option<Split>,
    /// The first of two nodes: the side that stays, then the side that moves.
    children: Option<usize>,
}

struct Grower<'a> {
    binned: &'a Binned,
    gradients: &'a Gradients,
    used: &'a [bool],
    search: Search,
    nodes: Vec<Node>,
    /// For each part, those of the nodes. They are empty once they cannot be needed.
    histograms: Vec<Vec<Histogram>>,
    node_of_leaf: Vec<usize>,
}

/// Grows a tree on the `used` variables, and writes the leaf of every row. Also gives each split's
/// variable and the loss that it saves.
pub(super) fn grow(
    binned: &Binned,
    gradients: &Gradients,
    used: &[bool],
    limits: &Limits,
    leaves: &mut [u8],
) -> (Tree, Vec<(usize, f64)>) {
    let search = Search::new(gradients, Criterion::Newton, limits.l2, limits.least_curvature);
    let (split, histograms) = search.of_all_rows(binned, gradients, used);
    let mut grower = Grower {
        binned,
        gradients,
        used,
        search,
        nodes: vec![Node { sums: gradients.total, split, children: None }],
        histograms: histograms.into_iter().map(|root| vec![root]).collect(),
        node_of_leaf: vec![0],
    };
    leaves.fill(0);
    let (mut moves, mut gains) = (Vec::new(), Vec::new());
    let gain_unit = 0.5 * gradients.gradient_unit.powi(2) / gradients.curvature_unit;
    while grower.node_of_leaf.len() < limits.leaves {
        let to_come = limits.leaves - grower.node_of_leaf.len();
        let mut queue = grower.leaves_by_gain();
        let Some(&leaf) = queue.first() else { break };
        let node = grower.node_of_leaf[leaf];
        if grower.nodes[node].children.is_none() {
            // Looking ahead changes no split; the leaves near the front are nearly sure to be split.
            queue.truncate(if binned.size() > CACHED_BYTES { to_come.div_ceil(2) } else { 1 });
            queue.retain(|&leaf| grower.nodes[grower.node_of_leaf[leaf]].children.is_none());
            grower.add_children(&queue, leaves, to_come > 1);
        }
        let Node { split: Some(split), children: Some(children), .. } = &grower.nodes[node] else {
            unreachable!("a leaf in the queue has a split, and has just been given children")
        };
        let (from, to) = (leaf as u8, grower.node_of_leaf.len() as u8);
        binned.apply(split, from, to, leaves);
        let variable = split.variable as u32;
        moves.extend(split.moved.iter().map(|&bins| Move { from, to, variable, bins }));
        gains.push((split.variable, f64::from(split.gain) * gain_unit));
        grower.node_of_leaf[leaf] = *children;
        grower.node_of_leaf.push(children + 1);
    }

    binned.parts.iter().zip(grower.histograms).for_each(|(part, used)| part.recycle(used));

    let sums = grower.node_of_leaf.iter().map(|&node| grower.nodes[node].sums);
    let curvature = |sums: Sums| f64::from(sums.curvature()) * gradients.curvature_unit;
    let step = |sums: Sums| {
        let gradient = f64::from(sums.gradient()) * gradients.gradient_unit;
        let newton = -gradient / (curvature(sums) + limits.l2);
        (limits.learning_rate * newton.clamp(-limits.longest_step, limits.longest_step)) as f32
    };
    let weights = sums.clone().map(|sums| curvature(sums) as f32).collect();
    (Tree { output: 0, moves, values: sums.map(step).collect(), weights }, gains)
}

impl Grower<'_> {
    /// The leaves that have a split, best first.
    fn leaves_by_gain(&self) -> Vec<usize> {
        let gain = |leaf: usize| {
            self.nodes[self.node_of_leaf[leaf]].split.as_ref().map_or(0.0, |split| split.gain)
        };
        let mut queue: Vec<usize> =
            (0..self.node_of_leaf.len()).filter(|&leaf| gain(leaf) > 0.0).collect();
        queue.sort_by(|&a, &b| gain(b).total_cmp(&gain(a)));
        queue
    }

    /// Adds two nodes for each of `parents`, with their own best splits if they `may_split`.
    ///
    /// Only the smaller child's rows are summed. The other's histogram is its parent's, less that.
    fn add_children(&mut self, parents: &[usize], leaves: &[u8], may_split: bool) {
        let Self { binned, gradients, used, search, .. } = *self;
        let first = self.nodes.len();
        let (mut sets, mut families) = (Vec::new(), Vec::new());
        let mut children = Vec::with_capacity(2 * parents.len());
        for &leaf in parents {
            let node = self.node_of_leaf[leaf];
            let Some(split) = &self.nodes[node].split else { continue };
            if may_split && split.sides.iter().any(|&side| search.can_split(side)) {
                sets.push(Rows::smaller_side(binned, gradients, leaves, leaf as u8, split));
                families.push((node, children.len()));
            }
            children.extend(split.sides.map(|sums| Node { sums, split: None, children: None }));
        }

        let parts = binned.parts.iter().zip(&mut self.histograms).collect();
        let cycles = binned.cycles_per_part(sets.iter().map(|set| set.count).sum());
        let mut found = in_round(parts, cycles, |(part, histograms)| {
            histograms.resize(first + children.len(), Histogram::new());
            let mut splits = vec![None; children.len()];
            if sets.is_empty() {
                return splits;
            }
            let smaller = part.histograms(binned, gradients, used, &sets);
            for ((smaller, set), &(parent, child)) in smaller.into_iter().zip(&sets).zip(&families)
            {
                let mut larger = std::mem::take(&mut histograms[parent]);
                subtract(&mut larger, &smaller);
                let sides = if set.are_moved() { [larger, smaller] } else { [smaller, larger] };
                for (child, histogram) in (child..).zip(sides) {
                    splits[child] = search.best(part, &histogram, children[child].sums);
                    if search.can_split(children[child].sums) {
                        histograms[first + child] = histogram;
                    }
                }
            }
            splits
        });
        for (at, child) in children.iter_mut().enumerate() {
            child.split = Split::best(found.iter_mut().map(|of_part| of_part[at].take()));
        }
        for (&leaf, child) in parents.iter().zip((first..).step_by(2)) {
            self.nodes[self.node_of_leaf[leaf]].children = Some(child);
        }
        self.nodes.extend(children);
    }
}

fn subtract(from: &mut [Sums], cells: &[Sums]) {
    crate::linalg::vectorized(
        #[inline(always)]
        || from.iter_mut().zip(cells).for_each(|(from, &cell)| *from = *from - cell),
    );
}
