//! Measures of a model's quality.
//!
//! Classes are ids from 0; of two, id 1 is the positive one. Row weights count as repeats.
//! A measure that the data leaves undefined, such as AUC with one class, is `None`.
//!
//! ```
//! use linmodel::{Link, metrics::{Quality, Truth}};
//! use ndarray::array;
//!
//! let truth = Truth::new(&[0, 0, 1, 1], 2, None)?;
//! let scores = array![[-2.0], [0.5], [0.2], [3.0]];
//! let quality = Quality::of(&truth, scores.view(), &Link::logistic(2))?;
//! assert_eq!(quality.confusion.accuracy(), 0.75);
//! assert_eq!(quality.auc, Some(0.75));
//! # Ok::<(), linmodel::Error>(())
//! ```

mod confusion;
mod curves;
mod probability;
mod quality;
mod regression;
mod truth;

pub use confusion::Confusion;
pub use curves::{CurvePoint, auc, threshold_curve};
pub use probability::{
    ReliabilityBin, brier_score, calibration_error, log_loss, reliability_curve,
};
pub use quality::Quality;
pub use regression::{r_squared, rmse};
pub use truth::Truth;
pub(crate) use truth::{check_numbers, ratio};
