//! Linear classifiers, LDA, trees and stumps.

use linmodel::boost::{BoostFit, Booster, Method, Trees, choose_classifier};
use linmodel::least_squares::Lda;
use linmodel::{AutoFit, AutoTrainer, Labels, Scorer, Trial, Validation};

use super::{Chosen, Job, Outcome, Summary, Tuning, effects};
use crate::{Boost, Effect, Evaluation, Loss, ModelKind, Options, Predictor, Result};

const COST: &str = "log-loss";

pub(super) fn fit(job: &Job, labels: Labels) -> Result<Outcome> {
    let (x, options, folds) = (job.examples.features, job.options, job.folds());
    let of_linear = |mut fit: AutoFit| {
        let validation = fit.validation.take();
        let outcome = outcome(fit, validation.as_ref().map_or(&[], |found| &found.trials));
        Ok(outcome.validated(job, validation))
    };
    let effects = |trees: &Trees| effects::of_trees(trees, job.encoding);
    let of_trees = |fit: BoostFit<u32, Trees>| Ok(boosted(job, fit, effects, Predictor::Trees));
    match (options.boost, options.model_kind()) {
        (Some(Boost::AdaBoost), _) => stumps(job, labels, Method::AdaBoost),
        (Some(Boost::LogitBoost), _) => stumps(job, labels, Method::LogitBoost),
        (Some(_), _) => stumps(job, labels, Method::Alpha(job.alpha()?)),
        (None, ModelKind::Trees) => of_trees(job.tree_classifier()?.fit_labels(x, labels)?),
        (None, ModelKind::Auto) => {
            let (linear, trees) = (job.classifier()?.folds(folds), job.tree_classifier()?);
            Outcome::of_contest(choose_classifier(&linear, &trees, x, labels)?, of_linear, of_trees)
        }
        (None, ModelKind::Linear) if options.loss == Some(Loss::Lda) => {
            let AutoTrainer { c, setup, weights, denoise, validate, progress, .. } =
                job.classifier()?;
            of_linear(
                Lda { c, setup, weights, denoise, validate, folds, progress }
                    .fit_labels(x, labels)?,
            )
        }
        (None, ModelKind::Linear) => {
            of_linear(job.classifier()?.folds(folds).fit_labels(x, labels)?)
        }
    }
}

/// A linear classifier with its tuning curve, but no other findings.
pub(super) fn outcome<V>(fit: AutoFit<u32, V>, trials: &[Trial]) -> Outcome {
    let chosen = Chosen { alpha: fit.alpha, c: Some(fit.c), rounds: None };
    let (model, link) = fit.model.into_parts();
    Outcome {
        strongest: effects::of_linear(&model, &fit.standard_deviations),
        means: fit.means,
        predictor: Predictor::Linear(model),
        link,
        chosen,
        summary: Summary {
            solver: Some(fit.summary),
            tuning: Tuning::of(chosen, COST, trials.to_vec()),
            ..Summary::default()
        },
        out_of_fold: None,
        runner_up: None,
        issues: None,
    }
}

fn stumps(job: &Job, labels: Labels, method: Method) -> Result<Outcome> {
    let Options { rounds, balanced, denoise, cross_validate: validate, .. } = *job.options;
    let (folds, progress) = (job.folds(), job.progress.clone());
    let trainer =
        Booster { rounds, balanced, denoise, validate, folds, progress, ..Booster::new(method) };
    let fit = trainer.fit_labels(job.examples.features, labels)?;
    let means = job.examples.features.means(labels.weights())?;
    Ok(Outcome { means, ..boosted(job, fit, effects::of_stumps, Predictor::Stumps) })
}

fn boosted<S: Scorer>(
    job: &Job,
    fit: BoostFit<u32, S>,
    strongest: impl Fn(&S) -> Vec<Effect>,
    predictor: fn(S) -> Predictor,
) -> Outcome {
    let chosen = Chosen { alpha: fit.alpha, c: None, rounds: Some(fit.rounds) };
    let trials = fit.validation.as_ref().map(|found| found.trials.clone()).unwrap_or_default();
    let (scorer, link) = fit.model.into_parts();
    let outcome = Outcome {
        strongest: strongest(&scorer),
        means: Vec::new(),
        predictor: predictor(scorer),
        link,
        chosen,
        summary: Summary { tuning: Tuning::of(chosen, COST, trials), ..Summary::default() },
        out_of_fold: None,
        runner_up: None,
        issues: None,
    };
    outcome.validated(job, fit.validation)
}

impl Outcome {
    /// Adds what a classifier's cross-validation found.
    fn validated(mut self, job: &Job, validation: Option<Validation>) -> Self {
        if let Some(Validation { out_of_fold, quality, comparison, audit, .. }) = validation {
            self.summary.cross_validation =
                Some(Evaluation::of_classifier(quality, job.encoding.classes()));
            (self.summary.comparison, self.summary.audit) = (comparison, Some(audit.summary));
            (self.out_of_fold, self.issues) = (Some(out_of_fold), Some(audit.rows));
        }
        self
    }
}
