//! Least-squares regression.

use linmodel::least_squares::Regressor;
use ndarray::{Array1, Axis};

use super::{Chosen, HeldOut, Job, Outcome, Summary, Tuning, effects};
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
        .map(|predictions| Evaluation::of_regression(targets, predictions, weights));
    let summary = Summary {
        solver: Some(fit.summary),
        cross_validation: measures.transpose()?,
        tuning: Tuning::of(chosen, "root mean squared error", fit.trials),
        ..Summary::default()
    };
    let held_out = fit.out_of_fold.map(|predictions| HeldOut {
        scores: Array1::from(predictions).insert_axis(Axis(1)),
        weights: weights.map(<[f64]>::to_vec),
        doubts: None,
    });
    let strongest = effects::of_linear(&fit.model, &fit.standard_deviations);
    Ok(Outcome {
        predictor: Predictor::Linear(fit.model),
        link: None,
        chosen,
        strongest,
        summary,
        held_out,
    })
}
