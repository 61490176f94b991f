//! Everything that the consensus believes before it sees a vote.

/// The share of votes that come from knowing the class. The rest are guesses, in proportion to all votes.
const KNOWN: f64 = 0.6;
/// That belief is worth this many votes on each class, against the confusions of all annotators together.
const POOLED_VOTES: f64 = 30.0;
/// The standard deviation of an annotator's log-odds of being right, around the pooled ones.
pub(super) const SKILL_SPREAD: f64 = 0.7;
/// The standard deviation of the logarithm of an annotator's liking for a label.
pub(super) const LIKING_SPREAD: f64 = 0.5;
/// What skill and likings predict is worth this many votes on each class, against the annotator's own.
const OWN_VOTES: f64 = 10.0;
/// That classes are as common as their votes is worth this many items.
pub(super) const SHARE_ITEMS: f64 = 50.0;
/// An annotator who votes for one class only is a rule, if guessing would do so less often than this.
pub(super) const RULE_CHANCE: f64 = 1e-3;
/// The correlation between the mistakes on one item, since hard items mislead everyone. Votes reveal
/// little of it: a shared mistake looks like the truth.
pub(super) const CORRELATION: f64 = 0.2;
/// No model of the features can rule a class out.
pub(super) const LEAST_PROBABILITY: f64 = 1e-6;

/// The chance of a vote for a class that has this `share` of all votes.
pub(super) fn chance(is_right: bool, share: f64) -> f64 {
    KNOWN * f64::from(is_right) + (1.0 - KNOWN) * share
}

pub(super) fn own_votes(classes: usize) -> f64 {
    OWN_VOTES * growth(classes)
}

pub(super) fn pooled_votes(classes: usize) -> f64 {
    POOLED_VOTES * growth(classes)
}

/// Both beliefs grow so that each label keeps a vote's worth, or a single slip would look like a habit.
fn growth(classes: usize) -> f64 {
    (classes as f64 / OWN_VOTES).max(1.0)
}
