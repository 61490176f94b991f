//! Gradient-boosted trees.

mod classifier;
mod contributions;
mod grow;
mod learner;
mod model;
mod objective;
mod regressor;
mod run;
mod settings;
mod tree;

pub use classifier::TreeClassifier;
pub use contributions::Contributions;
pub use model::Trees;
pub use objective::alpha_derivatives;
pub use regressor::{TreeRegressionFit, TreeRegressor};
pub use settings::TreeSettings;
pub use tree::{Move, Tree};
