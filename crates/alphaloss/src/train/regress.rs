//! Regression by least squares, with a linear model or trees.

use linmodel::boost::{TreeRegressionFit, choose_regressor};
use linmodel::least_squares::{RegressionFit, Regressor};
use linmodel::{OutOfFold, Trial, Values};

use super::{Chosen, Job, Outcome, Summary, Tuning, effects};
use crate::{Evaluation, ModelKind, Predictor, Result};

pub(super) fn fit(job: &Job, values: Values) -> Result<Outcome> {
    let (options, x) = (job.options, job.examples.features);
    let targets = values.get();
    let linear = Regressor {
        c: options.c.fixed(),
        l1_ratio: options.l1_ratio,
        tol: options.tol,
        setup: job.setup(),
        weights: None,
        validate: options.cross_validate,
        folds: job.folds(),
        progress: job.progress.clone(),
    };
    let (of_linear, of_trees) = (|fit| of_linear(targets, fit), |fit| of_trees(job, targets, fit));
    match options.model_kind() {
        ModelKind::Linear => of_linear(linear.fit_values(x, values)?),
        ModelKind::Trees => of_trees(job.tree_regressor().fit_values(x, values)?),
        ModelKind::Auto => {
            let chosen = choose_regressor(&linear, &job.tree_regressor(), x, values)?;
            Outcome::of_contest(chosen, of_linear, of_trees)
        }
    }
}

fn of_linear(targets: &[f64], fit: RegressionFit) -> Result<Outcome> {
    let chosen = Chosen { c: Some(fit.c), ..Chosen::default() };
    let summary = summary(targets, chosen, fit.out_of_fold.as_ref(), fit.trials)?;
    Ok(Outcome {
        strongest: effects::of_linear(&fit.model.scorer, &fit.standard_deviations),
        predictor: Predictor::Linear(fit.model.scorer),
        link: None,
        chosen,
        means: fit.means,
        summary: Summary { solver: Some(fit.summary), ..summary },
        out_of_fold: fit.out_of_fold,
        runner_up: None,
        issues: None,
    })
}

fn of_trees(job: &Job, targets: &[f64], fit: TreeRegressionFit) -> Result<Outcome> {
    let chosen = Chosen { rounds: Some(fit.rounds), ..Chosen::default() };
    Ok(Outcome {
        strongest: effects::of_trees(&fit.model.scorer, job.encoding),
        predictor: Predictor::Trees(fit.model.scorer),
        link: None,
        chosen,
        means: Vec::new(),
        summary: summary(targets, chosen, fit.out_of_fold.as_ref(), fit.trials)?,
        out_of_fold: fit.out_of_fold,
        runner_up: None,
        issues: None,
    })
}

fn summary(
    targets: &[f64],
    chosen: Chosen,
    out_of_fold: Option<&OutOfFold>,
    trials: Vec<Trial>,
) -> Result<Summary> {
    let measure = |found: &OutOfFold| {
        Evaluation::of_regression(targets, &found.values(), found.weights.as_deref())
    };
    Ok(Summary {
        cross_validation: out_of_fold.map(measure).transpose()?,
        tuning: Tuning::of(chosen, "root mean squared error", trials),
        ..Summary::default()
    })
}
