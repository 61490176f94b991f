//! Coordinate descent on the dual of one two-class SVM.
//!
//! The weights are `inverse_penalties · Σ aᵢ yᵢ (xᵢ - centres)`, with one multiplier `aᵢ` for each row.
//! A free intercept adds the constraint `Σ aᵢ yᵢ = 0`, which an augmented Lagrangian enforces; in return it
//! lets the columns be centred, which halves the work on pixels and counts. Descent runs on the
//! rows near the margin, and a threaded pass over all rows then measures the duality gap.

use ndarray::{Array2, Axis, aview1};
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::rows::Rows;
use crate::error::Result;
use crate::linalg::kernel::Panel;
use crate::linalg::kernel::vector::dot;
use crate::linalg::{Features, Selection};

/// The augmentation, as a share of a row's mean squared length.
const AUGMENTATION: f64 = 0.003;
/// Each stage of descent cuts the worst violation of optimality to this share.
const STAGE_PROGRESS: f64 = 0.1;
/// A row at a bound is set aside once its gradient points outwards by this share of the worst violation.
const SHRINKING: f64 = 0.3;
/// A stage visits at most this many times as many rows as there are.
const STAGE_PASSES: usize = 10;
/// The first stage makes a few passes over one row in so many. That shows where the margin lies, and
/// spares most rows of an easy problem a visit.
const FIRST_STAGE_ONE_IN: usize = 8;
const FIRST_STAGE_PASSES: usize = 2;
/// Rows that must be copied to be read in any order are taken one in so many, which bounds the memory.
const COPIED_ONE_IN: usize = 2;
const FEWEST_ROWS_IN_A_STAGE: usize = 512;
const PREFETCH_ROWS: usize = 4;

/// What the problems of all classes share.
pub(super) struct Geometry<'a> {
    x: Features<'a>,
    /// The inverse of each column's factor in the penalty.
    inverse_penalties: Panel<f64>,
    /// `inverse_penalties · centres`.
    pulled_centres: Vec<f64>,
    centres: Vec<f64>,
    centre_length: f64,
    /// Zero without an intercept.
    augmentation: f64,
}

impl<'a> Geometry<'a> {
    /// `centres` are the means and variances of the columns, if there is an intercept.
    pub fn new(
        x: Features<'a>,
        inverse_penalties: Vec<f64>,
        centres: Option<(&[f64], &[f64])>,
    ) -> Self {
        let zeros = vec![0.0; x.columns()];
        let (centres, variances) = centres.unwrap_or((&zeros, &zeros));
        let mut aligned = Panel::zeros(1, x.columns());
        aligned.line_mut(0)[..x.columns()].copy_from_slice(&inverse_penalties);
        let pulled_centres: Vec<f64> =
            inverse_penalties.iter().zip(centres).map(|(a, b)| a * b).collect();
        Self {
            centre_length: dot(centres, &pulled_centres),
            augmentation: AUGMENTATION * dot(&inverse_penalties, variances),
            centres: centres.to_vec(),
            x,
            inverse_penalties: aligned,
            pulled_centres,
        }
    }
}

/// One row's part of the dual.
#[derive(Clone, Copy)]
struct Variable {
    sign: f64,
    /// C times the row's weight.
    cost: f64,
    multiplier: f64,
    /// The dual's second derivative; NaN until the row first moves.
    curvature: f64,
    /// The row's product with the pulled centres; NaN until it is first visited.
    along_centres: f64,
    /// The dual's derivative at the last full pass.
    gradient: f64,
}

/// The model of the current multipliers, and how far from the optimum it can be.
pub(super) struct Certificate {
    pub weights: Vec<f64>,
    pub intercept: f64,
    /// `|w|² / 2 + Σ cost · loss`.
    pub objective: f64,
    pub gap: f64,
}

pub(super) struct Dual<'a> {
    geometry: &'a Geometry<'a>,
    squared: bool,
    variables: Vec<Variable>,
    /// `inverse_penalties · Σ aᵢ yᵢ xᵢ`: the weights before centring.
    sums: Panel<f64>,
    /// `sums · centres`.
    sums_along_centres: f64,
    /// `Σ aᵢ yᵢ`.
    imbalance: f64,
    /// The intercept on centred columns, which is the constraint's multiplier.
    intercept: f64,
    random: ChaCha8Rng,
    /// Rows visited so far.
    pub visits: usize,
}

