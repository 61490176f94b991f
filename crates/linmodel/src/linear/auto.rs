//! The automatic trainer: chooses α and C from the given labels alone, calibrates, and audits.

use std::cell::RefCell;
use std::sync::Arc;

use alpha_loss::Alpha;
use ndarray::Array1;

use super::settings::AutoTrainer;
use super::tuner::{Choice, FoldModels, choose};
use crate::data::{Classes, Folds, Labels, OutOfFold};
use crate::error::Result;
use crate::estimator::Classifier;
use crate::fit::{Problem, Settings, Solution};
use crate::linalg::{Features, LinearModel};
use crate::noise::{Link, ProbabilityOptions};
use crate::objective::DataStatistics;
use crate::selection::{HeldOutRows, HoldOut, Loss, Validation, unless_too_few};
use crate::solver::Summary;

/// A linear classifier, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AutoFit<L = u32, V = Validation> {
    /// Fitted to all the rows.
    pub model: Classifier<L>,
    /// The α used, if the loss has one.
    pub alpha: Option<Alpha>,
    /// The C used.
    pub c: f64,
    /// How the fit to all the rows ended.
    pub summary: Summary,
    /// Of each column, by which weights in different units can be compared.
    pub standard_deviations: Vec<f64>,
    /// The mean of each column, without its outliers.
    pub means: Vec<f64>,
    /// `None` if there was nothing to choose, or too few rows to do so; α and C then default to 1.
    pub validation: Option<V>,
}

impl AutoFit {
    pub(crate) fn named<L>(self, classes: Classes<L>) -> AutoFit<L> {
        let Self { model, alpha, c, summary, standard_deviations, means, validation } = self;
        AutoFit {
            model: model.named(classes),
            alpha,
            c,
            summary,
            standard_deviations,
            means,
            validation,
        }
    }
}

/// How the final model is to be fitted and read.
pub(crate) struct Plan<V = Validation> {
    loss: Loss,
    c: f64,
    pub start: Option<LinearModel>,
    /// `None` until the scores of a loss that has no link are calibrated.
    pub link: Option<Link>,
    pub validation: Option<V>,
}

