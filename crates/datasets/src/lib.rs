//! Data files to matrices.
//!
//! [`Dataset::read`] turns a file of any [`Format`], plain or gzipped, or a [`Frame`] in memory,
//! into a [`Matrix`] with its labels. It also returns the [`Encoding`] that it learnt,
//! which is saved beside a model and reads later files in the same way, batch by batch.
//!
//! ```
//! use datasets::{Dataset, Input, Options, ndarray};
//!
//! let train = "size;colour;sold\n1,5;red;yes\n2,5;blue;no\n;red;no\n";
//! let options = Options { label: Some("sold".into()), ..Options::default() };
//! let data = Dataset::read(Input::Bytes(train.as_bytes()), &options)?;
//! assert_eq!(data.encoding.classes(), ["no", "yes"]);
//! assert_eq!(
//!     data.encoding.feature_names(),
//!     ["size", "size (missing)", "colour=blue", "colour=red"]
//! );
//!
//! let later = "Colour,size\nRED,4\n";
//! for batch in data.encoding.batches(Input::Bytes(later.as_bytes()), &Options::default())? {
//!     assert_eq!(batch?.matrix.to_dense(), ndarray::array![[4.0, 0.0, 0.0, 1.0]]);
//! }
//! # Ok::<(), datasets::Error>(())
//! ```
//!
//! [`VoteTable`] reads the votes of several annotators.
//!
//! For experiments there are [`Images`], seeded splits ([`balanced_split`], [`stratified_split`])
//! and label flips ([`flip_labels`], [`flip_class`]).
//!
//! The cargo features `excel`, `feather`, `json`, `npy` and `parquet` add those formats, and `arrow` lets a
//! [`Series`] be made of an Arrow array.

mod batches;
mod classes;
mod dataset;
mod diagnostic;
pub mod encoding;
mod error;
mod fields;
mod frame;
mod images;
mod labels_file;
pub mod limits;
mod locate;
mod matrix;
mod memory;
mod names;
mod noise;
mod options;
mod read;
mod reader;
mod remedy;
mod roles;
mod rows;
mod split;
mod table;
mod value;
mod votes;
mod wording;

pub use ndarray;

pub use batches::Batches;
pub use dataset::{Dataset, TextView};
pub use diagnostic::{Diagnostic, LeftOut};
pub use encoding::{Encoding, FeatureKind, Terms};
pub use error::{Error, Place, Result};
pub use frame::{Frame, Series};
pub use images::{Images, MnistPart};
pub use matrix::{Csr, Matrix, Values};
pub use memory::release_freed;
pub use noise::{flip_class, flip_labels};
pub use options::{Format, Input, Options, Quotes, Task};
pub use read::Layout;
pub use remedy::Remedy;
pub use roles::CONSENSUS_COLUMNS;
pub use rows::{KeptColumn, Rows, Target, Unlabelled};
pub use split::{balanced_split, stratified_split};
pub use table::Origins;
pub use value::date::DateOrder;
pub use value::number::Decimal;
pub use votes::{ItemFeatures, VoteColumns, VoteTable, abstaining_class, named_like_votes};
