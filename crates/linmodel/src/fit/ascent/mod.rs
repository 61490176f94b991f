//! Dual coordinate ascent for softmax α-loss on wide sparse rows, such as text.
//!
//! There the weights far outnumber the stored values, and a step of L-BFGS spends its time on vectors
//! as long as the model. An epoch of ascent touches only the weights that each row uses. It proves
//! nothing, so it fits the folds of a search, and gives the solver its start.

mod epoch;
mod rows;
mod state;

use std::sync::Arc;

use alpha_loss::Form;
use ndarray::Array2;

use self::rows::ScaledRows;
use self::state::State;
use super::continuation::{self, Origin};
use super::settings::{Aim, Settings};
use crate::data::Folds;
use crate::error::Result;
use crate::linalg::{LinearModel, parallel};
use crate::objective::{DataStatistics, LabelledMatrix};

/// Ascent slows as the penalty weakens. Past this product of C and a row's mean squared length, folds
/// can end far from their optima.
const WEAKEST_PENALTY: f64 = 1000.0;

/// Steps from a cold start are cut short under a weak penalty. So that product first rises from about
/// here, a decade at a time, with a rough fit at each.
const FIRST_PENALTY: f64 = 3.0;
const ROUGH_GAP: f64 = 0.1;

/// The duality gap is measured before each row's step, and is several times what the epoch leaves.
const FOLD_SLACK: f64 = 10.0;

/// The solver's bound is far looser than that gap, so its start must be this much nearer than `tol`.
const START_SHARE: f64 = 0.01;

/// Rows that suit the method, in the form that it reads.
pub(crate) struct Ascent<'a> {
    rows: ScaledRows,
    statistics: &'a DataStatistics,
}

impl<'a> Ascent<'a> {
    /// `None` unless the rows and the `settings` suit it. Their C is not looked at.
    pub(crate) fn new(
        matrix: &LabelledMatrix,
        statistics: &'a DataStatistics,
        settings: &Settings,
    ) -> Option<Self> {
        let suits = settings.l1_ratio == 0.0 && exponent(settings).is_some();
        let rows = suits.then(|| ScaledRows::new(matrix, statistics)).flatten()?;
        Some(Self { rows, statistics })
    }

    /// The largest C at which the ascent comes near the optimum.
    pub(crate) fn largest_c(&self) -> f64 {
        WEAKEST_PENALTY / (self.rows.unit * self.rows.mean_length)
    }

    /// A model of all the rows that is near the optimum, or as near as the ascent reaches, and its epochs.
    pub(super) fn start(&self, settings: &Settings) -> Result<(LinearModel, usize)> {
        let settings = &Settings { c: settings.c.min(self.largest_c()), ..settings.clone() };
        let mut state = State::new(&self.rows, self.statistics, |_| true);
        self.follow(&mut state, Origin::Cold, settings, START_SHARE * settings.tol)?;
        Ok((state.model(&self.rows, self.statistics), state.epochs))
    }

    fn follow(&self, state: &mut State, from: Origin, to: &Settings, gap: f64) -> Result<()> {
        if from == Origin::Cold {
            let rows = &self.rows;
            let decades = (to.c * rows.unit * rows.mean_length / FIRST_PENALTY).log10() as i32;
            for decade in (1..=decades).rev() {
                let c = to.c * rows.unit / 10f64.powi(decade);
                state.ascend(rows, 0.0, c, ROUGH_GAP, to.progress.as_ref())?;
            }
        }
        // A far stronger penalty leaves little of the model, and log-loss must find the rows again.
        let from = if state.c > 10.0 * to.c * self.rows.unit { Origin::Cold } else { from };
        continuation::follow(from, to, |stage, aim| {
            let gap = if aim == Aim::Optimum { gap } else { stage.tol };
            let (q, c) = (exponent(stage).unwrap_or(0.0), stage.c * self.rows.unit);
            state.ascend(&self.rows, q, c, gap, stage.progress.as_ref()).map(|()| Vec::new())
        })
        .map(drop)
    }
}

/// `1 - 1/α` of a loss that is α-loss with α ≥ 1.
fn exponent(settings: &Settings) -> Option<f64> {
    match settings.loss.form() {
        Form::Alpha { q, gain: 1.0 } if q >= 0.0 => Some(q),
        _ => None,
    }
}

/// One model for each fold, each of which goes on from its last setting.
pub(crate) struct FoldAscent<'a> {
    ascent: Ascent<'a>,
    folds: Arc<[u8]>,
    states: Vec<State>,
    origin: Origin,
}

impl<'a> FoldAscent<'a> {
    pub(crate) fn new(ascent: Ascent<'a>, folds: Arc<[u8]>) -> Self {
        let follows_time = Folds::follow_time(&folds);
        let start = |fold| {
            let trains = |row: usize| Folds::trains(follows_time, fold, folds[row]);
            State::new(&ascent.rows, ascent.statistics, trains)
        };
        let states = (0..Folds::models(&folds)).map(start).collect();
        Self { ascent, folds, states, origin: Origin::Cold }
    }

    /// See [`Ascent::largest_c`].
    pub(crate) fn largest_c(&self) -> f64 {
        self.ascent.largest_c()
    }

    /// Fits the folds, and gives each row the scores of the model that left it out.
    pub(crate) fn scores(&mut self, settings: &Settings) -> Result<Array2<f64>> {
        let Self { ascent, folds, states, origin } = self;
        let fit = |state| ascent.follow(state, *origin, settings, FOLD_SLACK * settings.tol);
        let fitted = parallel::map(states.iter_mut().collect(), f64::INFINITY, fit);
        fitted.into_iter().collect::<Result<()>>()?;
        *origin = Origin::Fitted(settings.loss.form());

        let mut scores = Array2::zeros((folds.len(), ascent.rows.classes));
        let mut held_out: Vec<_> = states.iter().map(|state| (state, Vec::new())).collect();
        for (row, out) in scores.rows_mut().into_iter().enumerate() {
            let fold = usize::from(folds[row]).min(states.len() - 1);
            held_out[fold].1.push((row, out.into_slice().unwrap_or_default()));
        }
        parallel::map(held_out, f64::INFINITY, |(state, rows)| state.score(&ascent.rows, rows));
        Ok(scores)
    }
}
