//! The solver's coordinates.
//!
//! Each output has its weights, then its score at the mean row in place of the intercept. The
//! columns are thus centred without touching the matrix.

use std::sync::OnceLock;

use ndarray::{Array2, aview_mut1, aview1};

use super::data_fit::Point;
use crate::data::Columns;
use crate::linalg::kernel::vector::{add_scaled, dot, sum_of};
use crate::linalg::{LinearModel, Moments, parallel};

/// A curvature is taken to be at least this, so that its inverse is finite.
pub(super) const TINY: f64 = 1e-290;

/// The largest Hessian that is ever formed.
pub(super) const LARGEST_ORDER: usize = 4096;

/// A few columns stand out if there are this many others for each, and yet they hold this share of
/// what the others do.
const OTHERS_FOR_EACH: usize = 4;
const LARGE_PART: f64 = 0.5;

/// The share of a column's usual curvature that it is taken to have at least.
const LEAST_CURVATURE: f64 = 1e-12;

#[derive(Debug)]
pub(crate) struct Space {
    pub outputs: usize,
    pub intercept: bool,
    /// Of each column's ordinary cells.
    pub moments: Moments,
    /// The mean row, or zeros without an intercept.
    pub centres: Vec<f64>,
    /// The root mean square of all of each column's cells about its centre.
    pub deviations: Vec<f64>,
    /// A few such cells can hold all of a column's curvature, which misleads samples and estimates.
    pub has_wild_cells: bool,
    /// The scale of each column in the penalty, and then 0 for the intercept.
    pub scales: Vec<f64>,
    /// The columns that can change a score by more than the intercept can. The rest keep weight 0.
    pub varying: Vec<u32>,
    /// The share of the rows that fill the emptiest of those columns.
    pub least_density: f64,
    constant: Vec<u32>,
    /// For each varying column, its mean square about its centre in the penalty's units.
    variabilities: Vec<f64>,
    /// The largest of those, in descending order.
    ranked: OnceLock<Vec<f64>>,
}

impl Space {
    pub(crate) fn new(
        Columns { moments, trimmed }: Columns,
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
        let (varying, constant): (Vec<_>, Vec<_>) = (0..columns as u32).partition(varies);
        let square =
            |column: usize, mean: f64, variance| variance + (mean - centres[column]).powi(2);
        let ordinary =
            |column: usize| square(column, moments.means[column], moments.variance(column));
        let relative = |&column: &u32| ordinary(column as usize) / scales[column as usize].powi(2);
        let variabilities = varying.iter().map(relative).collect();
        let mut deviations: Vec<_> = (0..columns).map(|column| ordinary(column).sqrt()).collect();
        for whole in &trimmed {
            let column = whole.bounds.column;
            deviations[column] = square(column, whole.mean, whole.variance).sqrt();
        }
        let least_density =
            varying.iter().map(|&column| moments.density(column as usize)).fold(1.0, f64::min);
        scales.push(0.0);
        Self {
            outputs,
            intercept,
            moments,
            centres,
            deviations,
            has_wild_cells: trimmed.iter().any(|whole| whole.is_wild),
            scales,
            varying,
            least_density,
            constant,
            variabilities,
            ranked: OnceLock::new(),
        }
    }

    pub(crate) fn columns(&self) -> usize {
        self.centres.len()
    }

    /// The columns that are not [`Self::varying`].
    pub(super) fn constant_columns(&self) -> &[u32] {
        &self.constant
    }

    /// Maps each output's coordinates, on threads if that pays.
    pub(super) fn each_output<R: Send>(
        &self,
        values: &mut [f64],
        each: impl Fn(usize, &mut [f64]) -> R + Send + Sync,
    ) -> Vec<R> {
        let lines = values.chunks_mut(self.stride()).enumerate().collect();
        parallel::map(lines, self.stride() as f64, |(output, line)| each(output, line))
    }

    /// The coordinates of one output.
    pub(crate) fn stride(&self) -> usize {
        self.columns() + 1
    }

    pub(crate) fn dimension(&self) -> usize {
        self.outputs * self.stride()
    }

    /// The square of a typical value of a column that is not zero, about its mean; 1 for the intercept.
    pub(super) fn typical_square(&self, column: usize) -> f64 {
        match column < self.columns() {
            true => self.moments.variance(column) / self.moments.density(column),
            false => 1.0,
        }
    }

    /// A floor for a column's curvature, where that of all the rows sums to 1.
    #[inline(always)]
    pub(super) fn floor(typical_square: f64) -> f64 {
        LEAST_CURVATURE * typical_square
    }

    /// The last coordinate of each output.
    pub(super) fn intercepts(&self, values: &[f64]) -> Vec<f64> {
        values[self.columns()..].iter().step_by(self.stride()).copied().collect()
    }

    /// How many columns are more variable than this.
    pub(super) fn count_more_variable_than(&self, least: f64) -> usize {
        let exceeds = |variability, _| if variability > least { 1.0 } else { 0.0 };
        sum_of(&self.variabilities, &self.variabilities, exceeds) as usize
    }

    fn ranked(&self) -> &[f64] {
        self.ranked.get_or_init(|| {
            let mut ranked = self.variabilities.clone();
            if ranked.len() > LARGEST_ORDER {
                ranked.select_nth_unstable_by(LARGEST_ORDER, |a, b| b.total_cmp(a));
                ranked.truncate(LARGEST_ORDER);
            }
            ranked.sort_unstable_by(|a, b| b.total_cmp(a));
            ranked
        })
    }

    /// The `count` most variable columns, in the order of the matrix.
    pub(super) fn most_variable(&self, count: usize) -> Vec<u32> {
        let mut places: Vec<_> = (0..self.varying.len()).collect();
        if count < places.len() {
            places.select_nth_unstable_by(count, |&a, &b| {
                self.variabilities[b].total_cmp(&self.variabilities[a])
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

    /// Whether so few columns hold a large part of all the variability, as common words or the numbers
    /// among many categories do.
    pub(super) fn few_stand_out(&self, count: usize) -> bool {
        self.varying.len() > (OTHERS_FOR_EACH + 1) * count && {
            let few: f64 = self.ranked()[..count].iter().sum();
            few > LARGE_PART
                * (sum_of(&self.variabilities, &self.variabilities, |all, _| all) - few)
        }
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
        self.each_output(gradient, |_, line| {
            add_scaled(line, -line[self.columns()], &self.centres)
        });
        self.pin(gradient);
    }

    fn pin(&self, values: &mut [f64]) {
        for line in values.chunks_mut(self.stride()) {
            self.constant.iter().for_each(|&column| line[column as usize] = 0.0);
            if !self.intercept {
                line[self.columns()] = 0.0;
            }
        }
    }

    /// Subtracts the mean over the outputs from the coordinates `from..` of each.
    pub(crate) fn remove_common_shift(&self, values: &mut [f64], from: usize) {
        let mut total = vec![0.0; self.stride() - from];
        for line in values.chunks(self.stride()) {
            add_scaled(&mut total, 1.0, &line[from..]);
        }
        let share = -1.0 / self.outputs as f64;
        self.each_output(values, |_, line| add_scaled(&mut line[from..], share, &total));
    }
}
