//! Which labels are probably wrong.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::calibrate::{FlipModel, Flips, Row, RowBelief, ScoreQuery, ScoreSums, Scored};
use crate::link::argmax;
use crate::metrics::Truth;
use crate::{Calibration, Estimate, Result};

/// A class with fewer rows is not judged: no model learns enough of it to overrule its labels.
const FEWEST_ROWS: f64 = 10.0;

/// Each row's chance of having a wrong label, in the order of the rows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Doubts {
    /// The chance that the true class is not the given one. 0 for rows that are not judged.
    pub p_wrong: Vec<f64>,
    /// The likeliest other class of a flagged row; otherwise the given one.
    pub suggested: Vec<u32>,
    /// Whether the label is more likely wrong than right.
    pub flagged: Vec<bool>,
}

impl Doubts {
    /// The row indices, most doubtful first; ties keep their order.
    pub fn ranking(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.p_wrong.len()).collect();
        rows.sort_by(|&a, &b| self.p_wrong[b].total_cmp(&self.p_wrong[a]));
        rows
    }
}

/// What the data can say about the flips of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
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
    pub verdict: Verdict,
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
        self.classes.iter().any(|class| class.verdict == Verdict::Overlaps)
    }

    /// Whether flips are so well supported, and so common, that the true labels are worth modelling.
    pub fn suggests_denoising(&self) -> bool {
        const STRONG_EVIDENCE: f64 = 5.0;
        const NOTABLE_RATE: f64 = 0.02;
        let notable = |class: &ClassAudit| {
            class.verdict == Verdict::Measured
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
    pub rows: Doubts,
    /// In total.
    pub summary: AuditSummary,
}

/// Judges rows one at a time, averaging flip models by how well the data supports each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Auditor {
    /// Each model with, for each class, the probability that the model holds and that class's flips are real.
    models: Vec<(Vec<f64>, FlipModel)>,
    /// For each label, the most that the chance of its being wrong can be.
    ceilings: Vec<f64>,
    near_certain: Vec<f64>,
}

/// The sums that a tally keeps for each class.
const EXPECTED_WRONG: usize = 0;
const FLAGGED: usize = 1;
const FALSE_FLAGS: usize = 2;
const CERTAIN_ROWS: usize = 3;
const SUMS: usize = 4;

impl Auditor {
    pub(crate) fn classes(&self) -> usize {
        self.ceilings.len()
    }

    /// The chance that the row's label is wrong, and the likeliest other class. `belief` is left as the last model's.
    fn judge(&self, row: &Row, belief: &mut RowBelief, others: &mut [f64]) -> (f64, usize) {
        others.fill(0.0);
        for (shares, model) in &self.models {
            model.believe(row.scores, row.label, belief);
            for ((other, share), chance) in others.iter_mut().zip(shares).zip(&belief.posterior) {
                *other += share * chance;
            }
        }
        others[row.label] = 0.0;
        let p_wrong = self.ceilings[row.label] * others.iter().sum::<f64>().min(1.0);
        (p_wrong, argmax(&*others))
    }

    pub(crate) fn tally_length(&self) -> usize {
        SUMS * self.classes()
    }

