//! What all rankers share: checked input, folds of whole queries, and the result.

use alpha_loss::Alpha;

use crate::data::{ClassCounts, Folds, Labels, OutOfFold, Queries};
use crate::error::{Error, Result, expect_count};
use crate::estimator::NumericModel;
use crate::linalg::Features;
use crate::metrics::{Metric, PerQuery};
use crate::objective::Pairs;
use crate::selection::Trial;
use crate::solver::Summary;

/// A smaller gain in a measure of order, which runs from 0 to 1, is chance.
pub(super) const NEGLIGIBLE: f64 = 1e-3;

/// A ranking model, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RankFit<S> {
    /// Fitted to all the rows.
    pub model: NumericModel<S>,
    /// The α of pairwise α-loss.
    pub alpha: Option<Alpha>,
    /// The C of a linear ranker.
    pub c: Option<f64>,
    /// The rounds that RankBoost ran.
    pub rounds: Option<usize>,
    /// The pairs of unequal grade within queries.
    pub pairs: u64,
    /// Whether the loss was taken over a sample of them.
    pub sampled: bool,
    /// How a linear ranker's fit to all the rows ended.
    pub summary: Option<Summary>,
    /// For each column, about how far it moves the scores: its weight times its standard deviation,
    /// or the range of its steps.
    pub strengths: Vec<f64>,
    /// `None` if no folds were fitted.
    pub out_of_fold: Option<OutOfFold>,
    /// One less the held-out NDCG@10 of each setting tried, or one less the AUC if the queries are fewer than the folds.
    pub trials: Vec<Trial>,
}

/// Graded rows that hold at least one pair.
pub(super) struct Training<'a> {
    grades: &'a [f64],
    queries: &'a Queries,
    pub weights: Vec<f64>,
    pub pairs: Pairs,
    /// What the paired rows are worth.
    observations: f64,
}

/// The pairs that each fold's model learns from, and the rows that judge it.
pub(super) struct RankFolds<'a> {
    grades: &'a [f64],
    weights: Vec<f64>,
    pub observations: f64,
    pub of_row: Vec<u8>,
    pub pairs: Vec<Pairs>,
    held_out: Queries,
    /// NDCG@10 if queries are held out whole and it is defined; the few parts of a long query are judged by all their pairs.
    metric: Metric,
}

/// Out-of-fold scores, and the metric of each held-out query.
pub(super) struct HeldOut {
    scores: Vec<f64>,
    per_query: PerQuery,
}

impl<'a> Training<'a> {
    pub fn new(
        x: &Features,
        grades: &'a [f64],
        queries: &'a Queries,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        expect_count("query ids", x.rows(), queries.rows())?;
        let pairs = Pairs::new(grades, queries, weights)?;
        // Rows that are in no pair have no say in scales or thresholds either.
        let mut paired = vec![0.0; x.rows()];
        pairs.members().for_each(|(row, weight, _)| paired[row] = weight);
        let one_class = vec![0; x.rows()];
        let observations =
            ClassCounts::of(&Labels::new(&one_class, 1, Some(&paired))?).observations();
        Ok(Self { grades, queries, weights: paired, pairs, observations })
    }

    /// Divides the weight of each pair by the root of its query's. A query's pairs grow as the square
    /// of its rows and its evidence does not, so a few long queries would otherwise decide the model.
    pub fn even_out_queries(&mut self) {
        for (rows, weight) in self.pairs.queries().zip(self.pairs.query_weights()) {
            rows.iter().for_each(|&row| self.weights[row] /= weight.sqrt().sqrt());
        }
        self.pairs = Pairs::among(self.grades, self.queries, &self.weights);
    }

    /// Holds out whole queries; or rows, if there are fewer queries than folds. `None` if some
    /// model would have no pair to learn from, or none could be judged.
    pub fn folds(&self, folds: &Folds) -> Result<Option<RankFolds<'a>>> {
        if folds.given.is_some_and(Folds::follow_time) {
            return Err(Error::Unsupported("a ranker's folds cannot follow time"));
        }
        let rows = self.grades.len();
        let (mut query_of, mut above_lowest) = (vec![0; rows], vec![0; rows]);
        for (query, members) in (0..).zip(self.queries.iter()) {
            members.iter().for_each(|&row| query_of[row] = query);
        }
        self.pairs.members().for_each(|(row, _, level)| above_lowest[row] = level.min(1));
        let whole = (self.pairs.queries().len() >= folds.count.into()).then_some(&query_of[..]);
        let folds = Folds { groups: folds.groups.or(whole), ..*folds };
        let of_row = folds.assign(&Labels::new(&above_lowest, 2, Some(&self.weights))?)?;

        let without = |fold| {
            let weight = |row: usize| if of_row[row] == fold { 0.0 } else { self.weights[row] };
            Pairs::among(self.grades, self.queries, &Vec::from_iter((0..rows).map(weight)))
                .subsampled()
        };
        let pairs: Vec<Pairs> =
            (0..=of_row.iter().copied().max().unwrap_or(0)).map(without).collect();
        // Rows that are in no pair join fold 0 whatever their query, and must not split it.
        let mut fold_of_query = vec![0; self.queries.count()];
        self.pairs
            .members()
            .for_each(|(row, ..)| fold_of_query[query_of[row] as usize] = of_row[row]);
        let part = |row: usize| {
            let query = query_of[row];
            let is_paired = self.weights[row] > 0.0;
            (query, if is_paired { of_row[row] } else { fold_of_query[query as usize] })
        };
        let held_out = Queries::new(&(0..rows).map(part).collect::<Vec<_>>());
        let usable = pairs.iter().all(|pairs| pairs.count() > 0)
            && Pairs::among(self.grades, &held_out, &self.weights).count() > 0;
        let has_gain = self.pairs.members().any(|(row, ..)| self.grades[row] > 0.0);
        Ok(usable.then_some(RankFolds {
            metric: if whole.is_some() && has_gain { Metric::ndcg(10) } else { Metric::Auc },
            grades: self.grades,
            weights: self.weights.clone(),
            observations: self.observations,
            of_row,
            pairs,
            held_out,
        }))
    }
}

impl RankFolds<'_> {
    pub fn out_of_fold(&self, found: HeldOut) -> OutOfFold {
        let scores = ndarray::Array1::from(found.scores).insert_axis(ndarray::Axis(1));
        OutOfFold { scores, weights: None, queries: Some(self.held_out.clone()) }
    }

    /// One less the mean of the metric.
    pub fn measure(&self, scores: Vec<f64>) -> Result<(f64, HeldOut)> {
        let per_query =
            self.metric.weigh(self.grades, &scores, &self.held_out, Some(&self.weights))?;
        Ok(((1.0 - per_query.mean().unwrap_or(0.5)).max(0.0), HeldOut { scores, per_query }))
    }
}

impl HeldOut {
    /// Whether the gain over `other`, query by query, exceeds its standard error and is worth having.
    pub fn clearly_beats(&self, other: &Self) -> bool {
        let both = self.per_query.0.iter().zip(&other.per_query.0);
        let gains: ndarray::Array1<f64> =
            both.filter_map(|(&own, &other)| Some(own? - other?)).collect();
        let count = gains.len() as f64;
        count > 1.0 && gains.sum() / count > (gains.std(1.0) / count.sqrt()).max(NEGLIGIBLE)
    }
}
