//! What the consensus says of each annotator.

use serde::Serialize;

use super::beliefs::{Beliefs, add};
use crate::metrics::Estimate;

/// How many of an annotator's confusions are listed.
const LISTED: usize = 3;
/// A mistake is not usual until it has been made twice, to the nearest vote.
const FEWEST_MISTAKES: f64 = 1.5;

/// One annotator, measured against the probabilities of the consensus.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Annotator {
    /// The votes cast.
    pub votes: usize,
    /// The share of right votes, among those that another vote or a model can check. The interval
    /// allows for doubt about the true classes, and for mistakes that are somewhat correlated.
    pub accuracy: Option<Estimate>,
    /// The commonest mistakes, in falling order.
    pub confusions: Vec<UsualMistake>,
}

/// One class taken for another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UsualMistake {
    /// The true class.
    pub class: u32,
    /// The label that it was given.
    pub label: u32,
    /// The expected number of such votes.
    pub votes: f64,
    /// Their share of the annotator's votes on that class.
    pub rate: f64,
}

impl Annotator {
    /// Makes the interval hold that of another measurement too.
    pub(super) fn widen(&mut self, other: &Self) {
        if let Some((own, other)) = self.accuracy.as_mut().zip(other.accuracy) {
            (own.low, own.high) = (own.low.min(other.low), own.high.max(other.high));
        }
    }

    /// With `only_two` opinions in all, a disagreement may be the fault of either.
    pub(super) fn measure(annotator: usize, beliefs: &Beliefs, only_two: bool) -> Self {
        let (votes, classes) = (beliefs.votes, beliefs.votes.classes);
        let (mut seen, mut counts) = (vec![0.0; classes], vec![0.0; classes]);
        let (mut checked, mut right, mut doubt) = (0.0, 0.0, 0.0);
        let mut confusions = Vec::new();
        for column in votes.columns(annotator) {
            let label = votes.labels[column];
            counts.fill(0.0);
            for row in beliefs.of_column(column, classes, false) {
                add(&mut counts, row);
                checked += 1.0;
                doubt += row[label as usize] * (1.0 - row[label as usize]);
            }
            add(&mut seen, &counts);
            right += counts[label as usize];
            let usual =
                (0..).zip(&counts).filter(|&(class, &n)| class != label && n >= FEWEST_MISTAKES);
            confusions.extend(usual.map(|(class, &votes)| UsualMistake {
                class,
                label,
                votes,
                rate: 0.0,
            }));
        }
        confusions.sort_by(|a, b| b.votes.total_cmp(&a.votes));
        confusions.truncate(LISTED);
        confusions
            .iter_mut()
            .for_each(|found| found.rate = found.votes / seen[found.class as usize]);

        let accuracy = (checked > 0.0).then(|| {
            // Louis's identity: the information is that of known classes, less what their doubt takes away.
            let smoothed = (right + 0.5) / (checked + 1.0);
            let informative = (checked - doubt / (smoothed * (1.0 - smoothed))).max(f64::EPSILON);
            let found = Estimate::wilson(right / checked, informative);
            match only_two {
                true => Estimate { low: (2.0 * found.low - 1.0).max(0.0), high: 1.0, ..found },
                false => found,
            }
        });
        Self { votes: votes.cast_by(annotator), accuracy, confusions }
    }
}
