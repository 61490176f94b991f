//! A consensus of votes that also listens to a model of the items' features.

use datasets::Encoding;
use linmodel::{Consensus, Features, Labels, Progress, Votes};
use ndarray::Array2;

use crate::{Error, Examples, Fit, Options, Result, Warning, train};

/// The consensus of `votes` on items that are the rows of `features`, and what its user must know.
///
/// A classifier learns the labels that the votes alone agree on, as [`train`] would with these
/// `options`. Its out-of-fold probabilities are then each item's prior. `encoding` names the classes.
pub fn consensus_with_features(
    votes: &Votes,
    features: Features<'_>,
    encoding: Encoding,
    options: &Options,
    progress: Option<Progress>,
) -> Result<(Consensus, Vec<Warning>)> {
    if features.rows() != votes.items() {
        return Err(Error::Mismatch("it needs one row for each item"));
    }
    let alone = Consensus::of(votes);
    let weight = |item| if votes.on(item) > 0 { alone.confidence(item) } else { 0.0 };
    let weights: Vec<f64> = (0..votes.items()).map(weight).collect();
    let labels = Labels::new(&alone.labels, alone.probabilities.ncols(), Some(&weights))?;
    let options = Options { cross_validate: true, classify: true, ..options.clone() };
    let fit = match train(encoding, &Examples::new(features, labels), &options, progress) {
        Err(Error::Fit(linmodel::Error::OneClass | linmodel::Error::TooFewToCrossValidate)) => None,
        fit => Some(fit?),
    };
    match fit.as_ref().map(prior).transpose()?.flatten().zip(fit) {
        Some((prior, fit)) => Ok((Consensus::with_prior(votes, prior.view())?, fit.warnings)),
        None => Ok((alone, vec![Warning::TooFewRowsToTune])),
    }
}

/// A row that was never held out favours no class.
fn prior(fit: &Fit) -> Result<Option<Array2<f64>>> {
    let Some(found) = &fit.out_of_fold else { return Ok(None) };
    let mut prior = fit.model.link()?.probabilities(found.scores.view())?;
    let rows = prior.rows_mut().into_iter().zip(found.weights.iter().flatten());
    rows.filter(|(_, weight)| **weight == 0.0).for_each(|(mut row, _)| row.fill(1.0));
    Ok(Some(prior))
}
