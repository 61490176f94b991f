//! Plain gradient descent, as in the paper, for many models in one sweep of the data.

use std::sync::Arc;

use alpha_loss::MarginLoss;
use ndarray::Zip;
use ndarray_rand::rand::seq::SliceRandom;
use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::StandardNormal;
use rand_chacha::ChaCha8Rng;

use super::problem::Problem;
use super::settings::check_c;
use crate::data::{Labels, Target, Values};
use crate::error::{Result, expect_setting};
use crate::linalg::{LinearModel, Selection};
use crate::objective::LabelledMatrix;

/// The accuracy asked of a gradient, which lets most matrices be read in single precision.
const GRADIENT_TOL: f64 = 1e-4;

/// One model of a descent.
#[derive(Clone)]
pub struct Run {
    /// The loss to descend on.
    pub loss: Arc<dyn MarginLoss>,
    /// The learning rate.
    pub rate: f64,
    /// Draws the starting weights and intercept from N(0, 1). Runs with one seed share their start.
    pub seed: u64,
}

/// Which rows each step uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    /// All of them.
    Full,
    /// The next few of a shuffle that is renewed for every epoch and that all runs share.
    Mini {
        /// The rows in a batch.
        rows: usize,
        /// The seed of the shuffles.
        seed: u64,
    },
}

/// What the runs of a descent share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// The number of steps.
    pub steps: usize,
    /// The rows of each step.
    pub batch: Batch,
    /// The inverse strength of the L2 penalty; infinite for none.
    pub c: f64,
}

/// Takes fixed-rate steps down the objective of [`crate::Settings`], for all `runs` together.
///
/// `observe` sees the models at the start, as step 0, and after every step.
///
/// ```
/// use std::sync::Arc;
/// use linmodel::{Batch, Labels, Problem, Run, Schedule, Setup, descend};
///
/// let x = ndarray::array![[-2.0f32], [-1.0], [1.0], [2.0]];
/// let target = Labels::new(&[0, 0, 1, 1], 2, None)?;
/// let problem = Problem::new(&x, target, &Setup::default())?;
/// let runs = [1, 2, 3].map(|seed| Run { loss: Arc::new(alpha_loss::Logistic), rate: 1.0, seed });
/// let schedule = Schedule { steps: 20, batch: Batch::Full, c: f64::INFINITY };
/// let models = descend(&problem, &runs, &schedule, |_, _| ())?;
/// assert!(models.iter().all(|model| model.weights[[0, 0]] > 0.0));
/// # Ok::<(), linmodel::Error>(())
/// ```
pub fn descend(
    problem: &Problem<'_>,
    runs: &[Run],
    schedule: &Schedule,
    mut observe: impl FnMut(usize, &[LinearModel]),
) -> Result<Vec<LinearModel>> {
    descend_observed(problem, runs, schedule, &mut observe)
}

fn descend_observed(
    problem: &Problem<'_>,
    runs: &[Run],
    schedule: &Schedule,
    observe: &mut dyn FnMut(usize, &[LinearModel]),
) -> Result<Vec<LinearModel>> {
    check_c(schedule.c)?;
    let check_rate =
        |run: &Run, valid, allowed| expect_setting(valid, "the learning rate", run.rate, allowed);
    for run in runs {
        check_rate(run, run.rate.is_finite() && run.rate > 0.0, "positive and finite")?;
    }
    let space = &problem.statistics.space;
    let decay = 1.0 / (schedule.c * space.moments.weight);
    let precision = problem.statistics.precision(GRADIENT_TOL, runs.len());
    let mut models: Vec<_> = runs.iter().map(|run| random_start(problem, run.seed)).collect();
    let losses: Vec<_> = runs.iter().map(|run| &*run.loss).collect();
    let mut batches = Batches::new(problem.features().rows(), schedule.batch)?;
    observe(0, &models);
    for step in 1..=schedule.steps {
        let evaluate =
            |matrix: &LabelledMatrix<'_>| problem.mean_losses(matrix, &losses, &models, precision);
        let found = match batches.as_mut().map(Batches::next) {
            None => evaluate(&problem.matrix),
            Some(rows) => on_rows(&problem.matrix, rows, evaluate)?,
        };
        for ((model, run), (_, gradient)) in models.iter_mut().zip(runs).zip(found) {
            Zip::from(&mut model.weights)
                .and(&gradient.weights)
                .and_broadcast(problem.scales())
                .for_each(|weight, slope, scale| {
                    *weight -= run.rate * (slope + decay * scale * scale * *weight)
                });
            if space.intercept {
                model.intercepts.scaled_add(-run.rate, &gradient.intercepts);
            }
            let is_finite = problem.statistics.check_model(model).is_ok();
            check_rate(run, is_finite, "lower, as the descent diverged")?;
        }
        observe(step, &models);
    }
    Ok(models)
}

fn random_start(problem: &Problem<'_>, seed: u64) -> LinearModel {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut model = problem.statistics.null_model(0.0);
    model.weights.mapv_inplace(|_| rng.sample(StandardNormal));
    model.intercepts.mapv_inplace(|_| {
        if problem.statistics.space.intercept { rng.sample(StandardNormal) } else { 0.0 }
    });
    model
}

/// Calls `job` with a copy of some rows.
fn on_rows<R>(
    matrix: &LabelledMatrix<'_>,
    rows: &[usize],
    job: impl FnOnce(&LabelledMatrix<'_>) -> R,
) -> Result<R> {
    fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
        rows.iter().map(|&row| values[row]).collect()
    }
    let (x, weights) =
        (Selection::new(&matrix.x, rows), matrix.weights.map(|weights| pick(weights, rows)));
    let with_target = |target: Target<'_>| Ok(job(&LabelledMatrix::new(x.features()?, target)?));
    match matrix.target {
        Target::Classes(labels) => with_target(
            Labels::new(&pick(labels.ids(), rows), labels.classes(), weights.as_deref())?.into(),
        ),
        Target::Values(values) => {
            with_target(Values::new(&pick(values.get(), rows), weights.as_deref())?.into())
        }
    }
}

struct Batches {
    order: Vec<usize>,
    size: usize,
    position: usize,
    rng: ChaCha8Rng,
}

impl Batches {
    fn new(rows: usize, batch: Batch) -> Result<Option<Self>> {
        let Batch::Mini { rows: size, seed } = batch else {
            return Ok(None);
        };
        expect_setting(size > 0, "the batch size", 0.0, "at least 1")?;
        Ok(Some(Self {
            order: (0..rows).collect(),
            size: size.min(rows),
            position: rows,
            rng: ChaCha8Rng::seed_from_u64(seed),
        }))
    }

    fn next(&mut self) -> &[usize] {
        if self.position == self.order.len() {
            self.order.shuffle(&mut self.rng);
            self.position = 0;
        }
        let start = self.position;
        self.position = self.order.len().min(start + self.size);
        &self.order[start..self.position]
    }
}
