//! Linear rankers: RankSVM, RankNet and pairwise α-loss.

use std::sync::Arc;

use alpha_loss::{Alpha, MarginLoss};

use super::model::{LinearRanker, compressed, find_knees};
use super::training::{HeldOut, NEGLIGIBLE, RankFit, RankFolds, Training};
use crate::data::{Columns, Folds, Queries, Scaling};
use crate::error::Result;
use crate::estimator::{NumericModel, setters};
use crate::fit::{PairFitter, Settings};
use crate::linalg::{Features, Moments, Precision};
use crate::selection::{Candidate, Cost, Evidence, Grid, Loss, Trial, Tuner};
use crate::solver::{Progress, Space};

/// Folds only compare settings, so they make do with a looser tolerance.
const FOLD_TOL: f64 = 1e-3;

/// The settings of a linear ranker, which minimises
///
/// `(Σ v l(w·xᵢ - w·xⱼ) + (r |s w|₁ + (1 - r) |s w|² / 2) / C) / Σ v`
///
/// over the [`Pairs`](super::Pairs) in which row `i` has the higher grade, with pair weights `v`.
/// The hinge or squared hinge makes it RankSVM, and the logistic loss RankNet.
///
/// ```
/// use linmodel::rank::{Metric, Queries, Ranker};
///
/// let x = ndarray::Array2::from_shape_fn((60, 1), |(row, _)| row as f64);
/// let grades: Vec<f64> = (0..60).map(|row| f64::from(2 - row % 3)).collect();
/// let queries = Queries::new(&(0..60).map(|row| row / 3).collect::<Vec<_>>());
/// let scores = Ranker::default().fit(&x, &grades, &queries)?.model.predict(&x)?;
/// let ndcg = Metric::ndcg(10).measure(&grades, &scores, &queries)?;
/// assert_eq!(ndcg.mean(), Some(1.0));
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone)]
pub struct Ranker<'a> {
    /// The loss `l`, or α-loss with α to be chosen.
    pub loss: Loss,
    /// [`Settings::c`], or `None` to choose it.
    pub c: Option<f64>,
    /// See [`Settings::l1_ratio`].
    pub l1_ratio: f64,
    /// See [`Settings::tol`].
    pub tol: f64,
    /// The scales `s`. Unless it is [`Scaling::None`], two more things are evened out. A query's weight
    /// is in proportion to the root of its pairs', and heavy-tailed columns are compressed, as
    /// [`LinearRanker`] describes, if the folds clearly rank better for it.
    pub scaling: Scaling,
    /// A weight for each row; a pair weighs their product.
    pub weights: Option<&'a [f64]>,
    /// Cross-validates even with nothing to choose.
    pub validate: bool,
    /// How the rows are split for cross-validation. Without groups of its own it keeps queries whole.
    pub folds: Folds<'a>,
    /// Told of every pass; it can cancel.
    pub progress: Option<Progress>,
}

impl Default for Ranker<'_> {
    fn default() -> Self {
        let Settings { l1_ratio, tol, .. } = Settings::default();
        Self {
            loss: Loss::Auto,
            c: None,
            l1_ratio,
            tol,
            scaling: Scaling::Auto,
            weights: None,
            validate: false,
            folds: Folds::default(),
            progress: None,
        }
    }
}

/// The columns as a ranker sees them.
struct View<'a> {
    x: Features<'a>,
    knees: Option<&'a [f64]>,
    space: Arc<Space>,
}

/// Cross-validates the settings of a ranker on one view of the columns.
struct RankTuner<'a> {
    ranker: &'a Ranker<'a>,
    view: &'a View<'a>,
    folds: &'a RankFolds<'a>,
    fitter: PairFitter<'a>,
    grid: Grid,
    trials: Vec<Trial>,
}

impl<'a> View<'a> {
    fn new(
        x: Features<'a>,
        weights: &[f64],
        moments: Moments,
        knees: Option<&'a [f64]>,
        scaling: &Scaling,
    ) -> Result<Self> {
        let mut columns = Columns::of(&x, Some(weights), moments)?;
        let mut scales = scaling.scales(&columns.moments)?;
        if let Some(knees) = knees {
            // A given unit is that of the raw column.
            let automatic = Scaling::Auto.scales(&columns.moments)?;
            (0..knees.len())
                .filter(|&column| knees[column] > 0.0)
                .for_each(|column| scales[column] = automatic[column]);
        }
        // An offset cancels in every pair.
        columns.moments.means.fill(0.0);
        Ok(Self { x, knees, space: Arc::new(Space::new(columns, scales, 1, false)) })
    }
}

setters!(Ranker: loss, c, l1_ratio, tol, validate, folds, weights, progress);

