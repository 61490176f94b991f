//! Cross-validates the settings of a linear classifier, seeing the rows only through sums.
//!
//! A setting's cost is the out-of-fold log-loss of the given labels under its best fitted link, in nats, with the
//! price of that link's parameters. Each fit starts from the one before.

use std::rc::Rc;
use std::sync::Arc;

use alpha_loss::Alpha;

use super::settings::AutoTrainer;
use crate::data::ClassCounts;
use crate::error::{Error, Result};
use crate::fit::{Fitter, FoldAscent, Settings, Solution};
use crate::linalg::{LinearModel, Precision};
use crate::noise::{Calibration, Link, ProbabilityOptions};
use crate::objective::{DataSource, DataStatistics};
use crate::selection::{
    Ask, Candidate, Comparison, Cost, Evidence, FoldRequest, FoldSum, Grid, Loss, PairedSums,
    SLOTS, Slot, Trial, Tuner,
};

/// The deviations of a prior on the distance of C from its first value, in half decades. It is firmer downwards,
/// where a small table can buy a trace of log-loss by predicting its largest class throughout.
const STEP_DEVIATIONS: (f64, f64) = (1.0, 2.5);
/// The nats by which a fitted link may trail plain logistic regression, whose C does its calibrating for free.
const HANDICAP: f64 = 2.0;
/// The folds need only rank the settings, which takes less than the final fit.
const FOLD_SLACK: f64 = 5.0;
const LOOSEST_FOLD_TOL: f64 = 1e-2;
const FOLD_ITERATIONS: usize = 300;

pub(crate) struct Choice {
    pub chosen: Rc<FoldModels>,
    /// The best setting under a fitted link. It audits the labels even when plain logistic regression is chosen.
    pub auditing: Rc<FoldModels>,
    pub trials: Vec<Trial>,
    pub comparison: Option<Comparison>,
}

/// What is kept of the folds' models at one setting.
pub(crate) struct FoldModels {
    pub loss: Loss,
    pub c: f64,
    /// `None` after dual ascent, which makes its own start for the final fit.
    pub mean: Option<LinearModel>,
    /// Where the rows keep their scores, for as long as this lives.
    pub slot: Rc<usize>,
    pub calibration: Calibration,
}

struct LinearTuner<'a> {
    trainer: &'a AutoTrainer<'a>,
    statistics: &'a DataStatistics,
    fitter: Fitter<'a>,
    /// Takes the fitter's place, if there is one.
    ascent: Option<FoldAscent<'a>>,
    ask: &'a Ask<'a>,
    slots: [Rc<usize>; SLOTS],
    class_counts: ClassCounts,
    grid: Grid,
    /// Logistic regression at the C of least log-loss, with that cost.
    baseline: Option<(f64, Rc<FoldModels>)>,
    latest: Option<Calibration>,
    trials: Vec<Trial>,
}

pub(crate) fn choose<'a>(
    trainer: &'a AutoTrainer<'a>,
    statistics: &'a DataStatistics,
    rows: Arc<dyn DataSource + 'a>,
    ascent: Option<FoldAscent<'a>>,
    ask: &'a Ask<'a>,
) -> Result<Choice> {
    let fold_weights = rows.fold_weights()?;
    let FoldSum::ClassCounts(totals) = ask(FoldRequest::ClassCounts { folds: fold_weights.len() })?
    else {
        return Err(Error::WrongResponse);
    };
    let class_counts = ClassCounts::of_folds(&totals);
    class_counts.check()?;
    if class_counts.is_table_of_counts() {
        return Err(Error::TooFewToCrossValidate);
    }
    let evidence = Evidence::new(class_counts.observations(), class_counts.weight());
    let largest_c = ascent.as_ref().map_or(f64::INFINITY, FoldAscent::largest_c);
    let open = || Grid::new(&statistics.space, evidence, trainer.l1_ratio).up_to(largest_c);
    let mut tuner = LinearTuner {
        trainer,
        statistics,
        fitter: Fitter::of_folds(statistics, rows, &fold_weights)?,
        ascent,
        ask,
        slots: std::array::from_fn(Rc::new),
        class_counts,
        grid: trainer.c.map_or_else(open, Grid::fixed),
        baseline: None,
        latest: None,
        trials: Vec::new(),
    };
    let best = match trainer.loss.alpha() {
        alpha if alpha == Some(Alpha::ONE) => tuner.search(&trainer.loss)?,
        alpha => {
            let step = if trainer.compares() { tuner.best_c(&Loss::LOGISTIC, 0)?.step } else { 0 };
            tuner.trials.clear();
            // A nearly flat loss gives up on whole classes unless its penalty is weaker.
            let rise = alpha.map_or(0.0, |alpha| (3.0 * alpha.q()).max(0.0).round());
            tuner.best_c(&trainer.loss, step + rise as i32)?
        }
    };
    tuner.conclude(best)
}

