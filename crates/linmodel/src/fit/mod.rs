//! One fit at given settings.

mod ascent;
mod continuation;
mod cross_fit;
mod descent;
pub(crate) mod fitter;
mod hinge;
mod pair_fitter;
mod problem;
mod settings;
mod solution;
mod svm;

pub(crate) use ascent::FoldAscent;
pub use cross_fit::CrossFit;
pub use descent::{Batch, Run, Schedule, descend};
pub(crate) use fitter::Fitter;
pub(crate) use pair_fitter::PairFitter;
pub use problem::Problem;
pub use settings::Settings;
pub use solution::Solution;