impl AutoTrainer<'_> {
    /// Fits one label for each row of `x`.
    pub fn fit<'x, L: Ord + Clone>(
        &self,
        x: impl Into<Features<'x>>,
        labels: &[L],
    ) -> Result<AutoFit<L>> {
        let x = x.into();
        let (classes, fit) =
            Classes::lend(labels, self.weights, |labels| self.fit_labels(x, labels))?;
        Ok(fit.named(classes))
    }

    /// As [`Self::fit`], for classes that are already numbered. The weights are those of `labels`.
    pub fn fit_labels(&self, x: Features, labels: Labels) -> Result<AutoFit> {
        let problem = Problem::new(x, labels, &self.setup)?;
        self.finish(&problem, &labels, self.select(&problem, &labels)?)
    }

    /// Everything before the fit to all the rows.
    pub(crate) fn select(&self, problem: &Problem, labels: &Labels) -> Result<Plan> {
        self.plan(labels.classes(), |plan| {
            let folds = Arc::<[u8]>::from(self.folds.assign_rows(&problem.features(), labels)?);
            let weights = Folds::held_out_weights(&folds, labels.weights());
            let labels = &labels.weighted(weights.as_deref())?;
            let rows = RefCell::new(HeldOutRows::new(problem.features(), *labels, &folds));
            let ask = |request| rows.borrow_mut().answer(request);
            let ascent = problem.fold_ascent(&self.final_settings(plan), self.c, folds.clone());
            let Choice { chosen, auditing, trials, comparison } =
                choose(self, &problem.statistics, problem.rows(Some(folds.clone())), ascent, &ask)?;
            self.adopt(&chosen, plan)?;
            let as_given = match plan.link.clone().filter(|_| !self.denoise) {
                Some(link) => link,
                None => self.link(&chosen, false)?,
            };
            // With millions of rows the order matters: the other scores go first.
            let mut rows = rows.into_inner();
            rows.keep_only([*auditing.slot, *chosen.slot]);
            let audit = auditing.calibration.audit(labels, rows.scores(*auditing.slot))?;
            let out_of_fold = OutOfFold::new(rows.into_scores(*chosen.slot), labels.weights());
            Ok(Validation {
                trials,
                comparison,
                ..Validation::new(labels, out_of_fold, as_given, audit)?
            })
        })
    }

    /// The fit to all the rows.
    pub(crate) fn finish(
        &self,
        problem: &Problem,
        labels: &Labels,
        mut plan: Plan,
    ) -> Result<AutoFit> {
        let (settings, x) = (self.final_settings(&plan), problem.features());
        let fit = || problem.fit(&settings, plan.start.as_ref());
        let solution = if plan.link.is_some() {
            fit()?
        } else {
            let (solution, link) = rayon::join(fit, || {
                HoldOut::new(&x, labels, &self.folds)?.link(x, labels, &self.setup, &settings)
            });
            plan.link = unless_too_few(link)?;
            solution?
        };
        let (mut fit, shifts) = self.assemble(&problem.statistics, plan, solution);
        if let (Some(validation), Some(shifts)) = (&mut fit.validation, shifts) {
            validation.out_of_fold.scores += &shifts;
            validation.link.shift(&shifts);
        }
        Ok(fit)
    }

    /// The settings as given, and then what `cross_validate` makes of them if it is needed and can be done.
    pub(crate) fn plan<V>(
        &self,
        classes: usize,
        cross_validate: impl FnOnce(&mut Plan<V>) -> Result<V>,
    ) -> Result<Plan<V>> {
        let link = Link::of_loss(&*self.loss.function(), classes);
        let mut plan = Plan {
            loss: self.loss.clone(),
            c: self.c.unwrap_or(1.0),
            start: None,
            link,
            validation: None,
        };
        if self.validate {
            plan.validation = Some(cross_validate(&mut plan)?);
        } else if self.compares() {
            plan.validation = unless_too_few(cross_validate(&mut plan))?;
        }
        if self.compares() {
            plan.link.get_or_insert_with(|| Link::logistic(classes));
        }
        Ok(plan)
    }

    /// Puts what cross-validation chose in `plan`, unless it only validates.
    pub(crate) fn adopt<V>(&self, chosen: &FoldModels, plan: &mut Plan<V>) -> Result<()> {
        if self.compares() {
            (plan.loss, plan.c) = (chosen.loss.clone(), chosen.c);
            plan.link = Some(self.link(chosen, self.denoise)?);
            plan.start = chosen.mean.clone();
        }
        Ok(())
    }

    pub(crate) fn final_settings<V>(&self, plan: &Plan<V>) -> Settings {
        self.settings(&plan.loss, plan.c)
    }

    /// Also gives what calibration added to the intercepts, so that a positive score predicts the positive class.
    pub(crate) fn assemble<V>(
        &self,
        statistics: &DataStatistics,
        plan: Plan<V>,
        Solution { mut model, summary }: Solution,
    ) -> (AutoFit<u32, V>, Option<Array1<f64>>) {
        let Plan { loss, c, link, validation, .. } = plan;
        let mut link = link.unwrap_or_else(|| Link::logistic(statistics.class_weights.len()));
        let shifts = (self.setup.intercept && self.compares() && validation.is_some())
            .then(|| link.centre());
        if let Some(shifts) = &shifts {
            model.intercepts += shifts;
        }
        let means = statistics.space.moments.means.clone();
        let (model, standard_deviations) =
            (Classifier::new(model, link), statistics.standard_deviations());
        (
            AutoFit {
                model,
                alpha: loss.alpha(),
                c,
                summary,
                standard_deviations,
                means,
                validation,
            },
            shifts,
        )
    }

    pub(crate) fn link(&self, models: &FoldModels, denoise: bool) -> Result<Link> {
        models.calibration.link(ProbabilityOptions { denoise, balanced: self.setup.balanced })
    }
}
