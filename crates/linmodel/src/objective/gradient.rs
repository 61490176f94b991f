//! The summed loss of labelled rows, and its gradient.

use alpha_loss::Form;

use super::block_labels::BlockLabels;
use super::job::{Job, Weighting};
use super::matrix::LabelledMatrix;
use crate::linalg::kernel::loss::{Derivative, Tally};
use crate::linalg::kernel::{Panel, Real};
use crate::linalg::parallel;
use crate::linalg::{Coefficients, Precision};
use crate::solver::Evaluation;

impl LabelledMatrix<'_> {
    /// The summed loss and its gradient for every job, in one fused pass: while a block of rows is
    /// in cache it is scored, the scores become slopes, and the rows are summed with those slopes.
    pub(crate) fn evaluate(&self, jobs: &[Job<'_>], weighting: Weighting<'_>) -> Vec<Evaluation> {
        match weighting.precision {
            Precision::Single => self.evaluate_in::<f32>(jobs, weighting.class_factors),
            Precision::Double => self.evaluate_in::<f64>(jobs, weighting.class_factors),
        }
    }

    fn evaluate_in<T: Real>(&self, jobs: &[Job<'_>], class_factors: &[f64]) -> Vec<Evaluation> {
        let (x, outputs) = (&self.x, self.target.outputs());
        let weights: Vec<_> = jobs.iter().flat_map(|job| job.point.weights()).collect();
        let intercepts: Vec<_> = jobs.iter().flat_map(|job| job.point.intercepts.clone()).collect();
        let (packed, models) = (Coefficients::<T>::of(x, &weights), weights.len());
        let (tallies, sums, ..) = x.pass::<T>(models, self.one_in).fold(
            || {
                let labels = BlockLabels::new(self, class_factors, Derivative::Slope);
                (
                    vec![Tally::default(); models],
                    Coefficients::zeros(x, models),
                    labels,
                    Panel::default(),
                )
            },
            |(tallies, sums, labels, scores), rows, block| {
                block.score(&packed, &intercepts, 2, scores);
                labels.respond(jobs, rows, scores, tallies);
                block.add_rows(scores, sums);
            },
            |mut left, right| {
                left.0.iter_mut().zip(right.0).for_each(|(tally, other)| *tally += other);
                (left.0, left.1.merged(right.1), left.2, left.3)
            },
        );
        let stride = x.columns() + 1;
        let each_job = tallies.chunks(outputs).enumerate().collect();
        parallel::map(each_job, (2 * outputs * stride) as f64, |(job, tallies)| {
            let mut gradient = vec![0.0; outputs * stride];
            for (output, line) in gradient.chunks_mut(stride).enumerate() {
                sums.read(job * outputs + output, &mut line[..stride - 1]);
                line[stride - 1] = tallies[output].slope;
            }
            Evaluation {
                loss: tallies.iter().map(|tally| tally.loss).sum(),
                gradient,
                curvatures: tallies.iter().map(|tally| tally.curvature).collect(),
                squared_slopes: match jobs[job].loss.form() {
                    Form::Alpha { q: 0.0, .. } | Form::Squared | Form::SquaredHinge => {
                        tallies.iter().map(|tally| tally.squared_slopes).sum()
                    }
                    _ => f64::INFINITY,
                },
                mistakes: tallies.iter().map(|tally| tally.mistakes).sum(),
            }
        })
    }
}
