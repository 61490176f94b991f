//! Second derivatives of the summed loss, for preconditioning.

use super::block_labels::BlockLabels;
use super::job::{Job, Weighting};
use super::matrix::LabelledMatrix;
use crate::linalg::kernel::loss::{Derivative, Tally};
use crate::linalg::kernel::{Panel, Real};
use crate::linalg::pass::gram::{self, GramSums};
use crate::linalg::{Coefficients, MomentSums, Precision};
use crate::solver::{Curvature, CurvatureRequest};

struct Sums<'a, T> {
    moments: MomentSums<'a, T>,
    gram: Option<GramSums<'a, T>>,
}

impl LabelledMatrix<'_> {
    /// One answer for each output, or one for the sum of all outputs if the request pools them.
    pub(crate) fn curvature(
        &self,
        job: &Job<'_>,
        weighting: Weighting<'_>,
        request: &CurvatureRequest<'_>,
    ) -> Vec<Curvature> {
        match weighting.precision {
            Precision::Single => self.curvature_in::<f32>(job, weighting.class_factors, request),
            Precision::Double => self.curvature_in::<f64>(job, weighting.class_factors, request),
        }
    }

    fn curvature_in<T: Real>(
        &self,
        job: &Job<'_>,
        class_factors: &[f64],
        request: &CurvatureRequest<'_>,
    ) -> Vec<Curvature> {
        let (x, outputs) = (&self.x, self.target.outputs());
        let packed = Coefficients::<T>::of(x, &job.point.weights().collect::<Vec<_>>());
        let mut shifts = Panel::<T>::zeros(1, x.columns());
        let shift_line = shifts.line_mut(0).iter_mut();
        shift_line.zip(request.centres).for_each(|(shift, &centre)| *shift = T::of(centre));

        let new_sums = |&total: &f64| Sums {
            moments: MomentSums::new(x, &shifts),
            gram: request.gram_columns.map(|columns| {
                GramSums::new(x, columns, request.centres, request.sample_rows / total)
            }),
        };
        let (answers, order) = (request.totals.len(), request.gram_columns.map_or(0, <[_]>::len));
        let drawn = request.sample_rows.min((x.rows() / self.one_in) as f64);
        let (sums, ..) = x
            .pass::<T>(outputs, self.one_in)
            .with_work(answers as f64 * drawn * gram::row_cycles(order))
            .with_overhead(answers as f64 * (x.moments_overhead() + (order * order) as f64))
            .fold_and_finish(
                || {
                    let sums: Vec<_> = request.totals.iter().map(new_sums).collect();
                    let labels = BlockLabels::new(self, class_factors, Derivative::Curvature);
                    (sums, labels, Panel::default(), vec![Tally::default(); outputs])
                },
                |(sums, labels, lines, unused), rows, block| {
                    block.score(&packed, &job.point.intercepts, 2, lines);
                    labels.respond(std::slice::from_ref(job), rows.clone(), lines, unused);
                    if answers < outputs {
                        lines.sum_into_first();
                    }
                    for (output, sums) in sums.iter_mut().enumerate() {
                        sums.moments.add(block, lines.line(output));
                        if let Some(gram) = &mut sums.gram {
                            gram.add(rows.start, lines.line(output));
                        }
                    }
                },
                |(sums, ..)| {
                    sums.iter_mut().flat_map(|sums| &mut sums.gram).for_each(GramSums::flush)
                },
                |left, right| {
                    let merged = left.0.into_iter().zip(right.0).map(|(left, right)| Sums {
                        moments: left.moments.merged(right.moments),
                        gram: left.gram.zip(right.gram).map(|(left, right)| left.merged(right)),
                    });
                    (merged.collect(), left.1, left.2, left.3)
                },
            );
        let finish = |sums: Sums<'_, T>| {
            Curvature::new(&sums.moments.finish(), request.centres, sums.gram.map(GramSums::finish))
        };
        sums.into_iter().map(finish).collect()
    }
}
