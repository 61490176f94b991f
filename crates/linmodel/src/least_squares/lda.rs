//! Linear discriminant analysis from a least-squares fit.
//!
//! Least squares on class indicators finds `T⁻¹ m` for each centred class mean `m`, where `T` is the
//! total covariance plus the penalty. LDA needs `W⁻¹ m`, with the pooled covariance `W = T - Σ π m mᵀ`.
//! Woodbury's identity gives it from a system with one equation for each class, so LDA runs on
//! sparse and wide data like any other loss.

use alpha_loss::Squared;
use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;
use ndarray::{Array1, Array2};

use crate::data::{Folds, Labels};
use crate::error::{Error, Result};
use crate::fit::{CrossFit, Problem, Settings};
use crate::linalg::{Features, LinearModel};
use crate::noise::{Calibration, Link, ProbabilityOptions};
use crate::objective::Setup;
use crate::selection::Trial;
use crate::solver::{Progress, Summary};

/// The conversion magnifies the solver's error, so the last fit is far more exact than usual.
const TOL: f64 = 1e-9;
/// The least share of a score's variance taken to lie within the classes. It keeps the log-odds
/// finite when the fit is perfect.
const LEAST_WITHIN: f64 = 1e-9;
/// The prior of a class without rows.
const LEAST_PRIOR: f64 = 1e-12;

/// The settings of linear discriminant analysis.
///
/// The pooled covariance divides by the total weight `V`, and has `s² / (2 C V)` added to its diagonal,
/// for column scales `s`. An infinite C gives classical LDA.
///
/// ```
/// use linmodel::least_squares::Lda;
///
/// let x = ndarray::array![[-3.0], [-1.0], [1.0], [3.0]];
/// let fit = Lda { c: Some(f64::INFINITY), ..Lda::default() }.fit(&x, &[0, 0, 1, 1], 2)?;
/// // The means differ by 4 and the pooled variance is 1.
/// assert!((fit.model.weights[[0, 0]] - 4.0).abs() < 1e-4);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Lda<'a> {
    /// The inverse shrinkage, or `None` to choose it by folds, which also calibrates.
    pub c: Option<f64>,
    /// Row weights, equal priors and scaling.
    pub setup: Setup,
    /// A weight for each row.
    pub weights: Option<&'a [f64]>,

    /// Makes the probabilities describe the true labels, rather than the labels as given.
    pub denoise: bool,
    /// Cross-validates even if C is given, which does not change the model.
    pub validate: bool,
    /// How the rows are split for cross-validation.
    pub folds: Folds<'a>,
    /// Told of every pass; it can cancel.
    pub progress: Option<Progress>,
}

/// A discriminant, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LdaFit {
    /// Its scores are the log-odds of Gaussian classes with one covariance.
    pub model: LinearModel,
    /// Turns scores into probabilities and classes.
    pub link: Link,
    /// The C used.
    pub c: f64,
    /// How the least-squares fit to all the rows ended.
    pub summary: Summary,
    /// The out-of-fold scores (rows × outputs) and what they say about the labels, if folds were fitted.
    pub held_out: Option<(Array2<f64>, Calibration)>,
    /// The held-out log-loss, summed and calibrated, of each C tried.
    pub trials: Vec<Trial>,
    /// The standard deviation of each column.
    pub standard_deviations: Vec<f64>,
}

