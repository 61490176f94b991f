//! The training options, with the defaults that the command and Python share.

use linmodel::metrics::Goal;
use serde::{Deserialize, Serialize};

use crate::Remedy::{self, Give, Omit};
use crate::{Choice, Error, Result, Setting};

/// How to train. The default is α-loss, with the kind of model and its settings chosen by cross-validation.
///
/// Options that contradict each other, or that the method would ignore, are refused.
///
/// ```
/// use alphaloss::{Choice, Loss, Options};
///
/// let svm = Options { loss: Some(Loss::Hinge), c: Choice::Fixed(1.0), ..Options::default() };
/// assert!(svm.check().is_ok());
/// assert!(Options { alpha: Choice::Fixed(2.0), ..svm }.check().is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// What the model is for.
    pub task: Task,
    /// The labels are classes, even if they are many numbers and so look like a quantity.
    pub classify: bool,
    /// The kind of model. The default is [`ModelKind::Auto`], unless another option is given that
    /// belongs to one kind: `loss`, `alpha`, `c`, `l1_ratio`, `tol` and `scale` mean a linear
    /// model, and `rounds` and the four after it mean trees.
    pub model: Option<ModelKind>,
    /// The loss. The default is α-loss, or squared error for regression.
    pub loss: Option<Loss>,
    /// Boosts decision stumps instead.
    pub boost: Option<Boost>,
    /// The parameter of α-loss.
    pub alpha: Choice,
    /// The inverse strength of the penalty, as in scikit-learn and LIBLINEAR.
    #[serde(alias = "C")]
    pub c: Choice,
    /// From 0 for an L2 penalty to 1 for L1.
    pub l1_ratio: f64,
    /// The relative distance to the optimal objective that the solver aims for.
    pub tol: f64,
    /// Whether the penalty measures each column by its spread, not in its own units.
    pub scale: bool,
    /// The labels may be wrong: probabilities and predictions are to describe the true ones.
    pub denoise: bool,
    /// Gives each class the same total weight.
    pub balanced: bool,
    /// The rounds of boosting. The default is chosen by cross-validation.
    pub rounds: Option<usize>,
    /// The most leaves of a tree. The default here and below is [`linmodel::boost::TreeSettings`]'s.
    pub leaves: Option<usize>,
    /// The share of each tree's step that is taken.
    pub learning_rate: Option<f64>,
    /// The share of the columns that each tree may use.
    pub column_share: Option<f64>,
    /// Shrinks a leaf as if it had this many more rows that need no step.
    pub leaf_penalty: Option<f64>,
    /// Measures the model out of fold, and audits the labels, even if nothing is to be chosen.
    pub cross_validate: bool,
    /// Chooses the threshold between two classes out of fold, and saves it in the model.
    pub goal: Option<Goal>,
    /// The number of folds of cross-validation: at least 2.
    pub folds: u8,
    /// Fixes the folds, and any sampling.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            task: Task::Classify,
            classify: false,
            model: None,
            loss: None,
            boost: None,
            alpha: Choice::Auto,
            c: Choice::Auto,
            l1_ratio: 0.0,
            tol: linmodel::Settings::default().tol,
            scale: true,
            denoise: false,
            balanced: false,
            rounds: None,
            leaves: None,
            learning_rate: None,
            column_share: None,
            leaf_penalty: None,
            cross_validate: false,
            goal: None,
            folds: linmodel::Folds::default().count,
            seed: 0,
        }
    }
}

