//! Linear classifiers, LDA and the boosters.

use linmodel::Labels;
use linmodel::boost::{Booster, Method};
use linmodel::least_squares::Lda;
use linmodel::metrics::Quality;
use linmodel::{Audit, AutoFit, AutoTrainer, Calibration, ProbabilityOptions, Trial};
use ndarray::Array2;

use super::{Chosen, HeldOut, Job, Outcome, Summary, Tuning, effects};
use crate::{Boost, Evaluation, Loss, Predictor, Result};

const COST: &str = "log-loss";

pub(super) fn fit(job: &Job, ids: &[u32]) -> Result<Outcome> {
    match (job.options.boost, job.options.loss) {
        (Some(Boost::AdaBoost), _) => boosted(job, ids, Method::AdaBoost),
        (Some(Boost::LogitBoost), _) => boosted(job, ids, Method::LogitBoost),
        (Some(_), _) => boosted(job, ids, Method::Alpha(job.alpha()?)),
        (None, Some(Loss::Lda)) => discriminant(job, ids),
        (None, _) => linear(job, ids),
    }
}

fn linear(job: &Job, ids: &[u32]) -> Result<Outcome> {
    let trainer = AutoTrainer {
        setup: job.setup(),
        weights: job.examples.target.weights(),
        folds: job.folds(),
        ..job.classifier()?
    };
    let mut fit = trainer.fit(job.examples.features, ids, job.encoding.classes().len())?;
    let validation = fit.validation.take();
    let mut outcome = outcome(fit, validation.as_ref().map_or(&[], |found| &found.trials));
    outcome.held_out = validation.map(|validation| {
        outcome.summary.comparison = validation.comparison;
        let findings = Findings {
            scores: validation.scores,
            quality: validation.quality,
            audit: validation.audit,
        };
        findings.record(job, job.examples.target.weights(), &mut outcome.summary)
    });
    Ok(outcome)
}

/// A linear classifier with its tuning curve, but no other findings.
pub(super) fn outcome<V>(fit: AutoFit<V>, trials: &[Trial]) -> Outcome {
    let chosen = Chosen { alpha: fit.alpha, c: Some(fit.c), rounds: None };
    Outcome {
        strongest: effects::of_linear(&fit.model, &fit.standard_deviations),
        predictor: Predictor::Linear(fit.model),
        link: Some(fit.link),
        chosen,
        summary: Summary {
            solver: Some(fit.summary),
            tuning: Tuning::of(chosen, COST, trials.to_vec()),
            ..Summary::default()
        },
        held_out: None,
    }
}

fn discriminant(job: &Job, ids: &[u32]) -> Result<Outcome> {
    let trainer = Lda {
        c: job.options.c.fixed(),
        setup: job.setup(),
        weights: job.examples.target.weights(),
        denoise: job.options.denoise,
        validate: job.options.cross_validate,
        folds: job.folds(),
        progress: job.progress.clone(),
    };
    let fit = trainer.fit(job.examples.features, ids, job.encoding.classes().len())?;
    let chosen = Chosen { c: Some(fit.c), ..Chosen::default() };
    let mut summary = Summary {
        solver: Some(fit.summary),
        tuning: Tuning::of(chosen, COST, fit.trials),
        ..Summary::default()
    };
    let weights = job.examples.target.weights();
    let findings = fit
        .held_out
        .map(|(scores, calibration)| Findings::of(job, ids, weights, scores, &calibration));
    let held_out =
        findings.transpose()?.map(|findings| findings.record(job, weights, &mut summary));
    let strongest = effects::of_linear(&fit.model, &fit.standard_deviations);
    Ok(Outcome {
        predictor: Predictor::Linear(fit.model),
        link: Some(fit.link),
        chosen,
        strongest,
        summary,
        held_out,
    })
}

fn boosted(job: &Job, ids: &[u32], method: Method) -> Result<Outcome> {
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
    let fit = trainer.fit(
        job.examples.features,
        &Labels::new(ids, job.encoding.classes().len(), job.examples.target.weights())?,
    )?;
    let chosen = Chosen { alpha: fit.alpha, c: None, rounds: Some(fit.rounds) };
    let mut summary =
        Summary { tuning: Tuning::of(chosen, COST, fit.trials), ..Summary::default() };
    let held_out = fit.held_out.map(|held_out| {
        let weights = Some(&held_out.weights[..]);
        let findings = Findings::of(job, ids, weights, held_out.scores, &held_out.calibration);
        findings.map(|findings| findings.record(job, weights, &mut summary))
    });
    let (held_out, strongest) = (held_out.transpose()?, effects::of_stumps(&fit.stumps));
    Ok(Outcome {
        predictor: Predictor::Stumps(fit.stumps),
        link: Some(fit.link),
        chosen,
        strongest,
        summary,
        held_out,
    })
}

/// Out-of-fold scores and what they show.
struct Findings {
    scores: Array2<f64>,
    quality: Quality,
    audit: Audit,
}

impl Findings {
    fn of(
        job: &Job,
        ids: &[u32],
        weights: Option<&[f64]>,
        scores: Array2<f64>,
        calibration: &Calibration,
    ) -> Result<Self> {
        let truth = Labels::new(ids, job.encoding.classes().len(), weights)?;
        let as_given = calibration
            .link(ProbabilityOptions { denoise: false, balanced: job.options.balanced })?;
        let quality = as_given.quality(&truth, scores.view())?;
        Ok(Self { quality, audit: calibration.audit(&truth, scores.view())?, scores })
    }

    fn record(self, job: &Job, weights: Option<&[f64]>, summary: &mut Summary) -> HeldOut {
        summary.cross_validation =
            Some(Evaluation::of_classifier(self.quality, job.encoding.classes()));
        summary.audit = Some(self.audit.summary);
        HeldOut {
            scores: self.scores,
            weights: weights.map(<[f64]>::to_vec),
            doubts: Some(self.audit.rows),
        }
    }
}
