//! One model's way to its optimum, as a state machine, so that many can share each pass.

use super::certificate::Tangent;
use super::context::{Context, Position};
use super::convergence::{Convergence, Forecast};
use super::data_fit::Evaluation;
use super::direction;
use super::lbfgs::Lbfgs;
use super::line_search::{LineSearch, Probe};
use super::preconditioner::Preconditioner;
use super::space::{Space, TINY};
use super::summary::Stop;
use crate::linalg::Precision;
use crate::linalg::kernel::vector::{dot, sum_over, update};

/// The estimated distance to the optimum is multiplied by this if the loss is kinked.
const KINK_MARGIN: f64 = 100.0;

/// Steps that move only the intercepts begin once the weights' part of the duality gap is within
/// this share of the tolerance.
const WEIGHTS_SHARE: f64 = 0.7;

/// The L-BFGS pairs that those steps keep. They are as short as the number of outputs.
const INTERCEPT_PAIRS: usize = 20;

/// A long search keeps an L-BFGS pair for every so many steps, up to this many, whatever they cost.
const STEPS_PER_PAIR: usize = 5;
const EARNED_PAIRS: usize = 10;

/// Progress is slow if it takes more than this many steps to halve the decrease. A search has
/// stalled after as many slow steps that together gain no more than rounding, and one more for every
/// [`STEPS_PER_SLOW_STEP`] that it has taken.
const SLOW_STEPS: usize = 10;
const STEPS_PER_SLOW_STEP: usize = 5;

/// While the objective does not curve upwards, each step starts this much longer than the last.
const EXPANSION: f64 = 3.0;

/// What a model carries from one solve to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub values: Vec<f64>,
    pub history: Lbfgs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// The current point has to be evaluated.
    Starting,
    /// The current point is known, and needs a direction.
    Arrived,
    /// The trial point has to be evaluated.
    Trying,
    /// The optimum seems to be reached, but no certificate can show it in this precision.
    Unconfirmed,
    /// No step helps in this precision.
    Stalled,
    Done(Stop),
}

/// What the trial changes.
#[derive(Clone, Copy, PartialEq)]
enum Move {
    Free,
    /// No weight crosses zero.
    WithinOrthant,
    InterceptsOnly,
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
    pub estimate: f64,
    /// The bound on that distance that has to reach the tolerance, or 0 if none has to.
    pub bound: f64,
    /// The proven bound, once it is near enough to be worth computing.
    pub duality_gap: Option<f64>,
    pub convergence: Convergence,
    pub steps: usize,
    pub passes: usize,
    pub stalls: usize,
    pub minorants: usize,
    precision: Precision,
    /// The subgradient of least norm; only kept under an L1 penalty.
    steepest: Vec<f64>,
    direction: Vec<f64>,
    trial: Vec<f64>,
    kind: Move,
    line: LineSearch,
    /// The change of objective that the first-order model predicts for the trial.
    promised: f64,
    /// The derivative along the direction.
    slope: f64,
    first_length: f64,
    /// The objective when it last fell by more than rounding, and the slow steps since.
    milestone: f64,
    slow_steps: usize,
    intercept_history: Lbfgs,
}

impl<'a> Search<'a> {
    pub(super) fn new(model: usize, state: &'a mut State) -> Self {
        Self {
            model,
            phase: Phase::Starting,
            objective: f64::INFINITY,
            current: Evaluation::default(),
            estimate: f64::INFINITY,
            bound: 0.0,
            duality_gap: None,
            convergence: Convergence::default(),
            steps: 0,
            passes: 0,
            stalls: 0,
            minorants: 0,
            precision: Precision::Double,
            steepest: Vec::new(),
            direction: vec![0.0; state.values.len()],
            trial: state.values.clone(),
            kind: Move::Free,
            line: LineSearch::default(),
            promised: 0.0,
            slope: 0.0,
            first_length: 1.0,
            milestone: f64::INFINITY,
            slow_steps: 0,
            intercept_history: Lbfgs::default(),
            state,
        }
    }

    /// The point that the next pass should evaluate.
    pub(super) fn trial(&self) -> &[f64] {
        &self.trial
    }

