//! One round of all the searches: a shared pass, then upkeep of the shared preconditioner.

use std::sync::Arc;

use super::confirmation;
use super::context::{Context, Control};
use super::cost_model::{self, CostModel, Costs, Plan, VECTOR_CYCLES};
use super::data_fit::DataFit;
use super::measurement::Measurement;
use super::minorant::Minorant;
use super::penalty::Strengths;
use super::preconditioner::Preconditioner;
use super::search::{Phase, Search, State};
use super::space::Space;
use super::summary::{Status, Stop, Summary};
use crate::error::Result;
use crate::linalg::kernel::vector::dot;
use crate::linalg::{Precision, parallel};

/// A search whose optimum is not confirmed goes on afresh from this many stalls.
const MOST_STALLS: usize = 5;

/// A minorant is minimised to this share of the tolerance. That can cost as much as a pass, so no
/// more than a few are tried.
const MINORANT_SHARE: f64 = 0.25;
const MOST_MINORANTS: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Stepper {
    preconditioner: Option<Arc<Preconditioner>>,
    cost_model: CostModel,
    needs_double: bool,
}

impl Stepper {
    pub(super) fn change_penalty(&mut self, space: &Space, strengths: &Strengths) {
        self.cost_model.change_penalty();
        if let Some(old) = &mut self.preconditioner {
            *old = Arc::new(Preconditioner::new(space, old.measured.clone(), strengths));
        }
    }

    fn precision(&self, context: &Context<'_>) -> Precision {
        if self.needs_double { Precision::Double } else { context.control.precision }
    }

    /// Takes the models numbered from `first` to their optima, in step.
    pub(super) fn run(
        &mut self,
        states: &mut [State],
        first: usize,
        context: &Context<'_>,
    ) -> Result<Vec<Summary>> {
        let mut searches: Vec<_> =
            (first..).zip(states).map(|(model, state)| Search::new(model, state)).collect();
        while searches.iter().any(Search::is_live) {
            self.advance(&mut searches, context)?;
            status(&searches).report(context.control.progress)?;
        }
        Ok(searches.iter().map(summary).collect())
    }

    /// One pass over the data, and one move of every live search.
    fn advance(&mut self, searches: &mut [Search<'_>], context: &Context<'_>) -> Result<()> {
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
            match self.cost_model.opening(&Costs::at(searches[first].position(), context)) {
                Some(plan) => self.measure(searches, first, plan, context)?,
                None => {
                    self.adopt(Measurement::uniform(searches[first].position(), context), context)
                }
            }
        }
        self.aim(searches, context, |search| search.phase == Phase::Arrived);

        if let [search] = searches {
            self.prove_by_minorant(search, context)?;
        }
        if let Some(first) = searches.iter().position(Search::is_fresh) {
            let (search, control) = (&searches[first], context.control);
            let steps =
                search.convergence.steps_to_shrink(search.relative_gap() / control.aimed_tol());
            let steps = steps.min((control.max_iterations - search.steps) as f64);
            if let Some(plan) =
                self.cost_model.due(&Costs::at(search.position(), context), steps * round)
            {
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

    /// Ends a search that seems to be well within its tolerance, if a [`Minorant`] shows that it is.
    fn prove_by_minorant(&self, search: &mut Search<'_>, context: &Context<'_>) -> Result<()> {
        let Context { space, traits, control, data_fit, .. } = *context;
        let allowance = search.allowance(control.tol, context);
        let needs_proof = traits.convex && search.is_fresh() && search.bound > allowance;
        let one_in = cost_model::minorant_sampling(
            traits.rows,
            space.dimension(),
            allowance / search.estimate,
        );
        let Some(one_in) = one_in.filter(|_| needs_proof && search.minorants < MOST_MINORANTS)
        else {
            return Ok(());
        };
        let (tangent, precision) = (search.tangent(context), self.precision(context));
        let Some(minorant) = Minorant::new(data_fit, one_in, tangent, search.objective, precision)?
        else {
            return Ok(());
        };
        let control = Control {
            tol: MINORANT_SHARE * control.tol,
            max_iterations: one_in,
            precision,
            progress: None,
            ..*control
        };
        let context = Context {
            data_fit: &minorant,
            traits: minorant.traits(),
            strengths: &Strengths::new(space, context.strengths.penalty.times(minorant.factor)),
            control: &control,
            ..*context
        };
        let state = State { values: search.state.values.clone(), ..State::default() };
        let found = Self::default().run(&mut [state], 0, &context)?[0];
        let least = found.duality_gap.map(|gap| (found.objective - gap) / minorant.factor);
        let gap = least.map(|least| (search.objective - least).max(0.0));
        search.minorants += 1;
        if gap.is_some_and(|gap| gap <= allowance) {
            (search.duality_gap, search.phase) = (gap, Phase::Done(Stop::Converged));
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
            let plan = cost_model::exact(&Costs::at(search.position(), context));
            self.measure(searches, index, plan, context)?;
            let search = &mut searches[index];
            if let Some(preconditioner) = &self.preconditioner {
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
        let solve = self.preconditioner.as_ref().map_or(0.0, |inverse| inverse.cycles());
        2.0 * solve
            + context.space.dimension() as f64 * (VECTOR_CYCLES + context.history_capacity as f64)
    }

    fn aim<'s>(
        &self,
        searches: &mut [Search<'s>],
        context: &Context<'_>,
        wanted: fn(&Search<'s>) -> bool,
    ) {
        if let Some(preconditioner) = &self.preconditioner {
            let searches = searches.iter_mut().filter(|search| wanted(search)).collect();
            let cycles = self.aiming_cycles(context);
            parallel::map(searches, cycles, |search| search.aim(preconditioner, context));
        }
    }

    fn adopt(&mut self, measured: Measurement, context: &Context<'_>) {
        let preconditioner =
            Preconditioner::new(context.space, Arc::new(measured), context.strengths);
        self.preconditioner = Some(Arc::new(preconditioner));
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
        self.adopt(
            Measurement::take(searches[index].position(), plan, precision, context)?,
            context,
        );
        let is_collinear = self.preconditioner.as_ref().is_some_and(|new| new.needs_double());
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

fn summary(search: &Search<'_>) -> Summary {
    Summary {
        stop: if let Phase::Done(stop) = search.phase { stop } else { Stop::IterationLimit },
        iterations: search.steps,
        passes: search.passes,
        objective: search.objective,
        duality_gap: search.duality_gap,
        gradient_norm: dot(search.subgradient(), search.subgradient()).sqrt(),
    }
}

fn status(searches: &[Search<'_>]) -> Status {
    Status {
        passes: searches.iter().map(|search| search.passes).max().unwrap_or(0),
        relative_gap: searches.iter().map(Search::relative_gap).fold(0.0, f64::max),
    }
}
