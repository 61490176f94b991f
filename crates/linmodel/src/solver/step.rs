//! One round of all the searches: a shared pass, then upkeep of the shared preconditioner.

use std::sync::Arc;

use super::confirmation;
use super::cost_model::{self, CostModel, Costs, Plan, VECTOR_CYCLES};
use super::measurement::Measurement;
use super::penalty::Strengths;
use super::preconditioner::Preconditioner;
use super::search::{Context, Phase, Search};
use super::space::Space;
use super::summary::Stop;
use crate::error::Result;
use crate::linalg::{Precision, parallel};

/// A search whose optimum is not confirmed goes on afresh from this many stalls.
const MOST_STALLS: usize = 5;

#[derive(Clone, Debug, Default)]
pub(super) struct Stepper {
    preconditioner: Option<(Arc<Measurement>, Arc<Preconditioner>)>,
    cost_model: CostModel,
    needs_double: bool,
}

impl Stepper {
    pub(super) fn change_penalty(&mut self, space: &Space, strengths: &Strengths) {
        if let Some((measured, preconditioner)) = &mut self.preconditioner {
            *preconditioner = Arc::new(Preconditioner::new(space, measured, strengths));
        }
    }

    /// Drops what was measured on other rows.
    pub(super) fn forget(&mut self) {
        (self.preconditioner, self.cost_model) = (None, CostModel::default());
    }

    fn precision(&self, context: &Context<'_>) -> Precision {
        if self.needs_double { Precision::Double } else { context.control.precision }
    }

    /// One pass over the data, and one move of every live search.
    pub(super) fn advance(
        &mut self,
        searches: &mut [Search<'_>],
        context: &Context<'_>,
    ) -> Result<()> {
        let (precision, space) = (self.precision(context), context.space);
        let live: Vec<_> = searches.iter_mut().filter(|search| search.is_live()).collect();
        let points: Vec<_> =
            live.iter().map(|search| space.point(search.model, search.trial())).collect();
        let found = context.data_fit.evaluate(&points, precision)?;
        let round = context.data_fit.pass_cycles(live.len())
            + live.len() as f64 * self.aiming_cycles(context);
        self.cost_model.spend(round);
        parallel::map(
            live.into_iter().zip(found).collect(),
            VECTOR_CYCLES * space.dimension() as f64,
            |(search, found)| search.absorb(found, context, precision),
        );

        if self.preconditioner.is_none()
            && let Some(first) = searches.iter().position(|search| search.phase == Phase::Arrived)
        {
            match self.cost_model.opening(&Costs::at(&searches[first], context)) {
                Some(plan) => self.measure(searches, first, plan, context)?,
                None => self.adopt(Measurement::uniform(&searches[first], context), context),
            }
        }
        self.aim(searches, context, |search| search.phase == Phase::Arrived);

        if let Some(first) = searches.iter().position(Search::is_fresh) {
            let (search, control) = (&searches[first], context.control);
            let steps =
                search.convergence.steps_to_shrink(search.relative_gap() / control.aimed_tol());
            let steps = steps.min((control.max_iterations - search.steps) as f64);
            if let Some(plan) = self.cost_model.due(&Costs::at(search, context), steps * round) {
                self.measure(searches, first, plan, context)?;
                self.aim(searches, context, Search::is_fresh);
            }
        }

        let is_stuck =
            |search: &Search| matches!(search.phase, Phase::Stalled | Phase::Unconfirmed);
        self.needs_double |= precision == Precision::Single && searches.iter().any(is_stuck);
        for index in 0..searches.len() {
            if self.precision(context) != precision && searches[index].is_live() {
                searches[index].restart();
            } else if is_stuck(&searches[index]) {
                self.settle(searches, index, context)?;
            }
        }
        Ok(())
    }

    /// Ends a search that double precision takes no further, or sets it going again.
    fn settle(
        &mut self,
        searches: &mut [Search<'_>],
        index: usize,
        context: &Context<'_>,
    ) -> Result<()> {
        let (search, control) = (&mut searches[index], context.control);
        let allowance = search.allowance(control.promised_tol(), context);
        search.stalls += usize::from(search.phase == Phase::Stalled);
        let is_finite = search.objective.is_finite();
        let reached = if !control.certify || !is_finite {
            is_finite && search.estimate <= allowance
        } else if search.duality_gap.is_some_and(|gap| gap <= allowance) {
            true
        } else {
            search.forget_steps();
            let plan = cost_model::exact(&Costs::at(search, context));
            self.measure(searches, index, plan, context)?;
            let search = &mut searches[index];
            if let Some((_, preconditioner)) = &self.preconditioner {
                search.aim_all(preconditioner, f64::INFINITY, context);
            }
            let reached = search.estimate <= allowance && confirmation::holds(search, context)?;
            if !reached && search.phase == Phase::Trying && search.stalls <= MOST_STALLS {
                if search.steps >= control.max_iterations {
                    search.phase = Phase::Done(Stop::IterationLimit);
                }
                return Ok(());
            }
            reached
        };
        searches[index].phase = Phase::Done(if reached { Stop::Converged } else { Stop::Stalled });
        Ok(())
    }

    /// Roughly the cycles that one search takes to choose a direction.
    fn aiming_cycles(&self, context: &Context<'_>) -> f64 {
        let solve = self.preconditioner.as_ref().map_or(0.0, |(_, inverse)| inverse.cycles());
        2.0 * solve + (context.space.dimension() * context.history_capacity) as f64
    }

    fn aim<'s>(
        &self,
        searches: &mut [Search<'s>],
        context: &Context<'_>,
        wanted: fn(&Search<'s>) -> bool,
    ) {
        if let Some((_, preconditioner)) = &self.preconditioner {
            let searches = searches.iter_mut().filter(|search| wanted(search)).collect();
            let cycles = self.aiming_cycles(context);
            parallel::map(searches, cycles, |search| search.aim(preconditioner, context));
        }
    }

    fn adopt(&mut self, measured: Measurement, context: &Context<'_>) {
        let preconditioner = Preconditioner::new(context.space, &measured, context.strengths);
        self.preconditioner = Some((Arc::new(measured), Arc::new(preconditioner)));
    }

    /// Measures the curvature where one search stands, and preconditions all with it from now on.
    fn measure(
        &mut self,
        searches: &mut [Search<'_>],
        index: usize,
        plan: Plan,
        context: &Context<'_>,
    ) -> Result<()> {
        let precision = self.precision(context);
        tracing::trace!(?plan, ?precision, "measuring the curvature");
        self.cost_model.record(plan);
        // Free the old factors before making new ones.
        self.preconditioner = None;
        self.adopt(Measurement::take(&searches[index], plan, precision, context)?, context);
        let is_collinear = self.preconditioner.as_ref().is_some_and(|(_, new)| new.needs_double());
        if precision == Precision::Single && is_collinear {
            self.needs_double = true;
            return self.measure(searches, index, plan, context);
        }
        // A fresh Hessian of everything that matters knows better than the steps before it.
        if context.space.outputs == 1
            && plan.hessian.is_some_and(|hessian| hessian.complete && !hessian.of_support)
        {
            searches.iter_mut().for_each(|search| search.state.history.clear());
        }
        Ok(())
    }
}
