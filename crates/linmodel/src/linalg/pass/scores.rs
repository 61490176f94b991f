//! The scores that linear models give the rows.

use ndarray::{Array1, Array2, ArrayView2};

use super::{Block, Coefficients, Precision};
use crate::error::{Error, Result, expect_count};
use crate::linalg::features::Features;
use crate::linalg::kernel::{Panel, Real};
use crate::linalg::model::LinearModel;
use crate::linalg::parallel::{self, blocks};

impl LinearModel {
    /// The scores of every row, as rows × outputs, computed in double precision.
    pub fn scores<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>> {
        self.scores_of(&x.into())
    }

    fn scores_of(&self, x: &Features<'_>) -> Result<Array2<f64>> {
        let outputs = self.weights.nrows();
        expect_count("columns", self.weights.ncols(), x.columns())?;
        expect_count("intercepts", outputs, self.intercepts.len())?;
        // Packing the weights for the kernels would cost more than scoring a few sparse rows.
        let scores = if x.is_sparse() && 16 * x.stored() < x.columns() {
            Array2::from_shape_fn((x.rows(), outputs), |(row, output)| {
                let mut sum = 0.0;
                x.for_each_in_row(row, |column, value| {
                    sum += self.weights[[output, column]] * value;
                });
                sum + self.intercepts[output]
            })
        } else {
            x.chosen_scores(&[self], None, Precision::Double)
        };
        if let Some(position) = scores.iter().position(|score| !score.is_finite()) {
            x.check_finite()?;
            let row = position / outputs;
            return Err(Error::ScoreOverflow { row });
        }
        Ok(scores)
    }
}

impl Features<'_> {
    /// The product with each row of `weights`: models × columns in, models × rows out.
    pub(crate) fn scores(&self, weights: ArrayView2<'_, f64>) -> Array2<f64> {
        let model =
            LinearModel { weights: weights.to_owned(), intercepts: Array1::zeros(weights.nrows()) };
        let scores = self.chosen_scores(&[&model], None, Precision::Double).reversed_axes();
        match scores.is_standard_layout() {
            true => scores,
            false => scores.as_standard_layout().into_owned(),
        }
    }

    /// Each row's scores, as rows × outputs, under the model that `choices` names or else the first.
    /// A choice past the last model is the last.
    pub(crate) fn chosen_scores(
        &self,
        models: &[&LinearModel],
        choices: Option<&[u8]>,
        precision: Precision,
    ) -> Array2<f64> {
        match precision {
            Precision::Single => self.chosen_scores_in::<f32>(models, choices),
            Precision::Double => self.chosen_scores_in::<f64>(models, choices),
        }
    }

    fn chosen_scores_in<T: Real>(
        &self,
        models: &[&LinearModel],
        choices: Option<&[u8]>,
    ) -> Array2<f64> {
        let outputs = models[0].intercepts.len();
        let weights: Vec<_> =
            models.iter().map(|model| model.weights.as_standard_layout()).collect();
        let lines =
            weights.iter().flat_map(|weights| weights.rows()).filter_map(|row| row.to_slice());
        let packed = Coefficients::<T>::of(self, &lines.collect::<Vec<_>>());
        let intercepts: Vec<_> =
            models.iter().flat_map(|model| model.intercepts.to_vec()).collect();
        let pass = self.pass::<T>(intercepts.len(), 1);
        let piece_rows = pass.split().piece_rows(self.rows());

        let mut out = Array2::zeros((self.rows(), outputs));
        let pieces = out.as_slice_mut().unwrap_or_default().chunks_mut(piece_rows * outputs.max(1));
        parallel::map(pieces.enumerate().collect(), f64::INFINITY, |(piece, out)| {
            let (mut scratch, mut scores) = (Panel::default(), Panel::default());
            let (first, rows) = (piece * piece_rows, out.len() / outputs);
            let mut out = out.chunks_exact_mut(outputs);
            for rows in blocks(first..first + rows, pass.block_rows) {
                Block::new(&pass, rows.clone(), &mut scratch).score(
                    &packed,
                    &intercepts,
                    1,
                    &mut scores,
                );
                for ((index, row), out) in rows.enumerate().zip(&mut out) {
                    let choice = choices.map_or(0, |choices| usize::from(choices[row]));
                    let line = choice.min(models.len() - 1) * outputs;
                    let chosen = scores.values()[line * scores.stride() + index..]
                        .iter()
                        .step_by(scores.stride());
                    out.iter_mut().zip(chosen).for_each(|(out, score)| *out = score.wide());
                }
            }
        });
        out
    }
}
