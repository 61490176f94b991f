//! A pairwise loss of linear scores, in the form that the solver takes.

use alpha_loss::{Form, MarginLoss};
use ndarray::Array2;

use super::pairs::Pairs;
use super::rounded_hinge::RoundedHinge;
use crate::error::Result;
use crate::linalg::kernel::vector::add_scaled;
use crate::linalg::pass::gram::GramSums;
use crate::linalg::{Features, Picker, Powers, Precision, parallel};
use crate::solver::{Curvature, CurvatureRequest, DataFit, Evaluation, Point, Traits};

/// A narrow corner holds too few of a sample's pairs; the pairs around it stand in for them.
const LEAST_CURVED_WIDTH: f64 = 0.25;
/// A column filled less than this may be missed by a sample of rows.
const RARE: f64 = 0.1;
/// The share of the mean weight below which a pair's order does not count against separability.
const LIGHTEST_PAIR: f64 = 1e-3;
/// The least share of a column's scatter that is taken to lie within queries.
const WITHIN_QUERIES: f64 = 1e-8;
/// Each task holds a Gram matrix of its own.
const GRAM_TASKS: usize = 2;

/// For each model, the mean loss over its own pairs.
pub(crate) struct PairwiseFit<'a> {
    pub x: Features<'a>,
    pub pairs: &'a [Pairs],
    pub loss: &'a dyn MarginLoss,
    /// No pair can then stand in for another.
    pub has_wild_cells: bool,
}

impl PairwiseFit<'_> {
    /// Models × rows.
    fn scores(&self, points: &[Point<'_>]) -> Array2<f64> {
        let shape = (points.len(), self.x.columns());
        self.x.scores(
            Array2::from_shape_fn(shape, |(point, column)| points[point].values[column]).view(),
        )
    }

    /// The Gram matrix of the rows less the mean of their query, which stands in for that of the pairs.
    fn gram(
        &self,
        pairs: &Pairs,
        curvatures: &[f64],
        columns: &[u32],
        rate: f64,
    ) -> Option<Vec<f64>> {
        let x = &self.x;
        let (picker, zeros) = (Picker::new(x, columns), vec![0.0; x.columns()]);
        let queries: Vec<&[usize]> = pairs.queries().collect();
        let sum = |queries: &[&[usize]]| {
            let mut sums = GramSums::<f64>::new(x, columns, &zeros, f64::INFINITY);
            let (mut mean, mut owed) = (vec![0.0; columns.len()], 0.5);
            for rows in queries {
                let total: f64 = rows.iter().map(|&row| curvatures[row]).sum();
                let mut has_mean = false;
                for &row in rows.iter().filter(|&&row| curvatures[row] > 0.0) {
                    let chance = (rate * curvatures[row]).min(1.0);
                    owed += chance;
                    if owed < 1.0 {
                        continue;
                    }
                    owed -= 1.0;
                    if !std::mem::replace(&mut has_mean, true) {
                        mean.fill(0.0);
                        for &row in *rows {
                            let share = curvatures[row] / total;
                            picker
                                .for_each_non_zero(row, |slot, value| mean[slot] += share * value);
                        }
                    }
                    picker.read_row(row, sums.row_mut());
                    add_scaled(sums.row_mut(), -1.0, &mean);
                    sums.add_row(curvatures[row] / chance);
                }
            }
            sums.flush();
            sums
        };
        let parts = queries.chunks(queries.len().div_ceil(GRAM_TASKS)).collect();
        let parts = parallel::map(parts, f64::INFINITY, sum);
        parts.into_iter().reduce(GramSums::merged).map(GramSums::finish)
    }
}

impl DataFit for PairwiseFit<'_> {
    fn traits(&self) -> Traits {
        Traits {
            rows: self.x.rows(),
            bytes: self.x.stored() * self.x.value_bytes(),
            convex: self.loss.is_convex(),
            shift_invariant: false,
            rewards_any_margin: matches!(self.loss.form(), Form::Alpha { .. }),
            kinked: matches!(self.loss.form(), Form::RoundedHinge { .. }),
            negligible: super::pointwise::NEGLIGIBLE,
        }
    }

    fn pass_cycles(&self, points: usize) -> f64 {
        3.0 * self.x.pass_cycles(points) + points as f64 * self.pairs[0].cycles(self.loss)
    }

    fn evaluate(&self, points: &[Point<'_>], _: Precision) -> Result<Vec<Evaluation>> {
        let mut lines = self.scores(points).into_raw_vec_and_offset().0;
        let evaluate = |(line, point): (&mut [f64], &Point)| {
            let pairs = &self.pairs[point.model];
            let loss = pairs.slopes_in_place(self.loss, line);
            // Only a first step is sized by this, so the slopes may stand in for the curvatures.
            let curvature = 0.5 * line.iter().map(|slope| slope.abs()).sum::<f64>();
            // A pair in the wrong order costs at least `loss(0)`, so a low mean rules one out.
            let mistakes =
                f64::from(loss * pairs.count() as f64 >= LIGHTEST_PAIR * self.loss.value(0.0));
            Evaluation {
                loss,
                gradient: Vec::new(),
                curvatures: vec![curvature],
                mistakes,
                squared_slopes: f64::INFINITY,
            }
        };
        let models = lines.chunks_mut(self.x.rows()).zip(points).collect();
        let mut evaluations = parallel::map(models, f64::INFINITY, evaluate);
        let slopes = ndarray::aview1(&lines).into_shape_with_order((points.len(), self.x.rows()));
        let gradients = self.x.weighted_sums(slopes.expect("one line of slopes for each point"));
        for (evaluation, gradient) in evaluations.iter_mut().zip(gradients.rows()) {
            evaluation.gradient = gradient.iter().copied().chain([0.0]).collect();
        }
        Ok(evaluations)
    }

    fn curvature(
        &self,
        point: &Point<'_>,
        request: &CurvatureRequest<'_>,
        _: Precision,
    ) -> Result<Vec<Curvature>> {
        let pairs = &self.pairs[point.model];
        let mut curvatures = self.scores(std::slice::from_ref(point)).into_raw_vec_and_offset().0;
        match self.loss.form() {
            Form::RoundedHinge { width } if !self.has_wild_cells => {
                let wider = RoundedHinge { width: width.max(LEAST_CURVED_WIDTH) };
                pairs.curvatures_in_place(&wider, &mut curvatures);
            }
            _ => pairs.curvatures_in_place(self.loss, &mut curvatures),
        }
        let moments = self.x.moments(Some(&curvatures));
        let rate = request.sample_rows / moments.weight;
        let gram =
            request.gram_columns.and_then(|columns| self.gram(pairs, &curvatures, columns, rate));
        // These scatters include that between queries, so beside a Gram matrix they only guard rare columns.
        let trust = |column| {
            if gram.is_none() || moments.density(column) < RARE { 1.0 } else { WITHIN_QUERIES }
        };
        let scatters = moments.scatters.iter().enumerate();
        let seconds = scatters.map(|(column, scatter)| trust(column) * scatter).collect();
        let powers = Powers { total: moments.weight, firsts: vec![0.0; self.x.columns()], seconds };
        Ok(vec![Curvature { powers, gram }])
    }
}
