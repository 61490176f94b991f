//! Converged fits on pixels / 255, with an intercept and an L2 penalty tuned on validation.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use alpha_loss::MarginLoss;
use anyhow::Result;
use linmodel::{Labels, LinearModel, Problem, Scaling, Settings, Setup};

use crate::alphas;
use crate::digits::Sample;
use crate::estimate::best;
use crate::scoring::{accuracies, accuracy};
use crate::study::Study;

pub struct Fitter<'a> {
    study: &'a Study,
    problem: Problem<'a>,
}

/// A model of raw bytes, and the C that validation chose for it.
pub struct Tuned {
    pub c: f64,
    pub model: LinearModel,
}

impl<'a> Fitter<'a> {
    pub fn new(study: &'a Study, training: &'a Sample) -> Result<Self> {
        Self::with_class_weights(study, training, false)
    }

    pub fn with_class_weights(
        study: &'a Study,
        training: &'a Sample,
        balanced: bool,
    ) -> Result<Self> {
        let target = Labels::new(&training.classes, 2, None)?;
        // The penalty does the dividing by 255, so the pixels can stay as bytes.
        let scaling = Scaling::Given(vec![Some(255.0); training.pixels.ncols()]);
        let setup = Setup { balanced, scaling, ..Setup::default() };
        let problem = Problem::new(&training.pixels, target, &setup)?;
        Ok(Self { study, problem })
    }

    fn fit(
        &self,
        loss: Arc<dyn MarginLoss>,
        c: f64,
        start: Option<&LinearModel>,
    ) -> Result<LinearModel> {
        let solution = self.problem.fit(&Settings { loss, c, ..Settings::default() }, start)?;
        if !solution.summary.converged() {
            self.study.unconverged_fits.fetch_add(1, Ordering::Relaxed);
        }
        Ok(solution.model)
    }

    /// A model for each of the ascending `cs`, each started from the one before.
    pub fn path(&self, loss: Arc<dyn MarginLoss>, cs: &[f64]) -> Result<Vec<LinearModel>> {
        let mut models = Vec::new();
        for &c in cs {
            models.push(self.fit(loss.clone(), c, models.last())?);
        }
        Ok(models)
    }

    /// A path for each of the ascending `alphas`. Above 1 the loss is not convex, so each fit
    /// starts from the previous α's at the same C.
    pub fn grid(&self, alphas: &[f64], cs: &[f64]) -> Result<Vec<Vec<LinearModel>>> {
        let mut paths: Vec<Vec<LinearModel>> = Vec::new();
        for &alpha in alphas {
            let loss = Arc::new(alphas::loss(alpha));
            paths.push(match paths.last().filter(|_| !loss.is_convex()) {
                Some(starts) => {
                    let fit = |(&c, start)| self.fit(loss.clone(), c, Some(start));
                    cs.iter().zip(starts).map(fit).collect::<Result<_>>()?
                }
                None => self.path(loss, cs)?,
            });
        }
        Ok(paths)
    }

    /// The best model of each α.
    pub fn tune(&self, alphas: &[f64], cs: &[f64], validation: &Sample) -> Result<Vec<Tuned>> {
        let paths = self.grid(alphas, cs)?.into_iter();
        paths.map(|path| Tuned::choose(path, cs, validation)).collect()
    }
}

impl Tuned {
    /// The most accurate model of a path; ties go to the larger C.
    pub fn choose(mut path: Vec<LinearModel>, cs: &[f64], validation: &Sample) -> Result<Self> {
        let choice = best(accuracies(&path, validation.pixels.view(), &validation.classes)?);
        Ok(Self { c: cs[choice], model: path.swap_remove(choice) })
    }

    pub fn accuracy(&self, test: &Sample) -> Result<f64> {
        accuracy(self.model.scores(test.pixels.view())?.column(0), &test.classes)
    }
}

/// A grid of C, for running text.
pub fn listed(cs: &[f64]) -> String {
    cs.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")
}

/// The test accuracy of each model.
pub fn test_accuracies(tuned: &[Tuned], test: &Sample) -> Result<Vec<f64>> {
    tuned.iter().map(|tuned| tuned.accuracy(test)).collect()
}
