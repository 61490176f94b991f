//! The linear rankers and RankBoost.

use linmodel::rank::{Queries, RankBoost, RankFit, Ranker};

use super::{Chosen, Job, Outcome, Summary, Tuning, effects};
use crate::{Effect, Evaluation, Predictor, Result};

pub(super) fn fit(job: &Job, grades: &[f64]) -> Result<Outcome> {
    let (options, x, weights) = (job.options, job.examples.features, job.examples.target.weights());
    let queries = job.examples.queries.map_or_else(|| Queries::single(x.rows()), Queries::new);
    let (validate, folds, progress) = (options.cross_validate, job.folds(), job.progress.clone());
    if options.boost.is_some() {
        let trainer = RankBoost {
            rounds: options.rounds,
            weights,
            validate,
            folds,
            progress,
            ..RankBoost::default()
        };
        let fit = trainer.fit(x, grades, &queries)?;
        let strongest = effects::of_stumps(&fit.model.scorer);
        return outcome(job, grades, &queries, strongest, fit, Predictor::Stumps);
    }
    let trainer = Ranker {
        loss: job.margin_loss()?,
        c: options.c.fixed(),
        l1_ratio: options.l1_ratio,
        tol: options.tol,
        scaling: job.scaling(),
        weights,
        validate,
        folds,
        progress,
    };
    let fit = trainer.fit(x, grades, &queries)?;
    let strongest = effects::of_ranker(fit.model.scorer.weights(), &fit.strengths);
    outcome(job, grades, &queries, strongest, fit, Predictor::Ranker)
}

fn outcome<M>(
    job: &Job,
    grades: &[f64],
    queries: &Queries,
    strongest: Vec<Effect>,
    fit: RankFit<M>,
    predictor: fn(M) -> Predictor,
) -> Result<Outcome> {
    let chosen = Chosen { alpha: fit.alpha, c: fit.c, rounds: fit.rounds };
    let measures = fit.out_of_fold.as_ref().map(|found| {
        let queries = found.queries.as_ref().unwrap_or(queries);
        Evaluation::of_ranker(grades, &found.values(), queries, &[])
    });
    let summary = Summary {
        solver: fit.summary,
        cross_validation: measures.transpose()?,
        tuning: Tuning::of(chosen, "1 - NDCG@10, or 1 - AUC with few queries", fit.trials),
        queries: Some(queries.count()),
        pairs: Some(fit.pairs),
        pairs_sampled: Some(fit.sampled),
        ..Summary::default()
    };
    Ok(Outcome {
        predictor: predictor(fit.model.scorer),
        link: None,
        chosen,
        strongest,
        means: job.examples.features.means(job.examples.target.weights())?,
        summary,
        out_of_fold: fit.out_of_fold,
        runner_up: None,
        issues: None,
    })
}
