//! Boosted trees for classes, from start to end: rounds and α by folds, then calibration.

use alpha_loss::Alpha;

use super::objective::Objective;
use super::run::TreeRun;
use super::{TreeSettings, Trees};
use crate::boost::classification::{Choice, HeldOut, Training};
use crate::boost::histogram::padded;
use crate::boost::rounds::Run;
use crate::data::{Folds, Labels, outputs_for};
use crate::error::{Error, Result};
use crate::linalg::{Features, parallel};
use crate::noise::{Link, ProbabilityOptions};
use crate::selection::{HoldOut, Loss, Trial};
use crate::solver::Progress;

/// What an automatic α tries, in this order.
const ALPHAS: [f64; 2] = [1.0, 3.0];

/// Trains boosted trees with right probabilities, choosing whatever is left open by cross-validation.
///
/// With log-loss, fixed rounds, no `denoise` and no `validate`, it makes one fit.
///
/// ```
/// use linmodel::Labels;
/// use linmodel::boost::TreeClassifier;
/// use ndarray::{Array2, array};
///
/// // The class is whether both columns are large, which no line can tell.
/// let x = Array2::from_shape_fn((400, 2), |(row, column)| [row % 20, row / 20][column] as f64);
/// let ids: Vec<u32> = (0..400).map(|row| u32::from(row % 20 > 9 && row / 20 > 9)).collect();
/// let fit = TreeClassifier::default().fit(&x, &Labels::new(&ids, 2, None)?)?;
///
/// let scores = fit.trees.scores(&array![[19.0, 9.0], [10.0, 10.0]])?;
/// assert_eq!(fit.link.predict(scores.view())?, [0, 1]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct TreeClassifier<'a> {
    /// The loss. More than two classes need α-loss or log-loss.
    pub loss: Loss,
    /// The size and number of the trees.
    pub settings: TreeSettings,
    /// What the probabilities describe. `balanced` also gives the classes equal weight in training.
    pub options: ProbabilityOptions,
    /// Cross-validates even with nothing to choose, and fails if the rows are too few.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Hears of each round, and can cancel.
    pub progress: Option<Progress>,
}

/// Boosted trees for classes, and how they came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TreeFit {
    /// Gives the scores.
    pub trees: Trees,
    /// Turns scores into probabilities and classes.
    pub link: Link,
    /// The α used, unless the loss is [`Loss::Other`].
    pub alpha: Option<Alpha>,
    /// The rounds that were run: fewer than asked for if no further tree could help.
    pub rounds: usize,
    /// Each column's share of the loss that the splits saved. A category's is at its first column.
    pub importances: Vec<f64>,
    /// `None` if there was nothing to choose, or the classes have too few rows for folds.
    pub held_out: Option<HeldOut>,
    /// The held-out log-loss, summed and calibrated, of each α and number of rounds tried.
    pub trials: Vec<Trial>,
}

impl TreeClassifier<'_> {
    /// Fits the classes and row weights of `labels`.
    pub fn fit<'x>(&self, x: impl Into<Features<'x>>, labels: &Labels) -> Result<TreeFit> {
        self.fit_features(x.into(), labels)
    }

    fn fit_features(&self, x: Features, labels: &Labels) -> Result<TreeFit> {
        let (settings, progress) = (&self.settings, self.progress.as_ref());
        let training =
            Training::new(&x, labels, &settings.groups, settings.pace()?, self.options, progress)?;
        let targets = padded(labels.ids().iter().map(|&id| id as f32));
        let start = |loss: &Loss, weights: Vec<f64>| {
            let objective = Objective::of_classes(loss.function(), labels.classes())?;
            Ok(TreeRun::new(objective, settings, &targets, &weights, outputs_for(labels.classes())))
        };
        let losses: Vec<Loss> = match &self.loss {
            Loss::Auto => {
                ALPHAS.iter().flat_map(|&alpha| Alpha::new(alpha)).map(Loss::Alpha).collect()
            }
            loss => vec![loss.clone()],
        };
        let is_settled = matches!(self.loss, Loss::Alpha(Alpha::ONE))
            && settings.rounds.is_some()
            && !self.options.denoise;
        let search = || {
            let folds = HoldOut::new(labels, &self.folds)?;
            Ok((training.choose(&folds, &losses, &start)?, Some(folds)))
        };
        let (mut choice, folds): (Choice, _) = match (!is_settled || self.validate).then(search) {
            Some(Err(Error::TooFewToCrossValidate)) if !self.validate => None,
            outcome => outcome.transpose()?,
        }
        .unwrap_or_else(|| (training.untuned(&losses[0]), None));

        let binned = &training.course.binned;
        let mut run = start(&choice.loss, training.weights.clone())?.keeping_trees(binned);
        let rounds = choice.rounds;
        let (fitted, completed) = parallel::join(
            || run.advance(&training.course, rounds),
            || folds.map_or(Ok(()), |folds| training.complete(&folds, &mut choice, &start)),
        );
        fitted.and(completed)?;
        let unvalidated = is_settled.then(|| training.untuned(&choice.loss));
        let (link, shifts) = training.link(unvalidated.as_ref().unwrap_or(&choice), &run)?;
        let rounds = run.rounds;
        let (mut trees, importances) = run.into_model(binned, x.columns());
        trees.rescale(1.0, &shifts);
        let Choice { loss, held_out, trials, .. } = choice;
        Ok(TreeFit { trees, link, alpha: loss.alpha(), rounds, importances, held_out, trials })
    }
}
