//! One round of all the searches: a shared pass, then upkeep of the shared preconditioner.

use std::sync::Arc;

use super::cost_model::{CostModel, GramOffer, Offer, Prices};
use super::data_fit::{CurvatureRequest, DataFit};
use super::measurement::{self, Measurement};
use super::penalty::Strengths;
use super::preconditioner::Preconditioner;
use super::search::{Phase, Search, Terrain};
use super::space::Space;
use super::summary::Stop;
use crate::error::Result;
use crate::linalg::Precision;
use crate::linalg::parallel;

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

    fn precision(&self, terrain: &Terrain<'_>) -> Precision {
        if self.needs_double { Precision::Double } else { terrain.control.precision }
    }

    /// One pass over the data, and one move of every live search.
    pub(super) fn advance(
        &mut self,
        data_fit: &dyn DataFit,
        searches: &mut [Search<'_>],
        terrain: &Terrain<'_>,
    ) -> Result<()> {
        let (precision, space) = (self.precision(terrain), terrain.space);
        let live: Vec<_> = searches.iter_mut().filter(|search| search.is_live()).collect();
        let points: Vec<_> =
            live.iter().map(|search| space.point(search.model, search.trial())).collect();
        let found = data_fit.evaluate(&points, precision)?;
        let round =
            data_fit.pass_cycles(live.len()) + live.len() as f64 * self.aiming_cycles(terrain);
        self.cost_model.spend(round);
        parallel::map(
            live.into_iter().zip(found).collect(),
            8.0 * space.dimension() as f64,
            |(search, found)| {
                search.absorb(found, terrain, precision);
            },
        );

        let prices = |search: &Search<'_>| Prices {
            space,
            strengths: terrain.strengths,
            traits: terrain.traits,
            pass: data_fit.pass_cycles(1),
            tol: terrain.control.tol,
            curvature: search.current.curvatures.iter().sum::<f64>() / space.outputs as f64,
            support: if terrain.strengths.has_l1() {
                space.support(&search.state.values).len()
            } else {
                0
            },
        };
        if self.preconditioner.is_none()
            && let Some(first) = searches.iter().find(|search| search.phase == Phase::Arrived)
        {
            match self.cost_model.opening(&prices(first)) {
                Some(offer) => {
                    self.measure(data_fit, first, offer, terrain)?;
                    drop_outdated_steps(searches, offer, space);
                }
                None => self.guess(&first.current.curvatures, terrain),
            }
        }
        self.aim(searches, terrain, |search| search.phase == Phase::Arrived);

        if let Some(first) = searches.iter().find(|search| search.is_fresh()) {
            let steps = first.convergence.steps_to_shrink(first.gap / first.allowance(terrain));
            let steps =
                steps.min((terrain.control.max_iterations - first.convergence.steps()) as f64);
            if let Some(offer) = self.cost_model.due(&prices(first), steps * round) {
                self.measure(data_fit, first, offer, terrain)?;
                drop_outdated_steps(searches, offer, space);
                self.aim(searches, terrain, Search::is_fresh);
            }
        }

        let stalled = |search: &Search<'_>| search.phase == Phase::Done(Stop::Stalled);
        self.needs_double |= precision == Precision::Single && searches.iter().any(stalled);
        if self.precision(terrain) != precision {
            searches
                .iter_mut()
                .filter(|search| search.is_live() || stalled(search))
                .for_each(Search::restart);
        }
        Ok(())
    }

    /// Roughly the cycles that one search takes to choose a direction.
    fn aiming_cycles(&self, terrain: &Terrain<'_>) -> f64 {
        let preconditioner =
            self.preconditioner.as_ref().map_or(0.0, |(_, preconditioner)| preconditioner.cycles());
        2.0 * preconditioner + (terrain.space.dimension() * terrain.history_capacity) as f64
    }

    fn aim<'s>(
        &self,
        searches: &mut [Search<'s>],
        terrain: &Terrain<'_>,
        wanted: impl Fn(&Search<'s>) -> bool,
    ) {
        let Some((_, preconditioner)) = &self.preconditioner else {
            return;
        };
        let searches = searches.iter_mut().filter(|search| wanted(search)).collect();
        parallel::map(searches, self.aiming_cycles(terrain), |search| {
            search.aim(preconditioner, terrain)
        });
    }

    fn adopt(&mut self, measured: Measurement, terrain: &Terrain<'_>) {
        let preconditioner = Preconditioner::new(terrain.space, &measured, terrain.strengths);
        self.preconditioner = Some((Arc::new(measured), Arc::new(preconditioner)));
    }

    /// Preconditions with the columns' variances alone.
    fn guess(&mut self, totals: &[f64], terrain: &Terrain<'_>) {
        // A loss that is straight at every row says nothing about the scale of a step.
        let usable = |&total: &f64| {
            if total > 1e-100 { total } else { terrain.traits.rows as f64 }
        };
        let totals: Vec<_> = totals.iter().map(usable).collect();
        self.adopt(Measurement::uniform(terrain.space, &totals), terrain);
    }

    /// Measures the curvature where `search` stands, and preconditions with it from now on.
    fn measure(
        &mut self,
        data_fit: &dyn DataFit,
        search: &Search<'_>,
        offer: Offer,
        terrain: &Terrain<'_>,
    ) -> Result<()> {
        let (precision, totals, space) =
            (self.precision(terrain), &search.current.curvatures, terrain.space);
        let (total, shares) = measurement::pooled(totals);
        self.cost_model.bought(offer);
        // Free the old factors before making new ones.
        self.preconditioner = None;
        if totals.iter().any(|&total| total <= 1e-100) {
            self.guess(totals, terrain);
            return Ok(());
        }
        let values = &search.state.values;
        let columns = offer.gram.map(|gram| match gram.of_support {
            true => space.support(values),
            false => space.stiffest(gram.columns),
        });
        let request = CurvatureRequest {
            centres: &space.centres,
            gram_columns: columns.as_deref(),
            sample_rows: offer.gram.map_or(0.0, |gram| gram.sample_rows),
            totals: if offer.pooled { &[total] } else { totals },
        };
        let point = space.point(search.model, &search.state.values);
        let sample =
            offer.gram.filter(|gram| gram.one_in > 1).and_then(|gram| data_fit.sample(gram.one_in));
        let measured = Measurement {
            curvatures: sample
                .as_deref()
                .unwrap_or(data_fit)
                .curvature(&point, &request, precision)?,
            shares,
            idle: match (&columns, offer.gram) {
                (Some(columns), Some(GramOffer { of_support: true, .. })) => {
                    let held = |line: &[f64]| {
                        (0..columns.len())
                            .filter(|&slot| !offer.pooled && line[columns[slot] as usize] == 0.0)
                            .collect()
                    };
                    values.chunks(space.stride()).map(held).collect()
                }
                _ => Vec::new(),
            },
            columns: columns.unwrap_or_default(),
            damping: offer.gram.map_or(0.0, |gram| damping(gram, search, terrain)),
            precision,
        };
        tracing::trace!(?offer, ?precision, "measured the curvature");
        self.adopt(measured, terrain);
        if precision == Precision::Single
            && self
                .preconditioner
                .as_ref()
                .is_some_and(|(_, preconditioner)| preconditioner.needs_double())
        {
            self.needs_double = true;
            return self.measure(data_fit, search, offer, terrain);
        }
        Ok(())
    }
}

/// A fresh Hessian of everything that matters knows better than the steps before it.
fn drop_outdated_steps(searches: &mut [Search<'_>], offer: Offer, space: &Space) {
    if space.outputs == 1 && offer.gram.is_some_and(|gram| gram.complete && !gram.of_support) {
        searches.iter_mut().for_each(|search| search.state.history.clear());
    }
}

/// With few rows for each column, a Hessian is nearly flat in directions where other rows will soon
/// resist. That matters while the steps are long.
fn damping(gram: GramOffer, search: &Search<'_>, terrain: &Terrain<'_>) -> f64 {
    let scarcity =
        (gram.columns as f64 / gram.sample_rows.min(terrain.traits.rows as f64)).min(1.0);
    let haste = (search.convergence.last_decrease() / search.objective.abs()).min(1.0);
    let damping = if scarcity < 0.125 { 0.0 } else { scarcity * scarcity * haste };
    // An L1 penalty alone leaves collinear columns a direction with a slope and no curvature.
    if gram.of_support { damping.max(3e-3) } else { damping }
}
