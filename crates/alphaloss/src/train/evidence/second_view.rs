//! A second opinion on text: that of characters if the model reads words, and the other way round.

use datasets::encoding::{Inputs, Rule};
use datasets::{Encoding, Terms};
use linmodel::{Progress, Target};
use ndarray::Array2;

use crate::train::{Fit, fit_as_given};
use crate::{Choice, Examples, ModelKind, Options, Predictor, Result, features};

/// Above this many rows times classes the second fit takes too long for what it adds.
const MOST_SCORES: usize = 200_000;
/// Only the folds' scores are kept, and they have settled by here.
const TOL: f64 = 2e-3;

/// The out-of-fold scores of a linear model like `first` on the other kind of terms, if the examples have text.
pub(super) fn of_text(
    first: &Fit,
    examples: &Examples<'_>,
    options: &Options,
    progress: Option<Progress>,
) -> Result<Option<Array2<f64>>> {
    let (Some(data), Target::Classes(labels)) = (examples.source, examples.target) else {
        return Ok(None);
    };
    let is_tuned =
        matches!(first.model.predictor(), Predictor::Linear(_)) && options.c == Choice::Auto;
    let is_affordable = labels.ids().len() * labels.classes() <= MOST_SCORES;
    let terms = other_terms(first.model.encoding()).filter(|_| is_tuned && is_affordable);
    let Some(view) = terms.map(|terms| data.text_view(terms)).transpose()?.flatten() else {
        return Ok(None);
    };
    let options = Options {
        model: Some(ModelKind::Linear),
        alpha: first.model.training().alpha.unwrap_or(Choice::Fixed(1.0)),
        tol: TOL,
        cross_validate: true,
        folds: options.folds,
        seed: options.seed,
        classify: true,
        ..Options::default()
    };
    let encoding = view.encoding.with_classes(first.model.classes().to_vec())?;
    let examples = Examples { features: features(&view.matrix)?, ..*examples };
    Ok(fit_as_given(encoding, &examples, &options, progress)?.out_of_fold.map(|found| found.scores))
}

fn other_terms(encoding: &Encoding) -> Option<Terms> {
    let Inputs::Table { columns, .. } = encoding.inputs() else { return None };
    columns.iter().find_map(|column| match &column.rule {
        Rule::Words(terms) if terms.kind() == Terms::Words => Some(Terms::Characters),
        Rule::Words(_) => Some(Terms::Words),
        _ => None,
    })
}
