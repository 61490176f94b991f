//! Boosted trees for classes.

use alpha_loss::Alpha;

use super::learner::TreeLearner;
use super::{TreeSettings, Trees};
use crate::boost::classification::{BoostFit, Classification};
use crate::boost::weights::observations;
use crate::data::{Classes, Folds, Labels, OutOfFold};
use crate::error::Result;
use crate::estimator::setters;
use crate::linalg::Features;
use crate::noise::{Link, ProbabilityOptions};
use crate::selection::Loss;
use crate::solver::Progress;

/// Trains boosted trees with right probabilities, choosing whatever is left open by cross-validation.
///
/// With α = 1, fixed rounds, no `denoise` and no `validate`, it makes one fit. Any other fixed
/// loss is calibrated on the first folds.
///
/// ```
/// use linmodel::boost::TreeClassifier;
/// use ndarray::{Array2, array};
///
/// // The class is whether both columns are large, which no line can tell.
/// let x = Array2::from_shape_fn((400, 2), |(row, column)| [row % 20, row / 20][column] as f64);
/// let labels: Vec<bool> = (0..400).map(|row| row % 20 > 9 && row / 20 > 9).collect();
/// let fit = TreeClassifier::default().fit(&x, &labels)?;
/// assert_eq!(fit.model.predict(&array![[19.0, 9.0], [10.0, 10.0]])?, [false, true]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct TreeClassifier<'a> {
    /// The loss, or α-loss with α to be chosen. More than two classes need α-loss or log-loss.
    pub loss: Loss,
    /// The size and number of the trees.
    pub settings: TreeSettings,
    /// A weight for each row.
    pub weights: Option<&'a [f64]>,
    /// Gives the classes equal total weight, and makes the probabilities assume equal priors.
    pub balanced: bool,
    /// Makes the probabilities describe the true labels, rather than the labels as given.
    pub denoise: bool,
    /// Cross-validates even with nothing to choose, and fails if the rows are too few.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Hears of each round, and can cancel.
    pub progress: Option<Progress>,
}

setters!(TreeClassifier: loss, denoise, validate, folds, weights, progress);

impl TreeClassifier<'_> {
    /// Fits one label for each row of `x`.
    pub fn fit<'x, L: Ord + Clone>(
        &self,
        x: impl Into<Features<'x>>,
        labels: &[L],
    ) -> Result<BoostFit<L, Trees>> {
        let x = x.into();
        let (classes, fit) =
            Classes::lend(labels, self.weights, |labels| self.fit_labels(x, labels))?;
        Ok(fit.named(classes))
    }

    /// As [`Self::fit`], for classes that are already numbered. The weights are those of `labels`.
    pub fn fit_labels(&self, x: Features, labels: Labels) -> Result<BoostFit<u32, Trees>> {
        self.prepared(x, labels, |prepared| {
            let mut fit = prepared.fit()?;
            fit.validation.take_if(|_| !prepared.all_folds);
            Ok(fit)
        })
    }

    /// A quick trial: the first fold's scores, and their link to the labels as given.
    pub(crate) fn first_fold(&self, x: Features, labels: Labels) -> Result<(OutOfFold, Link)> {
        self.prepared(x, labels, |prepared| prepared.first_fold())
    }

    fn prepared<R>(
        &self,
        x: Features,
        labels: Labels,
        job: impl FnOnce(&Classification<TreeLearner>) -> Result<R>,
    ) -> Result<R> {
        let Self { balanced, denoise, validate, folds, .. } = *self;
        let weights = observations(&x, &labels, balanced)?;
        let course = self.settings.course(&x, &weights, self.progress.as_ref())?;
        job(&Classification {
            learner: TreeLearner::of_classes(&self.settings, &course.binned, &labels),
            course: &course,
            x,
            labels,
            weights: &weights,
            loss: self.loss.clone(),
            options: ProbabilityOptions { denoise, balanced },
            folds,
            calibrate: self.loss.alpha() != Some(Alpha::ONE),
            validate,
            all_folds: validate
                || denoise
                || self.settings.rounds.is_none()
                || matches!(self.loss, Loss::Auto),
        })
    }
}
