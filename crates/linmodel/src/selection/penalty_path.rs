//! The best point of a path.

/// The best setting of a walk, with what the judge made of it.
pub(crate) struct Best<S, T> {
    pub setting: S,
    pub cost: f64,
    pub verdict: T,
}
