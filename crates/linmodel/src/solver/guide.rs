//! One round of all the searches: a shared pass, then upkeep of the shared preconditioner.

use std::sync::Arc;

use super::budget::{Budget, Offer, Prices};
use super::metric::{self, Measurement, Metric};
use super::search::{Phase, Search, Terrain};
use super::space::{Space, Strengths};
use super::{CurvatureRequest, Risk, knob};
use crate::error::Result;
use crate::parallel;
use crate::summary::Stop;
use crate::sweep::Precision;

#[derive(Clone, Debug, Default)]
pub(super) struct Guide {
    preconditioner: Option<(Arc<Measurement>, Arc<Metric>)>,
    budget: Budget,
    needs_double: bool,
}

impl Guide {
    pub(super) fn change_penalty(&mut self, space: &Space, strengths: &Strengths) {
        if let Some((measured, metric)) = &mut self.preconditioner {
            *metric = Arc::new(Metric::new(space, measured, strengths));
        }
    }

    fn precision(&self, terrain: &Terrain<'_>) -> Precision {
        if self.needs_double {
            Precision::Double
        } else {
            terrain.control.precision
        }
    }

    /// One pass over the data, and one move of every live search.
    pub(super) fn advance(
        &mut self,
        risk: &dyn Risk,
        searches: &mut [Search<'_>],
        terrain: &Terrain<'_>,
    ) -> Result<()> {
        let (precision, space) = (self.precision(terrain), terrain.space);
        let live: Vec<_> = searches
            .iter_mut()
            .filter(|search| search.is_live())
            .collect();
        let points: Vec<_> = live
            .iter()
            .map(|search| space.point(search.model, search.trial()))
            .collect();
        let found = risk.evaluate(&points, precision)?;
        let round = risk.pass_cycles(live.len()) + live.len() as f64 * self.aiming_cycles(terrain);
        self.budget.spend(round);
        parallel::map(
            live.into_iter().zip(found).collect(),
            8.0 * space.dimension() as f64,
            |(search, found)| {
                search.absorb(found, terrain, precision);
            },
        );

        let prices = Prices {
            space,
            traits: terrain.traits,
            pass: risk.pass_cycles(1),
            has_l1: terrain.strengths.has_l1(),
        };
        if self.preconditioner.is_none()
            && let Some(first) = searches
                .iter()
                .find(|search| search.phase == Phase::Arrived)
        {
            match self.budget.opening(&prices) {
                Some(offer) => self.measure(risk, first, offer, terrain)?,
                None => self.guess(&first.current.curvatures, terrain),
            }
        }
        self.aim(searches, terrain, |search| search.phase == Phase::Arrived);

        if let Some(first) = searches.iter().find(|search| search.is_fresh()) {
            let steps = first
                .trail
                .steps_to_shrink(first.gap / first.allowance(terrain));
            if let Some(offer) = self.budget.due(&prices, steps * round) {
                self.measure(risk, first, offer, terrain)?;
                if offer.sample_rows.is_some() && knob("KEEP", 0.0) == 0.0 {
                    searches
                        .iter_mut()
                        .for_each(|search| search.state.history.clear());
                }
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
        let factorised = self
            .preconditioner
            .as_ref()
            .is_some_and(|(_, metric)| !metric.is_diagonal());
        let per_coordinate = if factorised {
            terrain.space.varying.len() / 2
        } else {
            0
        };
        (terrain.space.dimension() * (terrain.history_capacity + per_coordinate)) as f64
    }

    fn aim<'s>(
        &self,
        searches: &mut [Search<'s>],
        terrain: &Terrain<'_>,
        wanted: impl Fn(&Search<'s>) -> bool,
    ) {
        let Some((_, metric)) = &self.preconditioner else {
            return;
        };
        let searches = searches
            .iter_mut()
            .filter(|search| wanted(search))
            .collect();
        parallel::map(searches, self.aiming_cycles(terrain), |search| {
            search.aim(metric, terrain)
        });
    }

    fn adopt(&mut self, measured: Measurement, terrain: &Terrain<'_>) {
        let metric = Metric::new(terrain.space, &measured, terrain.strengths);
        self.preconditioner = Some((Arc::new(measured), Arc::new(metric)));
    }

    /// Preconditions with the columns' variances alone.
    fn guess(&mut self, totals: &[f64], terrain: &Terrain<'_>) {
        // A loss that is straight at every row says nothing about the scale of a step.
        let totals: Vec<_> = totals
            .iter()
            .map(|&total| {
                if total > 1e-100 {
                    total
                } else {
                    terrain.traits.rows as f64
                }
            })
            .collect();
        self.adopt(Measurement::uniform(terrain.space, &totals), terrain);
    }

    /// Measures the curvature where `search` stands, and preconditions with it from now on.
    fn measure(
        &mut self,
        risk: &dyn Risk,
        search: &Search<'_>,
        offer: Offer,
        terrain: &Terrain<'_>,
    ) -> Result<()> {
        let (precision, totals) = (self.precision(terrain), &search.current.curvatures);
        let (total, shares) = metric::pooled(totals);
        self.budget.bought(offer);
        // Free the old factors before making new ones.
        self.preconditioner = None;
        if totals.iter().any(|&total| total <= 1e-100) {
            self.guess(totals, terrain);
            return Ok(());
        }
        let request = CurvatureRequest {
            centres: &terrain.space.centres,
            gram_columns: offer.sample_rows.map(|_| &terrain.space.varying[..]),
            sample_rows: offer.sample_rows.unwrap_or(0.0),
            totals: if offer.pooled { &[total] } else { totals },
        };
        let point = terrain.space.point(search.model, &search.state.values);
        let curvatures = risk.curvature(&point, &request, precision)?;
        tracing::trace!(?offer, ?precision, "measured the curvature");
        if knob("TRACE", 0.0) > 0.0 {
            eprintln!("  measure {offer:?} {precision:?}");
        }
        self.adopt(
            Measurement {
                curvatures,
                shares,
                precision,
            },
            terrain,
        );
        if precision == Precision::Single
            && self
                .preconditioner
                .as_ref()
                .is_some_and(|(_, metric)| metric.needs_double())
        {
            self.needs_double = true;
            return self.measure(risk, search, offer, terrain);
        }
        Ok(())
    }
}
