//! Everything that the audit believes before it sees a label. `docs/wrong-labels.md` says how these were chosen.

/// The link from scores to true classes, and from those to labels.
pub(super) mod link {
    /// The logarithm of the spread of the logits is normal about that of this value, which keeps the scale finite when
    /// the scores separate the classes.
    pub(in crate::noise) const LOGIT_SPREAD: f64 = 2.0;
    pub(in crate::noise) const LOG_SCALE_DEVIATION: f64 = 1.0;
    /// An offset is normal about the logarithm of its class's share.
    pub(in crate::noise) const OFFSET_DEVIATION: f64 = 2.5;
    /// The share of a class that has other labels, however sure the scores are, is Beta(1, this).
    pub(in crate::noise) const RATE: f64 = 3.0;
    /// Which labels those are is Dirichlet, with this count for each.
    pub(in crate::noise) const DESTINATION: f64 = 0.5;
}

/// Why labels disagree with scores.
pub(super) mod causes {
    /// The log-odds that labels which someone doubts hold flips, against holding none: about 7 to 1.
    pub(in crate::noise) const FOR_FLIPS: f64 = 2.0;
    /// The log-odds of one flip rate for all classes, against any one pattern of unequal rates.
    pub(in crate::noise) const FOR_SHARED_RATE: f64 = 1.5;
    /// The chance that flips cause all of some unequal rates.
    pub(in crate::noise) const ALL_FLIPS: f64 = 0.5;
    /// A model that is unsure of a class also has blind spots, where it is sure and wrong. Their share of the class is
    /// exponential, with a mean of this much of the overlap that the model admits.
    pub(in crate::noise) const BLIND_SPOTS: f64 = 0.5;
    /// On the user's word that labels are flipped, the odds that a rate under boosted scores is of flips and not of
    /// blind spots, however rare its class.
    pub(in crate::noise) const BOOSTER_ODDS: f64 = 3.0;
    /// The chance that labels without flips are wrong in a pattern that the model has learnt. It is well under ½,
    /// since labels alone cannot show it: it orders the rows and flags none.
    pub(in crate::noise) const PATTERN: f64 = 0.25;
}

/// What checked rows may change. Each is the standard deviation of a normal prior, about zero, on terms that are added
/// to the log-odds of the true class.
pub(super) mod checks {
    /// The trust in the given label, whichever it is.
    pub(in crate::noise) const GIVEN_LABEL: f64 = 2.0;
    /// The weight of the out-of-fold log-probability of a class.
    pub(in crate::noise) const MODEL: f64 = 1.0;
    /// The weight of the log-probability that the audit gave a class before any row was checked.
    pub(in crate::noise) const FIRST_AUDIT: f64 = 0.3;
    /// How common a true class is.
    pub(in crate::noise) const CLASS: f64 = 1.0;
    /// How often one label stands for one true class.
    pub(in crate::noise) const CONFUSION: f64 = 0.7;
    /// The effect of a row's features, scaled to unit length, on one class.
    pub(in crate::noise) const FEATURES: f64 = 2.2;
    /// How far a list of corrections overstates the share of wrong labels: by any amount.
    pub(in crate::noise) const CORRECTIONS_ONLY: f64 = 30.0;
    /// The chance that the first audit is wrong however sure it was. This one is a probability.
    pub(in crate::noise) const SURPRISE: f64 = 1e-3;
}