impl Ranker<'_> {
    setters!(@set "The units of the penalty." scaling: Scaling => scaling);

    /// Learns to score the rows of each query in the order of their grades.
    pub fn fit<'x>(
        &self,
        x: impl Into<Features<'x>>,
        grades: &[f64],
        queries: &Queries,
    ) -> Result<RankFit<LinearRanker>> {
        self.fit_features(&x.into(), grades, queries)
    }

    fn fit_features(
        &self,
        x: &Features,
        grades: &[f64],
        queries: &Queries,
    ) -> Result<RankFit<LinearRanker>> {
        let mut training = Training::new(x, grades, queries, self.weights)?;
        let pair_weight = training.pairs.total_weight();
        if self.scaling != Scaling::None {
            training.even_out_queries();
        }
        let weights = &training.weights[..];
        let moments = x.checked_moments(Some(weights))?;
        let knees =
            if self.scaling == Scaling::None { None } else { find_knees(x, weights, &moments)? };
        let copy = knees.as_ref().map(|knees| compressed(x, knees));
        let mut views = vec![View::new(*x, weights, moments, None, &self.scaling)?];
        if let Some(copy) = &copy {
            let x = copy.features()?;
            let moments = x.checked_moments(Some(weights))?;
            views.push(View::new(x, weights, moments, knees.as_deref(), &self.scaling)?);
        }

        let chooses = matches!(self.loss, Loss::Auto) || self.c.is_none() || views.len() > 1;
        let folds = if chooses || self.validate { training.folds(&self.folds)? } else { None };
        let tuned =
            folds.as_ref().map(|folds| self.tune(&views, folds, pair_weight)).transpose()?;
        let (view, loss, c) = match &tuned {
            Some((tuner, best)) => (tuner.view, &best.loss, tuner.grid.c(best.step)),
            None => (&views[0], &self.loss, self.c.unwrap_or(1.0)),
        };

        let settings = self.settings(loss.function(), c, self.tol);
        let pairs = std::slice::from_ref(&training.pairs);
        let mut fitter = PairFitter::new(view.x, &view.space, pairs, pair_weight);
        let summary = fitter.solve(&settings)?[0];
        let weights = fitter.models()[0].weights.row(0).to_vec();
        let strength = |(column, weight): (usize, &f64)| {
            weight.abs() * view.space.moments.variance(column).sqrt()
        };
        let (alpha, knees) = (loss.alpha(), view.knees.map(<[f64]>::to_vec));
        let (held_out, trials) =
            tuned.map(|(tuner, best)| (best.found, Trial::sorted(tuner.trials))).unzip();
        Ok(RankFit {
            strengths: weights.iter().enumerate().map(strength).collect(),
            model: NumericModel { scorer: LinearRanker::new(weights, knees) },
            alpha,
            c: Some(c),
            rounds: None,
            pairs: training.pairs.count(),
            sampled: training.pairs.samples(&*settings.loss),
            summary: Some(summary),
            out_of_fold: folds.zip(held_out).map(|(folds, found)| folds.out_of_fold(found)),
            trials: trials.unwrap_or_default(),
        })
    }

    /// The view first, then α, each with its best C. The earlier choice stays unless clearly beaten.
    fn tune<'a>(
        &'a self,
        views: &'a [View<'a>],
        folds: &'a RankFolds,
        pair_weight: f64,
    ) -> Result<(RankTuner<'a>, Candidate<HeldOut>)> {
        // Pairs share their rows, so it is the rows that count as observations.
        let evidence = Evidence::new(folds.observations, pair_weight);
        let first_loss = if matches!(self.loss, Loss::Auto) { &Loss::LOGISTIC } else { &self.loss };
        let start = |view: &'a View<'a>| {
            let grid =
                self.c.map_or_else(|| Grid::new(&view.space, evidence, self.l1_ratio), Grid::fixed);
            let fitter = PairFitter::new(view.x, &view.space, &folds.pairs, pair_weight);
            let mut tuner =
                RankTuner { ranker: self, view, folds, fitter, grid, trials: Vec::new() };
            tuner.best_c(first_loss, 0).map(|best| (tuner, best))
        };
        let (mut tuner, mut best) = start(&views[0])?;
        for view in &views[1..] {
            let other = start(view)?;
            if other.1.found.clearly_beats(&best.found) {
                (tuner, best) = other;
            }
        }
        if matches!(self.loss, Loss::Auto) {
            best = tuner.best_alpha(best)?;
        }
        Ok((tuner, best))
    }

    fn settings(&self, loss: Arc<dyn MarginLoss>, c: f64, tol: f64) -> Settings {
        Settings {
            loss,
            c,
            l1_ratio: self.l1_ratio,
            tol,
            progress: self.progress.clone(),
            ..Settings::default()
        }
    }
}

impl Tuner for RankTuner<'_> {
    type Found = HeldOut;

    fn grid(&self) -> Grid {
        self.grid
    }

    fn try_setting(&mut self, loss: &Loss, step: i32) -> Result<(Cost, HeldOut)> {
        let (ranker, c) = (self.ranker, self.grid.c(step));
        self.fitter.solve(&ranker.settings(loss.function(), c, ranker.tol.max(FOLD_TOL)))?;
        let models = self.fitter.models();
        let scores = self.view.x.chosen_scores(
            &models.iter().collect::<Vec<_>>(),
            Some(&self.folds.of_row),
            Precision::Double,
        );
        let (cost, held_out) = self.folds.measure(scores.column(0).to_vec())?;
        self.trials.push(Trial { alpha: loss.alpha().map(Alpha::get), setting: c, cost });
        Ok((Cost::new(cost, NEGLIGIBLE), held_out))
    }

    fn clearly_beats(
        &self,
        candidate: &Candidate<HeldOut>,
        other: &Candidate<HeldOut>,
    ) -> Result<bool> {
        Ok(candidate.found.clearly_beats(&other.found))
    }
}
