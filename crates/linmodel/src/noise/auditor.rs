//! Judges each label by flip models, averaged by how well the data supports each.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::block::{Block, Scored, Statistic};
use super::model::NoiseModel;
use crate::data::additive;
use crate::error::{Result, expect_count};
use crate::linalg::kernel::vector::add_scaled;
use crate::linalg::{ByClass, block_rows};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Auditor {
    /// Each model with, for each class, the probability that the model holds and that class's flips are real.
    pub(super) models: Vec<(Vec<f64>, NoiseModel)>,
    /// For each label, the most that the chance of its being wrong can be.
    pub(super) ceilings: Vec<f64>,
    pub(super) near_certain: Vec<f64>,
}

/// The counts behind the audit of one class.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct IssueCounts {
    pub(super) expected_wrong: f64,
    pub(super) flagged: f64,
    pub(super) false_flags: f64,
    pub(super) near_certain: f64,
}
additive!(IssueCounts: expected_wrong, flagged, false_flags, near_certain);

/// What the models make of a block of rows.
struct Judgement {
    p_wrong: Vec<f64>,
    /// The chance of each true class other than the label.
    others: ByClass,
    /// The last model's chance of each true class, before it sees the label.
    prior: ByClass,
}

impl Auditor {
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

impl Statistic for Auditor {
    type Sum = Vec<IssueCounts>;

    fn zero(&self, classes: usize) -> Result<Self::Sum> {
        expect_count("classes", self.classes(), classes)?;
        Ok(vec![IssueCounts::default(); classes])
    }

    fn add(&self, block: &Block, counts: &mut Self::Sum) {
        let Judgement { p_wrong, prior, .. } = self.judge(block);
        for (&p_wrong, &label) in p_wrong.iter().zip(&block.labels) {
            let flag = f64::from(is_flagged(p_wrong));
            counts[label].expected_wrong += p_wrong;
            counts[label].flagged += flag;
            counts[label].false_flags += flag * (1.0 - p_wrong);
        }
        for ((counts, chances), threshold) in
            counts.iter_mut().zip(prior.lines()).zip(&self.near_certain)
        {
            counts.near_certain +=
                chances.iter().filter(|&chance| chance > threshold).count() as f64;
        }
    }
}

fn is_flagged(p_wrong: f64) -> bool {
    p_wrong > 0.5
}
