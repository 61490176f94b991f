//! The one search over C and α. An estimator supplies the cross-validation of a setting.

use std::collections::BTreeMap;

use alpha_loss::Alpha;
use serde::Serialize;

use super::grid::Grid;
use super::loss::Loss;
use crate::error::Result;

/// What an automatic α tries after 1. The cost changes so slowly with α that a finer ladder gains nothing measurable.
const LARGER_ALPHAS: [f64; 2] = [3.0, 8.0];
/// A cost this many negligible gains above the best shows overfitting, and anything less may be a plateau.
const CLEAR_RISE: f64 = 10.0;
/// A baseline that costs this many times the best is followed in whole decades.
const FAR_BEHIND: f64 = 1.1;
/// On a plateau the stride doubles up to this many steps, so the search looks three decades ahead.
const LONGEST_STRIDE: i32 = 4;

/// One point of a tuning curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// α, if the loss has one.
    pub alpha: Option<f64>,
    /// C, or the number of rounds of a booster.
    pub setting: f64,
    /// What the held-out rows made of it; lower is better. The result that holds it says what it is.
    pub cost: f64,
}

impl Trial {
    /// Puts a curve in order of α, and then of the other setting.
    pub(crate) fn sorted(mut trials: Vec<Self>) -> Vec<Self> {
        let alpha = |trial: &Self| trial.alpha.unwrap_or(0.0);
        trials.sort_by(|a, b| alpha(a).total_cmp(&alpha(b)).then(a.setting.total_cmp(&b.setting)));
        trials
    }
}

/// A cross-validated setting.
pub(crate) struct Candidate<T> {
    pub loss: Loss,
    pub step: i32,
    pub cost: Cost,
    /// What the estimator keeps of it.
    pub found: T,
}

/// What held-out rows make of a setting; lower is better.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub value: f64,
    /// A gain below this is lost in the solver's tolerance, or in chance.
    pub negligible: f64,
    /// The cost of a second model whose best C is wanted too; infinite if there is none.
    pub baseline: f64,
}

impl Cost {
    pub(crate) fn new(value: f64, negligible: f64) -> Self {
        Self { value, negligible, baseline: f64::INFINITY }
    }

    /// A log-loss summed over the rows.
    pub(crate) fn in_nats(value: f64) -> Self {
        Self::new(value, 1e-4 * value + (0.005 * value).min(0.25))
    }
}

/// An estimator, as the search sees it.
pub(crate) trait Tuner {
    type Found;

    fn grid(&self) -> Grid;

    /// Cross-validates `loss` at a step of the grid. Each call may go on from the models of the last.
    fn try_setting(&mut self, loss: &Loss, step: i32) -> Result<(Cost, Self::Found)>;

    /// Whether a larger α is worth trying after the best setting at α = 1.
    fn suspects_flips(&self, _logistic: &Self::Found) -> bool {
        true
    }

    /// Whether the gain of `candidate` over `other` is more than chance.
    fn clearly_beats(
        &self,
        candidate: &Candidate<Self::Found>,
        other: &Candidate<Self::Found>,
    ) -> Result<bool> {
        Ok(candidate.cost.value < other.cost.value - other.cost.negligible)
    }

    /// The best setting: C first and then, if `loss` leaves it open, α.
    fn search(&mut self, loss: &Loss) -> Result<Candidate<Self::Found>> {
        let Loss::Auto = loss else { return self.best_c(loss, 0) };
        let logistic = self.best_c(&Loss::LOGISTIC, 0)?;
        self.best_alpha(logistic)
    }

    /// Climbs from the best setting at α = 1 for as long as a larger α is clearly better.
    fn best_alpha(&mut self, mut best: Candidate<Self::Found>) -> Result<Candidate<Self::Found>> {
        if !self.suspects_flips(&best.found) {
            return Ok(best);
        }
        for (rung, alpha) in LARGER_ALPHAS.into_iter().flat_map(Alpha::new).enumerate() {
            // A bounded loss pulls less hard than log-loss, so its best C is larger.
            let first = candidate(self, &Loss::Alpha(alpha), best.step + i32::from(rung == 0))?;
            if rung > 0 && first.cost.value >= best.cost.value {
                break;
            }
            // A later rung starts at the best C of a smaller α, below which it only gives up on more rows.
            let found = Path::new(self, first).descend(if rung == 0 { &[1, -1] } else { &[1] })?;
            if !self.clearly_beats(&found, &best)? {
                break;
            }
            best = found;
        }
        Ok(best)
    }

    /// The best C for one loss, looking up from `step`, across any plateau, and then down.
    fn best_c(&mut self, loss: &Loss, step: i32) -> Result<Candidate<Self::Found>> {
        let first = candidate(self, loss, step)?;
        let mut path = Path::new(self, first);
        path.cross_plateaus()?;
        path.descend(&[1, -1])
    }
}

