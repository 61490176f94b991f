//! Calibration from no more folds than it needs.

use ndarray::Array2;
use rayon::prelude::*;

use crate::data::{Folds, Labels, outputs_for};
use crate::error::{Error, Result};
use crate::fit::{Problem, Settings};
use crate::linalg::Features;
use crate::noise::{Calibration, Link, ProbabilityOptions};
use crate::objective::Setup;

/// Further folds are left unfitted once this many rows are held out, and this many of each class.
const ENOUGH_ROWS: usize = 2000;
const ENOUGH_OF_EACH_CLASS: usize = 200;
/// A link has few parameters, and hardly notices a model's last digits.
const TOL: f64 = 1e-2;

/// The first folds: all of a small data set, and one of a large one.
pub(crate) struct HoldOut {
    pub fold_of_row: Vec<u8>,
    pub fitted: u8,
    all: u8,
    follows_time: bool,
    /// The weight of each row that a fitted fold holds out, and otherwise 0.
    pub weights: Vec<f64>,
}

impl HoldOut {
    pub fn new(x: &Features, labels: &Labels, folds: &Folds) -> Result<Self> {
        let fold_of_row = folds.assign_rows(x, labels)?;
        let (all, follows_time) = (Folds::models(&fold_of_row), Folds::follow_time(&fold_of_row));
        let enough = |&fitted: &u8| {
            let mut counts = vec![0; labels.classes()];
            for (_, class, _) in
                labels.weighted_rows().filter(|&(row, ..)| fold_of_row[row] < fitted)
            {
                counts[class] += 1;
            }
            counts.iter().sum::<usize>() >= ENOUGH_ROWS
                && counts.iter().all(|&count| count >= ENOUGH_OF_EACH_CLASS)
        };
        let fitted = (1..all).find(enough).unwrap_or(all);
        let weight = |(row, &fold): (usize, &u8)| {
            if fold < fitted { labels.weight(row) } else { 0.0 }
        };
        Ok(Self {
            weights: fold_of_row.iter().enumerate().map(weight).collect(),
            fold_of_row,
            fitted,
            all,
            follows_time,
        })
    }

    /// Leaves out every fold but the first.
    pub fn keep_first(&mut self) {
        self.fitted = 1;
        let rows = self.weights.iter_mut().zip(&self.fold_of_row);
        rows.filter(|(_, fold)| **fold > 0).for_each(|(weight, _)| *weight = 0.0);
    }

    /// The folds that are left out.
    pub fn unfitted(&self) -> std::ops::Range<u8> {
        self.fitted..self.all
    }

    /// The rows that `fold` holds out.
    pub fn rows_of(&self, fold: u8) -> impl Iterator<Item = usize> {
        (0..self.fold_of_row.len()).filter(move |&row| self.fold_of_row[row] == fold)
    }

    /// The weights that the model of `fold` trains with.
    pub fn without(&self, fold: u8, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let rows = self.fold_of_row.iter().enumerate();
        rows.map(
            |(row, &of_row)| {
                if Folds::trains(self.follows_time, fold, of_row) { weight(row) } else { 0.0 }
            },
        )
        .collect()
    }

    /// Rows × outputs, from `score(fold, row, output)`; 0 where a row is not held out.
    pub fn scores(
        &self,
        outputs: usize,
        score: impl Fn(usize, usize, usize) -> f64,
    ) -> Array2<f64> {
        Array2::from_shape_fn((self.weights.len(), outputs), |(row, output)| {
            match self.fold_of_row[row] {
                fold if fold < self.fitted => score(fold.into(), row, output),
                _ => 0.0,
            }
        })
    }

    /// The link for the linear model of `settings`, whose loss has none of its own.
    pub fn link(
        &self,
        x: Features,
        labels: &Labels,
        setup: &Setup,
        settings: &Settings,
    ) -> Result<Link> {
        // The penalty weighs the same for each row as in the fit to all of them.
        let c = settings.c * Folds::shortfall(self.follows_time, self.all.into());
        let settings = Settings { c, tol: settings.tol.max(TOL), ..settings.clone() };
        let fit = |fold| {
            let weights = self.without(fold, |row| labels.weight(row));
            let problem = Problem::new(x, labels.weighted(Some(&weights))?, setup);
            let problem = problem.map_err(|error| match error {
                Error::OneClass | Error::ZeroWeights => Error::TooFewToCrossValidate,
                other => other,
            });
            problem?.fit(&settings, None)?.model.scores(x)
        };
        let of_folds: Vec<_> = (0..self.fitted).into_par_iter().map(fit).collect::<Result<_>>()?;
        let scores = self.scores(outputs_for(labels.classes()), |fold, row, output| {
            of_folds[fold][[row, output]]
        });
        Calibration::fit(&labels.weighted(Some(&self.weights))?, scores.view(), None)?
            .link(ProbabilityOptions { denoise: false, balanced: setup.balanced })
    }
}
