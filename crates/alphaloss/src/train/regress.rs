//! Least-squares regression.

use linmodel::least_squares::Regressor;

use super::{Chosen, Job, Outcome, Summary, Tuning, effects};
use crate::{Evaluation, Predictor, Result};

pub(super) fn fit(job: &Job, targets: &[f64]) -> Result<Outcome> {
    let (options, weights) = (job.options, job.examples.target.weights());
    let trainer = Regressor {
        c: options.c.fixed(),
        l1_ratio: options.l1_ratio,
        tol: options.tol,
        setup: job.setup(),
        weights: job.examples.target.weights(),
        validate: options.cross_validate,
        folds: job.folds(),
        progress: job.progress.clone(),
    };
    let fit = trainer.fit(job.examples.features, targets)?;
    let chosen = Chosen { c: Some(fit.c), ..Chosen::default() };
    let measures = fit
        .out_of_fold
        .as_ref()
        .map(|found| Evaluation::of_regression(targets, &found.values(), weights));
    let summary = Summary {
        solver: Some(fit.summary),
        cross_validation: measures.transpose()?,
        tuning: Tuning::of(chosen, "root mean squared error", fit.trials),
        ..Summary::default()
    };
    let strongest = effects::of_linear(&fit.model.scorer, &fit.standard_deviations);
    Ok(Outcome {
        predictor: Predictor::Linear(fit.model.scorer),
        link: None,
        chosen,
        strongest,
        means: fit.means,
        summary,
        out_of_fold: fit.out_of_fold,
        issues: None,
    })
}