impl Grid {
    /// The best C for a model that has no α, with what `try_c` found there.
    pub(crate) fn search<T>(self, try_c: impl FnMut(f64) -> Result<(Cost, T)>) -> Result<(f64, T)> {
        struct OfC<F>(Grid, F);
        impl<T, F: FnMut(f64) -> Result<(Cost, T)>> Tuner for OfC<F> {
            type Found = T;

            fn grid(&self) -> Grid {
                self.0
            }

            fn try_setting(&mut self, _: &Loss, step: i32) -> Result<(Cost, T)> {
                self.1(self.0.c(step))
            }
        }
        let best = OfC(self, try_c).best_c(&Loss::LOGISTIC, 0)?;
        Ok((self.c(best.step), best.found))
    }
}

fn candidate<T: Tuner + ?Sized>(
    tuner: &mut T,
    loss: &Loss,
    step: i32,
) -> Result<Candidate<T::Found>> {
    let step = tuner.grid().clamp(step);
    let (cost, found) = tuner.try_setting(loss, step)?;
    Ok(Candidate { loss: loss.clone(), step, cost, found })
}

/// The steps tried for one loss.
struct Path<'t, T: Tuner + ?Sized> {
    tuner: &'t mut T,
    costs: BTreeMap<i32, Cost>,
    best: Candidate<T::Found>,
}

impl<'t, T: Tuner + ?Sized> Path<'t, T> {
    fn new(tuner: &'t mut T, first: Candidate<T::Found>) -> Self {
        Self { tuner, costs: BTreeMap::from([(first.step, first.cost)]), best: first }
    }

    /// Tries a step, and tells whether it was a new one.
    fn visit(&mut self, step: i32) -> Result<bool> {
        if self.costs.contains_key(&self.tuner.grid().clamp(step)) {
            return Ok(false);
        }
        let found = candidate(self.tuner, &self.best.loss, step)?;
        self.costs.insert(found.step, found.cost);
        if found.cost.value < self.best.cost.value {
            self.best = found;
        }
        Ok(true)
    }

    /// The outermost step in a direction, and the costs from there inwards.
    fn edge(&self, direction: i32) -> (i32, Vec<Cost>) {
        let edge: Vec<_> = match direction > 0 {
            true => self.costs.iter().rev().take(3).collect(),
            false => self.costs.iter().take(3).collect(),
        };
        (*edge[0].0, edge.into_iter().map(|(_, &cost)| cost).collect())
    }

    /// Raises C until the cost clearly rises, or stays flat far ahead. A flat cost may only mean that the penalty
    /// still stifles the columns that matter.
    fn cross_plateaus(&mut self) -> Result<()> {
        let mut stride = 1;
        loop {
            let ((step, costs), best) = (self.edge(1), self.best.cost);
            let least_baseline =
                self.costs.values().fold(f64::INFINITY, |least, cost| cost.baseline.min(least));
            let rise = (costs[0].value - best.value).max(costs[0].baseline - least_baseline);
            let has_risen = rise > CLEAR_RISE * best.negligible;
            let looked_far = stride == LONGEST_STRIDE && step >= self.tuner.grid().smallest_units;
            stride = match promises_more(&costs) {
                // Only the baseline still gains, and it is far from being chosen.
                true if has_risen && costs[0].baseline > FAR_BEHIND * best.value => 2,
                true => 1,
                false if has_risen || looked_far => return Ok(()),
                false => (2 * stride).min(LONGEST_STRIDE),
            };
            if !self.visit(step + stride)? {
                return Ok(());
            }
        }
    }

    /// Goes on in `directions` while that promises a gain, then tries the skipped steps beside the best.
    fn descend(mut self, directions: &[i32]) -> Result<Candidate<T::Found>> {
        for &direction in directions {
            let mut edge = self.edge(direction);
            while promises_more(&edge.1) && self.visit(edge.0 + direction)? {
                edge = self.edge(direction);
            }
        }
        loop {
            let Candidate { step, cost, .. } = self.best;
            let is_steep =
                |(_, other): (_, &Cost)| other.value > cost.value + CLEAR_RISE * cost.negligible;
            let below = self.costs.range(..step).next_back().is_some_and(is_steep);
            let above = self.costs.range(step + 1..).next().is_some_and(is_steep);
            if !(below && self.visit(step - 1)? || above && self.visit(step + 1)?) {
                return Ok(self.best);
            }
        }
    }
}

/// Whether one more step is likely to gain anything that matters, given the costs from the outermost step inwards.
fn promises_more(costs: &[Cost]) -> bool {
    let expected_gain = |values: Vec<f64>| match values[..] {
        [last, before, earlier] if earlier - before > before - last && before > last => {
            (before - last).powi(2) / (earlier - before)
        }
        [last, before, ..] => before - last,
        _ => f64::INFINITY,
    };
    let kinds: [fn(&Cost) -> f64; 2] = [|cost| cost.value, |cost| cost.baseline];
    kinds
        .into_iter()
        .any(|kind| expected_gain(costs.iter().map(kind).collect()) > costs[0].negligible)
}
