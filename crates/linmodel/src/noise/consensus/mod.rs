//! One label from several annotators' votes: Dawid and Skene's model, with confusions shrunk towards the pooled ones.

mod annotator;
mod beliefs;
mod confusions;
mod priors;
mod votes;

use ndarray::{Array2, ArrayView2};

pub use annotator::{Annotator, UsualMistake};
use beliefs::{Beliefs, Prior};
use confusions::Confusions;
pub use votes::Votes;

use crate::error::{Result, expect_count, expect_setting};
use crate::linalg::{argmax, parallel};

/// The fit ends when an item's probabilities move by less than this in all, on average.
const TOLERANCE: f64 = 5e-4;
const MOST_ITERATIONS: usize = 100;

/// The likely class of each item, and the quality of each annotator.
///
/// ```
/// use linmodel::{Consensus, Votes};
///
/// // Two annotators know the class. The other three say 1 whatever they see.
/// let truth = |item: u32| item % 2;
/// let (item, annotator): (Vec<_>, Vec<_>) = (0..500).map(|vote| (vote / 5, vote % 5)).unzip();
/// let says = |(&item, &annotator)| if annotator < 2 { truth(item) } else { 1 };
/// let label: Vec<u32> = item.iter().zip(&annotator).map(says).collect();
///
/// let agreed = Consensus::of(&Votes::new(&item, &annotator, &label, 100, 2)?);
/// assert!((0..100).map(truth).eq(agreed.labels));
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Consensus {
    /// The likeliest class of each item.
    pub labels: Vec<u32>,
    /// Items × classes. An item without votes has its prior.
    pub probabilities: Array2<f64>,
    /// In the order of their numbers.
    pub annotators: Vec<Annotator>,
}

impl Consensus {
    /// From the votes alone.
    pub fn of(votes: &Votes) -> Self {
        parallel::in_pool(beliefs::cycles(votes), || Self::fit(votes, None))
    }

    /// With a `prior` of items × classes, from a model of the features that has not seen the item's votes.
    pub fn with_prior(votes: &Votes, prior: ArrayView2<f64>) -> Result<Self> {
        expect_count("rows of probabilities", votes.items(), prior.nrows())?;
        expect_count("classes", votes.classes, prior.ncols())?;
        let prior: Vec<f64> = prior.iter().copied().collect();
        for &p in &prior {
            expect_setting((0.0..=1.0).contains(&p), "a probability", p, "from 0 to 1")?;
        }
        Ok(parallel::in_pool(beliefs::cycles(votes), || Self::fit(votes, Some(&prior))))
    }

    /// The probability of an item's label.
    ///
    /// # Panics
    /// If the item is out of range.
    pub fn confidence(&self, item: usize) -> f64 {
        self.probabilities[[item, self.labels[item] as usize]]
    }

    fn fit(votes: &Votes, model: Option<&[f64]>) -> Self {
        let mut beliefs = Beliefs::of_majority(votes, model.is_some());
        let mut confusions = Confusions::of_majority(&beliefs);
        let mut shares = confusions.shares.clone();
        for _ in 0..MOST_ITERATIONS {
            let prior = model.map_or(Prior::Shared(&shares), Prior::OfEachItem);
            if beliefs.update(prior, &confusions.likelihoods) < TOLERANCE {
                break;
            }
            confusions.update(&beliefs);
            if !confusions.rules_prevail {
                let found = beliefs.totals.iter().zip(&confusions.shares);
                shares = found.map(|(items, share)| items + priors::SHARE_ITEMS * share).collect();
            }
        }
        drop(confusions);

        let all: Vec<usize> = (0..votes.annotators()).collect();
        let voters = all.iter().filter(|&&annotator| votes.cast_by(annotator) > 0).count();
        let only_two = voters + usize::from(model.is_some()) <= 2;
        let each = beliefs::cycles(votes) / all.len() as f64;
        let measure = |beliefs: &Beliefs| {
            parallel::map(all.clone(), each, |id| Annotator::measure(id, beliefs, only_two))
        };
        let mut annotators = measure(&beliefs);
        beliefs.allow_for_shared_mistakes();
        annotators.iter_mut().zip(measure(&beliefs)).for_each(|(found, other)| found.widen(&other));
        let probabilities = beliefs.into_probabilities();
        let labels = probabilities.rows().into_iter().map(|row| argmax(row) as u32).collect();
        Self { labels, probabilities, annotators }
    }
}
