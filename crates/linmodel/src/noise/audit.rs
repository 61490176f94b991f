//! Which labels are probably wrong.

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::Serialize;

use super::auditor::Auditor;
use super::block::Scored;
use super::calibration::{Calibration, ProbabilityOptions};
use super::issues::{Doubt, IssueCounts, LabelIssues};
use super::sums::ScoreSource;
use crate::data::{Labels, check_numbers};
use crate::error::Result;
use crate::metrics::Estimate;

/// A class with fewer rows is not judged: no model learns enough of it to overrule its labels.
const FEWEST_ROWS: f64 = 10.0;

/// What the data can say about the flips of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Identifiability {
    /// The scores set the class well apart, so its flip rate is measured.
    Measured,
    /// The class overlaps others, and the data cannot tell flips from that. The rate may be all overlap.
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
    /// The mean chance that the scores give a row of this true class of being another.
    pub overlap: f64,
    /// The share of this true class that looks flipped at random. Mistakes that follow a pattern do not show in it. `None` with too few rows.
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
    /// The number of flagged rows.
    pub flagged: usize,
    /// How many of the flagged rows are expected to be right after all.
    pub expected_false_flags: f64,
    /// See [`Calibration::evidence_for_flips`].
    pub evidence_for_flips: f64,
}

impl AuditSummary {
    fn with_counts(mut self, counts: &[IssueCounts]) -> Self {
        for (class, counts) in self.classes.iter_mut().zip(counts) {
            class.flagged = counts.flagged as usize;
        }
        self.flagged = self.classes.iter().map(|class| class.flagged).sum();
        self.expected_false_flags = counts.iter().map(|counts| counts.false_flags).sum();
        self
    }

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

impl Audit {
    fn new(summary: AuditSummary, given: &[u32], rows: LabelIssues) -> Self {
        let counts = rows.counts(given, summary.classes.len());
        Self { rows, summary: summary.with_counts(&counts) }
    }

    /// From the chance of each true class (rows × classes), and a `summary` whose counts are replaced.
    pub(super) fn of_posterior(
        summary: AuditSummary,
        given: &[u32],
        posterior: ArrayView2<f64>,
    ) -> Self {
        let doubt = |(chances, &label): (ArrayView1<f64>, &u32)| -> Doubt {
            let others = chances.iter().zip(0..).filter(|&(_, class)| class != label);
            let (mut sum, mut likeliest) = (0.0, (-1.0, label));
            for (&chance, class) in others {
                sum += chance;
                if chance > likeliest.0 {
                    likeliest = (chance, class);
                }
            }
            (f64::min(sum, 1.0), likeliest.1)
        };
        let doubts: Vec<Doubt> = posterior.rows().into_iter().zip(given).map(doubt).collect();
        Self::new(summary, given, LabelIssues::new(given, &doubts))
    }
}

impl Calibration {
    /// Audits the labels and out-of-fold scores that this calibration was fitted to.
    pub fn audit(&self, labels: &Labels, scores: ArrayView2<f64>) -> Result<Audit> {
        check_numbers("scores", scores)?;
        let scored = Scored::new(*labels, scores.view(), &self.class_counts.learnable)?;
        Ok(Audit::new(self.summary_without_flags(), labels.ids(), self.auditor()?.doubts(&scored)))
    }

    /// The chance of each true class for the rows that this calibration was fitted to.
    pub(super) fn posterior(
        &self,
        labels: &Labels,
        scores: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        let scored = Scored::new(*labels, scores.view(), &self.class_counts.learnable)?;
        Ok(self.auditor()?.posterior(&scored))
    }

    pub(crate) fn auditor(&self) -> Result<Auditor> {
        let balanced = self.link(ProbabilityOptions { denoise: false, balanced: true })?;
        let counts = self.class_counts.smoothed_counts();
        let judged = (0..counts.len()).map(|class| self.judges(class)).collect();
        Ok(Auditor::new(&self.fits, &self.accounts, balanced, &counts, judged))
    }

    pub(crate) fn audit_summary(&self, sums: &dyn ScoreSource) -> Result<AuditSummary> {
        Ok(self.summary_without_flags().with_counts(&sums.total(self.auditor()?)?))
    }

    fn judges(&self, class: usize) -> bool {
        self.class_counts.learnable[class] && self.class_counts.rows[class] >= FEWEST_ROWS
    }

    pub(super) fn summary_without_flags(&self) -> AuditSummary {
        let fit = self.fullest();
        let of_class = |(class, rate): (usize, Estimate)| ClassAudit {
            rows: self.class_counts.rows[class] as usize,
            flagged: 0,
            overlap: fit.overlaps[class],
            flip_rate: self.judges(class).then_some(rate),
            verdict: match (self.judges(class), fit.measures(class)) {
                (false, _) => Identifiability::TooFewRows,
                (true, true) => Identifiability::Measured,
                (true, false) => Identifiability::Overlaps,
            },
        };
        AuditSummary {
            classes: (0usize..).zip(fit.rates()).map(of_class).collect(),
            flagged: 0,
            expected_false_flags: 0.0,
            evidence_for_flips: self.evidence_for_flips(),
        }
    }
}
