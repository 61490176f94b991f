//! Linear classifiers, LDA and the boosters.

use linmodel::boost::{Booster, Method};
use linmodel::least_squares::Lda;
use linmodel::{AutoFit, AutoTrainer, Labels, OutOfFold, ProbabilityOptions, Trial, Validation};

use super::{Chosen, Job, Outcome, Summary, Tuning, effects};
use crate::{Boost, Evaluation, Loss, Predictor, Result};

const COST: &str = "log-loss";

pub(super) fn fit(job: &Job, labels: Labels) -> Result<Outcome> {
    let (x, options, folds) = (job.examples.features, job.options, job.folds());
    let mut fit = match (options.boost, options.loss) {
        (Some(Boost::AdaBoost), _) => return boosted(job, labels, Method::AdaBoost),
        (Some(Boost::LogitBoost), _) => return boosted(job, labels, Method::LogitBoost),
        (Some(_), _) => return boosted(job, labels, Method::Alpha(job.alpha()?)),
        (None, Some(Loss::Lda)) => {
            let AutoTrainer { c, setup, weights, denoise, validate, progress, .. } =
                job.classifier()?;
            Lda { c, setup, weights, denoise, validate, folds, progress }.fit_labels(x, labels)?
        }
        (None, _) => job.classifier()?.folds(folds).fit_labels(x, labels)?,
    };
    let validation = fit.validation.take();
    let outcome = outcome(fit, validation.as_ref().map_or(&[], |found| &found.trials));
    Ok(outcome.validated(job, validation))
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
        issues: None,
    }
}

fn boosted(job: &Job, labels: Labels, method: Method) -> Result<Outcome> {
    let trainer = Booster {
        rounds: job.options.rounds,
        reading: ProbabilityOptions {
            denoise: job.options.denoise,
            balanced: job.options.balanced,
        },
        folds: job.folds(),
        progress: job.progress.clone(),
        ..Booster::new(method)
    };
    let fit = trainer.fit(job.examples.features, &labels)?;
    let chosen = Chosen { alpha: fit.alpha, c: None, rounds: Some(fit.rounds) };
    let validation = fit.held_out.map(|held_out| {
        Validation::of(&labels, OutOfFold::new(held_out.scores, Some(&held_out.weights)))
    });
    let outcome = Outcome {
        strongest: effects::of_stumps(&fit.stumps),
        means: job.examples.features.means(labels.weights())?,
        predictor: Predictor::Stumps(fit.stumps),
        link: Some(fit.link),
        chosen,
        summary: Summary { tuning: Tuning::of(chosen, COST, fit.trials), ..Summary::default() },
        out_of_fold: None,
        issues: None,
    };
    Ok(outcome.validated(job, validation.transpose()?))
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