impl<'a> Dual<'a> {
    /// `rows` gives each row's sign and cost.
    pub fn new(
        geometry: &'a Geometry<'a>,
        squared: bool,
        rows: impl Iterator<Item = (f64, f64)>,
    ) -> Self {
        let variable = |(sign, cost)| Variable {
            sign,
            cost,
            multiplier: 0.0,
            curvature: f64::NAN,
            along_centres: f64::NAN,
            gradient: -1.0,
        };
        Self {
            geometry,
            squared,
            variables: rows.map(variable).collect(),
            sums: Panel::zeros(1, geometry.x.columns()),
            sums_along_centres: 0.0,
            imbalance: 0.0,
            intercept: 0.0,
            random: ChaCha8Rng::seed_from_u64(0),
            visits: 0,
        }
    }

    /// The upper bound of a multiplier, and the ridge that the loss adds to the dual.
    fn bound_and_ridge(&self, variable: &Variable) -> (f64, f64) {
        if self.squared { (f64::INFINITY, 0.5 / variable.cost) } else { (variable.cost, 0.0) }
    }

    /// The gradient, or 0 if it only presses the multiplier against a bound.
    fn violation(&self, variable: &Variable, gradient: f64) -> f64 {
        let room = if gradient > 0.0 {
            variable.multiplier
        } else {
            self.bound_and_ridge(variable).0 - variable.multiplier
        };
        if room > 0.0 { gradient.abs() } else { 0.0 }
    }

    /// Descends on the rows that the last pass found to matter.
    pub fn stage(&mut self) -> Result<()> {
        let x = self.geometry.x;
        let violation =
            |row: usize| self.violation(&self.variables[row], self.variables[row].gradient);
        let mut chosen: Vec<usize> =
            (0..x.rows()).filter(|&row| self.variables[row].cost > 0.0).collect();
        let worst = chosen.iter().map(|&row| violation(row)).fold(0.0, f64::max);
        let goal = STAGE_PROGRESS * worst;
        chosen.retain(|&row| violation(row) > 0.0 || self.variables[row].gradient.abs() < goal);
        chosen.shuffle(&mut self.random);
        let first = self.visits == 0;
        let one_in = match Rows::new(x) {
            _ if first => FIRST_STAGE_ONE_IN,
            None => COPIED_ONE_IN,
            Some(_) => 1,
        };
        chosen.truncate((x.rows() / one_in).max(FEWEST_ROWS_IN_A_STAGE));
        let budget =
            if first { FIRST_STAGE_PASSES * chosen.len() } else { STAGE_PASSES * x.rows() };

        if let Some(rows) = Rows::new(x) {
            self.descend(rows, chosen.into_iter().map(|row| (row, row)).collect(), worst, budget);
        } else {
            chosen.sort_unstable();
            let copy = Selection::new(&x, &chosen);
            if let Some(rows) = Rows::new(copy.features()?) {
                self.descend(rows, chosen.into_iter().enumerate().collect(), worst, budget);
            }
        }
        Ok(())
    }

    /// `active` pairs a row of `rows` with the number of its variable. `budget` counts visits.
    fn descend(
        &mut self,
        rows: Rows,
        mut active: Vec<(usize, usize)>,
        mut worst: f64,
        budget: usize,
    ) {
        let (goal, last_visit) = (STAGE_PROGRESS * worst, self.visits + budget);
        while worst > goal && !active.is_empty() && self.visits < last_visit {
            active.shuffle(&mut self.random);
            self.visits += active.len();
            let clearly_outside = SHRINKING * std::mem::take(&mut worst);
            let mut kept = 0;
            for position in 0..active.len() {
                if let Some(&(row, variable)) = active.get(position + PREFETCH_ROWS) {
                    rows.prefetch(row);
                    super::rows::prefetch(&self.variables[variable..=variable]);
                }
                let (row, variable) = active[position];
                let (gradient, violation) = self.update(rows, row, variable);
                worst = worst.max(violation);
                active[kept] = active[position];
                kept += usize::from(violation > 0.0 || gradient.abs() <= clearly_outside);
            }
            active.truncate(kept);
            let step = self.geometry.augmentation * self.imbalance;
            self.intercept += step;
            worst = worst.max(step.abs());
        }
    }

    /// Minimises over one multiplier. Returns its gradient and violation before the step.
    #[inline]
    fn update(&mut self, rows: Rows, row: usize, index: usize) -> (f64, f64) {
        let (geometry, mut variable) = (self.geometry, self.variables[index]);
        if variable.along_centres.is_nan() {
            variable.along_centres = rows.dot(row, &geometry.pulled_centres);
            self.variables[index] = variable;
        }
        let (bound, ridge) = self.bound_and_ridge(&variable);
        let centring = geometry.centre_length - variable.along_centres + geometry.augmentation;
        let score = rows.dot(row, self.sums.line(0)) - self.sums_along_centres
            + self.imbalance * centring
            + self.intercept;
        let gradient = variable.sign * score - 1.0 + ridge * variable.multiplier;
        let violation = self.violation(&variable, gradient);
        if violation > 0.0 {
            let inverse_penalties = geometry.inverse_penalties.line(0);
            if variable.curvature.is_nan() {
                let length =
                    centring - variable.along_centres + rows.squared_length(row, inverse_penalties);
                variable.curvature = length.max(f64::MIN_POSITIVE) + ridge;
            }
            let multiplier =
                (variable.multiplier - gradient / variable.curvature).max(0.0).min(bound);
            let step = variable.sign * (multiplier - variable.multiplier);
            rows.add(row, step, inverse_penalties, self.sums.line_mut(0));
            self.sums_along_centres += step * variable.along_centres;
            self.imbalance += step;
            self.variables[index] = Variable { multiplier, ..variable };
        }
        (gradient, violation)
    }

