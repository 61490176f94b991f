//! The protocol fixed for Table I: full-batch descent on the mean loss of rows scaled to unit
//! length, from an N(0, 1) start that every α shares, with no penalty and no intercept.

use std::sync::Arc;

use anyhow::Result;
use linmodel::{Batch, Labels, LinearModel, Problem, Run, Scaling, Schedule, Setup, descend};
use ndarray::Array2;

use crate::alphas;
use crate::digits::{Sample, Split};
use crate::scoring::accuracies;
use crate::study::Study;

/// A sample whose images have unit length.
pub struct UnitRows {
    pub x: Array2<f32>,
    pub classes: Vec<u32>,
}

impl UnitRows {
    fn new(Sample { pixels, classes }: Sample) -> Self {
        let mut x = pixels.mapv(f32::from);
        for mut row in x.rows_mut() {
            // A blank image stays blank; any other is at least 1 long.
            let length = row.dot(&row).sqrt().max(1.0);
            row /= length;
        }
        Self { x, classes }
    }

    pub fn problem(&self) -> Result<Problem<'_>> {
        let target = Labels::new(&self.classes, 2, None)?;
        let setup = Setup { scaling: Scaling::None, intercept: false, ..Setup::default() };
        Ok(Problem::new(&self.x, target, &setup)?)
    }

    pub fn accuracies(&self, models: &[LinearModel]) -> Result<Vec<f64>> {
        accuracies(models, self.x.view(), &self.classes)
    }
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub struct Choice {
    pub alpha: f64,
    pub rate: f64,
}

/// The paper's baseline.
pub const LOG_LOSS: Choice = Choice { alpha: 1.0, rate: 1.0 };

pub struct Descent<'a> {
    study: &'a Study,
    pub training: UnitRows,
    pub validation: UnitRows,
    pub test: UnitRows,
}

impl<'a> Descent<'a> {
    pub fn new(study: &'a Study, split: Split) -> Self {
        Self {
            study,
            training: UnitRows::new(split.training),
            validation: UnitRows::new(split.validation),
            test: UnitRows::new(split.test),
        }
    }

    /// Trains every choice from each start, all together. `watch` sees the models, choice by
    /// choice, after each step.
    pub fn train(
        &self,
        choices: &[Choice],
        starts: usize,
        steps: usize,
        mut watch: impl FnMut(usize, &[LinearModel]) -> Result<()>,
    ) -> Result<Vec<LinearModel>> {
        let problem = self.training.problem()?;
        let run = |choice: Choice, start| Run {
            loss: Arc::new(alphas::loss(choice.alpha)),
            rate: choice.rate,
            seed: self.study.seed_of(start),
        };
        let runs: Vec<Run> = choices
            .iter()
            .flat_map(|&choice| (0..starts).map(move |start| run(choice, start)))
            .collect();
        let schedule = Schedule { steps, batch: Batch::Full, c: f64::INFINITY };
        let mut watched = Ok(());
        let models = descend(&problem, &runs, &schedule, |step, models| {
            if watched.is_ok() {
                watched = watch(step, models);
            }
        })?;
        watched.map(|()| models)
    }
}