    pub(crate) fn tally<'a>(&self, rows: impl Iterator<Item = Row<'a>>) -> Vec<f64> {
        let mut sums = vec![0.0; self.tally_length()];
        let (mut belief, mut others) = (RowBelief::new(self.classes()), vec![0.0; self.classes()]);
        for row in rows {
            let (p_wrong, _) = self.judge(&row, &mut belief, &mut others);
            let of_label = &mut sums[SUMS * row.label..];
            of_label[EXPECTED_WRONG] += p_wrong;
            if is_flagged(p_wrong) {
                of_label[FLAGGED] += 1.0;
                of_label[FALSE_FLAGS] += 1.0 - p_wrong;
            }
            for ((of_class, chance), threshold) in
                sums.chunks_mut(SUMS).zip(&belief.prior).zip(&self.near_certain)
            {
                of_class[CERTAIN_ROWS] += f64::from(chance > threshold);
            }
        }
        sums
    }

    pub(crate) fn doubts(&self, scored: &Scored) -> Doubts {
        let ids = scored.truth.ids();
        let (mut belief, mut others) = (RowBelief::new(self.classes()), vec![0.0; self.classes()]);
        let mut doubts = Doubts {
            p_wrong: vec![0.0; ids.len()],
            suggested: ids.to_vec(),
            flagged: vec![false; ids.len()],
        };
        for row in scored.rows(0..ids.len()) {
            let (p_wrong, other) = self.judge(&row, &mut belief, &mut others);
            doubts.p_wrong[row.index] = p_wrong;
            if is_flagged(p_wrong) {
                doubts.flagged[row.index] = true;
                doubts.suggested[row.index] = other as u32;
            }
        }
        doubts
    }
}

fn is_flagged(p_wrong: f64) -> bool {
    p_wrong > 0.5
}

impl Calibration {
    /// Audits the labels and out-of-fold scores that this calibration was fitted to.
    pub fn audit(&self, truth: &Truth, scores: ArrayView2<f64>) -> Result<Audit> {
        let scored = Scored::new(*truth, scores.view(), &self.census.learnable)?;
        Ok(Audit { summary: self.audit_summary(&scored)?, rows: self.auditor().doubts(&scored) })
    }

    pub(crate) fn auditor(&self) -> Auditor {
        const NEGLIGIBLE: f64 = 1e-3;
        // Even odds of flips: asking for an audit is not a claim that there are any.
        let costs = self.fits.iter().map(|fit| fit.cost_given(0.0));
        // Useless scores fit "one true class, and the rest are flips", so they must first beat having no scores.
        let no_signal = self.census.entropy();
        let least = costs.clone().fold(no_signal, f64::min);
        let supports: Vec<f64> = costs.map(|cost| (least - cost).exp()).collect();
        let total = supports.iter().sum::<f64>() + (least - no_signal).exp();
        let mut models = Vec::new();
        for (fit, support) in self.fits.iter().zip(supports).skip(1) {
            // The model with a rate for every class always stays, so that every row gets its place in the order.
            if support > NEGLIGIBLE || fit.flips == Flips::PerClass {
                let share = (support / total).max(NEGLIGIBLE * NEGLIGIBLE);
                models.push((
                    self.trust(fit).iter().map(|trust| share * trust).collect(),
                    fit.model.clone(),
                ));
            }
        }
        let ceiling = |class| match self.judges(class) {
            false => 0.0,
            true if self.goes_unrecognised(class) => 0.5,
            true => 1.0,
        };
        Auditor {
            models,
            ceilings: (0..self.census.classes()).map(ceiling).collect(),
            near_certain: self.census.near_certain(),
        }
    }

    fn judges(&self, class: usize) -> bool {
        self.census.learnable[class] && self.census.rows[class] >= FEWEST_ROWS
    }

    pub(crate) fn audit_summary(&self, sums: &dyn ScoreSums) -> Result<AuditSummary> {
        let tally = sums.sum(&ScoreQuery::Doubts(self.auditor()))?;
        let total = |index: usize| tally.chunks(SUMS).map(|sums| sums[index]).sum::<f64>();
        let classes =
            tally.chunks(SUMS).zip(self.flip_rates()).enumerate().map(|(class, (sums, rate))| {
                ClassAudit {
                    rows: self.census.rows[class] as usize,
                    flagged: sums[FLAGGED] as usize,
                    near_certain: sums[CERTAIN_ROWS] as usize,
                    flip_rate: self.judges(class).then_some(rate),
                    verdict: if !self.judges(class) {
                        Verdict::TooFewRows
                    } else if !self.overlaps(class) {
                        Verdict::Measured
                    } else {
                        Verdict::Overlaps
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