    pub(super) fn position(&self) -> Position<'_> {
        let pace = self.convergence.last_decrease() / self.objective.abs();
        Position {
            model: self.model,
            values: &self.state.values,
            curvatures: &self.current.curvatures,
            pace,
        }
    }

    pub(super) fn tangent<'t>(&'t self, context: &Context<'t>) -> Tangent<'t> {
        let Context { space, strengths, .. } = *context;
        Tangent { space, strengths, values: &self.state.values, at: &self.current }
    }

    pub(super) fn is_live(&self) -> bool {
        !matches!(self.phase, Phase::Done(_))
    }

    /// Whether the trial is the first along a direction from the preconditioner, so that choosing
    /// another wastes nothing.
    pub(super) fn is_fresh(&self) -> bool {
        self.phase == Phase::Trying && self.line.refusals == 0 && self.kind != Move::InterceptsOnly
    }

    /// Drops what the steps so far have shown about the curvature.
    pub(super) fn forget_steps(&mut self) {
        self.state.history.clear();
        self.intercept_history.clear();
        if self.phase == Phase::Stalled {
            // Progress that has ended says nothing about what is left.
            self.convergence = Convergence::default();
        }
        (self.slow_steps, self.first_length) = (0, 1.0);
    }

    /// Evaluates the current point afresh.
    pub(super) fn restart(&mut self) {
        if self.phase == Phase::Stalled {
            self.forget_steps();
        }
        self.trial.clone_from(&self.state.values);
        self.phase = Phase::Starting;
    }

    /// How far above the optimum an objective is within `tol` of it.
    pub(super) fn allowance(&self, tol: f64, context: &Context<'_>) -> f64 {
        tol * self.objective.abs() + context.traits.negligible
    }

    /// The distance to the optimum that has to reach the tolerance, over the objective.
    pub(super) fn relative_gap(&self) -> f64 {
        self.duality_gap.unwrap_or(self.estimate.max(self.bound)) / self.objective.abs()
    }

    pub(super) fn subgradient(&self) -> &[f64] {
        if self.steepest.is_empty() { &self.current.gradient } else { &self.steepest }
    }

    /// Takes the evaluation of the trial point, and moves there or prepares a shorter trial.
    pub(super) fn absorb(
        &mut self,
        mut found: Evaluation,
        context: &Context<'_>,
        precision: Precision,
    ) {
        (self.passes, self.precision) = (self.passes + 1, precision);
        context.space.centre_gradient(&mut found.gradient);
        let objective =
            found.loss + context.strengths.apply(context.space, &self.trial, &mut found.gradient);
        if self.phase == Phase::Starting {
            return match (objective + dot(&found.gradient, &found.gradient)).is_finite() {
                true => self.arrive(found, objective, context),
                false => self.phase = Phase::Stalled,
            };
        }
        let slopes = [&self.direction[..], &found.gradient, &self.current.gradient];
        let turn = sum_over(slopes, |[step, new, old]| step * (new - old));
        let finite = (objective + turn).is_finite();
        let mut change = if finite { objective - self.objective } else { f64::INFINITY };
        let length = self.line.length;
        let lost_in_rounding =
            change.abs().max(-self.promised) < precision.resolution() * self.objective.abs();
        if lost_in_rounding {
            // Gradients still resolve the change, by the trapezium rule.
            change = self.promised + 0.5 * length * turn;
        }
        let slope = self.promised / length + turn;
        if !self.line.accepts(Probe { length, change, slope }, self.promised) {
            return self.place_trial(context);
        }
        let slow = match self.kind {
            Move::InterceptsOnly => self.remember_intercepts(&found, context.space),
            _ => self.remember(&found, -change, context),
        };
        self.slow_steps += usize::from(slow);
        if objective < self.milestone - precision.resolution() * objective.abs() {
            (self.milestone, self.slow_steps) = (objective, 0);
        }
        self.steps += 1;
        self.arrive(found, objective, context);
    }

    /// Records the step to the trial, and says whether progress is slow.
    fn remember(&mut self, found: &Evaluation, decrease: f64, context: &Context<'_>) -> bool {
        let capacity =
            context.history_capacity.max((self.steps / STEPS_PER_PAIR).min(EARNED_PAIRS));
        let State { values, history } = &mut *self.state;
        let kept = history.record(values.len(), capacity, |step, change| {
            update(step, &self.trial, values, |_, new, old| new - old);
            update(change, &found.gradient, &self.current.gradient, |_, new, old| new - old);
            if self.kind == Move::WithinOrthant {
                update(
                    change,
                    step,
                    step,
                    |change, step, _| if step == 0.0 { 0.0 } else { change },
                );
            }
        });
        self.first_length = if kept { 1.0 } else { EXPANSION * self.line.length };
        self.convergence.record(decrease);
        self.convergence.steps_to_shrink(2.0) > SLOW_STEPS as f64
    }

    /// The same for a step of the intercepts alone, which is slow unless it halves their slopes.
    fn remember_intercepts(&mut self, found: &Evaluation, space: &Space) -> bool {
        let (from, to) = (space.intercepts(&self.state.values), space.intercepts(&self.trial));
        let (old, new) =
            (space.intercepts(&self.current.gradient), space.intercepts(&found.gradient));
        self.intercept_history.record(space.outputs, INTERCEPT_PAIRS, |step, change| {
            update(step, &to, &from, |_, to, from| to - from);
            update(change, &new, &old, |_, new, old| new - old);
        });
        4.0 * dot(&new, &new) > dot(&old, &old)
    }

    fn arrive(&mut self, found: Evaluation, objective: f64, context: &Context<'_>) {
        std::mem::swap(&mut self.state.values, &mut self.trial);
        (self.current, self.objective) = (found, objective);
        let Context { strengths, traits, .. } = context;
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

    /// Finds that the search is over, or chooses a direction from the current point.
    pub(super) fn aim(&mut self, preconditioner: &Preconditioner, context: &Context<'_>) {
        let Context { control, traits, strengths, .. } = context;
        let allowance = self.allowance(control.tol, context);
        let (of_weights, with_intercepts) = self.measure_gap(context);
        let is_proving = self.duality_gap.is_some() && !control.polish;
        if self.objective.abs() <= traits.negligible || is_proving && self.bound <= allowance {
            self.phase = Phase::Done(Stop::Converged);
            return;
        }
        if is_proving && of_weights <= WEIGHTS_SHARE * allowance {
            self.aim_intercepts(context);
        } else {
            self.aim_all(preconditioner, with_intercepts, context);
        }

        let tol = control.aimed_tol();
        let seems_done =
            self.phase == Phase::Trying && self.estimate <= self.allowance(tol, context);
        // A slope this slight is a rounding error of the scores.
        let is_noise = -self.promised <= self.precision.epsilon().powi(2) * self.objective.abs();
        if seems_done && control.certify && strengths.penalty.is_none() {
            self.phase = Phase::Unconfirmed;
        } else if seems_done && self.bound <= allowance {
            self.phase = Phase::Done(Stop::Converged);
        } else if self.steps >= control.max_iterations {
            self.phase = Phase::Done(Stop::IterationLimit);
        } else if self.slow_steps > SLOW_STEPS + self.steps / STEPS_PER_SLOW_STEP {
            self.phase = Phase::Stalled;
        } else if is_noise && self.precision == Precision::Single {
            self.phase = Phase::Unconfirmed;
        }
    }

    /// Updates the bound. Returns the duality gap at fixed intercepts, and that plus what the
    /// intercepts can gain by their curvature.
    fn measure_gap(&mut self, context: &Context<'_>) -> (f64, f64) {
        let Context { space, strengths, control, .. } = *context;
        let tangent = self.tangent(context);
        let of_weights = tangent.duality_gap(None);
        let slopes = space.intercepts(&self.current.gradient);
        let newton_gains = slopes.iter().zip(&self.current.curvatures);
        let newton_gains = newton_gains.map(|(slope, h)| slope * slope / h.max(TINY));
        let with_intercepts = of_weights + newton_gains.sum::<f64>();
        if control.certify && !strengths.penalty.is_none() {
            let is_near = of_weights <= self.allowance(control.promised_tol(), context);
            self.duality_gap = (context.traits.convex && is_near).then(|| {
                let intercepts = space.intercepts(&self.state.values);
                let bound = context.data_fit.bound_intercepts(&intercepts, &slopes, self.objective);
                tangent.duality_gap(bound.as_ref())
            });
            self.bound = self.duality_gap.unwrap_or(with_intercepts);
        }
        (of_weights, with_intercepts)
    }

    /// Tries a quasi-Newton step, and estimates the distance to the optimum, which `bound` exceeds.
    pub(super) fn aim_all(
        &mut self,
        preconditioner: &Preconditioner,
        bound: f64,
        context: &Context<'_>,
    ) {
        let is_lasso = preconditioner.lasso.is_some();
        let is_orthant_wise = context.strengths.has_l1() && !is_lasso;
        self.kind = if is_orthant_wise { Move::WithinOrthant } else { Move::Free };
        let slopes = if is_orthant_wise { &self.steepest } else { &self.current.gradient };
        let State { values, history } = &*self.state;
        direction::quasi_newton(
            values,
            history,
            slopes,
            preconditioner,
            context,
            &mut self.direction,
        );
        let slope = match is_lasso {
            true => {
                let terms = [&self.direction[..], values, slopes, &context.strengths.l1];
                sum_over(terms, |[step, old, slope, l1]| {
                    slope * step + l1 * ((old + step).abs() - old.abs())
                })
            }
            false => dot(slopes, &self.direction),
        };
        self.slope = slope;
        self.line = LineSearch::new(self.first_length);
        if self.objective > 0.0 && !preconditioner.is_complete {
            // A quadratic that promises less than nothing is wrong about the curvature.
            self.line.length = self.first_length.min(2.0 * self.objective / slope.abs());
        }
        self.place_trial(context);
        self.estimate = self.convergence.estimate(Forecast {
            predicted: 0.5 * slope.abs(),
            bound,
            has_hessian: preconditioner.is_complete,
            is_wide: context.traits.rows < context.space.varying.len(),
        });
        if context.traits.kinked {
            self.estimate = (KINK_MARGIN * self.estimate).min(bound);
        }
        // With one output, the check that follows an exact measurement sees through wild cells.
        let is_checked = preconditioner.measured.exact && context.space.outputs == 1;
        if context.space.has_wild_cells && !is_checked {
            self.estimate = self.estimate.max(self.ordinary_gain(context).min(bound));
        }
    }

    /// What the weights could gain one by one if only ordinary cells curved the loss. The curvature
    /// of a wild cell hides that from Newton's method, and may end a short way on.
    fn ordinary_gain(&self, Context { space, strengths, .. }: &Context<'_>) -> f64 {
        let of_output = |(slopes, total): (&[f64], &f64)| {
            let share = total / space.moments.weight;
            sum_over(
                [&space.moments.scatters, slopes, &strengths.l2],
                move |[scatter, slope, l2]| 0.5 * slope * slope / (share * scatter + l2).max(TINY),
            )
        };
        self.subgradient().chunks(space.stride()).zip(&self.current.curvatures).map(of_output).sum()
    }

    /// The duality gap is linear in the intercepts' slopes, so they must be far smaller than the rest.
    fn aim_intercepts(&mut self, context: &Context<'_>) {
        let (history, at) = (&self.intercept_history, &self.current);
        direction::of_intercepts(history, at, context, &mut self.direction);
        self.slope = dot(&at.gradient, &self.direction);
        (self.kind, self.line) = (Move::InterceptsOnly, LineSearch::new(1.0));
        self.place_trial(context);
    }

    fn place_trial(&mut self, context: &Context<'_>) {
        let (values, length, l1) = (&self.state.values, self.line.length, &context.strengths.l1);
        let trial = &mut self.trial;
        update(trial, values, &self.direction, move |_, value, step| value + length * step);
        if self.kind == Move::WithinOrthant {
            update(trial, values, l1, |new, old, l1| if new * old * l1 < 0.0 { 0.0 } else { new });
            if context.traits.shift_invariant {
                context.strengths.shift_to_least(trial, context.space.stride());
            }
        }
        self.promised = if l1.is_empty() {
            length * self.slope
        } else {
            sum_over([trial, values, &self.current.gradient, l1], |[new, old, slope, l1]| {
                slope * (new - old) + l1 * (new.abs() - old.abs())
            })
        };
        self.phase = Phase::Trying;
        if self.line.is_exhausted() {
            self.phase = Phase::Stalled;
        } else if self.promised.is_nan() || self.promised >= 0.0 {
            // Stopping weights at zero has turned the step uphill; a shorter one stops fewer.
            self.line.retreat();
            self.place_trial(context);
        }
    }
}
