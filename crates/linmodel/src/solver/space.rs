//! The solver's coordinates.
//!
//! Each output has its weights, then its score at the mean row in place of the intercept. The
//! columns are thus centred without touching the matrix.

use std::sync::OnceLock;

use ndarray::{Array2, aview_mut1, aview1};

use super::data_fit::Point;
use crate::linalg::kernel::vector::{add_scaled, dot, sum_of};
use crate::linalg::{LinearModel, Moments};

#[derive(Debug)]
pub(crate) struct Space {
    pub outputs: usize,
    pub intercept: bool,
    pub moments: Moments,
    /// The mean row, or zeros without an intercept.
    pub centres: Vec<f64>,
    /// The scale of each column in the penalty, and then 0 for the intercept.
    pub scales: Vec<f64>,
    /// The columns that can change a score by more than the intercept can. The rest keep weight 0.
    pub varying: Vec<u32>,
    /// The share of the rows that fill the emptiest of those columns.
    pub least_density: f64,
    /// The coordinates of one output that stay 0.
    pinned: Vec<u32>,
    /// For each varying column, its mean square about its centre in the penalty's units.
    stiffness: Vec<f64>,
    /// The same in descending order.
    ranked: OnceLock<Vec<f64>>,
}

impl Space {
    pub(crate) fn new(
        moments: Moments,
        mut scales: Vec<f64>,
        outputs: usize,
        intercept: bool,
    ) -> Self {
        let columns = moments.means.len();
        let centres = if intercept { moments.means.clone() } else { vec![0.0; columns] };
        let varies = |&column: &u32| {
            let column = column as usize;
            moments.scatters[column] > 0.0 || moments.means[column] != centres[column]
        };
        let (varying, mut pinned): (Vec<_>, Vec<_>) = (0..columns as u32).partition(varies);
        pinned.extend((!intercept).then_some(columns as u32));
        let stiffness = |&column: &u32| {
            let column = column as usize;
            let offset = moments.means[column] - centres[column];
            (moments.variance(column) + offset * offset) / (scales[column] * scales[column])
        };
        let stiffness = varying.iter().map(stiffness).collect();
        let least_density =
            varying.iter().map(|&column| moments.density(column as usize)).fold(1.0, f64::min);
        scales.push(0.0);
        Self {
            outputs,
            intercept,
            moments,
            centres,
            scales,
            varying,
            least_density,
            pinned,
            stiffness,
            ranked: OnceLock::new(),
        }
    }

    pub(crate) fn columns(&self) -> usize {
        self.centres.len()
    }

    /// The coordinates of one output.
    pub(crate) fn stride(&self) -> usize {
        self.columns() + 1
    }

    pub(crate) fn dimension(&self) -> usize {
        self.outputs * self.stride()
    }

    /// How many columns are stiffer than this.
    pub(super) fn count_stiffer_than(&self, least: f64) -> usize {
        let stiffer = |stiffness, _| if stiffness > least { 1.0 } else { 0.0 };
        sum_of(&self.stiffness, &self.stiffness, stiffer) as usize
    }

    fn ranked(&self) -> &[f64] {
        self.ranked.get_or_init(|| {
            let mut ranked = self.stiffness.clone();
            ranked.sort_unstable_by(|a, b| b.total_cmp(a));
            ranked
        })
    }

    /// The `count` stiffest columns, in the order of the matrix.
    pub(super) fn stiffest(&self, count: usize) -> Vec<u32> {
        let mut places: Vec<_> = (0..self.varying.len()).collect();
        if count < places.len() {
            places.select_nth_unstable_by(count, |&a, &b| {
                self.stiffness[b].total_cmp(&self.stiffness[a])
            });
            places.truncate(count);
            places.sort_unstable();
        }
        places.into_iter().map(|place| self.varying[place]).collect()
    }

    /// The columns that have a weight in some output.
    pub(super) fn support(&self, values: &[f64]) -> Vec<u32> {
        let has_weight = |&column: &u32| {
            values[column as usize..].iter().step_by(self.stride()).any(|&value| value != 0.0)
        };
        self.varying.iter().copied().filter(has_weight).collect()
    }

    /// Whether so few columns hold a large part of all the stiffness, as common words or the numbers
    /// among many categories do.
    pub(super) fn stiffest_stand_out(&self, count: usize) -> bool {
        let (few, rest) = self.ranked().split_at(count.min(self.varying.len()));
        rest.len() > 4 * count && few.iter().sum::<f64>() > 0.5 * rest.iter().sum::<f64>()
    }

    pub(crate) fn point<'a>(&self, model: usize, values: &'a [f64]) -> Point<'a> {
        let intercept = |line: &[f64]| line[self.columns()] - dot(&self.centres, line);
        Point { model, values, intercepts: values.chunks(self.stride()).map(intercept).collect() }
    }

    /// Each output's weights, then its intercept as it is.
    pub(crate) fn flatten(&self, model: &LinearModel) -> Vec<f64> {
        let mut values = vec![0.0; self.dimension()];
        let outputs = model.weights.rows().into_iter().zip(&model.intercepts);
        for (line, (weights, &intercept)) in values.chunks_mut(self.stride()).zip(outputs) {
            aview_mut1(&mut line[..self.columns()]).assign(&weights);
            line[self.columns()] = intercept;
        }
        values
    }

    /// The inverse of [`Self::flatten`].
    pub(crate) fn unflatten(&self, values: &[f64]) -> LinearModel {
        let mut weights = Array2::zeros((self.outputs, self.columns()));
        for (mut weights, line) in weights.rows_mut().into_iter().zip(values.chunks(self.stride()))
        {
            weights.assign(&aview1(&line[..self.columns()]));
        }
        let intercepts = values.chunks(self.stride()).map(|line| line[self.columns()]).collect();
        LinearModel { weights, intercepts }
    }

    pub(crate) fn model(&self, values: &[f64]) -> LinearModel {
        LinearModel {
            intercepts: self.point(0, values).intercepts.into(),
            ..self.unflatten(values)
        }
    }

    /// The coordinates of a model of the right shape.
    pub(crate) fn coordinates(&self, model: &LinearModel) -> Vec<f64> {
        let mut values = self.flatten(model);
        for line in values.chunks_mut(self.stride()) {
            line[self.columns()] += dot(&self.centres, line);
        }
        self.pin(&mut values);
        values
    }

    /// Turns a gradient in the weights and intercepts into one in these coordinates.
    pub(crate) fn centre_gradient(&self, gradient: &mut [f64]) {
        for line in gradient.chunks_mut(self.stride()) {
            let intercept = line[self.columns()];
            add_scaled(line, -intercept, &self.centres);
        }
        self.pin(gradient);
    }

    fn pin(&self, values: &mut [f64]) {
        for line in values.chunks_mut(self.stride()) {
            self.pinned.iter().for_each(|&index| line[index as usize] = 0.0);
        }
    }

    /// Subtracts the mean over the outputs from the coordinates `from..` of each.
    pub(crate) fn remove_common_shift(&self, values: &mut [f64], from: usize) {
        let mut total = vec![0.0; self.stride() - from];
        for line in values.chunks(self.stride()) {
            add_scaled(&mut total, 1.0, &line[from..]);
        }
        for line in values.chunks_mut(self.stride()) {
            add_scaled(&mut line[from..], -1.0 / self.outputs as f64, &total);
        }
    }
}
