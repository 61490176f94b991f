//! From a data file to a saved model that stays accurate when labels are wrong.
//!
//! [`train`] fits a [`Model`] to a file's rows or to a borrowed matrix. The model carries its whole
//! encoding, saves as versioned JSON and exports to ONNX. The `alphaloss` command and the Python
//! package both come through here, so their defaults and results are the same.
//!
//! ```
//! use alphaloss::{Examples, Model, Options, train};
//! use datasets::{Dataset, Input};
//!
//! let reading = datasets::Options { label: Some("species".into()), ..Default::default() };
//! let data = Dataset::read(Input::path("../../datasets/penguins.csv"), &reading)?;
//! let fit = train(data.encoding.clone(), &Examples::of(&data)?, &Options::default(), None)?;
//!
//! let model = Model::from_json(fit.model.to_json().as_bytes())?;
//! let later = "island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex,year\n\
//!              Biscoe,49.1,14.8,220,5150,female,2008\n";
//! for rows in model.encoding().batches(Input::Bytes(later.as_bytes()), &Default::default())? {
//!     let scores = model.scores_of(&rows?)?;
//!     let class = model.link()?.predict(scores.view())?[0];
//!     assert_eq!(model.classes()[class as usize], "Gentoo");
//! }
//! # Ok::<(), alphaloss::Error>(())
//! ```
//!
//! The cargo feature `cli` builds the command, and `parquet` lets it read Parquet. Both are on by default.

mod error;
mod evaluation;
mod examples;
mod model;
mod onnx;
mod options;
mod output;
mod train;

pub use error::{Error, Result};
pub use evaluation::{
    ClassMeasures, ClassifierMeasures, Evaluation, RankMeasure, RankerMeasures, RegressionMeasures,
};
pub use examples::{Examples, features};
pub use model::{Effect, FORMAT_VERSION, Model, Predictor, Training};
pub use options::{Boost, Choice, Loss, Options, Task};
pub use output::{AtomicFile, StagedFile};
pub use train::{Fit, HeldOut, Summary, Trial, Tuning, train, train_remote};
