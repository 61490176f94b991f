//! The negative log-likelihood of the labels under a flip model, with its gradient and Hessian.
//!
//! The parameters are `ln scale`, the offsets and, if the model has flips, the rates. With `t` and `r` a row's
//! beliefs before and after seeing its label, `z` the scaled scores and `e` the derivative of the log-likelihood
//! by the rates, the Hessian is `v vᵀ - u uᵀ` plus a few entries for each class, where `v = (r·z, r, e)` and
//! `u = (t·z, t)`. The outer products are summed as matrix products.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, s};

use super::flip_model::{FlipModel, RowBelief};
use super::sums::Row;

pub(super) struct Derivatives {
    pub(super) value: f64,
    pub(super) gradient: Array1<f64>,
    pub(super) hessian: Array2<f64>,
    /// `[label, class]`: the expected weight of rows with that label and true class.
    pub(super) pairs: Array2<f64>,
}

fn parameters(model: &FlipModel) -> usize {
    1 + model.classes() * if model.has_flips() { 2 } else { 1 }
}

impl Derivatives {
    pub(super) fn of_rows<'a>(model: &FlipModel, rows: impl Iterator<Item = Row<'a>>) -> Self {
        let (classes, size, flips) = (model.classes(), parameters(model), model.has_flips());
        let mut belief = RowBelief::new(classes);
        let (mut value, mut scale_slope, mut scale_curvature) = (0.0, 0.0, 0.0);
        // For each class: the slopes by its offset and its rate, and each of those times its scaled score.
        let mut by_class = vec![[0.0; 4]; classes];
        let mut pairs = Array2::zeros((classes, classes));
        let capacity = rows.size_hint().1.unwrap_or(0);
        let (mut after, mut before) =
            (Vec::with_capacity(capacity * size), Vec::with_capacity(capacity * (1 + classes)));
        for Row { scores, label, weight, .. } in rows {
            model.believe(scores, label, &mut belief);
            let RowBelief { scaled, prior, posterior, likelihood } = &belief;
            let root = weight.sqrt();
            value -= weight * likelihood.ln();
            for (chances, factors) in [(posterior, &mut after), (prior, &mut before)] {
                factors.push(
                    root * chances.iter().zip(scaled).map(|(chance, z)| chance * z).sum::<f64>(),
                );
                factors.extend(chances.iter().map(|chance| root * chance));
            }
            let per_likelihood = likelihood.recip();
            for (class, sums) in by_class.iter_mut().enumerate() {
                let (slope, z) = (weight * (prior[class] - posterior[class]), scaled[class]);
                sums[0] += slope;
                sums[1] += slope * z;
                scale_slope += slope * z;
                scale_curvature += slope * z * z;
                if flips {
                    let change =
                        if class == label { -1.0 } else { model.destinations[[label, class]] };
                    let e = prior[class] * change * per_likelihood;
                    after.push(root * e);
                    sums[2] -= weight * e;
                    sums[3] -= weight * e * z;
                    pairs[[label, class]] += weight * posterior[class];
                }
            }
        }

        let (mut gradient, mut hessian) = (Array1::zeros(size), Array2::zeros((size, size)));
        for (factors, width, sign) in [(after, size, 1.0), (before, 1 + classes, -1.0)] {
            let factors =
                Array2::from_shape_vec((factors.len() / width, width), factors).unwrap_or_default();
            general_mat_mul(
                sign,
                &factors.t(),
                &factors,
                1.0,
                &mut hessian.slice_mut(s![..width, ..width]),
            );
        }
        gradient[0] = scale_slope;
        hessian[[0, 0]] += scale_slope + scale_curvature;
        let mut add = |i: usize, j: usize, entry: f64| {
            hessian[[i, j]] += entry;
            hessian[[j, i]] = hessian[[i, j]];
        };
        for (class, [offset_slope, offset_by_scale, rate_slope, rate_by_scale]) in
            by_class.into_iter().enumerate()
        {
            let (offset, rate) = (1 + class, 1 + classes + class);
            gradient[offset] = offset_slope;
            add(offset, offset, offset_slope);
            add(0, offset, offset_by_scale);
            if flips {
                gradient[rate] = rate_slope;
                add(offset, rate, rate_slope);
                add(0, rate, rate_by_scale);
            }
        }
        Self { value, gradient, hessian, pairs }
    }

    pub(super) fn length(model: &FlipModel) -> usize {
        let size = parameters(model);
        1 + size + size * size + model.classes().pow(2)
    }

    pub(super) fn into_sums(self) -> Vec<f64> {
        [self.value]
            .into_iter()
            .chain(self.gradient)
            .chain(self.hessian)
            .chain(self.pairs)
            .collect()
    }

    /// The inverse of `into_sums`, with every sum multiplied by `factor`.
    pub(super) fn from_sums(model: &FlipModel, sums: &[f64], factor: f64) -> Self {
        let (classes, size) = (model.classes(), parameters(model));
        let square = |start: usize, side: usize| {
            Array2::from_shape_fn((side, side), |(i, j)| factor * sums[start + i * side + j])
        };
        Self {
            value: factor * sums[0],
            gradient: factor * &ArrayView1::from(&sums[1..=size]),
            hessian: square(1 + size, size),
            pairs: square(1 + size + size * size, classes),
        }
    }
}
