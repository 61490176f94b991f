//! Trains for the true labels, as checked rows reveal them.

use datasets::Encoding;
use linmodel::{Labels, Progress, Reviewed};

use super::{Evidence, Fit, fit_as_given};
use crate::{
    Boost, Choice, Error, Evaluation, Examples, Loss, Model, ModelKind, Options, Predictor, Result,
};

/// Audits the `given` labels, lets the `checked` rows correct that audit, and fits what it then believes.
pub(super) fn fit(
    encoding: Encoding,
    examples: &Examples<'_>,
    (given, checked): (Labels<'_>, &[Option<u32>]),
    options: &Options,
    progress: Option<Progress>,
) -> Result<Fit> {
    let refit = |ids: &[u32], trust: &[f64], options: &Options| {
        let weights: Vec<f64> = (0..ids.len()).map(|row| trust[row] * given.weight(row)).collect();
        let target = Labels::new(ids, given.classes(), Some(&weights))?.into();
        fit_as_given(encoding.clone(), &Examples { target, ..*examples }, options, progress.clone())
    };
    let evidence = match Evidence::from_models(&encoding, examples, options, progress.clone()) {
        Err(Error::TooFewRowsToAudit | Error::Fit(linmodel::Error::TooFewToCrossValidate)) => {
            let known = given.ids().iter().zip(checked).map(|(&id, truth)| truth.unwrap_or(id));
            return refit(&Vec::from_iter(known), &vec![1.0; checked.len()], options);
        }
        evidence => evidence?,
    };
    let review = evidence.review()?;
    let mut reviewed = review.audit(checked)?;

    let (ids, trust) = reviewed.training_labels();
    let options = Options { denoise: false, cross_validate: true, ..options.clone() };
    let fit = refit(&ids, &trust, &options)?;
    let chosen = with_settings_of(&fit.model, options.clone());
    reviewed.checks.accuracy = review.accuracy_after_training(checked, |ids, trust| {
        let model = refit(ids, trust, &chosen)?.model;
        Result::<_>::Ok(model.link()?.predict(model.scores(examples.features)?.view())?)
    })?;
    describe_true_labels(fit, &given, reviewed, options.balanced)
}

/// Options that fit `model` again with nothing left to choose.
fn with_settings_of(model: &Model, options: Options) -> Options {
    let (training, is_trees) = (model.training(), matches!(model.predictor(), Predictor::Trees(_)));
    let shared = Options {
        model: Some(if is_trees { ModelKind::Trees } else { ModelKind::Linear }),
        alpha: training
            .alpha
            .filter(|_| training.loss == Some(Loss::Alpha) || training.boost == Some(Boost::Alpha))
            .unwrap_or(Choice::Auto),
        c: training.c.unwrap_or(Choice::Auto),
        rounds: training.rounds,
        cross_validate: false,
        ..options
    };
    let Options { l1_ratio, tol, scale, .. } = Options::default();
    match is_trees {
        true => Options { l1_ratio, tol, scale, ..shared },
        false => Options { leaves: None, learning_rate: None, column_share: None, ..shared },
    }
}

/// Replaces all that `fit` says of the inferred labels, against which it would look better than it is.
fn describe_true_labels(
    mut fit: Fit,
    given: &Labels<'_>,
    reviewed: Reviewed,
    balanced: bool,
) -> Result<Fit> {
    let mut link = fit.model.link()?.clone();
    if let Some(out_of_fold) = &mut fit.out_of_fold {
        let counts = |row: usize| out_of_fold.weights.as_ref().is_none_or(|all| all[row] > 0.0);
        let rows = 0..given.ids().len();
        let weights: Vec<f64> =
            rows.map(|row| f64::from(counts(row)) * given.weight(row)).collect();
        let scores = out_of_fold.scores.view();
        link = reviewed.link(scores, Some(&weights), balanced)?;
        let labels = Labels::new(given.ids(), given.classes(), Some(&weights))?;
        let quality = link.quality(&labels, scores)?;
        fit.summary.cross_validation =
            Some(Evaluation::of_classifier(quality, fit.model.classes()));
        out_of_fold.weights = Some(weights);
    }
    fit.model.set_link_to_true_labels(link);
    let Reviewed { audit, checks, .. } = reviewed;
    (fit.issues, fit.summary.audit) = (Some(audit.rows), Some(audit.summary));
    (fit.summary.comparison, fit.summary.checks) = (None, Some(checks));
    Ok(fit)
}