    /// The dual objective, which no model can beat, with the heavier class's multipliers scaled down
    /// to meet the intercept's constraint exactly.
    pub fn lower_bound(&self) -> f64 {
        let mut totals = [0.0; 2];
        let side = |variable: &Variable| usize::from(variable.sign > 0.0);
        self.variables.iter().for_each(|variable| totals[side(variable)] += variable.multiplier);
        let is_unconstrained = self.geometry.augmentation == 0.0;
        let shares = totals.map(|total| match is_unconstrained || total == 0.0 {
            true => 1.0,
            false => totals[0].min(totals[1]) / total,
        });
        let (mut bound, mut factors) = (0.0, Array2::zeros((1, self.variables.len())));
        for (variable, factor) in self.variables.iter().zip(&mut factors) {
            let multiplier = shares[side(variable)] * variable.multiplier;
            if multiplier > 0.0 {
                bound += multiplier * (1.0 - 0.5 * self.bound_and_ridge(variable).1 * multiplier);
                *factor = variable.sign * multiplier;
            }
        }
        let sums = self.geometry.x.weighted_sums(factors.view());
        let squares = sums.iter().zip(self.geometry.inverse_penalties.line(0));
        bound - 0.5 * squares.map(|(sum, inverse)| inverse * sum * sum).sum::<f64>()
    }

    /// Scores every row. The gap is an estimate if there is an intercept.
    pub fn measure(&mut self) -> Certificate {
        let geometry = self.geometry;
        let centred = self.sums.line(0).iter().zip(&geometry.pulled_centres);
        let weights: Vec<f64> =
            centred.map(|(sum, centre)| sum - self.imbalance * centre).collect();
        let intercept = self.intercept - dot(&weights, &geometry.centres);
        let penalties = weights
            .iter()
            .zip(geometry.inverse_penalties.line(0))
            .filter(|&(_, &inverse)| inverse > 0.0);
        let penalty: f64 = penalties.map(|(weight, inverse)| 0.5 * weight * weight / inverse).sum();
        // The rows' gaps hold for this intercept. The best one, taken to lie within the margin,
        // can gain the imbalance for each unit that it differs.
        let mut gap = if geometry.augmentation > 0.0 { self.imbalance.abs() } else { 0.0 };
        let (mut objective, mut largest_miss) = (penalty, 0.0_f64);
        let scores = geometry.x.scores(aview1(&weights).insert_axis(Axis(0)));
        for (row, score) in scores.iter().enumerate() {
            let variable = self.variables[row];
            if variable.cost > 0.0 {
                let (multiplier, (bound, ridge)) =
                    (variable.multiplier, self.bound_and_ridge(&variable));
                let shortfall = 1.0 - variable.sign * (score + intercept);
                let loss =
                    variable.cost * shortfall.max(0.0) * if self.squared { shortfall } else { 1.0 };
                objective += loss;
                gap += loss - multiplier * (shortfall - 0.5 * ridge * multiplier);
                self.variables[row].gradient = ridge * multiplier - shortfall;
                if multiplier < bound {
                    largest_miss = largest_miss.max(shortfall);
                }
            }
        }
        let mut best = Certificate { weights, intercept, objective, gap };
        if !self.squared && largest_miss < 0.5 {
            // Near a hard margin the slightest miss is costly, and a longer model that has none is better.
            let factor = 1.0 / (1.0 - largest_miss);
            let rows = self.variables.iter().zip(&scores);
            let losses = rows.map(|(row, score)| {
                row.cost * (1.0 - factor * row.sign * (score + intercept)).max(0.0)
            });
            let gain = objective - factor * factor * penalty - losses.sum::<f64>();
            if gain > 0.0 {
                best.weights.iter_mut().for_each(|weight| *weight *= factor);
                (best.intercept, best.objective, best.gap) =
                    (factor * intercept, objective - gain, gap - gain);
            }
        }
        best
    }

    /// The rows that the weights are made of.
    pub fn support_vectors(&self) -> usize {
        self.variables.iter().filter(|variable| variable.multiplier > 0.0).count()
    }
}
