//! The settings of the automatic trainer.

use crate::data::Folds;
use crate::estimator::setters;
use crate::fit::Settings;
use crate::objective::Setup;
use crate::selection::Loss;
use crate::solver::Progress;

/// Trains a linear classifier with right probabilities, choosing whatever is left open by cross-validation.
///
/// With the loss and C both fixed, no `denoise` and no `validate`, it makes one fit and uses the loss's own
/// inverse link. If [`Link::of_loss`](crate::Link::of_loss) has none, a rough fit to some of the folds calibrates it.
///
/// ```
/// use linmodel::AutoTrainer;
///
/// // The class is the sign of x, but every seventh label is flipped.
/// let x = ndarray::Array2::from_shape_fn((700, 1), |(row, _)| row as f64 - 349.5);
/// let label = |row| if (row >= 350) != (row % 7 == 3) { "high" } else { "low" };
/// let labels: Vec<&str> = (0..700).map(label).collect();
/// let fit = AutoTrainer::default().denoise(true).fit(&x, &labels)?;
///
/// assert_eq!(fit.model.predict(&x)?[3], "low");
/// assert!(fit.model.predict_proba(&x)?[[699, 0]] > 0.99);
/// let audit = fit.validation.unwrap().audit;
/// assert!(audit.rows.flagged[3] && !audit.rows.flagged[4]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct AutoTrainer<'a> {
    /// The loss, or α-loss with α to be chosen.
    pub loss: Loss,
    /// [`Settings::c`], or `None` to choose it.
    pub c: Option<f64>,
    /// See [`Settings::l1_ratio`].
    pub l1_ratio: f64,
    /// See [`Settings::tol`].
    pub tol: f64,
    /// Balanced classes, scaling and the intercept. Balanced probabilities assume equal priors.
    pub setup: Setup,
    /// A weight for each row.
    pub weights: Option<&'a [f64]>,

    /// Makes the probabilities describe the true labels, rather than the labels as given.
    pub denoise: bool,
    /// Insists on a [`Validation`](crate::Validation): cross-validates even with nothing to choose, and fails if the rows are too few.
    /// It never changes the model.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Told of every pass of every fit; it can cancel.
    pub progress: Option<Progress>,
}

impl Default for AutoTrainer<'_> {
    fn default() -> Self {
        let Settings { l1_ratio, tol, .. } = Settings::default();
        Self {
            loss: Loss::Auto,
            c: None,
            l1_ratio,
            tol,
            setup: Setup::default(),
            weights: None,
            denoise: false,
            validate: false,
            folds: Folds::default(),
            progress: None,
        }
    }
}

setters!(AutoTrainer: loss, c, l1_ratio, tol, scaling, intercept, balanced, denoise, validate, folds, weights, progress);

impl AutoTrainer<'_> {
    /// Whether the user leaves something to the data, and so is told how it compares with logistic regression.
    pub(crate) fn compares(&self) -> bool {
        matches!(self.loss, Loss::Auto) || self.c.is_none() || self.denoise
    }

    pub(crate) fn settings(&self, loss: &Loss, c: f64) -> Settings {
        Settings {
            loss: loss.function(),
            c,
            l1_ratio: self.l1_ratio,
            tol: self.tol,
            progress: self.progress.clone(),
            ..Settings::default()
        }
    }
}
