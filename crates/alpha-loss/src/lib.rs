//! α-loss, the classical margin losses, and the theory that goes with them.
//!
//! α-loss charges `(1 - p^q) / q`, with `q = 1 - 1/α`, for giving the true label probability `p`.
//! It is the exponential loss at α = ½, log-loss at α = 1 and the probability of error at α = ∞.
//! Above 1 it is bounded, so a wrong label can cost only so much. The source is the paper
//! *A Tunable Loss Function for Binary Classification*.
//!
//! | To get | Use |
//! |---|---|
//! | The loss of a margin, with derivatives | [`MarginLoss::at`], [`AlphaLoss::factors`] |
//! | The loss of probabilities or of class scores | [`AlphaLoss::of_distribution`], [`AlphaLoss::of_scores`] |
//! | Theorem 1 | [`AlphaLoss::best_score`], [`AlphaLoss::minimum_risk`], [`AlphaLoss::psi`] |
//! | The shape of the loss | [`AlphaLoss::inflection`], [`AlphaLoss::lipschitz`] |
//! | A generalisation bound | [`Bound`] |
//! | A test of your own loss | [`check_calibration`] |
//!
//! ```
//! use alpha_loss::{Alpha, AlphaLoss, Logistic, MarginLoss};
//!
//! let loss = AlphaLoss::new(Alpha::new(2.0)?);
//! // A confidently wrong row costs log-loss 30, and α-loss under 2.
//! assert!(Logistic.value(-30.0) > 30.0 && loss.value(-30.0) < 2.0);
//!
//! // The best score is α times the log-odds, and the inverse link undoes that.
//! let score = loss.best_score(0.8)?;
//! assert!((loss.probability(score).unwrap() - 0.8).abs() < 1e-15);
//! # Ok::<(), alpha_loss::Error>(())
//! ```

mod alpha;
mod bound;
mod calibration;
mod classical;
mod error;
mod loss;
mod margin;
mod multiclass;
mod risk;
mod search;
mod shape;
mod sigmoid;

pub use alpha::Alpha;
pub use bound::Bound;
pub use calibration::{Calibration, check_calibration};
pub use classical::{Deviance, Exponential, Hinge, Logistic, Squared, SquaredHinge, ZeroOne};
pub use error::{Error, Result};
pub use loss::{AlphaLoss, Factors};
pub use margin::{Form, MarginLoss, Taylor};
pub use multiclass::SoftmaxLoss;
pub use risk::conditional_risk;
pub use shape::Lipschitz;
pub use sigmoid::{logit, sigmoid, softplus};
