//! A model's measures on labelled rows, under the names that scripts read.

use std::collections::BTreeMap;

use linmodel::Estimate;
use linmodel::metrics::{Quality, ReliabilityBin, SampleMean, r_squared, rmse};
use linmodel::rank::{Metric, Queries};
use serde::Serialize;

use crate::Result;

/// How well a model did. A measure that the data leaves undefined is `None`, or `null` in JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Evaluation {
    /// Of a classifier.
    Classifier(ClassifierMeasures),
    /// Of a ranker.
    Ranker(RankerMeasures),
    /// Of a regression.
    Regression(RegressionMeasures),
}

/// The measures of a classifier. Row weights count as repeats.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassifierMeasures {
    /// The share of rows predicted right.
    pub accuracy: f64,
    /// The mean recall of the classes that occur.
    pub balanced_accuracy: f64,
    /// The mean of `-ln p(label)`, unclipped.
    pub log_loss: f64,
    /// The area under the ROC curve; for more than two classes, the mean of each against the rest.
    pub auc: Option<f64>,
    /// The mean squared error of the probabilities.
    pub brier_score: f64,
    /// The mean gap between predicted and observed frequency.
    pub calibration_error: f64,
    /// The accuracy of always predicting the largest class.
    pub majority_accuracy: f64,
    /// One for each class.
    pub per_class: Vec<ClassMeasures>,
    /// A row for each actual class and a column for each predicted one.
    pub confusion: Vec<Vec<f64>>,
    /// Predicted against observed frequency.
    #[serde(skip)]
    pub reliability: Vec<ReliabilityBin>,
}

/// How well one class was found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassMeasures {
    /// The class.
    pub class: String,
    /// The summed weight of its rows.
    pub rows: f64,
    /// The share of the rows predicted as this class that belong to it.
    pub precision: Option<f64>,
    /// The share of its rows that were found.
    pub recall: Option<f64>,
    /// The harmonic mean of the two.
    pub f1: Option<f64>,
    /// The precision over the class's share of all rows.
    pub lift: Option<f64>,
}

/// The measures of a ranker, each a mean over queries.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankerMeasures {
    /// `ndcg@10`, NDCG at any other cut-offs, `map`, `auc` and `kendall_tau`.
    #[serde(flatten)]
    pub means: BTreeMap<String, Option<f64>>,
    /// The NDCG@10 to expect of a random order.
    #[serde(rename = "random_ndcg@10")]
    pub random_ndcg: Option<f64>,
    /// The number of queries.
    pub queries: usize,
    /// How each mean was taken.
    pub measures: Vec<RankMeasure>,
}

/// How one of a ranker's means was taken.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankMeasure {
    /// Its key in [`RankerMeasures::means`].
    pub name: String,
    /// Its definition, with the rules for ties and for empty queries.
    pub rules: String,
    /// The queries on which it is undefined.
    pub queries_left_out: usize,
    /// Its 95% interval over other queries.
    #[serde(skip)]
    pub interval: Option<Estimate>,
}

/// The measures of a regression. Row weights count as repeats.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RegressionMeasures {
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The share of the target's variance that the predictions explain.
    pub r2: Option<f64>,
}

impl Evaluation {
    /// Names the measures of a classifier with these `classes`.
    pub fn of_classifier(quality: Quality, classes: &[String]) -> Self {
        let Quality {
            confusion, log_loss, auc, brier_score, calibration_error, reliability, ..
        } = quality;
        let counts: Vec<Vec<f64>> =
            confusion.counts().rows().into_iter().map(|row| row.to_vec()).collect();
        let total = confusion.counts().sum();
        let per_class = classes.iter().zip(&counts).enumerate().map(|(id, (class, row))| {
            let (rows, precision) = (row.iter().sum::<f64>(), confusion.precision(id));
            ClassMeasures {
                class: class.clone(),
                rows,
                precision,
                recall: confusion.recall(id),
                f1: confusion.f1(id),
                lift: precision.map(|share| share * total / rows).filter(|lift| lift.is_finite()),
            }
        });
        Self::Classifier(ClassifierMeasures {
            accuracy: confusion.accuracy(),
            balanced_accuracy: confusion.balanced_accuracy(),
            log_loss,
            auc,
            brier_score,
            calibration_error,
            majority_accuracy: confusion.majority_accuracy(),
            per_class: per_class.collect(),
            confusion: counts,
            reliability,
        })
    }

    /// Measures a ranker's `scores`, with NDCG at 10 and at any further `cutoffs`.
    pub fn of_ranker(
        grades: &[f64],
        scores: &[f64],
        queries: &Queries,
        cutoffs: &[usize],
    ) -> Result<Self> {
        let usual = Metric::ndcg(10);
        let further = cutoffs.iter().copied().map(Metric::ndcg);
        let (mut means, mut measures) = (BTreeMap::new(), Vec::new());
        for metric in
            [usual].into_iter().chain(further).chain([Metric::Map, Metric::Auc, Metric::KendallTau])
        {
            let values = metric.measure(grades, scores, queries)?;
            if means.insert(metric.name(), values.mean()).is_none() {
                measures.push(RankMeasure {
                    name: metric.name(),
                    rules: metric.rules(),
                    queries_left_out: values.left_out(),
                    interval: interval_over_queries(metric, &values.0),
                });
            }
        }
        // Tied rows share their mean gain, which is what a random order gives on average.
        let random_ndcg = usual.measure(grades, &vec![0.0; grades.len()], queries)?.mean();
        Ok(Self::Ranker(RankerMeasures { means, random_ndcg, queries: queries.count(), measures }))
    }

    /// Measures a regression's `predictions`.
    pub fn of_regression(
        targets: &[f64],
        predictions: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        Ok(Self::Regression(RegressionMeasures {
            rmse: rmse(targets, predictions, weights)?,
            r2: r_squared(targets, predictions, weights)?,
        }))
    }
}

fn interval_over_queries(metric: Metric, values: &[Option<f64>]) -> Option<Estimate> {
    let mean = SampleMean::new(values.iter().flatten().map(|&value| (value, 1.0)))?.symmetric()?;
    let least = if metric == Metric::KendallTau { -1.0 } else { 0.0 };
    Some(Estimate { low: mean.low.max(least), high: mean.high.min(1.0), ..mean })
}
