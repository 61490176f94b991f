//! Everything that can go wrong in this crate.

use std::io;
use std::path::PathBuf;

use crate::remedy::Remedy;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

const CORRECTIONS_NEED: &str =
    r#"corrections need a CSV file with the column "row", and "checked" or "suggested""#;

/// Why a model could not be trained, used, saved or loaded.
///
/// It displays as the fault. Settings that would help are in [`Error::remedies`].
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

    #[error("{reason}")]
    Conflict { reason: &'static str, remedies: &'static [Remedy] },

    #[error("{0:?} is not a positive number, inf or auto")]
    BadChoice(String),

    #[error("the data does not suit the task or the encoding: {0}")]
    Mismatch(&'static str),

    #[error("{0:?} holds values too large to square; rescale it")]
    FeatureTooLarge(String),

    #[error(
        "{0}: the score overflows, because the row's values are far outside the training range"
    )]
    ScoreOverflow(datasets::Place),

    #[error("this model ranks rows or predicts a number, so it has no classes or probabilities")]
    NoClasses,

    #[error("a threshold moves the decision between two classes, but this model has {0}")]
    ThresholdNeedsTwoClasses(usize),

    #[error("the label's {0} different numbers look like a quantity")]
    LabelIsQuantity(usize),

    #[error("this file is the output of an audit, so columns such as p_wrong give the label away")]
    AuditAsData,

    #[error(
        "no threshold gives a precision of {wanted} on held-out rows; the highest is {highest:.3}"
    )]
    PrecisionOutOfReach { wanted: f64, highest: f64 },

    #[error("this model has no odds ratios: {0}")]
    NoOddsRatios(&'static str),

    #[error("{place}: {cause}")]
    InFile { place: String, cause: Box<Error> },

    #[error("{0}; {CORRECTIONS_NEED}")]
    UnreadableCorrections(datasets::Error),

    #[error("{CORRECTIONS_NEED}")]
    NotCorrections,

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

    #[error("there are too few rows of each class to audit")]
    TooFewRowsToAudit,

    #[error("{0}; probabilities need a column p_<class> for each class")]
    UnreadableProbabilities(datasets::Error),

    #[error("it has probabilities for {found} rows, but the data has {expected}")]
    ProbabilityRows { found: usize, expected: usize },

    #[error("its column \"row\" does not list row {0} of the data; rows count from 1")]
    NoProbabilities(u64),

    #[error(
        "each class needs a probability from 0 to 1, and not a score, a percentage or an empty cell"
    )]
    NotAProbability,

    #[error(
        "the probabilities sum to {0:.3}, not 1; they must cover the data's classes and no others"
    )]
    ProbabilitySum(f64),

    #[error("another review is using this file; answer in its page, or stop it first")]
    ReviewIsRunning,

    #[error(
        "the data's rows have changed since these answers were given; restore the data or start a new file. If every row has kept its number, delete the column data_fingerprint to go on"
    )]
    DataHasChanged,

    #[error(
        "another program has changed this file; start the review again to take in those changes"
    )]
    AnswersWereEdited,

    #[error("row {0} was given a different answer in another tab")]
    AnsweredElsewhere(u64),

    #[error("{0}")]
    BadRequest(String),

    #[error("cannot serve the page on port {port}: {source}")]
    CannotServe { port: u16, source: io::Error },

    #[error("{}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },

    #[error("{}: {cause}", .path.display())]
    ModelFile { path: PathBuf, cause: Box<Error> },

    #[error("this is not an alphaloss model, which is the JSON file that training saves")]
    NotAModel,

    #[error(
        "the model has format version {found}, but this release reads up to {newest}; upgrade alphaloss"
    )]
    NewerModel { found: u64, newest: u64 },

    #[error("the file is damaged or incomplete ({0}); copy it again, or train it again")]
    DamagedModel(String),

    #[error("ONNX cannot express how {what} in column {column:?} are read")]
    NotInOnnx { what: &'static str, column: String },

    #[error("ONNX cannot express a model of more than 2 GB; train with fewer features or classes")]
    TooLargeForOnnx,
}

impl Error {
    /// The settings that would help, any one of which may do.
    pub fn remedies(&self) -> Vec<Remedy> {
        const IGNORE: Remedy = Remedy::Reading(datasets::Remedy::Ignore);
        match self {
            Self::Data(error) => error.remedies().iter().copied().map(Remedy::Reading).collect(),
            Self::Conflict { remedies, .. } => remedies.to_vec(),
            Self::FeatureTooLarge(_) | Self::NotInOnnx { .. } => vec![IGNORE],
            Self::LabelIsQuantity(_) => vec![Remedy::Regress, Remedy::Classify],
            Self::NoOddsRatios(_) => vec![Remedy::PlainLogistic],
            Self::AuditAsData => vec![Remedy::Corrections, IGNORE],
            _ => Vec::new(),
        }
    }
}

fn first_classes(classes: &[String]) -> String {
    const LISTED: usize = 12;
    let more = (classes.len() > LISTED).then(|| format!("and {} more", classes.len() - LISTED));
    let listed = classes.iter().take(LISTED).map(|class| format!("{class:.60}"));
    listed.chain(more).collect::<Vec<_>>().join(", ")
}
