//! What can be wrong with an argument.

/// An argument outside the domain of a formula.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// α is NaN, zero or negative.
    #[error("alpha is {0}; it must be above 0, or inf")]
    InvalidAlpha(f64),
    /// The text given for α is not a number.
    #[error("alpha is {0:?}; it must be a number above 0, or inf")]
    UnreadableAlpha(String),
    /// A number lies outside its range.
    #[error("{name} is {value}; it must be {range}")]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The number given.
        value: f64,
        /// The range, in words.
        range: &'static str,
    },
    /// The true class has no score or probability.
    #[error("class {class} does not exist: there are {classes} classes, counted from 0")]
    NoSuchClass {
        /// The class given.
        class: usize,
        /// How many there are.
        classes: usize,
    },
    /// A direction has a different length from the scores.
    #[error("the direction has {found} entries for {classes} classes")]
    DirectionLength {
        /// The length of the direction.
        found: usize,
        /// The number of scores.
        classes: usize,
    },
    /// A list of posteriors has nothing to work on.
    #[error("no usable value of eta was given")]
    NoPosteriors,
    /// A user's loss returned NaN or minus infinity.
    #[error("the loss is NaN or -inf at margin {0} or its negative")]
    UndefinedLoss(f64),
}

/// The result of a function of this crate.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    range: &'static str,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { name, value, range }) }
}

pub(crate) fn require_fraction(name: &'static str, value: f64) -> Result<()> {
    require((0.0..=1.0).contains(&value), name, value, "from 0 to 1")
}

pub(crate) fn require_class(class: usize, classes: usize) -> Result<()> {
    if class < classes { Ok(()) } else { Err(Error::NoSuchClass { class, classes }) }
}
