//! Gradient-boosted trees, and AdaBoost, LogitBoost and α-loss boosting on decision stumps.
//!
//! Every method, [`RankBoost`](crate::rank::RankBoost) too, finds its splits in histograms of up to
//! 256 bins a column.

mod choice;
mod classification;
mod folds;
mod histogram;
mod rounds;
mod stumps;
mod trees;
mod weights;

pub use choice::{Chosen, Contest, choose_classifier, choose_regressor};
pub use classification::BoostFit;
pub use histogram::{ColumnGroup, Variable};
pub use stumps::{Booster, Method, Steps, Stumps};
pub use trees::{
    Contributions, Move, Tree, TreeClassifier, TreeRegressionFit, TreeRegressor, TreeSettings,
    Trees, alpha_derivatives,
};

pub(crate) use rounds::{Course, Pace, Run, Schedule};
pub(crate) use stumps::{Rule, StumpRun};
