//! The arguments that choose a method.

use alphaloss::{Choice, Loss, Options};
use clap::Args;

use super::share;

#[derive(Args)]
#[command(next_help_heading = "Method")]
pub struct Method {
    /// The loss of a linear model [default: alpha]
    #[arg(long)]
    loss: Option<Loss>,
    /// The parameter of α-loss: 1 is logistic regression, and more resists wrong labels
    #[arg(long, value_name = "A|auto|inf", default_value_t = Options::default().alpha, allow_negative_numbers = true)]
    alpha: Choice,
    /// The inverse strength of the penalty, as in scikit-learn and LIBLINEAR
    #[arg(short = 'C', value_name = "C|auto|inf", default_value_t = Options::default().c, allow_negative_numbers = true)]
    c: Choice,
    /// From 0 for an L2 penalty to 1 for L1, which drops features
    #[arg(long, value_name = "R", default_value_t = Options::default().l1_ratio, value_parser = share)]
    l1_ratio: f64,
    /// The relative distance to the optimal objective to aim for
    #[arg(long, value_name = "T", default_value_t = Options::default().tol)]
    tol: f64,
    /// Penalise weights in the columns' own units, not by their spread
    #[arg(long)]
    no_scale: bool,
    /// Give each class the same total weight
    #[arg(long)]
    balanced: bool,
    /// The folds of cross-validation
    #[arg(long, value_name = "N", default_value_t = Options::default().folds)]
    folds: u8,
    /// Fixes the folds
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

impl Method {
    pub fn options(&self) -> Options {
        let Self { loss, alpha, c, l1_ratio, tol, no_scale, balanced, folds, seed } = *self;
        Options {
            loss,
            alpha,
            c,
            l1_ratio,
            tol,
            scale: !no_scale,
            balanced,
            folds,
            seed,
            ..Options::default()
        }
    }
}
