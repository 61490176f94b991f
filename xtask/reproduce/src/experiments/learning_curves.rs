//! Test accuracy against the number of steps.

use anyhow::Result;
use report::{Axis, Document, Plot, Series};
use serde::Serialize;

use crate::descent::{Choice, Descent};
use crate::estimate::{Estimate, means};
use crate::study::Study;
use crate::{alphas, paper};

const STEPS: [usize; 20] =
    [1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 20, 25, 32, 40, 50, 70, 100, 140, 200];
/// Log-loss at the rate that the paper gives α = 2.
const CONTROL: Choice = Choice { alpha: 1.0, rate: 2.0 };

#[derive(Serialize)]
pub struct LearningCurves {
    starts: usize,
    steps: [usize; STEPS.len()],
    curves: Vec<Curve>,
}

#[derive(Serialize)]
struct Curve {
    #[serde(flatten)]
    choice: Choice,
    test_accuracy: Vec<Estimate>,
}

pub fn run(study: &Study, descent: &Descent) -> Result<LearningCurves> {
    let starts = study.repeats(10);
    let printed = paper::TABLE.iter().map(|&paper::Row { alpha, rate, .. }| Choice { alpha, rate });
    let choices: Vec<Choice> = printed.chain([CONTROL]).collect();
    let empty = |&choice| Curve { choice, test_accuracy: Vec::new() };
    let mut curves: Vec<Curve> = choices.iter().map(empty).collect();
    descent.train(&choices, starts, STEPS[STEPS.len() - 1], |step, models| {
        if STEPS.contains(&step) {
            let accuracies = descent.test.accuracies(models)?;
            for (curve, by_start) in curves.iter_mut().zip(accuracies.chunks(starts)) {
                curve.test_accuracy.push(Estimate::of(by_start.iter().copied()));
            }
        }
        Ok(())
    })?;
    Ok(LearningCurves { starts, steps: STEPS, curves })
}

impl LearningCurves {
    pub fn write(&self, page: &mut Document, budget: usize) {
        let line = |Curve { choice, test_accuracy }: &Curve| {
            let name = format!("{}, rate {}", alphas::name(choice.alpha), choice.rate);
            let points = STEPS.iter().map(|&step| step as f64).zip(test_accuracy.iter().copied());
            let line = means(name, points).colour(alphas::colour(choice.alpha));
            if *choice == CONTROL { line.dashed() } else { line }
        };
        let stop = Series::line(format!("step {budget}"), [0.4, 1.0].map(|y| (budget as f64, y)));
        let y = Axis::new("test accuracy").percent().range(0.4, 1.0);
        page.figure(
            Plot::new("Accuracy against steps", Axis::new("steps").log(), y)
                .all_series(self.curves.iter().map(line))
                .series(stop.neutral().dashed())
                .caption(format!(
                    "The paper's rate for each α, and log-loss at the rate of α = 2. Means of {} \
                     starts. Tables (a) to (c) stop at the upright line.",
                    self.starts
                )),
        );
    }
}
