//! One model's way to its optimum, as a state machine, so that many can share each pass.

use super::Control;
use super::convergence::{Convergence, Forecast};
use super::data_fit::{Evaluation, Traits};
use super::lbfgs::Lbfgs;
use super::line_search::{LineSearch, Probe};
use super::penalty::Strengths;
use super::preconditioner::Preconditioner;
use super::space::Space;
use super::summary::Stop;
use crate::linalg::Precision;
use crate::linalg::kernel::vector::{dot, scale, sum_of, update};

/// How far a [`Traits::kinked`] loss may be from where its forecast puts it.
const KINK_DOUBT: f64 = 100.0;

/// What a model carries from one solve to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub values: Vec<f64>,
    pub history: Lbfgs,
}

/// What all the searches of one solve share.
pub(super) struct Terrain<'a> {
    pub space: &'a Space,
    pub strengths: &'a Strengths,
    pub traits: Traits,
    pub control: &'a Control<'a>,
    pub history_capacity: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// The current point has to be evaluated.
    Starting,
    /// The current point is known, and needs a direction.
    Arrived,
    /// The trial point has to be evaluated.
    Trying,
    Done(Stop),
}

pub(super) struct Search<'a> {
    pub model: usize,
    pub phase: Phase,
    pub state: &'a mut State,
    /// The whole objective at the current point.
    pub objective: f64,
    /// The evaluation there, with the L2 term in its gradient.
    pub current: Evaluation,
    /// The estimated distance to the optimal objective.
    pub gap: f64,
    pub convergence: Convergence,
    pub passes: usize,
    /// The subgradient of least norm; only kept under an L1 penalty.
    steepest: Vec<f64>,
    direction: Vec<f64>,
    trial: Vec<f64>,
    line: LineSearch,
    /// The change of objective that the first-order model predicts for the trial.
    promised: f64,
    /// Whether the trial keeps each weight from crossing zero.
    keeps_signs: bool,
    /// Grows while the objective does not curve upwards.
    boldness: f64,
    /// Consecutive steps whose effect was lost in rounding.
    idle_steps: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(model: usize, state: &'a mut State) -> Self {
        Self {
            model,
            phase: Phase::Starting,
            objective: f64::INFINITY,
            current: Evaluation::default(),
            gap: f64::INFINITY,
            convergence: Convergence::default(),
            passes: 0,
            steepest: Vec::new(),
            direction: vec![0.0; state.values.len()],
            trial: state.values.clone(),
            line: LineSearch::default(),
            promised: 0.0,
            keeps_signs: false,
            boldness: 1.0,
            idle_steps: 0,
            state,
        }
    }

    /// The point that the next pass should evaluate.
    pub(super) fn trial(&self) -> &[f64] {
        &self.trial
    }

    pub(super) fn is_live(&self) -> bool {
        !matches!(self.phase, Phase::Done(_))
    }

    /// Whether the trial is the first along its direction, so that aiming again wastes nothing.
    pub(super) fn is_fresh(&self) -> bool {
        self.phase == Phase::Trying && self.line.refusals == 0
    }

    /// Evaluates the current point afresh.
    pub(super) fn restart(&mut self) {
        self.trial.clone_from(&self.state.values);
        self.state.history.clear();
        (self.phase, self.idle_steps, self.boldness) = (Phase::Starting, 0, 1.0);
    }

    /// The objective that counts as reached, above the optimum.
    pub(super) fn allowance(&self, terrain: &Terrain<'_>) -> f64 {
        let tol = if terrain.control.polish { 1e-19 } else { terrain.control.tol };
        tol * self.objective.abs() + terrain.traits.negligible
    }

    pub(super) fn relative_gap(&self) -> f64 {
        self.gap / self.objective.abs()
    }

    pub(super) fn subgradient(&self) -> &[f64] {
        if self.steepest.is_empty() { &self.current.gradient } else { &self.steepest }
    }

    /// Takes the evaluation of the trial point, and moves there or prepares a shorter trial.
    pub(super) fn absorb(
        &mut self,
        mut found: Evaluation,
        terrain: &Terrain<'_>,
        precision: Precision,
    ) {
        self.passes += 1;
        terrain.space.centre_gradient(&mut found.gradient);
        let objective = found.loss + terrain.strengths.apply(&self.trial, &mut found.gradient);
        let finite = objective.is_finite() && dot(&found.gradient, &found.gradient).is_finite();
        if self.phase == Phase::Starting {
            return match finite {
                true => self.arrive(found, objective, terrain),
                false => self.phase = Phase::Done(Stop::Stalled),
            };
        }
        let mut change = if finite { objective - self.objective } else { f64::INFINITY };
        let length = self.line.length;
        let turn =
            dot(&found.gradient, &self.direction) - dot(&self.current.gradient, &self.direction);
        let noise = if precision == Precision::Single { 1e-6 } else { 1e-10 };
        let lost_in_rounding = change.abs().max(-self.promised) < noise * self.objective.abs();
        if lost_in_rounding {
            // Gradients still resolve the change, by the trapezium rule.
            change = self.promised + 0.5 * length * turn;
        }
        let slope = self.promised / length + turn;
        if self.line.accepts(Probe { length, change, slope }, self.promised) {
            let slowing = self.convergence.steps_to_shrink(2.0) > 10.0;
            self.idle_steps =
                if lost_in_rounding { self.idle_steps + usize::from(slowing) } else { 0 };
            self.convergence.record(-change);
            self.remember(&found, terrain);
            self.arrive(found, objective, terrain);
        } else {
            self.place_trial(terrain);
        }
    }

    fn remember(&mut self, found: &Evaluation, terrain: &Terrain<'_>) {
        let State { values, history } = &mut *self.state;
        let kept = history.record(values.len(), terrain.history_capacity, |step, change| {
            update(step, &self.trial, values, |_, new, old| new - old);
            update(change, &found.gradient, &self.current.gradient, |_, new, old| new - old);
            if self.keeps_signs {
                update(
                    change,
                    step,
                    step,
                    |change, step, _| if step == 0.0 { 0.0 } else { change },
                );
            }
        });
        self.boldness = if kept { 1.0 } else { 3.0 * self.line.length };
    }

    fn arrive(&mut self, found: Evaluation, objective: f64, terrain: &Terrain<'_>) {
        std::mem::swap(&mut self.state.values, &mut self.trial);
        (self.current, self.objective) = (found, objective);
        let Terrain { strengths, traits, .. } = terrain;
        if strengths.has_l1() {
            self.steepest.clone_from(&self.current.gradient);
            update(&mut self.steepest, &self.state.values, &strengths.l1, |slope, value, l1| {
                let at_zero = slope - slope.max(-l1).min(l1);
                if value == 0.0 { at_zero } else { slope + l1.copysign(value) }
            });
        }
        let separated = traits.rewards_any_margin && self.current.mistakes == 0.0;
        self.phase = match separated && strengths.penalty.is_none() {
            true => Phase::Done(Stop::Separable { column: None }),
            false => Phase::Arrived,
        };
    }

    /// Chooses a direction from the current point, or finds that the search is over.
    pub(super) fn aim(&mut self, preconditioner: &Preconditioner, terrain: &Terrain<'_>) {
        self.keeps_signs =
            terrain.strengths.has_l1() && !matches!(preconditioner, Preconditioner::Lasso(_));
        self.choose_direction(preconditioner, terrain);
        self.line = LineSearch::new(self.boldness);
        let mut slope = dot(self.subgradient(), &self.direction);
        if self.objective > 0.0 && !preconditioner.is_complete() {
            // A quadratic that promises less than nothing is wrong about the curvature.
            self.line.length = self.boldness.min(2.0 * self.objective / slope.abs());
        }
        self.place_trial(terrain);
        if let Preconditioner::Lasso(_) = preconditioner {
            slope = self.promised / self.line.length;
        }
        self.gap = self.convergence.gap(Forecast {
            predicted: 0.5 * slope.abs(),
            bound: self.convexity_bound(terrain),
            has_hessian: preconditioner.is_complete(),
            is_wide: terrain.traits.rows < terrain.space.varying.len(),
        });
        if terrain.traits.kinked {
            self.gap = (KINK_DOUBT * self.gap).min(self.convexity_bound(terrain));
        }
        if self.gap <= self.allowance(terrain) || self.objective.abs() <= terrain.traits.negligible
        {
            self.phase = Phase::Done(Stop::Converged);
        } else if self.convergence.steps() >= terrain.control.max_iterations {
            self.phase = Phase::Done(Stop::IterationLimit);
        } else if self.idle_steps > 10 + self.convergence.steps() / 5 {
            self.phase = Phase::Done(Stop::Stalled);
        }
    }

    fn choose_direction(&mut self, preconditioner: &Preconditioner, terrain: &Terrain<'_>) {
        let Terrain { space, strengths, .. } = terrain;
        let State { values, history } = &*self.state;
        // Scale the preconditioner to the curvature that the last step met.
        let factor = history.newest().map_or(1.0, |pair| match preconditioner {
            Preconditioner::Lasso(lasso) => lasso.curvature_along(&pair.step) / pair.curvature,
            Preconditioner::Blocks { .. } => {
                self.direction.copy_from_slice(&pair.change);
                preconditioner.solve(&mut self.direction);
                pair.curvature / dot(&pair.change, &self.direction)
            }
        });
        let factor = if factor.is_normal() { factor } else { 1.0 };
        if let Preconditioner::Lasso(lasso) = preconditioner {
            return lasso.step(
                values,
                &self.current.gradient,
                &strengths.l1,
                factor,
                &mut self.direction,
            );
        }
        let slopes = if strengths.has_l1() { &self.steepest } else { &self.current.gradient };
        self.direction.copy_from_slice(slopes);
        // Under an L1 penalty a weight leaves zero only downhill.
        let restrict = |direction: &mut [f64], uphill: f64| {
            if strengths.has_l1() {
                let stuck = |step: f64, value: f64, slope: f64| {
                    (value == 0.0) & ((slope == 0.0) | (step * slope * uphill < 0.0))
                };
                update(direction, values, slopes, |step, value, slope| {
                    if stuck(step, value, slope) { 0.0 } else { step }
                });
            }
        };
        history.apply(&mut self.direction, factor, |vector| {
            restrict(vector, 0.0);
            preconditioner.solve(vector);
            restrict(vector, 0.0);
        });
        restrict(&mut self.direction, 1.0);
        if terrain.traits.shift_invariant {
            let from = if strengths.has_l1() { space.columns() } else { 0 };
            space.remove_common_shift(&mut self.direction, from);
        }
        scale(&mut self.direction, -1.0);
    }

    fn place_trial(&mut self, terrain: &Terrain<'_>) {
        let (values, length, l1) = (&self.state.values, self.line.length, &terrain.strengths.l1);
        update(&mut self.trial, values, &self.direction, move |_, value, step| {
            value + length * step
        });
        if self.keeps_signs {
            update(
                &mut self.trial,
                values,
                l1,
                |new, old, l1| {
                    if new * old * l1 < 0.0 { 0.0 } else { new }
                },
            );
        }
        if self.keeps_signs && terrain.traits.shift_invariant {
            terrain.strengths.shift_to_least(&mut self.trial, terrain.space.stride());
        }
        self.promised = if l1.is_empty() {
            length * dot(&self.current.gradient, &self.direction)
        } else {
            let moves = self.trial.iter().zip(values).zip(self.current.gradient.iter().zip(l1));
            moves
                .map(|((new, old), (slope, l1))| slope * (new - old) + l1 * (new.abs() - old.abs()))
                .sum()
        };
        self.phase = Phase::Trying;
        if self.line.refusals > 25 {
            self.phase = Phase::Done(Stop::Stalled);
        } else if self.promised.is_nan() || self.promised >= 0.0 {
            // Stopping weights at zero has turned the step uphill; a shorter one stops fewer.
            self.line.retreat();
            self.place_trial(terrain);
        }
    }

    /// `Σ g² / 2λ`, with the intercepts' own curvature standing in for their missing penalty.
    fn convexity_bound(&self, terrain: &Terrain<'_>) -> f64 {
        let Terrain { space, strengths, .. } = terrain;
        // No weight of the optimum can carry more L1 penalty than the whole objective.
        let violations = self.steepest.iter().zip(&strengths.l1).filter(|(_, l1)| **l1 > 0.0);
        let worst = violations.map(|(slope, l1)| slope.abs() / l1).reduce(f64::max);
        let by_l1 = worst.map_or(f64::INFINITY, |worst| 2.0 * worst * self.objective);
        let by_intercepts =
            |(line, total): (&[f64], &f64)| 2.0 * line[space.columns()].powi(2) / total.max(1e-200);
        let lines = self.subgradient().chunks(space.stride());
        let intercepts: f64 = lines.clone().zip(&self.current.curvatures).map(by_intercepts).sum();
        let by_l2 = |line: &[f64]| {
            sum_of(&line[..space.columns()], &strengths.l2, |slope, l2| 0.5 * slope * slope / l2)
        };
        intercepts
            + if strengths.penalty.l2 > 0.0 { by_l1.min(lines.map(by_l2).sum()) } else { by_l1 }
    }
}
