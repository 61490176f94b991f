//! The paper's trade-off in choosing α: the size of the gradient against its noise.

use alpha_loss::AlphaLoss;
use anyhow::Result;
use linmodel::LinearModel;
use ndarray::Array1;
use report::{Axis, Document, Plot};
use serde::Serialize;

use crate::alphas::{self, INFINITY};
use crate::descent::{Descent, LOG_LOSS, UnitRows};
use crate::estimate::{Estimate, means};
use crate::scoring::side_by_side;
use crate::study::Study;

const ALPHAS: [f64; 7] = [0.5, 0.75, 1.0, 1.5, 2.0, 4.0, INFINITY];
const STEPS: [usize; 3] = [0, 16, 200];

#[derive(Serialize)]
pub struct Gradients {
    starts: usize,
    stages: Vec<Stage>,
}

/// The gradients at the models that log-loss reaches after some steps.
#[derive(Serialize)]
struct Stage {
    step: usize,
    by_alpha: Vec<Moments>,
}

#[derive(Serialize)]
struct Moments {
    #[serde(serialize_with = "alphas::to_json")]
    alpha: f64,
    /// The length of the mean gradient.
    size: Estimate,
    /// The mean squared distance of a row's gradient from the mean.
    variance: Estimate,
    /// Variance over squared size: the batch whose noise is as large as the gradient.
    noise_ratio: Estimate,
}

pub fn run(study: &Study, descent: &Descent) -> Result<Gradients> {
    let (starts, mut stages) = (study.repeats(10), Vec::new());
    descent.train(&[LOG_LOSS], starts, STEPS[STEPS.len() - 1], |step, models| {
        if STEPS.contains(&step) {
            let by_alpha = ALPHAS
                .iter()
                .map(|&alpha| moments(&alphas::loss(alpha), models, &descent.training));
            stages.push(Stage { step, by_alpha: by_alpha.collect::<Result<_>>()? });
        }
        Ok(())
    })?;
    Ok(Gradients { starts, stages })
}

fn moments(loss: &AlphaLoss, models: &[LinearModel], rows: &UnitRows) -> Result<Moments> {
    let (problem, scores) = (rows.problem()?, side_by_side(models)?.scores(&rows.x)?);
    let (mut squared_size, mut variance) =
        (Array1::zeros(models.len()), Array1::zeros(models.len()));
    for (place, model) in models.iter().enumerate() {
        let (_, mean) = problem.loss_and_gradient(loss, model)?;
        squared_size[place] = mean.weights.pow2().sum();
        // A row's gradient is F1 x, and every x has unit length.
        let squared_f1 =
            |(&score, &class): (&f64, &u32)| loss.factors(class == 1, score).f1.powi(2);
        let total: f64 = scores.column(place).iter().zip(&rows.classes).map(squared_f1).sum();
        variance[place] = total / rows.classes.len() as f64 - squared_size[place];
    }
    Ok(Moments {
        alpha: loss.alpha().get(),
        size: Estimate::of(squared_size.sqrt()),
        noise_ratio: Estimate::of(&variance / &squared_size),
        variance: Estimate::of(variance),
    })
}

impl Gradients {
    pub fn write(&self, page: &mut Document) {
        let plot = |title, label, value: fn(&Moments) -> Estimate| {
            let line = |stage: &Stage| {
                let points = alphas::along_axis(stage.by_alpha.iter().map(value));
                means(format!("step {}", stage.step), points).markers()
            };
            Plot::new(title, alphas::axis(&ALPHAS), Axis::new(label).log())
                .all_series(self.stages.iter().map(line))
        };
        let at = |alpha| self.stages[0].by_alpha.iter().find(|moments| moments.alpha == alpha);
        let (one, two) = at(1.0).zip(at(2.0)).expect("both are among the values of alpha");
        page.subheading("The size and noise of the gradient")
            .paragraph(format!(
                "The paper suggests that the best α balances the size of the gradient against its \
                 noise. Both are measured here on the unit-length training images, at the models \
                 that log-loss passes through (means of {} starts). At the random start, the gradient of α = 2 is \
                 {:.2} times as long as that of log-loss, so at the same rate it moves that much \
                 less. Its variance is {:.2} times as large. Variance over squared length, the \
                 noise that a mini-batch has to average out, is {:.2} times as large.",
                self.starts,
                two.size.mean / one.size.mean,
                two.variance.mean / one.variance.mean,
                two.noise_ratio.mean / one.noise_ratio.mean,
            ))
            .figure(plot("Size of the gradient", "length of the mean gradient", |at| at.size))
            .figure(plot("Variance of the gradient", "variance over rows", |at| at.variance));
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_moments_are_those_worked_by_hand() {
        // At θ = 0, log-loss has the row gradients (-½, 0) and (0, ½).
        let rows = UnitRows { x: array![[1.0, 0.0], [0.0, 1.0]], classes: vec![1, 0] };
        let origin = LinearModel { weights: array![[0.0, 0.0]], intercepts: array![0.0] };
        let found = moments(&alphas::loss(1.0), &[origin.clone(), origin], &rows).unwrap();
        assert!((found.size.mean - 0.125f64.sqrt()).abs() < 1e-6);
        assert!((found.variance.mean - 0.125).abs() < 1e-6);
    }
}
