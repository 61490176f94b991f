//! Which labels are probably wrong.

use ndarray::ArrayView2;
use rayon::slice::ParallelSliceMut;
use serde::Serialize;

use super::auditor::{Auditor, CERTAIN_ROWS, EXPECTED_WRONG, FALSE_FLAGS, FLAGGED, SUMS};
use super::calibration::Calibration;
use super::sums::{ScoreQuery, ScoreSums, Scored};
use crate::data::{Labels, check_numbers};
use crate::error::Result;
use crate::metrics::Estimate;

/// A class with fewer rows is not judged: no model learns enough of it to overrule its labels.
const FEWEST_ROWS: f64 = 10.0;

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

impl LabelIssues {
    /// The row indices, most doubtful first; ties keep their order.
    pub fn ranking(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.p_wrong.len()).collect();
        rows.par_sort_by(|&a, &b| self.p_wrong[b].total_cmp(&self.p_wrong[a]));
        rows
    }
}

/// What the data can say about the flips of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Identifiability {
    /// A third or more of the class is near-certain, so its flip rate is measured.
    Measured,
    /// The class overlaps others, and the data cannot tell flips from that. The rate is only an upper bound.
    Overlaps,
    /// Too few rows to judge. None of them is flagged.
    TooFewRows,
}

/// The audit of one class.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassAudit {
    /// The rows of positive weight that have this label.
    pub rows: usize,
    /// How many of those are flagged.
    pub flagged: usize,
    /// The rows whose scores give this class a probability above 0.95 (more for a dominant class), whatever their label.
    pub near_certain: usize,
    /// An upper bound on the share of this true class that has another label. `None` with too few rows.
    pub flip_rate: Option<Estimate>,
    /// How far the rate can be trusted.
    pub verdict: Identifiability,
}

/// An audit in a few numbers. Counts are of rows, whatever their weights.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AuditSummary {
    /// One for each class.
    pub classes: Vec<ClassAudit>,
    /// The expected number of wrong labels, flagged or not.
    pub expected_wrong: f64,
    /// The number of flagged rows.
    pub flagged: usize,
    /// How many of the flagged rows are expected to be right after all.
    pub expected_false_flags: f64,
    /// See [`Calibration::evidence_for_flips`].
    pub evidence_for_flips: f64,
}

impl AuditSummary {
    /// Whether, for some class, the data cannot tell wrong labels from overlap.
    pub fn cannot_tell_from_overlap(&self) -> bool {
        self.classes.iter().any(|class| class.verdict == Identifiability::Overlaps)
    }

    /// Whether flips are so well supported, and so common, that the true labels are worth modelling.
    pub fn suggests_denoising(&self) -> bool {
        const STRONG_EVIDENCE: f64 = 5.0;
        const NOTABLE_RATE: f64 = 0.02;
        let notable = |class: &ClassAudit| {
            class.verdict == Identifiability::Measured
                && class.flip_rate.is_some_and(|rate| rate.low > NOTABLE_RATE)
        };
        self.evidence_for_flips > STRONG_EVIDENCE && self.classes.iter().any(notable)
    }
}

/// The doubts about each row, and their summary.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Audit {
    /// Row by row.
    pub rows: LabelIssues,
    /// In total.
    pub summary: AuditSummary,
}

impl Calibration {
    /// Audits the labels and out-of-fold scores that this calibration was fitted to.
    pub fn audit(&self, labels: &Labels, scores: ArrayView2<f64>) -> Result<Audit> {
        check_numbers("scores", scores)?;
        let scored = Scored::new(*labels, scores.view(), &self.class_counts.learnable)?;
        Ok(Audit {
            summary: self.audit_summary(&scored)?,
            rows: Auditor::new(self).doubts(&scored),
        })
    }

    pub(super) fn judges(&self, class: usize) -> bool {
        self.class_counts.learnable[class] && self.class_counts.rows[class] >= FEWEST_ROWS
    }

    pub(crate) fn audit_summary(&self, sums: &dyn ScoreSums) -> Result<AuditSummary> {
        let tally = sums.sum(&ScoreQuery::LabelIssues(Auditor::new(self)))?;
        let total = |index: usize| tally.chunks(SUMS).map(|sums| sums[index]).sum::<f64>();
        let classes =
            tally.chunks(SUMS).zip(self.flip_rates()).enumerate().map(|(class, (sums, rate))| {
                ClassAudit {
                    rows: self.class_counts.rows[class] as usize,
                    flagged: sums[FLAGGED] as usize,
                    near_certain: sums[CERTAIN_ROWS] as usize,
                    flip_rate: self.judges(class).then_some(rate),
                    verdict: if !self.judges(class) {
                        Identifiability::TooFewRows
                    } else if !self.overlaps(class) {
                        Identifiability::Measured
                    } else {
                        Identifiability::Overlaps
                    },
                }
            });
        Ok(AuditSummary {
            classes: classes.collect(),
            expected_wrong: total(EXPECTED_WRONG),
            flagged: total(FLAGGED) as usize,
            expected_false_flags: total(FALSE_FLAGS),
            evidence_for_flips: self.evidence_for_flips(),
        })
    }
}
