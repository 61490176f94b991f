//! What a user can do about an error, in no interface's words.

/// One way past an [`Error`](crate::Error). Each interface words it, and leaves out what it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Read the data in another way.
    Reading(datasets::Remedy),
    /// Leave this setting at its default.
    Omit(Setting),
    /// Give this setting, or another value for it.
    Give(Setting),
    /// Learn an order.
    Rank,
    /// Predict a number.
    Regress,
    /// Take the labels as classes, whatever they look like.
    Classify,
    /// Train on the audited data, with the audit's file as corrections.
    Corrections,
    /// Train a logistic regression with no penalty.
    PlainLogistic,
}

/// A field of [`Options`](crate::Options).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is documented as the field of that name")]
pub enum Setting {
    Model,
    Loss,
    Boost,
    Alpha,
    C,
    L1Ratio,
    Denoise,
    Balanced,
    Rounds,
    Folds,
    Goal,
}
