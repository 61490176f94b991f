//! A problem's rows as the data term of the solver's objective.

use std::sync::Arc;

use alpha_loss::{Form, MarginLoss};

use super::intercepts;
use super::job::{Job, Weighting};
use super::separation::{FAR_MARGIN, rewards_any_margin};
use super::source::DataSource;
use super::statistics::DataStatistics;
use crate::error::Result;
use crate::linalg::Precision;
use crate::solver::{
    Curvature, CurvatureRequest, DataFit, Evaluation, InterceptBound, Point, Traits,
};

/// A sample must be expected to hold this many rows of every class.
const LEAST_SAMPLED: f64 = 20.0;

/// A sample of more than one in this many rows saves too little.
const LEAST_THINNING: usize = 4;

/// A loss below this share of the targets' squares is a rounding error.
pub(super) const NEGLIGIBLE: f64 = 1e-26;

/// One loss summed over the rows of a problem.
pub(crate) struct PointwiseFit<'a> {
    statistics: &'a DataStatistics,
    rows: Arc<dyn DataSource + 'a>,
    /// `rows` are one in this many of those measured.
    one_in: usize,
    /// Whether each model leaves out the fold of its number.
    holds_out: bool,
    loss: &'a dyn MarginLoss,
    /// The sums are divided by this mean weight, which keeps them within single precision.
    pub unit: f64,
    class_factors: Vec<f64>,
}

impl<'a> PointwiseFit<'a> {
    pub(crate) fn new(
        statistics: &'a DataStatistics,
        rows: Arc<dyn DataSource + 'a>,
        holds_out: bool,
        loss: &'a dyn MarginLoss,
    ) -> Self {
        let unit = statistics.space.moments.weight / statistics.extent.rows as f64;
        let class_factors = statistics.class_factors.iter().map(|factor| factor / unit).collect();
        Self { statistics, rows, one_in: 1, holds_out, loss, unit, class_factors }
    }

    fn job<'p>(&'p self, point: &'p Point<'p>) -> Job<'p> {
        Job { loss: self.loss, held_out: self.holds_out.then_some(point.model as u8), point }
    }

    fn weighting(&self, precision: Precision) -> Weighting<'_> {
        Weighting { class_factors: &self.class_factors, precision }
    }
}

impl DataFit for PointwiseFit<'_> {
    fn traits(&self) -> Traits {
        let DataStatistics { extent, space, .. } = self.statistics;
        Traits {
            rows: extent.rows / self.one_in,
            bytes: extent.bytes,
            convex: self.loss.is_convex(),
            shift_invariant: space.outputs > 1 && matches!(self.loss.form(), Form::Alpha { .. }),
            rewards_any_margin: rewards_any_margin(self.loss, self.statistics),
            kinked: matches!(self.loss.form(), Form::RoundedHinge { .. }),
            negligible: NEGLIGIBLE
                * extent.values.map_or(extent.rows as f64, |values| values.squared),
        }
    }

    fn pass_cycles(&self, points: usize) -> f64 {
        self.rows.pass_cycles(points * self.statistics.space.outputs)
    }

    fn bound_intercepts(
        &self,
        at: &[f64],
        slopes: &[f64],
        objective: f64,
    ) -> Option<InterceptBound> {
        let DataStatistics { extent, space, .. } = self.statistics;
        space.intercept.then(|| match extent.values {
            Some(sums) => {
                intercepts::of_regression(sums.weighted / space.moments.weight, at[0], slopes[0])
            }
            None => {
                // A convex loss lies above its tangent at a margin of 0.
                let most_shortfall = objective * self.unit / self.loss.at(0.0).slope.abs();
                let is_softmax = self.traits().shift_invariant;
                intercepts::of_classifier(self.statistics, is_softmax, at, slopes, most_shortfall)
            }
        })
    }

    fn sample(&self, one_in: usize) -> Option<Box<dyn DataFit + '_>> {
        let rarest = self
            .statistics
            .class_weights
            .iter()
            .fold(f64::INFINITY, |least, weight| least.min(weight / self.unit));
        let one_in = one_in.min((rarest / LEAST_SAMPLED) as usize);
        // A sample misses the few rows that rule a loss that steepens without end, or a wild column.
        let steepens = self.loss.at(-FAR_MARGIN).curvature > self.loss.at(0.0).curvature.max(0.0);
        if one_in < LEAST_THINNING || steepens || self.statistics.space.has_wild_cells {
            return None;
        }
        Some(Box::new(PointwiseFit {
            rows: self.rows.sample(one_in)?,
            one_in,
            class_factors: self.class_factors.iter().map(|factor| factor * one_in as f64).collect(),
            ..*self
        }))
    }

    fn evaluate(&self, points: &[Point<'_>], precision: Precision) -> Result<Vec<Evaluation>> {
        let jobs: Vec<_> = points.iter().map(|point| self.job(point)).collect();
        self.rows.evaluate(&jobs, self.weighting(precision))
    }

    fn curvature(
        &self,
        point: &Point<'_>,
        request: &CurvatureRequest<'_>,
        precision: Precision,
    ) -> Result<Vec<Curvature>> {
        self.rows.curvature(&self.job(point), self.weighting(precision), request)
    }
}
