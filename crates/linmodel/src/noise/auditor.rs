//! Judges each label by flip models, averaged by how well the data supports each.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::audit::LabelIssues;
use super::calibration::{Calibration, LEAST_TRUST};
use super::model::{Flips, NoiseModel};
use super::sums::{Block, Scored};
use crate::linalg::kernel::vector::add_scaled;
use crate::linalg::{ByClass, block_rows};

/// The prior log-odds that audited labels hold flips. Where they hold none, the fitted rates are low and flag little.
const SUSPICION: f64 = 2.0;
/// The prior log-odds that the scores tell anything. Much more, and random labels would be flagged.
const FOR_SIGNAL: f64 = 1.0;
/// [`LEAST_TRUST`] for a common class. On right labels it is the rare classes that have plateaus.
const TRUST_IN_COMMON_CLASS: f64 = 0.6;
/// A common class has this share of the mean class's rows, or more.
const COMMON: f64 = 2.0 / 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Auditor {
    /// Each model with, for each class, the probability that the model holds and that class's flips are real.
    models: Vec<(Vec<f64>, NoiseModel)>,
    /// For each label, the most that the chance of its being wrong can be.
    ceilings: Vec<f64>,
    near_certain: Vec<f64>,
}

/// The sums that a tally keeps for each class.
pub(super) const EXPECTED_WRONG: usize = 0;
pub(super) const FLAGGED: usize = 1;
pub(super) const FALSE_FLAGS: usize = 2;
pub(super) const CERTAIN_ROWS: usize = 3;
pub(super) const SUMS: usize = 4;

/// What the models make of a block of rows.
struct Judgement {
    p_wrong: Vec<f64>,
    /// The chance of each true class other than the label.
    others: ByClass,
    /// The last model's chance of each true class, before it sees the label.
    prior: ByClass,
}

impl Auditor {
    pub(crate) fn new(calibration: &Calibration) -> Self {
        const NEGLIGIBLE: f64 = 1e-3;
        let Calibration { class_counts, fits, .. } = calibration;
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
                let shares =
                    calibration.trust(fit, least).iter().map(|trust| share * trust).collect();
                models.push((shares, fit.model.clone()));
            }
        }
        let ceiling = |class| match calibration.judges(class) {
            false => 0.0,
            true if calibration.goes_unrecognised(class) => 0.5,
            true => 1.0,
        };
        Self {
            models,
            ceilings: (0..class_counts.classes()).map(ceiling).collect(),
            near_certain: class_counts.near_certain(),
        }
    }

    pub(crate) fn classes(&self) -> usize {
        self.ceilings.len()
    }

    fn judge(&self, block: &Block) -> Judgement {
        let mut others = ByClass::zeros(self.classes(), block.labels.len());
        let mut prior = others.clone();
        for (shares, model) in &self.models {
            let beliefs = model.believe(block);
            for ((sums, chances), &share) in
                others.lines_mut().zip(beliefs.posterior.lines()).zip(shares)
            {
                add_scaled(sums, share, chances);
            }
            prior = beliefs.prior;
        }
        for (row, &label) in block.labels.iter().enumerate() {
            others.line_mut(label)[row] = 0.0;
        }
        let capped = |(chance, &label): (f64, &usize)| self.ceilings[label] * chance.min(1.0);
        let p_wrong = others.totals().into_iter().zip(&block.labels).map(capped).collect();
        Judgement { p_wrong, others, prior }
    }

    pub(crate) fn tally_length(&self) -> usize {
        SUMS * self.classes()
    }

    pub(crate) fn tally(&self, block: &Block, sums: &mut [f64]) {
        let Judgement { p_wrong, prior, .. } = self.judge(block);
        for (&p_wrong, label) in p_wrong.iter().zip(&block.labels) {
            let (of_label, flag) = (&mut sums[SUMS * label..], f64::from(is_flagged(p_wrong)));
            of_label[EXPECTED_WRONG] += p_wrong;
            of_label[FLAGGED] += flag;
            of_label[FALSE_FLAGS] += flag * (1.0 - p_wrong);
        }
        let thresholds = prior.lines().zip(&self.near_certain);
        for (of_class, (chances, threshold)) in sums.chunks_mut(SUMS).zip(thresholds) {
            of_class[CERTAIN_ROWS] +=
                chances.iter().filter(|&chance| chance > threshold).count() as f64;
        }
    }

    pub(crate) fn doubts(&self, scored: &Scored) -> LabelIssues {
        let ids = scored.labels.ids();
        let (mut p_wrong, mut suggested) = (vec![0.0; ids.len()], ids.to_vec());
        let size = block_rows(self.classes());
        let pieces = p_wrong.par_chunks_mut(size).zip(suggested.par_chunks_mut(size)).enumerate();
        pieces.with_min_len(4).for_each(|(piece, (p_wrong, suggested))| {
            let first = piece * size;
            let Some(block) = scored.block(first..first + p_wrong.len()) else { return };
            let judged = self.judge(&block);
            for ((row, chance), other) in
                block.rows.iter().zip(judged.p_wrong).zip(judged.others.leaders())
            {
                p_wrong[row - first] = chance;
                if is_flagged(chance) {
                    suggested[row - first] = other as u32;
                }
            }
        });
        LabelIssues {
            flagged: p_wrong.iter().copied().map(is_flagged).collect(),
            p_wrong,
            suggested,
        }
    }
}

fn is_flagged(p_wrong: f64) -> bool {
    p_wrong > 0.5
}
