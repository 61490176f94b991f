//! The arguments that choose a method.

use alphaloss::{Choice, Loss, ModelKind, Options};
use clap::Args;

use super::share;

#[derive(Args)]
#[command(next_help_heading = "Method")]
pub struct Method {
    /// The kind of model [default: auto, or linear if an option of the loss or penalty is given]
    #[arg(long = "model", value_name = "KIND", id = "model_kind")]
    model: Option<ModelKind>,
    /// The loss [default: alpha]
    #[arg(long)]
    loss: Option<Loss>,
    /// The parameter of α-loss: 1 is logistic regression, and more resists wrong labels [default: auto]
    #[arg(long, value_name = "A|auto|inf", allow_negative_numbers = true)]
    alpha: Option<Choice>,
    /// The inverse strength of the penalty, as in scikit-learn and LIBLINEAR [default: auto]
    #[arg(short = 'C', value_name = "C|auto|inf", allow_negative_numbers = true)]
    c: Option<Choice>,
    /// From 0 for an L2 penalty to 1 for L1, which drops features [default: 0]
    #[arg(long, value_name = "R", value_parser = share)]
    l1_ratio: Option<f64>,
    /// The relative distance to the optimal objective to aim for [default: 0.0001]
    #[arg(long, value_name = "T")]
    tol: Option<f64>,
    /// Penalise weights in the columns' own units, not by their spread
    #[arg(long)]
    no_scale: bool,
    /// The rounds of trees or stumps [default: chosen by cross-validation]
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,
    /// The most leaves of a tree [default: 31]
    #[arg(long, value_name = "N")]
    leaves: Option<usize>,
    /// The share of each tree's step that is taken [default: 0.1 to 0.4, by the rows]
    #[arg(long, value_name = "R", value_parser = share)]
    learning_rate: Option<f64>,
    /// The share of the columns that each tree may use [default: 0.8, or 0.35 above α = 1]
    #[arg(long, value_name = "S", value_parser = share)]
    column_share: Option<f64>,
    /// Shrink a leaf as if it had this many more rows [default: 20, or 100 above α = 1]
    #[arg(long, value_name = "ROWS")]
    leaf_penalty: Option<f64>,
    /// Give each class the same total weight
    #[arg(long)]
    balanced: bool,
    /// The folds of cross-validation
    #[arg(long, value_name = "N", default_value_t = Options::default().folds)]
    folds: u8,
    /// Fixes the folds, and any sampling
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

impl Method {
    pub fn options(&self) -> Options {
        let Self { model, loss, alpha, c, l1_ratio, tol, .. } = *self;
        let Self { rounds, leaves, learning_rate, column_share, balanced, folds, seed, .. } = *self;
        let defaults = Options::default();
        // The library cannot tell a default that was spelt out from one that was not.
        let names_linear = alpha.or(c).is_some() || l1_ratio.or(tol).is_some();
        Options {
            model: model.or(names_linear.then_some(ModelKind::Linear)),
            loss,
            alpha: alpha.unwrap_or(defaults.alpha),
            c: c.unwrap_or(defaults.c),
            l1_ratio: l1_ratio.unwrap_or(defaults.l1_ratio),
            tol: tol.unwrap_or(defaults.tol),
            scale: !self.no_scale,
            rounds,
            leaves,
            learning_rate,
            column_share,
            leaf_penalty: self.leaf_penalty,
            balanced,
            folds,
            seed,
            ..defaults
        }
    }
}
