//! Trees for classes or numbers, as cross-validation sees them.

use std::sync::Arc;

use super::objective::Objective;
use super::run::TreeRun;
use super::{TreeSettings, Trees};
use crate::boost::folds::Learner;
use crate::boost::histogram::{Binned, padded};
use crate::data::{Labels, outputs_for};
use crate::error::{Result, expect_setting};
use crate::selection::Loss;

pub(super) struct TreeLearner<'a> {
    settings: &'a TreeSettings,
    binned: &'a Binned,
    /// Padded. Numbers are in `unit`s from their `centre`, which single precision needs.
    targets: Arc<[f32]>,
    /// `None` for numbers.
    classes: Option<usize>,
    centre: f64,
    unit: f64,
}

impl<'a> TreeLearner<'a> {
    pub fn of_classes(settings: &'a TreeSettings, binned: &'a Binned, labels: &Labels) -> Self {
        let targets = padded(labels.ids().iter().map(|&id| id as f32)).into();
        Self { settings, binned, targets, classes: Some(labels.classes()), centre: 0.0, unit: 1.0 }
    }

    /// `rows` holds the weights.
    pub fn of_numbers(
        settings: &'a TreeSettings,
        binned: &'a Binned,
        values: &[f64],
        rows: &Labels,
    ) -> Result<Self> {
        let centre = rows.mean(|row, _| values[row])?;
        let spread = rows.mean(|row, _| (values[row] - centre).abs())?;
        expect_setting(spread.is_finite(), "the spread of the targets", spread, "finite")?;
        let unit = if spread.is_normal() { spread.log2().floor().exp2() } else { 1.0 };
        let targets = padded(values.iter().map(|value| ((value - centre) / unit) as f32)).into();
        Ok(Self { settings, binned, targets, classes: None, centre, unit })
    }
}

impl Learner for TreeLearner<'_> {
    type Run = TreeRun;
    type Model = Trees;

    fn outputs(&self) -> usize {
        self.classes.map_or(1, outputs_for)
    }

    fn start(&self, loss: &Loss, weights: Vec<f64>, kept: bool) -> Result<TreeRun> {
        let objective = match self.classes {
            Some(classes) => Objective::of_classes(loss.function(), classes)?,
            None => Objective::Squared,
        };
        let shape = self.settings.shape(loss.alpha().is_some_and(|alpha| alpha.get() > 1.0));
        let run = TreeRun::new(objective, shape, self.targets.clone(), &weights, self.outputs());
        Ok(if kept { run.keeping_trees(self.binned) } else { run })
    }

    fn score(&self, run: &TreeRun, row: usize, output: usize) -> f64 {
        self.centre + self.unit * f64::from(run.scores[output][row])
    }

    fn finish(&self, run: TreeRun, shifts: &[f64]) -> Trees {
        let mut trees = run.into_model(self.binned);
        trees.rescale(self.unit, &[self.centre]);
        trees.rescale(1.0, shifts);
        trees
    }
}
