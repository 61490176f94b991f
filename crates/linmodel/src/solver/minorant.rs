//! A cheap function below a convex data fit, whose optimum bounds the true one.
//!
//! A tangent plane has no curvature, so with many rows its duality gap is far above the true
//! distance to the optimum. Here a sample of the rows keep their losses, and only the others are
//! replaced by their tangents. The gap is then only as many times too high as there are rows for
//! each in the sample, which saves passes over all of them.

use super::certificate::Tangent;
use super::data_fit::{
    Curvature, CurvatureRequest, DataFit, Evaluation, InterceptBound, Point, Traits,
};
use crate::error::Result;
use crate::linalg::Precision;
use crate::linalg::kernel::vector::{add_product, add_scaled, dot, scale};

/// It is multiplied by [`Self::factor`], as a sample is weighed up to all the rows.
pub(super) struct Minorant<'a> {
    sample: Box<dyn DataFit + 'a>,
    pub factor: f64,
    /// The whole objective at the point of contact.
    objective: f64,
    /// The other rows' plane: its value at 0, its slopes in the solver's coordinates, and those in
    /// the weights and intercepts.
    constant: f64,
    slopes: Vec<f64>,
    raw_slopes: Vec<f64>,
}

impl<'a> Minorant<'a> {
    /// Touches `data_fit` where `tangent` does. `None` if there is no sample.
    pub(super) fn new(
        data_fit: &'a dyn DataFit,
        one_in: usize,
        Tangent { space, strengths, values, at }: Tangent<'_>,
        objective: f64,
        precision: Precision,
    ) -> Result<Option<Self>> {
        // A rare class can make a sample much denser than was asked for.
        let is_cheap = |rows: usize| rows * one_in <= 2 * data_fit.traits().rows;
        let Some(sample) = data_fit.sample(one_in).filter(|sample| is_cheap(sample.traits().rows))
        else {
            return Ok(None);
        };
        let factor = data_fit.traits().rows as f64 / sample.traits().rows as f64;
        let mut own = sample.evaluate(&[space.point(0, values)], precision)?.swap_remove(0);
        space.centre_gradient(&mut own.gradient);
        let mut slopes = at.gradient.clone();
        space.each_output(&mut slopes, |output, line| {
            add_product(line, -1.0, &strengths.l2, &values[output * space.stride()..]);
        });
        scale(&mut slopes, factor);
        add_scaled(&mut slopes, -1.0, &own.gradient);
        let mut raw_slopes = slopes.clone();
        space.each_output(&mut raw_slopes, |_, line| {
            add_scaled(line, line[space.columns()], &space.centres);
        });
        let constant = factor * at.loss - own.loss - dot(&slopes, values);
        Ok(Some(Self { sample, factor, objective, constant, slopes, raw_slopes }))
    }
}

impl DataFit for Minorant<'_> {
    fn traits(&self) -> Traits {
        self.sample.traits()
    }

    fn pass_cycles(&self, points: usize) -> f64 {
        self.sample.pass_cycles(points)
    }

    fn evaluate(&self, points: &[Point<'_>], precision: Precision) -> Result<Vec<Evaluation>> {
        let mut found = self.sample.evaluate(points, precision)?;
        for (found, point) in found.iter_mut().zip(points) {
            found.loss += self.constant + dot(&self.slopes, point.values);
            add_scaled(&mut found.gradient, 1.0, &self.raw_slopes);
            found.squared_slopes = f64::INFINITY;
        }
        Ok(found)
    }

    /// What has to be bounded is the true optimum, which is no worse than the point of contact.
    fn bound_intercepts(&self, at: &[f64], slopes: &[f64], _: f64) -> Option<InterceptBound> {
        self.sample.bound_intercepts(at, slopes, self.objective)
    }

    fn curvature(
        &self,
        point: &Point<'_>,
        request: &CurvatureRequest<'_>,
        precision: Precision,
    ) -> Result<Vec<Curvature>> {
        self.sample.curvature(point, request, precision)
    }
}
