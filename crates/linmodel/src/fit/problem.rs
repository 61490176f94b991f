//! Data that has been checked and measured once, ready for any number of fits.

use std::sync::Arc;

use alpha_loss::MarginLoss;

use super::ascent::{Ascent, FoldAscent};
use super::fitter;
use super::settings::Settings;
use super::solution::Solution;
use super::svm;
use crate::data::Folds;
use crate::data::{Columns, Target};
use crate::error::Result;
use crate::linalg::{Features, LinearModel, Precision};
use crate::objective::{
    DataSource, DataStatistics, Job, LabelledMatrix, LocalRows, Setup, Totals, Weighting,
};
use crate::solver::Point;

/// Borrowed rows and targets, with the statistics that every fit of them needs.
///
/// ```
/// use linmodel::{Labels, Problem, Settings, Setup};
///
/// let x = ndarray::array![[0.0], [1.0], [2.0], [3.0]];
/// let target = Labels::new(&[0, 1, 0, 1], 2, None)?;
/// let problem = Problem::new(&x, target, &Setup::default())?;
/// let strong = problem.fit(&Settings { c: 0.1, ..Settings::default() }, None)?;
/// let weak = problem.fit(&Settings::default(), Some(&strong.model))?;
/// assert!(weak.model.weights[[0, 0]] > strong.model.weights[[0, 0]]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct Problem<'a> {
    pub(crate) matrix: LabelledMatrix<'a>,
    pub(crate) statistics: DataStatistics,
}

impl<'a> Problem<'a> {
    /// Checks the input and measures the columns.
    pub fn new(
        x: impl Into<Features<'a>>,
        target: impl Into<Target<'a>>,
        setup: &Setup,
    ) -> Result<Self> {
        Self::of_features(x.into(), target.into(), setup)
    }

    fn of_features(x: Features<'a>, target: Target<'a>, setup: &Setup) -> Result<Self> {
        let matrix = LabelledMatrix::new(x, target)?;
        let trim = |moments| Columns::of(&x, matrix.weights, moments);
        let statistics = DataStatistics::new(Totals::of(&matrix)?, setup, trim)?;
        Ok(Self { matrix, statistics })
    }

    pub(crate) fn rows(&self, folds: Option<Arc<[u8]>>) -> Arc<dyn DataSource + 'a> {
        let follows_time = folds.as_deref().is_some_and(Folds::follow_time);
        Arc::new(LocalRows { matrix: LabelledMatrix { follows_time, ..self.matrix }, folds })
    }

    /// The matrix.
    pub fn features(&self) -> Features<'a> {
        self.matrix.x
    }

    /// What the rows are fitted to.
    pub fn target(&self) -> Target<'a> {
        self.matrix.target
    }

    /// The scale of each column in the penalty.
    pub fn scales(&self) -> &[f64] {
        self.statistics.scales()
    }

    /// The weighted mean of each column, without its outliers.
    pub fn means(&self) -> &[f64] {
        &self.statistics.space.moments.means
    }

    /// The weighted standard deviation of each column, without its outliers.
    pub fn standard_deviations(&self) -> Vec<f64> {
        self.statistics.standard_deviations()
    }

    /// A row's weight in the objective, balancing included.
    pub fn row_weight(&self, row: usize) -> f64 {
        self.matrix.weight_of(row) * self.statistics.class_factors[self.matrix.target.class_of(row)]
    }

    /// Minimises the objective of [`Settings`], from `start` if there is one. Without one, a loss that
    /// is not convex starts from the logistic solution.
    pub fn fit(&self, settings: &Settings, start: Option<&LinearModel>) -> Result<Solution> {
        if let Some(start) = start {
            self.statistics.check_model(start)?;
        }
        settings.check()?;
        if let Some(solution) = svm::solve_dual(&self.matrix, &self.statistics, settings)? {
            return Ok(solution);
        }
        let ascent = start.is_none().then(|| self.ascent(settings)).flatten();
        let (near, epochs) = ascent.map(|ascent| ascent.start(settings)).transpose()?.unzip();
        let start = near.or_else(|| start.cloned());
        let mut solution = fitter::fit(&self.statistics, self.rows(None), settings, start)?;
        solution.summary.passes += epochs.unwrap_or(0);
        Ok(solution)
    }

    fn ascent(&self, settings: &Settings) -> Option<Ascent<'_>> {
        Ascent::new(&self.matrix, &self.statistics, settings)
    }

    /// What fits `folds` faster than the solver, if anything does. Without a `c`, it is to be searched for.
    pub(crate) fn fold_ascent(
        &self,
        settings: &Settings,
        c: Option<f64>,
        folds: Arc<[u8]>,
    ) -> Option<FoldAscent<'_>> {
        let ascent =
            self.ascent(settings).filter(|ascent| c.unwrap_or(0.0) <= ascent.largest_c())?;
        Some(FoldAscent::new(ascent, folds))
    }

    /// The weighted mean loss of a model, without any penalty, and its gradient in the model's shape.
    ///
    /// It is one fused pass, in single precision if the matrix is stored so and its columns allow it.
    pub fn loss_and_gradient(
        &self,
        loss: &dyn MarginLoss,
        model: &LinearModel,
    ) -> Result<(f64, LinearModel)> {
        self.statistics.check_model(model)?;
        let mut found = self.mean_losses(
            &self.matrix,
            &[loss],
            std::slice::from_ref(model),
            self.statistics.precision(1e-4, 1),
        );
        Ok(found.swap_remove(0))
    }

    /// The mean loss and gradient of each model under its loss, estimated from the rows of `matrix`.
    pub(crate) fn mean_losses(
        &self,
        matrix: &LabelledMatrix<'_>,
        losses: &[&dyn MarginLoss],
        models: &[LinearModel],
        precision: Precision,
    ) -> Vec<(f64, LinearModel)> {
        let space = &self.statistics.space;
        // A batch stands for all the rows, so its sum is divided by the weight that it has on average.
        let total = space.moments.weight * matrix.x.rows() as f64 / self.matrix.x.rows() as f64;
        let class_factors: Vec<_> =
            self.statistics.class_factors.iter().map(|factor| factor / total).collect();
        let values: Vec<_> = models.iter().map(|model| space.flatten(model)).collect();
        let point = |(values, model): (_, &LinearModel)| Point {
            model: 0,
            values,
            intercepts: model.intercepts.to_vec(),
        };
        let points: Vec<_> = values.iter().map(Vec::as_slice).zip(models).map(point).collect();
        let jobs =
            points.iter().zip(losses).map(|(point, &loss)| Job { loss, held_out: None, point });
        let found = matrix.evaluate(
            &jobs.collect::<Vec<_>>(),
            Weighting { class_factors: &class_factors, precision },
        );
        found.iter().map(|found| (found.loss, space.unflatten(&found.gradient))).collect()
    }
}
