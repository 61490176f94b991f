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

use crate::data::{ClassCounts, Classes, Folds, Labels, OutOfFold};
use crate::error::{Error, Result};
use crate::estimator::{Classifier, setters};
use crate::fit::{CrossFit, Problem, Settings};
use crate::linalg::{Features, LinearModel};
use crate::linear::AutoFit;
use crate::noise::{Link, ProbabilityOptions};
use crate::objective::Setup;
use crate::selection::{Calibrated, Cost, Evidence, Grid, Trial, unless_too_few};
use crate::solver::Progress;

/// The conversion magnifies the solver's error, so the fits are far more exact than usual.
const TOL: f64 = 1e-9;
const FOLD_TOL: f64 = 1e-6;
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
/// let fit = Lda::default().c(f64::INFINITY).fit(&x, &["low", "low", "high", "high"])?;
/// // The means differ by 4 and the pooled variance is 1.
/// assert!((fit.model.linear().weights[[0, 0]] + 4.0).abs() < 1e-4);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Lda<'a> {
    /// The inverse shrinkage, or `None` to choose it by folds, which also calibrates.
    pub c: Option<f64>,
    /// Equal priors and scaling.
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

setters!(Lda: c, scaling, balanced, denoise, validate, folds, weights, progress);

impl Lda<'_> {
    /// Fits one label for each row of `x`. The scores are the log-odds of Gaussian classes with one covariance.
    pub fn fit<'x, L: Ord + Clone>(
        &self,
        x: impl Into<Features<'x>>,
        labels: &[L],
    ) -> Result<AutoFit<L>> {
        let x = x.into();
        let (classes, fit) =
            Classes::lend(labels, self.weights, |labels| self.fit_labels(x, labels))?;
        Ok(fit.named(classes))
    }

    /// As [`Self::fit`], for classes that are already numbered. The weights are those of `labels`.
    pub fn fit_labels(&self, x: Features, labels: Labels) -> Result<AutoFit> {
        if !self.setup.intercept {
            return Err(Error::Unsupported(
                "LDA places its boundary between the class means, so it needs an intercept",
            ));
        }
        let (problem, balanced) = (Problem::new(x, labels, &self.setup)?, self.setup.balanced);
        let (mut c, mut link, mut validation) =
            (self.c.unwrap_or(1.0), Link::logistic(labels.classes()), None);
        let calibrates = self.c.is_none() || self.denoise;
        if (calibrates || self.validate)
            && let Some((best_c, best, trials)) = unless_too_few(self.tune(&problem, labels))?
        {
            if calibrates {
                link = best
                    .calibration
                    .link(ProbabilityOptions { denoise: self.denoise, balanced })?;
            }
            (c, validation) = (best_c, Some(best.validation(&labels, balanced, trials)?));
        }
        let solution = problem.fit(&self.settings(c, TOL), None)?;
        Ok(AutoFit {
            model: Classifier::new(discriminant(&problem, &solution.model, |_| true)?, link),
            alpha: None,
            c,
            summary: solution.summary,
            means: problem.means().to_vec(),
            standard_deviations: problem.standard_deviations(),
            validation,
        })
    }

    fn tune(&self, problem: &Problem, labels: Labels) -> Result<(f64, Calibrated, Vec<Trial>)> {
        let folds = self.folds.assign_rows(&problem.features(), &labels)?;
        let (follows_time, weights) =
            (Folds::follow_time(&folds), Folds::held_out_weights(&folds, labels.weights()));
        let counts = ClassCounts::of(&labels);
        counts.check()?;
        let evidence = Evidence::new(counts.observations(), counts.weight());
        let grid =
            self.c.map_or_else(|| Grid::new(&problem.statistics.space, evidence, 0.0), Grid::fixed);
        let (mut models, mut trials) = (CrossFit::new(problem, &folds)?, Vec::new());
        let (c, best) = grid.search(|c| {
            let mut solutions = models.solve(&self.settings(c, FOLD_TOL))?;
            for (fold, solution) in solutions.iter_mut().enumerate() {
                solution.model = discriminant(problem, &solution.model, |row| {
                    Folds::trains(follows_time, fold, folds[row].into())
                })?;
            }
            let out_of_fold =
                OutOfFold::new(models.out_of_fold_scores(&solutions)?, weights.as_deref());
            let own = (!self.setup.balanced).then(|| Link::logistic(labels.classes()));
            let found = Calibrated::new(&labels, out_of_fold, own, None)?;
            trials.push(Trial { alpha: None, setting: c, cost: found.mean_cost() });
            Ok((Cost::in_nats(found.calibration.cost()), found))
        })?;
        Ok((c, best, trials))
    }

    fn settings(&self, c: f64, tol: f64) -> Settings {
        Settings { c, tol, progress: self.progress.clone(), ..Settings::new(Squared) }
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
