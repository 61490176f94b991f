//! Everything that can go wrong in this crate.

use std::io;
use std::path::PathBuf;

use crate::FORMAT_VERSION;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be trained, used, saved or loaded.
///
/// Remedies are named as the command spells them; each is a field of [`Options`](crate::Options).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Data(#[from] datasets::Error),

    #[error(transparent)]
    Fit(#[from] linmodel::Error),

    #[error(transparent)]
    Alpha(#[from] alpha_loss::Error),

    #[error("{0}")]
    Conflict(&'static str),

    #[error("{0:?} is not a positive number, inf or auto")]
    BadChoice(String),

    #[error("the data does not suit the task or the encoding: {0}")]
    Mismatch(&'static str),

    #[error("{0:?} holds values too large to square; rescale it, or leave it out with --ignore")]
    FeatureTooLarge(String),

    #[error(
        "{0}: the score overflows, because the row's values are far outside the training range"
    )]
    ScoreOverflow(datasets::Place),

    #[error("this model ranks rows or predicts a number, so it has no classes or probabilities")]
    NoClasses,

    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },

    #[error("{}: {cause}", .path.display())]
    ModelFile { path: PathBuf, cause: Box<Error> },

    #[error("this is not an alphaloss model, which is the JSON file that `alphaloss train` writes")]
    NotAModel,

    #[error(
        "the model has format version {0}, but this release reads up to {FORMAT_VERSION}; upgrade alphaloss"
    )]
    NewerModel(u64),

    #[error("the file is damaged or incomplete ({0}); copy it again, or train it again")]
    DamagedModel(String),

    #[error("ONNX cannot express {what}; {remedy}")]
    NotInOnnx { what: String, remedy: &'static str },
}
