//! The negative log-likelihood of the labels under a flip model, with its gradient and Hessian.
//!
//! The parameters are `ln scale`, the offsets and the rates. With `t` and `r` a row's beliefs before and after
//! seeing its label, `z` the scaled scores and `e` the derivative of the log-likelihood by the rates, the Hessian
//! is `v vᵀ - u uᵀ` plus a few entries for each class, where `v = (r·z, r, e)` and `u = (t·z, t)`. The outer
//! products are summed as matrix products.

use faer::{MatMut, MatRef};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::block::{Block, Statistic};
use super::model::{Flips, NoiseModel};
use crate::data::additive;
use crate::error::{Result, expect_count};
use crate::linalg::ByClass;
use crate::linalg::kernel::vector::{
    add_product, add_scaled, dot, ln_1p_each, map, sum_of, update,
};
use crate::linalg::pass::gram::add_outer_products;

/// With more classes, any two are so loosely tied that the Hessian leaves out what lies between them.
const MOST_COUPLED: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Derivatives {
    pub(super) value: f64,
    pub(super) gradient: Array1<f64>,
    /// Only one triangle is summed.
    pub(super) hessian: Array2<f64>,
    /// `[label, class]`: the expected weight of rows with that label and true class. Zero without flips.
    pub(super) pairs: Array2<f64>,
}
additive!(Derivatives: value, gradient, hessian, pairs);

fn parameters(model: &NoiseModel) -> usize {
    1 + model.classes() + model.flips.rates(model.classes())
}

/// The places in the lower triangle that tie a parameter to itself or to the scale, or a class's offset to its rate.
fn uncoupled_entries(model: &NoiseModel) -> impl Iterator<Item = (usize, usize)> {
    let classes = model.classes();
    let own_rate = move |class| Some((1 + classes + model.flips.rate_of(class)?, 1 + class));
    let others = (1..parameters(model)).flat_map(|index| [(index, 0), (index, index)]);
    others.chain([(0, 0)]).chain((0..classes).filter_map(own_rate))
}

impl Statistic for NoiseModel {
    type Sum = Derivatives;

    fn zero(&self, classes: usize) -> Result<Derivatives> {
        expect_count("classes", self.classes(), classes)?;
        let size = parameters(self);
        Ok(Derivatives {
            value: 0.0,
            gradient: Array1::zeros(size),
            hessian: Array2::zeros((size, size)),
            pairs: Array2::zeros((classes, classes)),
        })
    }

    fn size(&self, classes: usize) -> usize {
        parameters(self).pow(2) + classes.pow(2)
    }

    fn add(
        &self,
        block: &Block,
        Derivatives { value, gradient, hessian, pairs }: &mut Derivatives,
    ) {
        let (classes, size, weights) = (self.classes(), parameters(self), &block.weights[..]);
        let hessian = hessian.as_slice_mut().unwrap_or_default();
        let mut hessian = MatMut::from_column_major_slice_mut(hessian, size, size);
        let beliefs = self.believe(block);

        let mut per_likelihood = beliefs.likelihood;
        map(&mut per_likelihood, f64::recip);
        let mut losses: Vec<f64> = per_likelihood.iter().map(|inverse| inverse - 1.0).collect();
        ln_1p_each(&mut losses);
        *value += dot(weights, &losses);

        let rows = weights.len();
        let mut roots = weights.to_vec();
        map(&mut roots, f64::sqrt);
        let (mut after, mut before) =
            (ByClass::zeros(size, rows), ByClass::zeros(1 + classes, rows));
        let mut terms = vec![0.0; rows];
        for class in 0..classes {
            let (z, offset) = (beliefs.scaled.line(class), 1 + class);
            let (prior, posterior) = (beliefs.prior.line(class), beliefs.posterior.line(class));
            for (factors, chances) in [(&mut after, posterior), (&mut before, prior)] {
                update(&mut terms, chances, &roots, |_, chance, root| chance * root);
                add_product(factors.line_mut(0), 1.0, &terms, z);
                factors.line_mut(offset).copy_from_slice(&terms);
            }
            update(&mut terms, prior, posterior, |_, prior, posterior| prior - posterior);
            update(&mut terms, weights, weights, |change, weight, _| change * weight);
            let (slope, by_scale) = (sum_of(&terms, z, |slope, _| slope), dot(&terms, z));
            gradient[0] += by_scale;
            gradient[offset] += slope;
            hessian[(0, 0)] += by_scale + sum_of(&terms, z, |slope, z| slope * z * z);
            hessian[(offset, 0)] += by_scale;
            hessian[(offset, offset)] += slope;

            if let Some(rate) = self.flips.rate_of(class).map(|rate| 1 + classes + rate) {
                update(&mut terms, prior, beliefs.changes.line(class), |_, t, change| t * change);
                update(&mut terms, &per_likelihood, &roots, |e, inverse, root| e * inverse * root);
                add_scaled(after.line_mut(rate), 1.0, &terms);
                update(&mut terms, &roots, &roots, |e, root, _| -e * root);
                let slope = sum_of(&terms, z, |slope, _| slope);
                gradient[rate] += slope;
                hessian[(rate, offset)] += slope;
                hessian[(rate, 0)] += dot(&terms, z);
            }
            if self.flips != Flips::None {
                for ((label, weight), chance) in block.labels.iter().zip(weights).zip(posterior) {
                    pairs[[*label, class]] += weight * chance;
                }
            }
        }
        for (factors, sign) in [(after, 1.0), (before, -1.0)] {
            let order = factors.classes();
            if classes > MOST_COUPLED {
                for (i, j) in uncoupled_entries(self).filter(|&(i, _)| i < order) {
                    hessian[(i, j)] += sign * dot(factors.line(i), factors.line(j));
                }
                continue;
            }
            let vectors = MatRef::from_row_major_slice(factors.values(), order, rows);
            add_outer_products(hessian.as_mut().submatrix_mut(0, 0, order, order), sign, vectors);
        }
    }
}

impl Derivatives {
    /// The sums multiplied by `factor`, with the whole Hessian.
    pub(super) fn completed(self, factor: f64) -> Self {
        let Self { value, gradient, hessian, pairs } = self;
        let symmetric = |(i, j): (usize, usize)| factor * hessian[[i.min(j), i.max(j)]];
        Self {
            value: factor * value,
            gradient: gradient * factor,
            hessian: Array2::from_shape_fn(hessian.dim(), symmetric),
            pairs: pairs * factor,
        }
    }
}