impl Options {
    /// Refuses a combination that makes no sense, with the reason. [`train`](crate::train) calls it too.
    pub fn check(&self) -> Result<()> {
        let (loss, fixed_alpha) = (self.linear_loss(), self.alpha != Choice::Auto);
        let (ranks, regresses) = (self.task == Task::Rank, self.task == Task::Regress);
        let (boosts, kind) = (self.boost.is_some(), self.model_kind());
        let is_linear = kind == ModelKind::Linear;
        #[rustfmt::skip]
        let conflicts: &[(bool, &str, &'static [Remedy])] = &[
            (boosts && self.loss.is_some(), "each booster has its own loss", &[Omit(Setting::Loss), Omit(Setting::Boost)]),
            (boosts && regresses, "boosted stumps classify or rank, and do not predict a number", &[Omit(Setting::Boost)]),
            (boosts && self.c != Choice::Auto, "boosting has no penalty, since its rounds limit it", &[Omit(Setting::C)]),
            (boosts && self.l1_ratio != 0.0, "boosting has no penalty, since its rounds limit it", &[Omit(Setting::L1Ratio)]),
            (boosts && self.model == Some(ModelKind::Trees), "stumps and trees are different kinds of model", &[Omit(Setting::Model), Omit(Setting::Boost)]),
            (ranks && self.model == Some(ModelKind::Trees), "trees classify or predict a number; of the boosters only rankboost ranks", &[Omit(Setting::Model)]),
            (is_linear && !boosts && self.rounds.is_some(), "only trees and stumps have rounds", &[Give(Setting::Model), Give(Setting::Boost), Omit(Setting::Rounds)]),
            (is_linear && self.shapes_trees(), "only trees have leaves, a learning rate and a share of the columns", &[Give(Setting::Model)]),
            (kind == ModelKind::Trees && self.has_penalty_options(), "trees have no C, L1 ratio, tolerance or scaling", &[Give(Setting::Model)]),
            (!is_linear && loss == Some(Loss::Lda), "lda is a linear model", &[Omit(Setting::Model), Omit(Setting::Loss)]),
            (boosts && ranks && self.boost != Some(Boost::RankBoost), "of the boosters only rankboost ranks", &[Give(Setting::Boost)]),
            (!ranks && self.boost == Some(Boost::RankBoost), "rankboost learns an order", &[Remedy::Rank, Give(Setting::Boost)]),
            (regresses && loss != Some(Loss::Squared), "a regression fits squared error", &[Omit(Setting::Loss)]),
            (ranks && matches!(loss, Some(Loss::Squared | Loss::Lda)), "ranking needs a loss that rewards a wider margin, which squared and lda do not", &[Give(Setting::Loss), Remedy::Regress]),
            (fixed_alpha && !self.uses_alpha(), "α is the parameter of α-loss, and this method has another loss", &[Omit(Setting::Alpha)]),
            (loss == Some(Loss::Lda) && self.l1_ratio != 0.0, "lda shrinks the covariance, and has no L1 penalty as the squared loss has", &[Omit(Setting::L1Ratio), Give(Setting::Loss)]),
            (self.denoise && (ranks || regresses), "denoising models flips between classes, which ranking and regression lack", &[Omit(Setting::Denoise)]),
            (self.balanced && (ranks || regresses), "balancing weighs classes, which ranking and regression lack", &[Omit(Setting::Balanced)]),
            (self.goal.is_some() && (ranks || regresses), "a threshold decides between classes, which ranking and regression lack", &[Omit(Setting::Goal)]),
            (self.folds < 2, "there must be at least 2 folds, one to learn from and one to hold out", &[Give(Setting::Folds)]),
            (self.c == Choice::Fixed(f64::INFINITY) && self.l1_ratio != 0.0, "an infinite C leaves no penalty to shape", &[Omit(Setting::L1Ratio), Give(Setting::C)]),
        ];
        match conflicts.iter().find(|(found, ..)| *found) {
            Some(&(_, reason, remedies)) => Err(Error::Conflict { reason, remedies }),
            None => Ok(self.goal.as_ref().map_or(Ok(()), Goal::check)?),
        }
    }

    /// The kind of model, given or implied. Rankers and stumps count as linear.
    pub(crate) fn model_kind(&self) -> ModelKind {
        let names_loss = self.loss.is_some() || self.alpha != Choice::Auto;
        match self.model {
            _ if self.task == Task::Rank || self.boost.is_some() => ModelKind::Linear,
            Some(kind) => kind,
            None if names_loss || self.has_penalty_options() => ModelKind::Linear,
            None if self.rounds.is_some() || self.shapes_trees() => ModelKind::Trees,
            None => ModelKind::Auto,
        }
    }

    fn has_penalty_options(&self) -> bool {
        let of = |options: &Self| (options.c, options.l1_ratio, options.tol, options.scale);
        of(self) != of(&Self::default())
    }

    fn shapes_trees(&self) -> bool {
        self.leaves.is_some()
            || self.learning_rate.or(self.column_share).or(self.leaf_penalty).is_some()
    }

    /// The loss, given or by default; `None` for stumps.
    pub(crate) fn linear_loss(&self) -> Option<Loss> {
        let default = if self.task == Task::Regress { Loss::Squared } else { Loss::Alpha };
        self.boost.is_none().then(|| self.loss.unwrap_or(default))
    }

    fn uses_alpha(&self) -> bool {
        self.linear_loss() == Some(Loss::Alpha) || self.boost == Some(Boost::Alpha)
    }
}

/// What a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Tell classes apart.
    Classify,
    /// Order the rows of each query by their grades.
    Rank,
    /// Predict a number.
    Regress,
}

/// A kind of model, or the choice between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    /// Trees if they are clearly better on held-out rows, and otherwise linear.
    Auto,
    /// A weight for each feature.
    Linear,
    /// Gradient-boosted trees.
    Trees,
}

/// The loss of a linear model or of trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// α-loss, which above α = 1 gives up on rows that look mislabelled.
    Alpha,
    /// Logistic regression; RankNet when ranking.
    Logistic,
    /// The support vector machine; RankSVM when ranking.
    Hinge,
    /// The support vector machine with a squared hinge.
    SquaredHinge,
    /// AdaBoost's loss, on a linear model.
    Exponential,
    /// Least squares.
    Squared,
    /// Linear discriminant analysis.
    Lda,
}

/// A way of boosting decision stumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "lower"))]
#[serde(rename_all = "lowercase")]
pub enum Boost {
    /// Votes under exponential weights.
    AdaBoost,
    /// Newton steps on log-loss.
    LogitBoost,
    /// Votes under the weights of α-loss, which resist wrong labels.
    Alpha,
    /// AdaBoost on pairs of rows, for ranking.
    RankBoost,
}
