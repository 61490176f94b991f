//! Fitting a classifier to labels of any type, with settings that the caller fixes.

use std::sync::Arc;

use alpha_loss::MarginLoss;

use crate::data::{Classes, Labels};
use crate::error::Result;
use crate::estimator::{Classifier, setters};
use crate::fit::{Problem, Settings};
use crate::linalg::{Features, LinearModel};
use crate::objective::Setup;
use crate::solver::{Progress, Summary};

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
pub struct Trainer<'a> {
    loss: Arc<dyn MarginLoss>,
    c: f64,
    l1_ratio: f64,
    tol: f64,
    max_iterations: usize,
    setup: Setup,
    weights: Option<&'a [f64]>,
    start: Option<&'a LinearModel>,
    progress: Option<Progress>,
}

setters!(Trainer: c, l1_ratio, tol, scaling, intercept, balanced, weights, progress);

impl<'a> Trainer<'a> {
    /// A trainer with the defaults of [`Setup`] and [`Settings`].
    pub fn new(loss: impl MarginLoss + 'static) -> Self {
        let Settings { loss, c, l1_ratio, tol, max_iterations, progress, .. } = Settings::new(loss);
        Self {
            loss,
            c,
            l1_ratio,
            tol,
            max_iterations,
            setup: Setup::default(),
            weights: None,
            start: None,
            progress,
        }
    }

    setters!(@set "The most steps to take." max_iterations: usize => max_iterations);
    setters!(@set "Starts from an earlier model of the same columns and classes." warm_start: &'a LinearModel => start);

    /// Fits one label for each row of `x`.
    pub fn fit<'x, L: Ord + Clone>(
        &self,
        x: impl Into<Features<'x>>,
        labels: &[L],
    ) -> Result<Fit<L>> {
        let x = x.into();
        let (classes, fit) =
            Classes::lend(labels, self.weights, |labels| self.fit_labels(x, labels))?;
        Ok(Fit { model: fit.model.named(classes), summary: fit.summary })
    }

    /// As [`Self::fit`], for classes that are already numbered. The weights are those of `labels`.
    pub fn fit_labels(&self, x: Features, labels: Labels) -> Result<Fit<u32>> {
        let Self { loss, c, l1_ratio, tol, max_iterations, progress, .. } = self.clone();
        let mut settings = Settings { loss, c, l1_ratio, tol, progress, ..Settings::default() };
        settings.max_iterations = max_iterations;
        let solution = Problem::new(x, labels, &self.setup)?.fit(&settings, self.start)?;
        let model = Classifier::uncalibrated(solution.model, &self.loss, labels.classes());
        Ok(Fit { model, summary: solution.summary })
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
