//! What an audit says of each row.

use serde::{Deserialize, Serialize};

use crate::data::additive;

/// Each row's chance of having a wrong label, in the order of the rows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LabelIssues {
    /// The chance that the true class is not the given one. 0 for rows that are not judged.
    pub p_wrong: Vec<f64>,
    /// The likeliest other class of a flagged row; otherwise the given one.
    pub suggested: Vec<u32>,
    /// Whether the label is more likely wrong than right.
    pub flagged: Vec<bool>,
}

/// The chance that a row's label is wrong, and the likeliest other class.
pub(super) type Doubt = (f64, u32);

impl LabelIssues {
    pub(super) fn new(given: &[u32], doubts: &[Doubt]) -> Self {
        let suggest = |(&label, &(p_wrong, other))| if is_flagged(p_wrong) { other } else { label };
        Self {
            p_wrong: doubts.iter().map(|&(p_wrong, _)| p_wrong).collect(),
            suggested: given.iter().zip(doubts).map(suggest).collect(),
            flagged: doubts.iter().map(|&(p_wrong, _)| is_flagged(p_wrong)).collect(),
        }
    }

    /// The row indices, most doubtful first; ties keep their order.
    pub fn ranking(&self) -> Vec<usize> {
        let mut rows: Vec<(f64, usize)> = self.p_wrong.iter().copied().zip(0..).collect();
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        rows.into_iter().map(|(_, row)| row).collect()
    }

    pub(super) fn counts(&self, given: &[u32], classes: usize) -> Vec<IssueCounts> {
        let mut counts = vec![IssueCounts::default(); classes];
        for (&p_wrong, &label) in self.p_wrong.iter().zip(given) {
            counts[label as usize].count(p_wrong);
        }
        counts
    }
}

/// The flags among the rows of one label.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct IssueCounts {
    pub(super) flagged: f64,
    pub(super) false_flags: f64,
}
additive!(IssueCounts: flagged, false_flags);

impl IssueCounts {
    pub(super) fn count(&mut self, p_wrong: f64) {
        if is_flagged(p_wrong) {
            self.flagged += 1.0;
            self.false_flags += 1.0 - p_wrong;
        }
    }
}

fn is_flagged(p_wrong: f64) -> bool {
    p_wrong > 0.5
}
