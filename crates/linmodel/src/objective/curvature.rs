//! Second derivatives of the summed loss, for preconditioning.

use super::block_labels::BlockLabels;
use super::job::{Job, Weighting};
use super::matrix::LabelledMatrix;
use crate::linalg::kernel::loss::{Derivative, Tally};
use crate::linalg::kernel::{Panel, Real};
use crate::linalg::pass::gram::{self, GramSums};
use crate::linalg::{Coefficients, PowerSums, Precision};
use crate::solver::{Curvature, CurvatureRequest};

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
        let mut centres = Panel::<T>::zeros(1, if x.is_sparse() { 0 } else { x.columns() });
        centres
            .line_mut(0)
            .iter_mut()
            .zip(request.centres)
            .for_each(|(to, &from)| *to = T::of(from));
        let new_gram = |&total: &f64| {
            let rate = request.sample_rows / total;
            Some(GramSums::<T>::new(x, request.gram_columns?, request.centres, rate))
        };
        let (answers, order) = (request.totals.len(), request.gram_columns.map_or(0, <[_]>::len));
        let drawn = request.sample_rows.min((x.rows() / self.one_in) as f64);
        let (powers, grams, ..) = x
            .pass::<T>(outputs, self.one_in)
            .with_work(answers as f64 * drawn * gram::row_cycles(order))
            .with_overhead((answers * (x.columns() + order * order)) as f64)
            .fold_and_finish(
                || {
                    let grams: Vec<_> = request.totals.iter().filter_map(new_gram).collect();
                    let labels = BlockLabels::new(self, class_factors, Derivative::Curvature);
                    let scratch = (labels, Panel::default(), vec![Tally::default(); outputs]);
                    (PowerSums::new(x, &centres, answers), grams, scratch)
                },
                |(powers, grams, (labels, lines, unused)), rows, block| {
                    block.score(&packed, &job.point.intercepts, 2, lines);
                    labels.respond(std::slice::from_ref(job), rows.clone(), lines, unused);
                    if answers < outputs {
                        lines.sum_into_first();
                    }
                    powers.add(block, lines);
                    for (output, gram) in grams.iter_mut().enumerate() {
                        gram.add(rows.start, lines.line(output));
                    }
                },
                |(_, grams, _)| grams.iter_mut().for_each(GramSums::flush),
                |left, right| {
                    let grams =
                        left.1.into_iter().zip(right.1).map(|(left, right)| left.merged(right));
                    (left.0.merged(right.0), grams.collect(), left.2)
                },
            );
        let mut grams = grams.into_iter().map(GramSums::finish);
        let finish = |powers| Curvature { powers, gram: grams.next() };
        powers.finish(request.centres).into_iter().map(finish).collect()
    }
}
