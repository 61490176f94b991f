//! The automatic trainer: chooses α and C from the given labels alone, calibrates, and audits.

use std::sync::Arc;

use alpha_loss::Alpha;
use ndarray::{Array1, Array2};

use super::search::{self, Candidate, Choice};
use crate::data::{Folds, Labels};
use crate::error::{Error, Result};
use crate::fit::{Problem, Settings, Solution};
use crate::linalg::{Features, LinearModel};
use crate::metrics::Quality;
use crate::noise::{Audit, Link, ProbabilityOptions};
use crate::objective::{DataStatistics, Setup};
use crate::selection::{Comparison, HeldOutRows, HoldOut, Loss, Trial};
use crate::solver::{Progress, Summary};

/// Trains a linear classifier with right probabilities, choosing whatever is left open by cross-validation.
///
/// With the loss and C both fixed, no `denoise` and no `validate`, it makes one fit and uses the loss's own
/// inverse link. If [`Link::of_loss`] has none, a rough fit to some of the folds calibrates it.
///
/// ```
/// use linmodel::AutoTrainer;
///
/// // The class is the sign of x, but every seventh label is flipped.
/// let x = ndarray::Array2::from_shape_fn((700, 1), |(row, _)| row as f64 - 349.5);
/// let labels: Vec<u32> = (0..700).map(|row| u32::from((row >= 350) != (row % 7 == 3))).collect();
/// let fit = AutoTrainer { denoise: true, ..AutoTrainer::default() }.fit(&x, &labels, 2)?;
///
/// assert!(fit.link.probabilities(fit.model.scores(&x)?.view())?[[699, 1]] > 0.99);
/// let audit = fit.validation.unwrap().audit;
/// assert!(audit.rows.flagged[3] && !audit.rows.flagged[4]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct AutoTrainer<'a> {
    /// The loss, or α-loss with α to be chosen.
    pub loss: Loss,
    /// [`Settings::c`], or `None` to choose it.
    pub c: Option<f64>,
    /// See [`Settings::l1_ratio`].
    pub l1_ratio: f64,
    /// See [`Settings::tol`].
    pub tol: f64,
    /// Row weights, balanced classes, scaling and the intercept. Balanced probabilities assume equal priors.
    pub setup: Setup,
    /// A weight for each row.
    pub weights: Option<&'a [f64]>,

    /// Makes the probabilities describe the true labels, rather than the labels as given.
    pub denoise: bool,
    /// Insists on a [`Validation`]: cross-validates even with nothing to choose, and fails if the rows are too few.
    /// It never changes the model.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Told of every pass of every fit; it can cancel.
    pub progress: Option<Progress>,
}

impl Default for AutoTrainer<'_> {
    fn default() -> Self {
        let Settings { l1_ratio, tol, .. } = Settings::default();
        Self {
            loss: Loss::Auto,
            c: None,
            l1_ratio,
            tol,
            setup: Setup::default(),
            weights: None,
            denoise: false,
            validate: false,
            folds: Folds::default(),
            progress: None,
        }
    }
}

/// A model from [`AutoTrainer`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AutoFit<V = Validation> {
    /// Fitted to all the rows. Calibration moves its intercepts, so that a positive score predicts the positive class.
    pub model: LinearModel,
    /// Turns the model's scores into probabilities and classes.
    pub link: Link,
    /// The α used, unless the loss is [`Loss::Other`].
    pub alpha: Option<Alpha>,
    /// The C used.
    pub c: f64,
    /// How the fit to all the rows ended.
    pub summary: Summary,
    /// Of each column, by which weights in different units can be compared.
    pub standard_deviations: Vec<f64>,
    /// `None` if there was nothing to choose, or too few rows to do so; α and C then default to 1.
    pub validation: Option<V>,
}

/// What cross-validation found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// The tuning curve, in order of α and C. A cost is the mean out-of-fold log-loss of the given labels under the
    /// best link, plus the price of its parameters. Near-ties go to α = 1 and to a moderate C.
    pub trials: Vec<Trial>,
    /// The chosen setting's out-of-fold scores, as rows × outputs.
    pub scores: Array2<f64>,
    /// How well those predict the labels as given, which are all there is to check against, also with `denoise`.
    pub quality: Quality,
    /// "Did it help?" `None` if the loss and C were fixed and there is no `denoise`.
    pub comparison: Option<Comparison>,
    /// The doubtful rows and the flip rates.
    pub audit: Audit,
}

/// How the final model is to be fitted and read.
pub(crate) struct Plan {
    loss: Loss,
    c: f64,
    start: Option<LinearModel>,
    link: Link,
}

