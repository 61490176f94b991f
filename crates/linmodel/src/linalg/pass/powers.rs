//! The first two moments of every column, under several weightings of the rows at once.

use super::block::{Block, Coefficients};
use super::moments::{MomentSums, Powers};
use crate::linalg::features::Features;
use crate::linalg::kernel::vector::{add_scaled, update};
use crate::linalg::kernel::{Panel, Real, sparse};
use crate::linalg::parallel;

pub(crate) enum PowerSums<'a, T> {
    Dense(Vec<MomentSums<'a, T>>),
    /// The totals, and the sums of the values and of their squares as they are stored.
    Sparse(Vec<f64>, [Coefficients<T>; 2]),
}

impl<'a, T: Real> PowerSums<'a, T> {
    /// `centres` has one line.
    pub(crate) fn new(x: &Features<'_>, centres: &'a Panel<T>, weightings: usize) -> Self {
        match x.is_sparse() {
            true => Self::Sparse(
                vec![0.0; weightings],
                [(); 2].map(|()| Coefficients::zeros(x, weightings)),
            ),
            false => Self::Dense((0..weightings).map(|_| MomentSums::new(x, centres)).collect()),
        }
    }

    /// Adds a block, with a line of `weights` for each weighting.
    pub(crate) fn add(&mut self, block: &Block<'_, T>, weights: &Panel<T>) {
        match (self, block) {
            (Self::Sparse(totals, sums), Block::Sparse(csr, rows)) => {
                for (line, total) in totals.iter_mut().enumerate() {
                    *total += weights.line(line).iter().map(|weight| weight.wide()).sum::<f64>();
                }
                let weights = weights.lines().first(totals.len());
                sparse::scatter(csr, rows.clone(), weights, &mut sums[0].panel);
                sparse::scatter_squares(csr, rows.clone(), weights, &mut sums[1].panel);
            }
            (Self::Dense(sums), _) => {
                sums.iter_mut()
                    .enumerate()
                    .for_each(|(line, sums)| sums.add(block, weights.line(line)));
            }
            _ => unreachable!("the sums were laid out for this matrix"),
        }
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        match (self, other) {
            (Self::Dense(left), Self::Dense(right)) => Self::Dense(
                left.into_iter().zip(right).map(|(left, right)| left.merged(right)).collect(),
            ),
            (Self::Sparse(mut totals, [firsts, seconds]), Self::Sparse(more, [a, b])) => {
                add_scaled(&mut totals, 1.0, &more);
                Self::Sparse(totals, [firsts.merged(a), seconds.merged(b)])
            }
            _ => unreachable!("the sums were laid out for one matrix"),
        }
    }

    pub(crate) fn finish(self, centres: &[f64]) -> Vec<Powers> {
        match self {
            Self::Dense(sums) => {
                sums.into_iter().map(|sums| sums.finish().about(centres)).collect()
            }
            Self::Sparse(totals, sums) => {
                let centre = |(line, total): (usize, f64)| {
                    let [mut firsts, mut seconds] = [(); 2].map(|()| vec![0.0; centres.len()]);
                    sums[0].read(line, &mut firsts);
                    sums[1].read(line, &mut seconds);
                    update(&mut seconds, &firsts, centres, move |second, first, centre| {
                        (second + centre * (total * centre - 2.0 * first)).max(0.0)
                    });
                    add_scaled(&mut firsts, -total, centres);
                    Powers { total, firsts, seconds }
                };
                let lines = totals.into_iter().enumerate().collect();
                parallel::map(lines, 4.0 * centres.len() as f64, centre)
            }
        }
    }
}
