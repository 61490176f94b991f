//! Data that has been checked and measured once, ready for any number of fits.

use std::sync::Arc;

use alpha_loss::MarginLoss;

use crate::error::Result;
use crate::features::Features;
use crate::model::LinearModel;
use crate::rows::{Local, Rows};
use crate::settings::{Settings, Setup};
use crate::shard::{Job, Shard, Target, Weighting};
use crate::solver::Point;
use crate::summary::Summary;
use crate::survey::{Survey, Totals};
use crate::sweep::Precision;
use crate::{fitter, svm};

/// A fitted model, and how the fit ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The weights and intercepts.
    pub model: LinearModel,
    /// How the fit ended.
    pub summary: Summary,
}

/// Borrowed rows and targets, with the statistics that every fit of them needs.
///
/// ```
/// use linmodel::{Problem, Settings, Setup, Target};
///
/// let x = ndarray::array![[0.0], [1.0], [2.0], [3.0]];
/// let target = Target::Classes { ids: &[0, 1, 0, 1], count: 2 };
/// let problem = Problem::new(&x, target, &Setup::default())?;
/// let strong = problem.fit(&Settings { c: 0.1, ..Settings::default() }, None)?;
/// let weak = problem.fit(&Settings::default(), Some(&strong.model))?;
/// assert!(weak.model.weights[[0, 0]] > strong.model.weights[[0, 0]]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct Problem<'a> {
    pub(crate) shard: Shard<'a>,
    pub(crate) survey: Survey,
}

impl<'a> Problem<'a> {
    /// Checks the input and measures the columns, in one pass.
    pub fn new(x: impl Into<Features<'a>>, target: Target<'a>, setup: &Setup<'a>) -> Result<Self> {
        Self::of_features(x.into(), target, setup)
    }

    fn of_features(x: Features<'a>, target: Target<'a>, setup: &Setup<'a>) -> Result<Self> {
        let shard = Shard::new(x, target, setup.weights)?;
        let survey = Survey::new(Totals::of(&shard)?, setup)?;
        Ok(Self { shard, survey })
    }

    pub(crate) fn rows(&self, folds: Option<Arc<[u8]>>) -> Arc<dyn Rows + 'a> {
        Arc::new(Local { shard: self.shard, folds })
    }

    /// The matrix.
    pub fn features(&self) -> Features<'a> {
        self.shard.x
    }

    /// What the rows are fitted to.
    pub fn target(&self) -> Target<'a> {
        self.shard.target
    }

    /// The scale of each column in the penalty.
    pub fn scales(&self) -> &[f64] {
        self.survey.scales()
    }

    /// The weighted standard deviation of each column.
    pub fn standard_deviations(&self) -> Vec<f64> {
        self.survey.standard_deviations()
    }

    /// A row's weight in the objective, balancing included.
    pub fn row_weight(&self, row: usize) -> f64 {
        self.shard.weight_of(row) * self.survey.class_factors[self.shard.target.class_of(row)]
    }

    /// Minimises the objective of [`Settings`], from `start` if there is one. Without one, a loss that
    /// is not convex starts from the logistic solution.
    pub fn fit(&self, settings: &Settings, start: Option<&LinearModel>) -> Result<Solution> {
        if let Some(start) = start {
            self.survey.check_model(start)?;
        }
        settings.check()?;
        match svm::solve_dual(self, settings)? {
            Some(solution) => Ok(solution),
            None => fitter::fit(&self.survey, self.rows(None), settings, start),
        }
    }

    /// The weighted mean loss of a model, without any penalty, and its gradient in the model's shape.
    ///
    /// It is one fused pass, in single precision if the matrix is stored so and its columns allow it.
    pub fn loss_and_gradient(
        &self,
        loss: &dyn MarginLoss,
        model: &LinearModel,
    ) -> Result<(f64, LinearModel)> {
        self.survey.check_model(model)?;
        let mut found = self.mean_losses(
            &self.shard,
            &[loss],
            std::slice::from_ref(model),
            self.survey.precision(1e-4, 1),
        );
        Ok(found.swap_remove(0))
    }

    /// The mean loss and gradient of each model under its loss, estimated from the rows of `shard`.
    pub(crate) fn mean_losses(
        &self,
        shard: &Shard<'_>,
        losses: &[&dyn MarginLoss],
        models: &[LinearModel],
        precision: Precision,
    ) -> Vec<(f64, LinearModel)> {
        let space = &self.survey.space;
        // A batch stands for all the rows, so its sum is divided by the weight that it has on average.
        let total = space.moments.weight * shard.x.rows() as f64 / self.shard.x.rows() as f64;
        let class_factors: Vec<_> =
            self.survey.class_factors.iter().map(|factor| factor / total).collect();
        let values: Vec<_> = models.iter().map(|model| space.flatten(model)).collect();
        let point = |(values, model): (_, &LinearModel)| Point {
            model: 0,
            values,
            intercepts: model.intercepts.to_vec(),
        };
        let points: Vec<_> = values.iter().map(Vec::as_slice).zip(models).map(point).collect();
        let jobs =
            points.iter().zip(losses).map(|(point, &loss)| Job { loss, held_out: None, point });
        let found = shard.evaluate(
            &jobs.collect::<Vec<_>>(),
            Weighting { class_factors: &class_factors, precision },
        );
        found.iter().map(|found| (found.loss, space.unflatten(&found.gradient))).collect()
    }
}
