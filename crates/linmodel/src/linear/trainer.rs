//! Fitting a classifier to labels of any type, with settings that the caller fixes.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use alpha_loss::MarginLoss;
use ndarray::{Array2, ArrayView1};

use crate::data::{Classes, Labels, Scaling};
use crate::error::{Error, Result};
use crate::fit::{Problem, Settings};
use crate::linalg::{Features, LinearModel, argmax};
use crate::noise::Link;
use crate::objective::Setup;
use crate::solver::{Status, Summary};

/// Fits a linear classifier. [`Settings`] states the objective.
///
/// ```
/// use alpha_loss::{Alpha, AlphaLoss};
/// use linmodel::Trainer;
///
/// let x = ndarray::array![[0.1, 1.0], [0.3, 0.8], [0.9, 0.2], [1.0, 0.3]];
/// let fit = Trainer::new(AlphaLoss::new(Alpha::new(2.0)?))
///     .c(10.0)
///     .fit(&x, &["ham", "ham", "spam", "spam"])?;
/// assert!(fit.summary.converged());
/// assert_eq!(fit.model.predict(&ndarray::array![[0.8, 0.1]])?, ["spam"]);
/// assert!(fit.model.predict_proba(&x)?[[3, 1]] > 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Trainer<'a> {
    setup: Setup,
    weights: Option<&'a [f64]>,
    settings: Settings,
    start: Option<&'a LinearModel>,
}

impl<'a> Trainer<'a> {
    /// A trainer with the defaults of [`Setup`] and [`Settings`].
    pub fn new(loss: impl MarginLoss + 'static) -> Self {
        Self { setup: Setup::default(), weights: None, settings: Settings::new(loss), start: None }
    }

    /// Sets [`Settings::c`].
    pub fn c(mut self, c: f64) -> Self {
        self.settings.c = c;
        self
    }

    /// Sets [`Settings::l1_ratio`].
    pub fn l1_ratio(mut self, l1_ratio: f64) -> Self {
        self.settings.l1_ratio = l1_ratio;
        self
    }

    /// Sets [`Settings::tol`].
    pub fn tol(mut self, tol: f64) -> Self {
        self.settings.tol = tol;
        self
    }

    /// Sets [`Settings::max_iterations`].
    pub fn max_iterations(mut self, max_iterations: usize) -> Self {
        self.settings.max_iterations = max_iterations;
        self
    }

    /// Sets [`Settings::progress`].
    pub fn progress(
        mut self,
        progress: impl Fn(Status) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.settings.progress = Some(Arc::new(progress));
        self
    }

    /// Sets [`Setup::scaling`].
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.setup.scaling = scaling;
        self
    }

    /// A weight for each row. Weight 2 is the same as a repeated row.
    pub fn weights(mut self, weights: &'a [f64]) -> Self {
        self.weights = Some(weights);
        self
    }

    /// Sets [`Setup::balanced`].
    pub fn balanced(mut self, balanced: bool) -> Self {
        self.setup.balanced = balanced;
        self
    }

    /// Sets [`Setup::intercept`].
    pub fn intercept(mut self, intercept: bool) -> Self {
        self.setup.intercept = intercept;
        self
    }

    /// Starts from an earlier model of the same columns and classes.
    pub fn warm_start(mut self, start: &'a LinearModel) -> Self {
        self.start = Some(start);
        self
    }

    /// Fits one label for each row of `x`.
    pub fn fit<'x, L: Ord + Clone>(
        &self,
        x: impl Into<Features<'x>>,
        labels: &[L],
    ) -> Result<Fit<L>> {
        let (classes, ids) = Classes::encode(labels);
        let target = Labels::new(&ids, classes.labels().len(), self.weights)?;
        let x: Features<'_> = x.into();
        let solution = Problem::new(x, target, &self.setup)?.fit(&self.settings, self.start)?;
        Ok(Fit {
            model: Classifier { classes, linear: solution.model, loss: self.settings.loss.clone() },
            summary: solution.summary,
        })
    }
}

/// A fitted classifier, and how the fit ended.
#[derive(Clone, Debug)]
pub struct Fit<L> {
    /// The classifier.
    pub model: Classifier<L>,
    /// How the fit ended.
    pub summary: Summary,
}

/// A linear model with the labels of its classes.
#[derive(Clone)]
pub struct Classifier<L> {
    classes: Classes<L>,
    linear: LinearModel,
    loss: Arc<dyn MarginLoss>,
}

impl<L: fmt::Debug> fmt::Debug for Classifier<L> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Classifier");
        fields.field("classes", &self.classes).field("linear", &self.linear).finish_non_exhaustive()
    }
}

impl<L: Clone> Classifier<L> {
    /// The labels in ascending order. A positive score favours the second of two.
    pub fn classes(&self) -> &[L] {
        self.classes.labels()
    }

    /// The weights and intercepts.
    pub fn linear(&self) -> &LinearModel {
        &self.linear
    }

    /// The probability of each class (rows × classes) by the loss's inverse link. For a loss of your own that is
    /// [`MarginLoss::probability`], which covers two classes.
    ///
    /// For a loss that has none, and for calibrated probabilities, use [`crate::AutoTrainer`].
    pub fn predict_proba<'a>(&self, x: impl Into<Features<'a>>) -> Result<Array2<f64>> {
        let (scores, classes) = (self.linear.scores(x)?, self.classes().len());
        if let Some(link) = Link::of_loss(&*self.loss, classes) {
            return link.probabilities(scores.view());
        }
        let both = |&score| {
            let positive = self.loss.probability(score).filter(|_| classes == 2)?;
            Some([1.0 - positive, positive])
        };
        scores.iter().map(both).collect::<Option<Vec<_>>>().map(Array2::from).ok_or(
            Error::Unsupported("this loss has no inverse link; AutoTrainer calibrates its scores"),
        )
    }

    /// The label with the best score for each row.
    pub fn predict<'a>(&self, x: impl Into<Features<'a>>) -> Result<Vec<L>> {
        let best = |scores: ArrayView1<'_, f64>| match scores.len() {
            1 => usize::from(scores[0] > 0.0),
            _ => argmax(scores),
        };
        Ok(self
            .linear
            .scores(x)?
            .rows()
            .into_iter()
            .map(|scores| self.classes()[best(scores)].clone())
            .collect())
    }
}
