//! Minimises a summed loss plus a penalty, for several models in step.
//!
//! There is one method: L-BFGS around a preconditioner that [`cost_model`] chooses from the data. An L1
//! penalty makes it orthant-wise, or proximal Newton when there is a Hessian.

mod certificate;
mod confirmation;
mod context;
mod convergence;
mod cost_model;
mod data_fit;
mod diagonal;
mod direction;
mod hessian;
mod lasso;
mod lbfgs;
mod line_search;
mod measurement;
mod minorant;
mod penalty;
mod preconditioner;
mod search;
mod space;
mod step;
mod summary;

pub use summary::{Progress, Status, Stop, Summary};

use std::sync::Arc;

pub(crate) use context::Control;
pub(crate) use data_fit::{
    Curvature, CurvatureRequest, DataFit, Evaluation, InterceptBound, Point, Traits,
};
pub(crate) use penalty::Penalty;
pub(crate) use space::Space;

use self::context::Context;
use self::penalty::Strengths;
use self::search::State;
use self::step::Stepper;
use crate::error::Result;
use crate::linalg::kernel::vector::scale;
use crate::linalg::parallel;
use crate::linalg::{LinearModel, Precision};

/// A sample's solution is only near the true one, so a warm-up is rough and short.
const WARM_UP_TOL: f64 = 0.01;
const WARM_UP_ITERATIONS: usize = 10;

/// Models on their way to an optimum. Each solve goes on from the last, with what it learned about
/// the curvature; the models share one preconditioner, so they should fit much the same rows.
#[derive(Clone, Debug)]
pub(crate) struct Solver {
    space: Arc<Space>,
    strengths: Arc<Strengths>,
    states: Vec<State>,
    stepper: Stepper,
}

impl Solver {
    /// Starts `models` models from `start`, which has the shape of `space`.
    pub(crate) fn new(space: Arc<Space>, start: &LinearModel, models: usize) -> Self {
        let state = State { values: space.coordinates(start), ..State::default() };
        Self {
            space,
            strengths: Arc::default(),
            states: vec![state; models],
            stepper: Stepper::default(),
        }
    }

    /// Where the models stand.
    pub(crate) fn models(&self) -> Vec<LinearModel> {
        self.states.iter().map(|state| self.space.model(&state.values)).collect()
    }

    /// Drops what the last steps showed about the curvature, when the loss has changed.
    pub(crate) fn forget_steps(&mut self) {
        self.states.iter_mut().for_each(|state| state.history.clear());
    }

    /// Multiplies each model by `factor` if that lowers its objective, as a sample of the rows estimates it.
    pub(crate) fn try_scaling(
        &mut self,
        data_fit: &dyn DataFit,
        penalty: Penalty,
        factor: f64,
        precision: Precision,
    ) -> Result<()> {
        self.set_penalty(penalty);
        let Self { space, strengths, .. } = &*self;
        let mut scaled: Vec<_> = self.states.iter().map(|state| state.values.clone()).collect();
        scaled.iter_mut().for_each(|values| scale(values, factor));
        let both = self.states.iter().zip(&scaled).enumerate();
        let points: Vec<_> = both
            .flat_map(|(model, (state, scaled))| {
                [space.point(model, &state.values), space.point(model, scaled)]
            })
            .collect();
        let sample = data_fit.sample(cost_model::comparison_sampling(data_fit.traits().rows));
        let found = sample
            .as_deref()
            .unwrap_or(data_fit)
            .evaluate(&points, precision)?
            .into_iter()
            .zip(&points);
        let objectives: Vec<_> = found
            .map(|(mut found, point)| {
                found.loss + strengths.apply(space, point.values, &mut found.gradient)
            })
            .collect();
        for ((state, scaled), pair) in self.states.iter_mut().zip(scaled).zip(objectives.chunks(2))
        {
            if pair[1] < pair[0] {
                state.values = scaled;
            }
        }
        Ok(())
    }

    fn set_penalty(&mut self, penalty: Penalty) {
        if self.strengths.penalty == penalty && !self.strengths.l2.is_empty() {
            return;
        }
        let strengths = Strengths::new(&self.space, penalty);
        for state in &mut self.states {
            state.history.change_penalty(&self.strengths.l2, &strengths.l2);
        }
        self.stepper.change_penalty(&self.space, &strengths);
        self.strengths = Arc::new(strengths);
    }

    /// Moves from a cold start to near the optimum, on a sample of the rows if there are many. Says
    /// whether it did.
    pub(crate) fn warm_up(
        &mut self,
        data_fit: &dyn DataFit,
        penalty: Penalty,
        control: &Control<'_>,
    ) -> Result<bool> {
        let parameters = self.space.outputs * (self.space.varying.len() + 1);
        let one_in = cost_model::warm_up_sampling(data_fit.traits().rows, parameters);
        let Some(sample) = data_fit.sample(one_in) else {
            return Ok(false);
        };
        let control = Control {
            tol: WARM_UP_TOL,
            certify: false,
            polish: false,
            max_iterations: WARM_UP_ITERATIONS,
            ..*control
        };
        // A sample weighed up to all the rows would overfit at their penalty.
        let factor = (data_fit.traits().rows as f64 / sample.traits().rows as f64).sqrt();
        self.solve(&*sample, penalty.times(factor), &control)?;
        // What the sample showed of the curvature does not hold for all the rows.
        self.stepper = Stepper::default();
        Ok(true)
    }

    /// Takes every model to its optimum. The objectives in the summaries are sums, not means.
    pub(crate) fn solve(
        &mut self,
        data_fit: &dyn DataFit,
        penalty: Penalty,
        control: &Control<'_>,
    ) -> Result<Vec<Summary>> {
        let (models, pass) = (self.states.len(), data_fit.pass_cycles(self.states.len()));
        parallel::in_pool(
            pass + cost_model::VECTOR_CYCLES * (models * self.space.dimension()) as f64,
            || {
                self.set_penalty(penalty);
                let Self { space, strengths, states, stepper } = self;
                let context = Context {
                    data_fit,
                    space,
                    strengths,
                    traits: data_fit.traits(),
                    control,
                    history_capacity: cost_model::history_capacity(
                        pass / models as f64,
                        space.dimension(),
                    ),
                };
                if context.traits.shift_invariant && !strengths.has_l1() {
                    states
                        .iter_mut()
                        .for_each(|state| space.remove_common_shift(&mut state.values, 0));
                }
                if !cost_model::takes_turns(data_fit, models, space.dimension()) {
                    return stepper.run(states, 0, &context);
                }
                let mut summaries = Vec::new();
                for model in 0..models {
                    summaries.append(&mut stepper.run(
                        &mut states[model..=model],
                        model,
                        &context,
                    )?);
                    states[(model + 1) % models].history =
                        std::mem::take(&mut states[model].history);
                }
                Ok(summaries)
            },
        )
    }
}
