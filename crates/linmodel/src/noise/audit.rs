//! Which labels are probably wrong.

use ndarray::ArrayView2;
use serde::Serialize;

use super::auditor::{Auditor, LabelIssues};
use super::block::Scored;
use super::calibration::{Calibration, LEAST_TRUST};
use super::model::Flips;
use super::sums::ScoreSource;
use crate::data::{Labels, check_numbers};
use crate::error::Result;
use crate::metrics::Estimate;

/// The prior log-odds that audited labels hold flips. Where they hold none, the fitted rates are low and flag little.
const SUSPICION: f64 = 2.0;
/// The prior log-odds that the scores tell anything. Much more, and random labels would be flagged.
const FOR_SIGNAL: f64 = 1.0;
/// [`LEAST_TRUST`] for a common class. On right labels it is the rare classes that have plateaus.
const TRUST_IN_COMMON_CLASS: f64 = 0.6;
/// A common class has this share of the mean class's rows, or more.
const COMMON: f64 = 2.0 / 3.0;

/// A class with fewer rows is not judged: no model learns enough of it to overrule its labels.
const FEWEST_ROWS: f64 = 10.0;

/// What the data can say about the flips of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Identifiability {
    /// A third or more of the class is near-certain, so its flip rate is measured.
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
    /// The rows whose scores give this class a probability above 0.95 (more for a dominant class), whatever their label.
    pub near_certain: usize,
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
        Ok(Audit { summary: self.audit_summary(&scored)?, rows: self.auditor().doubts(&scored) })
    }

    pub(crate) fn auditor(&self) -> Auditor {
        const NEGLIGIBLE: f64 = 1e-3;
        let Calibration { class_counts, fits, .. } = self;
        let costs = fits.iter().map(|fit| fit.cost_given(SUSPICION));
        // Useless scores fit "one true class, and the rest are flips", so they must first beat having no scores.
        let no_signal = class_counts.entropy() + FOR_SIGNAL;
        let least = costs.clone().fold(no_signal, f64::min);
        let supports: Vec<f64> = costs.map(|cost| (least - cost).exp()).collect();
        let total = supports.iter().sum::<f64>() + (least - no_signal).exp();
        let mut models = Vec::new();
        for (fit, support) in fits.iter().zip(supports).skip(1) {
            // The model with a rate for every class always stays, so that every row gets its place in the order.
            if support > NEGLIGIBLE || fit.model.flips == Flips::PerClass {
                let share = (support / total).max(NEGLIGIBLE * NEGLIGIBLE);
                let mean = fit.true_counts.iter().sum::<f64>() / class_counts.classes() as f64;
                let is_common = |class: usize| fit.true_counts[class] >= COMMON * mean;
                let least =
                    |class| if is_common(class) { TRUST_IN_COMMON_CLASS } else { LEAST_TRUST };
                let shares = self.trust(fit, least).iter().map(|trust| share * trust).collect();
                models.push((shares, fit.model.clone()));
            }
        }
        let ceiling = |class| match self.judges(class) {
            false => 0.0,
            true if self.goes_unrecognised(class) => 0.5,
            true => 1.0,
        };
        Auditor {
            models,
            ceilings: (0..class_counts.classes()).map(ceiling).collect(),
            near_certain: class_counts.near_certain(),
        }
    }

    fn judges(&self, class: usize) -> bool {
        self.class_counts.learnable[class] && self.class_counts.rows[class] >= FEWEST_ROWS
    }

    pub(crate) fn audit_summary(&self, sums: &dyn ScoreSource) -> Result<AuditSummary> {
        let tally = sums.total(self.auditor())?;

        let classes =
            tally.iter().zip(self.flip_rates()).enumerate().map(|(class, (sums, rate))| {
                ClassAudit {
                    rows: self.class_counts.rows[class] as usize,
                    flagged: sums.flagged as usize,
                    near_certain: sums.near_certain as usize,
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
            expected_wrong: tally.iter().map(|class| class.expected_wrong).sum(),
            flagged: tally.iter().map(|class| class.flagged as usize).sum(),
            expected_false_flags: tally.iter().map(|class| class.false_flags).sum(),
            evidence_for_flips: self.evidence_for_flips(),
        })
    }
}
