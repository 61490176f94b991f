//! Measures of a model's quality.
//!
//! Classes are ids from 0; of two, id 1 is the positive one. Row weights count as repeats.
//! A measure that the data leaves undefined, such as AUC with one class, is `None`.
//!
//! ```
//! use linmodel::{Labels, Link};
//! use ndarray::array;
//!
//! let labels = Labels::new(&[0, 0, 1, 1], 2, None)?;
//! let scores = array![[-2.0], [0.5], [0.2], [3.0]];
//! let quality = Link::logistic(2).quality(&labels, scores.view())?;
//! assert_eq!(quality.confusion.accuracy(), 0.75);
//! assert_eq!(quality.auc, Some(0.75));
//! # Ok::<(), linmodel::Error>(())
//! ```

mod confusion;
mod curves;
mod estimate;
mod intervals;
mod probability;
mod quality;
mod ranking;
mod regression;
mod standard_errors;
mod threshold;

pub use estimate::Estimate;
pub(crate) use estimate::Z_95;

pub use confusion::Confusion;
pub use curves::{CurvePoint, auc, threshold_curve};
pub use intervals::{ClassifierIntervals, SampleMean, auc_interval, regression_intervals};
pub use probability::{
    ReliabilityBin, brier_score, calibration_error, log_loss, reliability_curve,
};
pub use quality::Quality;
pub use ranking::{Gain, Metric, PerQuery};
pub use regression::{r_squared, rmse};
pub use standard_errors::logistic_standard_errors;
pub use threshold::{Costs, Goal, OperatingPoint, operating_points};
