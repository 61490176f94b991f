//! Data files to matrices.

mod error;
mod idx;
mod images;
mod noise;
mod source;
mod split;

pub use error::{Error, Result};
pub use images::{Images, MnistPart};
pub use noise::{flip_class, flip_labels};
pub use split::{balanced_split, rows_of_classes, stratified_split};