impl AutoTrainer<'_> {
    /// Fits the class `ids` of the rows of `x`, each below `classes`. Of two classes, 1 is the positive one.
    pub fn fit<'x>(
        &self,
        x: impl Into<Features<'x>>,
        ids: &[u32],
        classes: usize,
    ) -> Result<AutoFit> {
        self.fit_features(x.into(), ids, classes)
    }

    fn fit_features(&self, x: Features, ids: &[u32], classes: usize) -> Result<AutoFit> {
        let labels = Labels::new(ids, classes, self.weights)?;
        let problem = Problem::new(x, labels, &self.setup)?;
        let (mut fit, shifts) = self.fit_with(
            &problem.statistics,
            |plan| self.cross_validate(&problem, labels, plan),
            |settings, start, missing_link| {
                let fit = || problem.fit(settings, start);
                let Some(link) = missing_link else {
                    return fit();
                };

                let (solution, found) = rayon::join(fit, || {
                    HoldOut::new(&labels, &self.folds)?.link(x, &labels, &self.setup, settings)
                });
                replace_link(link, found).and(solution)
            },
        )?;
        if let (Some(validation), Some(shifts)) = (&mut fit.validation, shifts) {
            validation.scores += &shifts;
        }
        Ok(fit)
    }

    /// The steps of a fit, wherever the rows are. Also gives what calibration added to the intercepts.
    ///
    /// `solve` makes the final fit, and must calibrate the link if it is handed one.
    pub(crate) fn fit_with<V>(
        &self,
        statistics: &DataStatistics,
        cross_validate: impl FnOnce(&mut Plan) -> Result<V>,
        solve: impl FnOnce(&Settings, Option<&LinearModel>, Option<&mut Link>) -> Result<Solution>,
    ) -> Result<(AutoFit<V>, Option<Array1<f64>>)> {
        let classes = statistics.class_weights.len();
        let own_link = Link::of_loss(&*self.loss.function(), classes);
        let (calibrates, lacks_link) = (self.compares(), own_link.is_none());
        let mut plan = Plan {
            loss: self.loss.clone(),
            c: self.c.unwrap_or(1.0),
            start: None,
            link: own_link.unwrap_or_else(|| Link::logistic(classes)),
        };
        let mut validation = None;
        if calibrates || self.validate {
            match cross_validate(&mut plan) {
                Err(Error::TooFewToCrossValidate) if !self.validate => {}
                outcome => validation = Some(outcome?),
            }
        }
        let missing_link = (lacks_link && !calibrates).then_some(&mut plan.link);
        let Solution { mut model, summary } =
            solve(&self.settings(&plan.loss, plan.c), plan.start.as_ref(), missing_link)?;
        let shifts = (self.setup.intercept && calibrates && validation.is_some())
            .then(|| plan.link.centre());
        if let Some(shifts) = &shifts {
            model.intercepts += shifts;
        }
        let fit = AutoFit {
            model,
            link: plan.link,
            alpha: plan.loss.alpha(),
            c: plan.c,
            summary,
            standard_deviations: statistics.standard_deviations(),
            validation,
        };
        Ok((fit, shifts))
    }

    fn cross_validate(
        &self,
        problem: &Problem,
        labels: Labels,
        plan: &mut Plan,
    ) -> Result<Validation> {
        let folds = Arc::<[u8]>::from(self.folds.assign(&labels)?);
        let mut rows = HeldOutRows::new(problem.features(), labels, &folds);
        let Choice { chosen, judge, trials, comparison } = search::choose(
            self,
            &problem.statistics,
            problem.rows(Some(folds.clone())),
            &mut |request| rows.answer(request),
        )?;
        self.adopt(&chosen, plan)?;
        let has_link = Link::of_loss(&*self.loss.function(), labels.classes()).is_some();
        let as_given =
            if self.denoise || !has_link { &self.link(&chosen, false)? } else { &plan.link };
        // With millions of rows the order matters: the other scores go first, and the audit comes last.
        rows.keep_only([*judge.slot, *chosen.slot]);
        let quality = as_given.quality(&labels, rows.scores(*chosen.slot))?;
        let audit = judge.calibration.audit(&labels, rows.scores(*judge.slot))?;
        let scores = rows.into_scores(*chosen.slot);
        Ok(Validation { trials, scores, quality, comparison, audit })
    }

    /// Puts what cross-validation chose in `plan`, unless it only validates.
    pub(crate) fn adopt(&self, chosen: &Candidate, plan: &mut Plan) -> Result<()> {
        if self.compares() {
            *plan = Plan {
                link: self.link(chosen, self.denoise)?,
                loss: chosen.loss.clone(),
                c: chosen.c,
                start: Some(chosen.start.clone()),
            };
        }
        Ok(())
    }

    pub(crate) fn link(&self, candidate: &Candidate, denoise: bool) -> Result<Link> {
        candidate.calibration.link(ProbabilityOptions { denoise, balanced: self.setup.balanced })
    }

    /// Whether the user leaves something to the data, and so is told how it compares with logistic regression.
    pub(crate) fn compares(&self) -> bool {
        matches!(self.loss, Loss::Auto) || self.c.is_none() || self.denoise
    }

    pub(crate) fn settings(&self, loss: &Loss, c: f64) -> Settings {
        Settings {
            loss: loss.function(),
            c,
            l1_ratio: self.l1_ratio,
            tol: self.tol,
            progress: self.progress.clone(),
            ..Settings::default()
        }
    }
}

/// Keeps `link` only if the rows were too few to find another.
pub(crate) fn replace_link(link: &mut Link, found: Result<Link>) -> Result<()> {
    match found {
        Err(Error::TooFewToCrossValidate) => Ok(()),
        found => found.map(|found| *link = found),
    }
}
