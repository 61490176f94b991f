//! The paper's open question: accuracy under the worst bounded change to the pixels.

use anyhow::Result;
use linmodel::LinearModel;
use ndarray::{Array1, Array2};
use report::{Axis, Document, Plot};
use serde::Serialize;

use crate::alphas;
use crate::digits::{Digits, Sample};
use crate::estimate::{Estimate, across_runs, curve};
use crate::fitting::Fitter;
use crate::scoring::{accuracy, side_by_side};
use crate::study::Study;

const ALPHAS: [f64; 6] = [0.5, 1.0, 1.5, 2.0, 4.0, 8.0];
const CS: [f64; 2] = [0.01, 1.0];
/// The most by which a pixel may change, in grey levels of 255.
const CHANGES: [u8; 11] = [0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80];
/// The place in `CHANGES` that the text quotes.
const QUOTED: usize = 4;

#[derive(Serialize)]
pub struct Adversarial {
    grey_levels: [u8; CHANGES.len()],
    curves: Vec<Curve>,
}

#[derive(Serialize)]
struct Curve {
    alpha: f64,
    c: f64,
    test_accuracy: Vec<Estimate>,
}

pub fn run(study: &Study, digits: &Digits) -> Result<Adversarial> {
    let by_split = study.on_each_split(|seed| {
        let split = digits.split(seed)?;
        let models = Fitter::new(study, &split.training)?.grid(&ALPHAS, &CS)?;
        worst_accuracies(&models.concat(), &split.test)
    })?;
    let settings = ALPHAS.iter().flat_map(|&alpha| CS.map(|c| (alpha, c)));
    let curve = |(model, (alpha, c)): (usize, _)| {
        let runs: Vec<_> = by_split.iter().map(|run| run.row(model).to_vec()).collect();
        Curve { alpha, c, test_accuracy: across_runs(&runs) }
    };
    Ok(Adversarial { grey_levels: CHANGES, curves: settings.enumerate().map(curve).collect() })
}

/// As models × `CHANGES`.
fn worst_accuracies(models: &[LinearModel], test: &Sample) -> Result<Array2<f64>> {
    let (mut accuracies, models) =
        (Array2::zeros((models.len(), CHANGES.len())), side_by_side(models)?);
    for (place, change) in CHANGES.into_iter().enumerate() {
        let scores = worst_scores(&models, test, change)?;
        for (model, scores) in scores.columns().into_iter().enumerate() {
            accuracies[[model, place]] = accuracy(scores, &test.classes)?;
        }
    }
    Ok(accuracies)
}

/// Each row's worst score under each model, as rows × models.
///
/// A linear score is a sum over pixels, so the worst image moves each one as far as `change` and
/// the range 0 to 255 allow, in the direction that hurts.
fn worst_scores(models: &LinearModel, sample: &Sample, change: u8) -> Result<Array2<f64>> {
    // Against class 1, pixels of positive weight fall and the others rise; against class 0, the reverse.
    let moved = |falls_for: u32| {
        let mut pixels = sample.pixels.clone();
        for (mut row, &class) in pixels.rows_mut().into_iter().zip(&sample.classes) {
            if class == falls_for {
                row.mapv_inplace(|pixel| pixel.saturating_sub(change));
            } else {
                row.mapv_inplace(|pixel| pixel.saturating_add(change));
            }
        }
        pixels
    };
    let positive = LinearModel {
        weights: models.weights.mapv(|weight| weight.max(0.0)),
        intercepts: models.intercepts.clone(),
    };
    let negative = LinearModel {
        weights: &models.weights - &positive.weights,
        intercepts: Array1::zeros(models.intercepts.len()),
    };
    Ok(positive.scores(moved(1).view())? + negative.scores(moved(0).view())?)
}

impl Adversarial {
    pub fn write(&self, page: &mut Document) {
        let with_c = |c| self.curves.iter().filter(move |curve| curve.c == c);
        let quoted = |c| {
            let in_words = |one: &Curve| {
                format!("{} at {}", one.test_accuracy[QUOTED].rounded(), alphas::name(one.alpha))
            };
            let curves = with_c(c).filter(|curve| [1.0, 2.0, 8.0].contains(&curve.alpha));
            format!("With C = {c}: {}.", curves.map(in_words).collect::<Vec<_>>().join(", "))
        };
        page.heading("Adversarial images").paragraph(format!(
            "The paper asks whether α > 1 resists adversarial examples. For a linear model the worst \
             change of a given size is known exactly: move every pixel as far as is allowed, within \
             0 to 255, in the direction that hurts. The penalty matters too, so every α is trained \
             at the same two values of C. When pixels may move by {} grey levels, the accuracy left is:",
            CHANGES[QUOTED],
        )).list(CS.map(quoted));
        for c in CS {
            let line = |one: &Curve| {
                let points = CHANGES.map(f64::from).into_iter().zip(one.test_accuracy.clone());
                curve(alphas::name(one.alpha), points).colour(alphas::colour(one.alpha)).markers()
            };
            let y = Axis::new("test accuracy").percent().range(0.0, 1.02);
            let title = format!("Worst-case accuracy at C = {c}");
            page.figure(
                Plot::new(title, "largest change, in grey levels", y)
                    .all_series(with_c(c).map(line)),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn no_allowed_image_scores_worse() {
        let model = LinearModel { weights: array![[2.0, -3.0]], intercepts: array![0.5] };
        let sample = Sample { pixels: array![[3, 250], [100, 4]], classes: vec![1, 0] };
        let worst = worst_scores(&model, &sample, 10).unwrap();
        for (row, sign) in [(0, 1.0), (1, -1.0)] {
            let near = |column| {
                let pixel: u8 = sample.pixels[[row, column]];
                (0..=255u8).filter(move |other| other.abs_diff(pixel) <= 10).map(f64::from)
            };
            let margins =
                near(0).flat_map(|a| near(1).map(move |b| sign * (2.0 * a - 3.0 * b + 0.5)));
            assert_eq!(sign * worst[[row, 0]], margins.fold(f64::INFINITY, f64::min));
        }
    }
}
