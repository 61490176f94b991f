//! Everything that can go wrong in this crate.

use std::io;
use std::path::PathBuf;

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

    #[error("a threshold moves the decision between two classes, but this model has {0}")]
    ThresholdNeedsTwoClasses(usize),

    #[error(
        "the label's {0} different numbers look like a quantity; train with --regress to predict it, or pass --classify if they are classes"
    )]
    LabelIsQuantity(usize),

    #[error(
        "this comes from an audit, so its columns give the label away; train on the audited file with --corrections, or --ignore p_wrong and every column made from the label"
    )]
    AuditAsData,

    #[error("{place}: {cause}")]
    InFile { place: String, cause: Box<Error> },

    #[error("corrections need the column row, and checked or suggested, saved as CSV")]
    UnreadableCorrections(#[source] Option<datasets::Error>),

    #[error("the data has no labelled row {0}; a first label must go into the data itself")]
    NoSuchRow(f64),

    #[error("row {0} is listed twice, with different classes; delete one of the lines")]
    ListedTwice(f64),

    #[error(
        "row {row} of the data has the label {label:?}, not {listed:?}; this file was made from other data or another label column"
    )]
    OtherLabel { row: u64, label: String, listed: String },

    #[error("{text:?} is not one of the classes: {}", first_classes(.classes))]
    UnknownClass { text: String, classes: Vec<String> },

    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },

    #[error("{}: {cause}", .path.display())]
    ModelFile { path: PathBuf, cause: Box<Error> },

    #[error("this is not an alphaloss model, which is the JSON file that `alphaloss train` writes")]
    NotAModel,

    #[error(
        "the model has format version {found}, but this release reads up to {newest}; upgrade alphaloss"
    )]
    NewerModel { found: u64, newest: u64 },

    #[error("the file is damaged or incomplete ({0}); copy it again, or train it again")]
    DamagedModel(String),

    #[error("ONNX cannot express {what}; {remedy}")]
    NotInOnnx { what: String, remedy: &'static str },
}

fn first_classes(classes: &[String]) -> String {
    const LISTED: usize = 12;
    let more = (classes.len() > LISTED).then(|| format!("and {} more", classes.len() - LISTED));
    let listed = classes.iter().take(LISTED).map(|class| format!("{class:.60}"));
    listed.chain(more).collect::<Vec<_>>().join(", ")
}
