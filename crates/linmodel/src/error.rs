//! Everything that can go wrong in this crate.

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be fitted or used. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("there are no rows to learn from")]
    NoRows,

    #[error("expected {expected} {what}, found {found}")]
    Shape { what: &'static str, expected: usize, found: usize },

    #[error("row {row}, column {column}: {value} is not a finite number; fill or drop it")]
    NonFiniteFeature { row: usize, column: usize, value: f64 },

    #[error("column {column} holds values too large to square; rescale it")]
    ColumnTooLarge { column: usize },

    #[error("row {row}: the score overflows; the row's values are far outside the training range")]
    ScoreOverflow { row: usize },

    #[error("row {row}: the target {value} is not a finite number; fill it or drop the row")]
    NonFiniteTarget { row: usize, value: f64 },

    #[error("row {row}: the weight {} is not a number from 0 to 1e100", short(*.value))]
    BadWeight { row: usize, value: f64 },

    #[error("every row has weight zero; at least one weight must be positive")]
    ZeroWeights,

    #[error("row {row}: class {class} is outside the {count} classes")]
    BadClass { row: usize, class: u32, count: usize },

    #[error("the rows with a positive weight hold only one class; a classifier needs two or more")]
    OneClass,

    #[error("no query holds two rows of different grades, so there is no order to learn")]
    NoPairs,

    #[error("row {row}: the sparse row pointers fall, or point outside the {stored} stored values")]
    BadRowPointer { row: usize, stored: usize },

    #[error("row {row}: sparse column index {column} is outside the {columns} columns")]
    BadColumnIndex { row: usize, column: i128, columns: usize },

    #[error("{name} is {}, but must be {allowed}", short(*.value))]
    Setting { name: &'static str, value: f64, allowed: &'static str },

    #[error("there are {found} {what}, and the limit is {limit}; {remedy}")]
    Limit { what: &'static str, found: usize, limit: usize, remedy: &'static str },

    #[error("{0}")]
    Unsupported(&'static str),

    #[error("the model is damaged: {0}")]
    DamagedModel(&'static str),

    #[error("there is no row with a positive weight to measure")]
    NothingToMeasure,

    #[error("row {row} of the {what} is not a number")]
    NotANumber { what: &'static str, row: usize },

    #[error(
        "cross-validation needs at least 2 folds, but the rows or their groups fill only {found}"
    )]
    TooFewFolds { found: usize },

    #[error(
        "too few rows to cross-validate: two classes must each have rows in more than one fold"
    )]
    TooFewToCrossValidate,

    #[error("the transport gave the response to another request")]
    WrongResponse,
    #[error(
        "row {row}: {value} is not a probability; give probabilities, not scores or percentages"
    )]
    BadProbability { row: usize, value: f64 },

    #[error(
        "row {row}: the probabilities sum to {sum:.3}, not 1; there must be one for every class"
    )]
    ProbabilitySum { row: usize, sum: f64 },

    #[error(
        "the probabilities look in-sample: they repeat the label in {agreeing} of {rows} rows, so they can show \
         no wrong one; give out-of-fold probabilities, each from a model that was trained without its row"
    )]
    InSampleProbabilities { agreeing: usize, rows: usize },

    #[error("the fit was cancelled")]
    Cancelled,
}

/// A number with an exponent if it is very large or small, and without a fraction if it is whole.
fn short(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

/// Fails unless a count of `what` is the expected one.
pub(crate) fn expect_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Error::Shape { what, expected, found })
}

/// Fails if there are more of `what` than the `limit`.
pub(crate) fn expect_at_most(
    what: &'static str,
    found: usize,
    limit: usize,
    remedy: &'static str,
) -> Result<()> {
    if found <= limit {
        return Ok(());
    }
    Err(Error::Limit { what, found, limit, remedy })
}

/// Fails unless the setting called `name` is `valid`.
pub(crate) fn expect_setting(
    valid: bool,
    name: &'static str,
    value: f64,
    allowed: &'static str,
) -> Result<()> {
    if valid {
        return Ok(());
    }
    Err(Error::Setting { name, value, allowed })
}
