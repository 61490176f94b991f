//! The result of a review so far, and what to do with it.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::Serialize;

use super::sample::Shuffle;
use crate::data::Labels;
use crate::error::{Result, expect_count};
use crate::linalg::{argmax, hash};
use crate::metrics::Estimate;
use crate::noise::{Audit, Calibration, Link, ProbabilityOptions};

/// A checked row is news to the model, while an inferred label partly repeats what the model already believed.
const CHECKED_WEIGHT: f64 = 3.0;
/// The weight of a row whose two likeliest classes tie, so that no row or class drops out of a fit.
const LEAST_WEIGHT: f64 = 1e-3;

/// An audit with what the checked rows have taught it.
#[derive(Clone, Debug)]
pub struct Reviewed {
    /// A checked row is certain: it is flagged if its label was found wrong, and never otherwise.
    pub audit: Audit,
    /// The chance of each true class, as rows × classes.
    pub posterior: Array2<f64>,
    /// What the checks show.
    pub checks: Checks,
    pub(super) checked: Vec<Option<u32>>,
    pub(super) shuffle: Shuffle,
}

/// What the checked rows show. Counts are of rows, whatever their weights.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Checks {
    /// The number of checked rows.
    pub checked: usize,
    /// How many of them had a wrong label.
    pub found_wrong: usize,
    /// How many of them are a random sample. The estimates rest on these.
    pub random: usize,
    /// How many more random rows must be checked before there are estimates.
    pub random_needed: usize,
    /// The number of wrong labels among all those given.
    pub wrong: Option<Estimate>,
    /// The share of true classes that out-of-fold models of the given labels predict.
    pub accuracy: Option<Estimate>,
    /// Which label stands for which class, commonest first.
    pub mistakes: Vec<Mistake>,
}

/// The rows that have one label, and for which another class is the likeliest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Mistake {
    /// The label.
    pub given: u32,
    /// The true class.
    pub truth: u32,
    /// How many such rows were found by checking.
    pub checked: usize,
    /// Those, and the unchecked ones that are expected to be right.
    pub expected: f64,
}

/// A row to check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct NextRow {
    /// Its position.
    pub row: usize,
    /// Whether it is drawn at random, for the estimates. Otherwise the audit is unsure of its class.
    pub random: bool,
}

impl Reviewed {
    /// The `count` unchecked rows to look at next, leaving out the `skipped` ones.
    ///
    /// Doubtful and random rows take turns. The doubtful ones are those whose true class is least certain, since a
    /// row that is surely wrong is mended without a look.
    pub fn next_rows(&self, count: usize, skipped: &[usize]) -> Vec<NextRow> {
        let mut taken: Vec<bool> = self.checked.iter().map(Option::is_some).collect();
        for &row in skipped {
            if let Some(taken) = taken.get_mut(row) {
                *taken = true;
            }
        }
        let rows = self.posterior.rows().into_iter().enumerate();
        let mut doubtful: Vec<(f64, usize)> = rows
            .filter(|&(row, _)| !taken[row])
            .map(|(row, chances)| (chances[argmax(chances)], row))
            .collect();
        let count = count.min(doubtful.len());
        let by_certainty =
            |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        if count < doubtful.len() {
            doubtful.select_nth_unstable_by(count, by_certainty);
        }
        doubtful[..count].sort_unstable_by(by_certainty);

        let mut doubtful = doubtful[..count].iter().map(|&(_, row)| row);
        let mut shuffled = self.shuffle.rows().iter().copied();
        let next = |turn: usize| {
            let random = turn % 2 == 1;
            let source: &mut dyn Iterator<Item = usize> =
                if random { &mut shuffled } else { &mut doubtful };
            let row = Iterator::find(&mut &mut *source, |&row| !taken[row])?;
            taken[row] = true;
            Some(NextRow { row, random })
        };
        (self.checks.checked..).take(count).map_while(next).collect()
    }

    /// A class and a weight for each row, on which any classifier can be trained for the true labels.
    ///
    /// The class is the likeliest one, and the weight its lead over the next. Multiply it by any weight of your own.
    pub fn training_labels(&self) -> (Vec<u32>, Vec<f64>) {
        let of_row = |(chances, checked): (ArrayView1<f64>, &Option<u32>)| {
            let leader = argmax(chances);
            let others = chances.iter().enumerate().filter(|&(class, _)| class != leader);
            let lead = chances[leader] - others.fold(0.0, |most, (_, chance)| chance.max(most));
            (leader as u32, if checked.is_some() { CHECKED_WEIGHT } else { lead.max(LEAST_WEIGHT) })
        };
        self.posterior.rows().into_iter().zip(&self.checked).map(of_row).unzip()
    }

    /// The link to the true classes for a model trained on [`Self::training_labels`], from its out-of-fold `scores`.
    ///
    /// Those labels hide the doubt that remains, so the model's own link is too sure. This one is fitted to a class
    /// drawn from each row's posterior, under the rows' own `weights`.
    pub fn link(
        &self,
        scores: ArrayView2<f64>,
        weights: Option<&[f64]>,
        balanced: bool,
    ) -> Result<Link> {
        expect_count("scores", self.posterior.nrows(), scores.nrows())?;
        let draw = |(row, chances): (usize, ArrayView1<f64>)| {
            let mut left = hash(row as u64);
            let passed = chances.iter().position(|chance| {
                left -= chance;
                left < 0.0
            });
            passed.unwrap_or_else(|| argmax(chances)) as u32
        };
        let drawn: Vec<u32> = self.posterior.rows().into_iter().enumerate().map(draw).collect();
        let labels = Labels::new(&drawn, self.posterior.ncols(), weights)?;
        Calibration::fit(&labels, scores, None)?
            .link(ProbabilityOptions { denoise: false, balanced })
    }
}

pub(super) fn mistakes(
    given: &[u32],
    checked: &[Option<u32>],
    posterior: ArrayView2<f64>,
) -> Vec<Mistake> {
    let mut pairs = BTreeMap::new();
    for ((chances, &given), checked) in posterior.rows().into_iter().zip(given).zip(checked) {
        let truth = argmax(chances) as u32;
        if truth != given {
            let mistake = pairs.entry((given, truth)).or_insert(Mistake {
                given,
                truth,
                checked: 0,
                expected: 0.0,
            });
            mistake.checked += usize::from(checked.is_some());
            mistake.expected += chances[truth as usize];
        }
    }
    let mut mistakes: Vec<Mistake> = pairs.into_values().collect();
    mistakes.sort_by(|a, b| b.expected.total_cmp(&a.expected));
    mistakes
}