impl Lda<'_> {
    /// Fits the class `ids` of the rows of `x`, each below `classes`.
    pub fn fit<'x>(
        &self,
        x: impl Into<Features<'x>>,
        ids: &[u32],
        classes: usize,
    ) -> Result<LdaFit> {
        if !self.setup.intercept {
            return Err(Error::Unsupported(
                "LDA places its boundary between the class means, so it needs an intercept",
            ));
        }
        let (x, labels) = (x.into(), Labels::new(ids, classes, self.weights)?);
        let problem = Problem::new(x, labels, &self.setup)?;
        let mut trials = Vec::new();
        let calibrates = self.c.is_none() || self.denoise;
        let needs_folds = calibrates || self.validate;
        let tuned = match needs_folds.then(|| self.tune(&problem, &labels, &mut trials)).transpose()
        {
            Err(Error::TooFewToCrossValidate) => None,
            tuned => tuned?,
        };
        let (c, held_out) = tuned.unzip();
        let c = c.or(self.c).unwrap_or(1.0);
        let solution = problem.fit(&Settings { tol: TOL, ..self.settings(c) }, None)?;
        let reading = ProbabilityOptions { denoise: self.denoise, balanced: self.setup.balanced };
        Ok(LdaFit {
            model: discriminant(&problem, &solution.model, |_| true)?,
            link: held_out
                .as_ref()
                .filter(|_| calibrates)
                .map_or(Ok(Link::logistic(classes)), |(_, calibration)| {
                    calibration.link(reading)
                })?,
            c,
            summary: solution.summary,
            held_out,
            trials,
            standard_deviations: problem.standard_deviations(),
        })
    }

    fn tune(
        &self,
        problem: &Problem,
        labels: &Labels,
        trials: &mut Vec<Trial>,
    ) -> Result<(f64, (Array2<f64>, Calibration))> {
        let folds = self.folds.assign(labels)?;
        let mut path = CrossFit::new(problem, &folds)?;
        let best = super::walk(problem, self.c).run(None, trials, |c| {
            let mut solutions = path.solve(&self.settings(c))?;
            for (fold, solution) in solutions.iter_mut().enumerate() {
                solution.model =
                    discriminant(problem, &solution.model, |row| usize::from(folds[row]) != fold)?;
            }
            let scores = path.out_of_fold_scores(&solutions)?;
            let own = (!self.setup.balanced).then(|| Link::logistic(labels.classes()));
            let calibration = Calibration::fit(labels, scores.view(), own)?;
            Ok((calibration.cost(), (scores, calibration)))
        })?;
        Ok((best.setting, best.verdict))
    }

    fn settings(&self, c: f64) -> Settings {
        Settings { c, tol: 1e-6, progress: self.progress.clone(), ..Settings::new(Squared) }
    }
}

/// LDA on the `trained` rows, from their least-squares fit to targets of ±1.
fn discriminant(
    problem: &Problem,
    fitted: &LinearModel,
    trained: impl Fn(usize) -> bool,
) -> Result<LinearModel> {
    let (target, outputs) = (problem.target(), fitted.intercepts.len());
    let classes = target.classes();
    let mut priors = Array1::<f64>::zeros(classes);
    let mut means = Array2::<f64>::zeros((classes, outputs));
    for (row, scores) in fitted.scores(problem.features())?.rows().into_iter().enumerate() {
        let weight = if trained(row) { problem.row_weight(row) } else { 0.0 };
        priors[target.class_of(row)] += weight;
        means.row_mut(target.class_of(row)).scaled_add(weight, &scores);
    }
    let centre = means.sum_axis(ndarray::Axis(0)) / priors.sum();
    for (mut mean, &weight) in means.rows_mut().into_iter().zip(&priors) {
        mean.zip_mut_with(&centre, |sum, centre| {
            *sum = if weight > 0.0 { *sum / weight - centre } else { 0.0 }
        });
    }
    let priors = (&priors / priors.sum()).mapv(|prior| prior.max(LEAST_PRIOR));

    // Class k's fit has the weights 2 π T⁻¹ m; of two classes, the first is the negative of the second.
    let of_class = if classes == 2 { ndarray::array![[-1.0], [1.0]] } else { Array2::eye(classes) };
    let to_total = of_class / (2.0 * &priors).insert_axis(ndarray::Axis(1));
    let products = to_total.dot(&means.t());
    let system = Mat::from_fn(classes, classes, |k, l| {
        f64::from(k == l) * (1.0 + LEAST_WITHIN) - products[[k, l]] * priors[l]
    });
    let inverse = system.partial_piv_lu().inverse();
    let to_pooled =
        Array2::from_shape_fn((classes, classes), |(k, l)| inverse[(k, l)]).dot(&to_total);

    let half_lengths = (&to_pooled * &means).sum_axis(ndarray::Axis(1)) / 2.0;
    let intercepts =
        priors.mapv(f64::ln) - half_lengths + to_pooled.dot(&(&fitted.intercepts - &centre));
    let contrast = if classes == 2 { ndarray::array![[-1.0, 1.0]] } else { Array2::eye(classes) };
    Ok(LinearModel {
        weights: contrast.dot(&to_pooled).dot(&fitted.weights),
        intercepts: contrast.dot(&intercepts),
    })
}