impl Tuner for LinearTuner<'_> {
    type Found = Rc<FoldModels>;

    fn grid(&self) -> Grid {
        self.grid
    }

    fn try_setting(&mut self, loss: &Loss, step: i32) -> Result<(Cost, Self::Found)> {
        let c = self.grid.c(step);
        // Each fold's penalty weighs the same per row as the final model's. Their scores then have the same
        // scale, and the link carries over.
        let settings = Settings {
            tol: (FOLD_SLACK * self.trainer.tol).min(LOOSEST_FOLD_TOL),
            max_iterations: FOLD_ITERATIONS,
            ..self.trainer.settings(loss, c * self.fitter.shortfall())
        };
        let free = self.slots.iter().min_by_key(|slot| Rc::strong_count(slot));
        let slot = free.unwrap_or(&self.slots[0]).clone();
        let mean = self.score_folds(&settings, *slot)?;

        let mut own = Link::of_loss(&*settings.loss, self.class_counts.classes());
        if self.trainer.setup.balanced {
            // A balanced model's own link assumes equal priors, but the labels are judged with theirs.
            own = own.and_then(|link| link.with_odds(&self.class_counts.smoothed_counts()));
        }
        let scores = Slot(self.ask, *slot);
        let calibration =
            Calibration::from_sums(&scores, &self.class_counts, own, self.latest.as_ref())?;
        self.latest = Some(calibration.clone());
        let mean_cost = calibration.cost() / self.class_counts.observations();
        self.trials.push(Trial {
            alpha: loss.alpha().map(Alpha::get),
            setting: c,
            cost: mean_cost,
        });

        let deviation = if step < 0 { STEP_DEVIATIONS.0 } else { STEP_DEVIATIONS.1 };
        let prior = (f64::from(step) / deviation).powi(2) / 2.0;
        let mut cost = Cost::in_nats(prior + calibration.best_for_labels().cost);
        if loss.alpha() == Some(Alpha::ONE) {
            cost.baseline = prior + calibration.own_cost();
        }
        let models = Rc::new(FoldModels { loss: loss.clone(), c, mean, slot, calibration });
        if cost.baseline < self.baseline.as_ref().map_or(f64::INFINITY, |(cost, _)| *cost) {
            self.baseline = Some((cost.baseline, models.clone()));
        }
        Ok((cost, models))
    }

    fn suspects_flips(&self, logistic: &Self::Found) -> bool {
        logistic.calibration.suspects_flips()
    }

    fn clearly_beats(
        &self,
        candidate: &Candidate<Self::Found>,
        other: &Candidate<Self::Found>,
    ) -> Result<bool> {
        let link = other.found.calibration.link(ProbabilityOptions::default())?;
        let sums = self.compare(&candidate.found, &other.found, link)?;
        Ok(sums.is_clear(other.cost.value - candidate.cost.value, &self.class_counts))
    }
}

impl LinearTuner<'_> {
    /// Fits the folds, and has the rows keep their scores in `slot`. Returns the mean of any models.
    fn score_folds(&mut self, settings: &Settings, slot: usize) -> Result<Option<LinearModel>> {
        let learnable = self.class_counts.learnable.clone();
        if let Some(ascent) = &mut self.ascent {
            let scores = ascent.scores(settings)?;
            return (self.ask)(FoldRequest::Keep { slot, scores, learnable }).map(|_| None);
        }
        let solutions = self.fitter.solve(settings)?;
        let mean = mean_model(&solutions);
        (self.ask)(FoldRequest::Score {
            slot,
            single: self.statistics.precision(settings.tol, solutions.len()) == Precision::Single,
            models: solutions.into_iter().map(|solution| solution.model).collect(),
            learnable,
        })?;
        Ok(Some(mean))
    }

    fn compare(
        &self,
        models: &FoldModels,
        other: &FoldModels,
        other_link: Link,
    ) -> Result<PairedSums> {
        let link = models.calibration.link(ProbabilityOptions::default())?;
        match (self.ask)(FoldRequest::Compare([(*other.slot, other_link), (*models.slot, link)]))? {
            FoldSum::Compare(sums) => Ok(sums),
            _ => Err(Error::WrongResponse),
        }
    }

    fn conclude(self, best: Candidate<Rc<FoldModels>>) -> Result<Choice> {
        let denoises = self.trainer.denoise && self.suspects_flips(&best.found);
        let may_be_plain = self.trainer.loss.alpha() == Some(Alpha::ONE) && !denoises;
        let chosen = match &self.baseline {
            Some((cost, plain)) if may_be_plain && cost + HANDICAP <= best.cost.value => {
                plain.clone()
            }
            _ => best.found.clone(),
        };
        let mut comparison = None;
        if let Some((_, baseline)) = &self.baseline
            && let Some((link, _)) = &baseline.calibration.own
            && self.trainer.compares()
        {
            let sums = self.compare(&chosen, baseline, link.clone())?;
            let parameters = chosen.calibration.link_parameters();
            comparison = Some(Comparison::new(&sums, &self.class_counts, baseline.c, parameters));
        }
        Ok(Choice { chosen, auditing: best.found, trials: Trial::sorted(self.trials), comparison })
    }
}

fn mean_model(solutions: &[Solution]) -> LinearModel {
    let mut mean = solutions[0].model.clone();
    for solution in &solutions[1..] {
        mean.weights += &solution.model.weights;
        mean.intercepts += &solution.model.intercepts;
    }
    mean.weights /= solutions.len() as f64;
    mean.intercepts /= solutions.len() as f64;
    mean
}
