//! The negative log-likelihood of the labels under a noise model, with its gradient and Hessian.
//!
//! The parameters are the rates, `ln scale` and the offsets. With `t` and `r` a row's class probabilities before and
//! after seeing its label, `z` the scaled scores and `e` the derivative of the log-likelihood by the rates, the Hessian
//! is `v vᵀ - u uᵀ` plus a few entries for each class, where `v = (e, r·z, r)` and `u = (0, t·z, t)`. The outer
//! products are summed as matrix products.

use faer::MatRef;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::block::{Block, Statistic};
use super::hessian::Hessian;
use super::model::{MOST_PAIRED, NoiseModel};
use crate::data::additive;
use crate::error::{Result, expect_count};
use crate::linalg::ByClass;
use crate::linalg::kernel::vector::{
    add_product, add_scaled, dot, ln_1p_each, map, sum_of, update,
};
use crate::linalg::pass::gram::add_outer_products;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Derivatives {
    pub(super) value: f64,
    pub(super) gradient: Array1<f64>,
    pub(super) hessian: Hessian,
    /// `Σ t` and `Σ t²` for each class.
    pub(super) chances: Array1<f64>,
    squared_chances: Array1<f64>,
    /// `[label, class]`: the expected weight of rows with that label and true class, if the model has destinations.
    pub(super) pairs: Array2<f64>,
}
additive!(Derivatives: value, gradient, hessian, chances, squared_chances, pairs);

/// Where the parameters lie.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The place of the scale. The rates come before it.
    pub(super) scale: usize,
    /// The place of the first offset.
    pub(super) offsets: usize,
    parameters: usize,
    /// The columns of the Hessian that are kept whole.
    head: usize,
}

impl Layout {
    pub(super) fn of(model: &NoiseModel) -> Self {
        let classes = model.classes();
        let scale = model.flips.rates(classes);
        let (offsets, parameters) = (scale + 1, scale + 1 + classes);
        let head = if classes > MOST_PAIRED { offsets } else { parameters };
        Self { scale, offsets, parameters, head }
    }
}

impl Statistic for NoiseModel {
    type Sum = Derivatives;

    fn zero(&self, classes: usize) -> Result<Derivatives> {
        expect_count("classes", self.classes(), classes)?;
        let Layout { parameters, head, .. } = Layout::of(self);
        Ok(Derivatives {
            value: 0.0,
            gradient: Array1::zeros(parameters),
            hessian: Hessian::zeros(parameters, head),
            chances: Array1::zeros(classes),
            squared_chances: Array1::zeros(classes),
            pairs: Array2::zeros(self.destinations.as_ref().map_or((0, 0), Array2::dim)),
        })
    }

    fn size(&self, _classes: usize) -> usize {
        let Layout { parameters, head, .. } = Layout::of(self);
        parameters * head
    }

    fn add(&self, block: &Block, sums: &mut Derivatives) {
        let (layout, classes, weights) = (Layout::of(self), self.classes(), &block.weights[..]);
        let scale = layout.scale;
        let beliefs = self.believe(block);

        let mut per_likelihood = beliefs.likelihood;
        map(&mut per_likelihood, f64::recip);
        let mut losses: Vec<f64> = per_likelihood.iter().map(|inverse| inverse - 1.0).collect();
        ln_1p_each(&mut losses);
        sums.value += dot(weights, &losses);

        let rows = weights.len();
        let mut roots = weights.to_vec();
        map(&mut roots, f64::sqrt);
        let (mut after, mut before) =
            (ByClass::zeros(layout.parameters, rows), ByClass::zeros(1 + classes, rows));
        let mut terms = vec![0.0; rows];
        for class in 0..classes {
            let (z, offset) = (beliefs.scaled.line(class), layout.offsets + class);
            let (prior, posterior) = (beliefs.prior.line(class), beliefs.posterior.line(class));
            for (vectors, first, chances) in
                [(&mut after, scale, posterior), (&mut before, 0, prior)]
            {
                update(&mut terms, chances, &roots, |_, chance, root| chance * root);
                add_product(vectors.line_mut(first), 1.0, &terms, z);
                vectors.line_mut(first + 1 + class).copy_from_slice(&terms);
            }
            sums.chances[class] += dot(&terms, &roots);
            sums.squared_chances[class] += dot(&terms, &terms);

            update(&mut terms, prior, posterior, |_, prior, posterior| prior - posterior);
            update(&mut terms, weights, weights, |change, weight, _| change * weight);
            let (slope, by_scale) = (sum_of(&terms, z, |slope, _| slope), dot(&terms, z));
            sums.gradient[scale] += by_scale;
            sums.gradient[offset] += slope;
            *sums.hessian.at(scale, scale) +=
                by_scale + sum_of(&terms, z, |slope, z| slope * z * z);
            *sums.hessian.at(offset, scale) += by_scale;
            *sums.hessian.at(offset, offset) += slope;

            if let Some(rate) = self.flips.rate_of(class) {
                update(&mut terms, prior, beliefs.changes.line(class), |_, t, change| t * change);
                update(&mut terms, &per_likelihood, &roots, |e, inverse, root| e * inverse * root);
                add_scaled(after.line_mut(rate), 1.0, &terms);
                update(&mut terms, &roots, &roots, |e, root, _| -e * root);
                let slope = sum_of(&terms, z, |slope, _| slope);
                sums.gradient[rate] += slope;
                *sums.hessian.at(offset, rate) += slope;
                *sums.hessian.at(scale, rate) += dot(&terms, z);
            }
            if self.destinations.is_some() {
                for ((label, weight), chance) in block.labels.iter().zip(weights).zip(posterior) {
                    sums.pairs[[*label, class]] += weight * chance;
                }
            }
        }
        sums.add_outer_products(0, 1.0, &after);
        sums.add_outer_products(scale, -1.0, &before);
    }
}

impl Derivatives {
    /// Adds `sign · v vᵀ` to the Hessian for each row's `v`, whose lines are the parameters from `first` on.
    fn add_outer_products(&mut self, first: usize, sign: f64, vectors: &ByClass) {
        let (order, head) = (vectors.classes(), self.hessian.head.nrows());
        if self.hessian.tail.is_empty() {
            let vectors = MatRef::from_row_major_slice(vectors.values(), order, vectors.rows());
            let corner = self.hessian.head_mut().submatrix_mut(first, first, order, order);
            return add_outer_products(corner, sign, vectors);
        }
        for (row, line) in (first..).zip(vectors.lines()) {
            for column in (first..head.min(row)).chain([row]) {
                *self.hessian.at(row, column) += sign * dot(line, vectors.line(column - first));
            }
        }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        let Self { value, gradient, hessian, chances, squared_chances, pairs } = self;
        Self {
            value: value * factor,
            gradient: gradient * factor,
            hessian: Hessian { head: hessian.head * factor, tail: hessian.tail * factor },
            chances: chances * factor,
            squared_chances: squared_chances * factor,
            pairs: pairs * factor,
        }
    }

    /// The mean chance that the scores give a row of each true class of being another.
    pub(super) fn overlaps(&self) -> Vec<f64> {
        let overlap = |(sum, squares): (&f64, &f64)| 1.0 - squares / sum.max(f64::MIN_POSITIVE);
        self.chances.iter().zip(&self.squared_chances).map(overlap).collect()
    }
}
