//! The posterior of each row's true class, averaged over the accounts of the labels.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::block::{Block, Scored, Statistic};
use super::causes::Account;
use super::fitted::Fitted;
use super::issues::{IssueCounts, LabelIssues};
use super::link::Link;
use super::model::{Flips, NoiseModel};
use super::priors::causes as prior;
use crate::error::{Result, expect_count};
use crate::linalg::kernel::vector::{add_scaled, dot, update};
use crate::linalg::{ByClass, CYCLES_PER_CLASS, block_rows, parallel};

/// An account with less chance is left out.
const NEGLIGIBLE: f64 = 1e-3;
/// The pattern keeps this chance, so that rows which no flip could explain still have an order.
const LEAST_PATTERN: f64 = 1e-6;

/// Everything that it takes to judge a row, wherever it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Auditor {
    /// Each model with, for each class, the chance that the model holds and that class's flips are real.
    flips: Vec<(Vec<f64>, NoiseModel)>,
    pattern: Pattern,
    /// Whether a label has the rows to be judged.
    judged: Vec<bool>,
}

/// Mistakes that the model has learnt, such as a rule's fallback class. They inflate some labels, so the true classes
/// are taken as equally common, and a label as either right or a guess that is as likely as that label is common.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pattern {
    chance: f64,
    balanced: Link,
    label_shares: Vec<f64>,
}

impl Pattern {
    fn posterior(&self, block: &Block) -> ByClass {
        let mut chances = self.balanced.chances(block.scores.clone()).probabilities;
        for (row, &label) in block.labels.iter().enumerate() {
            chances.line_mut(label)[row] *= 1.0 + self.label_shares[label].recip();
        }
        chances.normalise();
        chances
    }
}

impl Auditor {
    /// There is an account for each fit. `balanced` is the link to equally common labels, and `counts` are their sizes.
    pub(super) fn new(
        fits: &[Fitted],
        accounts: &[Account],
        balanced: Link,
        counts: &[f64],
        judged: Vec<bool>,
    ) -> Self {
        let (mut flips, mut chance_of_flips) = (Vec::new(), 0.0);
        for (fit, account) in fits.iter().zip(accounts) {
            if fit.model.flips != Flips::None && account.chance > NEGLIGIBLE {
                let shares: Vec<f64> =
                    account.trust.iter().map(|trust| account.chance * trust).collect();
                let moved: Vec<f64> = fit
                    .class_sizes
                    .iter()
                    .zip(&fit.model.rates)
                    .map(|(size, rate)| size * rate)
                    .collect();
                chance_of_flips +=
                    dot(&shares, &moved) / moved.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                flips.push((shares, fit.model.clone()));
            }
        }
        let total: f64 = counts.iter().sum();
        let pattern = Pattern {
            chance: (prior::PATTERN * (1.0 - chance_of_flips)).max(LEAST_PATTERN),
            balanced,
            label_shares: counts.iter().map(|count| count / total).collect(),
        };
        Self { flips, pattern, judged }
    }

    fn classes(&self) -> usize {
        self.judged.len()
    }

    /// The chance of each true class other than the label, and their sum for each row.
    fn judge(&self, block: &Block) -> (ByClass, Vec<f64>) {
        let mut others = ByClass::zeros(self.classes(), block.labels.len());
        add_scaled(
            others.values_mut(),
            self.pattern.chance,
            self.pattern.posterior(block).values(),
        );
        for (shares, model) in &self.flips {
            let posterior = model.believe(block).posterior;
            for ((sums, chances), &share) in others.lines_mut().zip(posterior.lines()).zip(shares) {
                add_scaled(sums, share, chances);
            }
        }
        for (row, &label) in block.labels.iter().enumerate() {
            others.line_mut(label)[row] = 0.0;
        }
        let mut p_wrong = others.totals();
        let factor = |(&sum, &label): (&f64, &usize)| f64::from(self.judged[label]) / sum.max(1.0);
        let factors: Vec<f64> = p_wrong.iter().zip(&block.labels).map(factor).collect();
        for line in others.lines_mut().chain([&mut p_wrong[..]]) {
            update(line, &factors, &factors, |chance, factor, _| chance * factor);
        }
        (others, p_wrong)
    }

    /// Lets `write` fill in `out`, which has `width` values for each row, from the judgement of each block. It is given
    /// the block's part of `out`, and a block whose rows count from there.
    fn fill<T: Send>(
        &self,
        scored: &Scored,
        out: &mut [T],
        width: usize,
        write: impl Fn(&mut [T], &Block, &ByClass, &[f64]) + Sync,
    ) {
        let size = block_rows(self.classes());
        let cycles = CYCLES_PER_CLASS * (size * self.classes() * (1 + self.flips.len())) as f64;
        let pieces = out.chunks_mut(size * width).enumerate().collect();
        parallel::map(pieces, cycles, |(piece, out): (usize, &mut [T])| {
            let first = piece * size;
            let Some(mut block) = scored.block(first..first + out.len() / width) else { return };
            block.rows.iter_mut().for_each(|row| *row -= first);
            let (others, p_wrong) = self.judge(&block);
            write(out, &block, &others, &p_wrong);
        });
    }

    pub(crate) fn doubts(&self, scored: &Scored) -> LabelIssues {
        let mut doubts: Vec<_> = scored.labels.ids().iter().map(|&label| (0.0, label)).collect();
        self.fill(scored, &mut doubts, 1, |out, block, others, p_wrong| {
            for ((&row, &p_wrong), other) in block.rows.iter().zip(p_wrong).zip(others.leaders()) {
                out[row] = (p_wrong, other as u32);
            }
        });
        LabelIssues::new(scored.labels.ids(), &doubts)
    }

    /// The chance of each true class, as rows × classes.
    pub(super) fn posterior(&self, scored: &Scored) -> Array2<f64> {
        let (ids, classes) = (scored.labels.ids(), self.classes());
        let mut table = Array2::zeros((ids.len(), classes));
        ids.iter().enumerate().for_each(|(row, &label)| table[[row, label as usize]] = 1.0);
        let cells = table.as_slice_mut().unwrap_or_default();
        self.fill(scored, cells, classes, |out, block, others, p_wrong| {
            for (index, (&row, &label)) in block.rows.iter().zip(&block.labels).enumerate() {
                let out = &mut out[row * classes..][..classes];
                out.iter_mut().enumerate().for_each(|(class, out)| *out = others.at(class, index));
                out[label] = 1.0 - p_wrong[index];
            }
        });
        table
    }
}

impl Statistic for Auditor {
    type Sum = Vec<IssueCounts>;

    fn zero(&self, classes: usize) -> Result<Self::Sum> {
        expect_count("classes", self.classes(), classes)?;
        Ok(vec![IssueCounts::default(); classes])
    }

    fn add(&self, block: &Block, counts: &mut Self::Sum) {
        for (p_wrong, &label) in self.judge(block).1.into_iter().zip(&block.labels) {
            counts[label].count(p_wrong);
        }
    }
}
