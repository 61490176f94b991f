//! From a data file to a saved model that stays accurate when labels are wrong.
//!
//! [`train`] fits a [`Model`] to a file's rows or to a borrowed matrix. The model carries its whole
//! encoding, saves as versioned JSON and exports to ONNX. The `alphaloss` command and the Python
//! package both come through here, so their defaults and results are the same.
//!
//! ```
//! use alphaloss::datasets::{self, Dataset, Input};
//! use alphaloss::{Examples, Model, Options, features, train};
//!
//! // `Input::path` reads a file.
//! let table = "grams,colour,fruit\n\
//!              150,red,apple\n170,green,apple\n160,red,apple\n\
//!              60,purple,plum\n70,red,plum\n55,purple,plum\n";
//! let reading = datasets::Options { label: Some("fruit".into()), ..Default::default() };
//! let data = Dataset::read(Input::Bytes(table.as_bytes()), &reading)?;
//! let fit = train(data.encoding.clone(), &Examples::of(&data)?, &Options::default(), None)?;
//!
//! // `Model::save` and `Model::load` do the same with a file.
//! let model = Model::from_json(fit.model.to_json().as_bytes())?;
//! let later = Input::Bytes(b"colour,grams\npurple,64\n");
//! for rows in model.encoding().batches(later, &Default::default())? {
//!     assert_eq!(model.predict(features(&rows?.matrix)?)?, ["plum"]);
//! }
//! # Ok::<(), alphaloss::Error>(())
//! ```
//!
//! The cargo feature `cli` builds the command, and `parquet` lets it read Parquet. Both are on by default.

mod assessment;
mod choice;
mod consensus;
mod corrections;
mod error;
mod evaluation;
mod examples;
mod leakage;
mod model;
mod onnx;
mod options;
mod output;
mod probabilities;
mod remedy;
#[cfg(feature = "review")]
pub mod review;
mod scored;
mod spreadsheet;
mod train;
mod value_audit;
mod warning;

// Their types appear in this crate's own, so one dependency is enough.
pub use {datasets, linmodel};

pub use assessment::Assessment;
pub use choice::Choice;
pub use consensus::consensus_with_features;
pub use corrections::{AUDIT_COLUMNS, Corrections};
pub use error::{Error, Result};
pub use evaluation::{
    ClassMeasures, ClassifierMeasures, Evaluation, RankMeasure, RankerMeasures, RegressionMeasures,
};
pub use examples::{Examples, features};
pub use model::{
    Contribution, Effect, Explainer, Explanation, FORMAT_VERSION, Model, OddsCaveat, OddsRatio,
    OddsRatios, Predictor, Training,
};
pub use options::{Boost, Loss, ModelKind, Options, Task};
pub use output::{AtomicFile, StagedFile, back_up};
pub use remedy::{Remedy, Setting};
pub use scored::Scored;
pub use spreadsheet::spreadsheet_safe;
pub use train::{Evidence, Fit, Summary, Tuning, train, train_remote};
pub use value_audit::audit_values;
pub use warning::Warning;
