//! A model's measures on rows that it has never seen, and how sure they are.

use std::collections::BTreeMap;

use datasets::Target;
use linmodel::metrics::{
    ClassifierIntervals, Confusion, Costs, auc_interval, regression_intervals,
};
use linmodel::rank::Queries;
use linmodel::{Estimate, Labels};
use serde::Serialize;

use crate::{Error, Evaluation, Model, Result, Scored, Task};

/// What [`Scored::evaluate`] finds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// The measures.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The number of rows.
    pub rows: usize,
    /// The threshold of the decisions, unless they are the likeliest class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// 95% intervals over other samples of rows, or of queries, under the names of their measures.
    /// Of two classes, `precision` and `recall` are the positive one's.
    pub intervals: BTreeMap<String, Estimate>,
}

impl Assessment {
    /// The mean cost of a row, for a model of two classes.
    pub fn mean_cost(&self, costs: Costs) -> Option<f64> {
        let Evaluation::Classifier(measures) = &self.evaluation else { return None };
        let counts @ [_, false_positives, false_negatives, _] = &measures.confusion.concat()[..]
        else {
            return None;
        };
        let total = costs.false_positive * false_positives + costs.false_negative * false_negatives;
        Some(total / counts.iter().sum::<f64>())
    }
}

type Intervals = Vec<(String, Option<Estimate>)>;

impl Scored {
    /// The measures of the `model` that gave these scores. `threshold` replaces a classifier's
    /// own, and `cutoffs` add to a ranker's NDCG at 10.
    pub fn evaluate(
        &self,
        model: &Model,
        threshold: Option<f64>,
        cutoffs: &[usize],
    ) -> Result<Assessment> {
        let (rows, threshold) = (self.scores.nrows(), threshold.or(model.threshold()));
        let (weights, values) = (self.weights.as_deref(), || self.scores.column(0).to_vec());
        let (evaluation, intervals) = match &self.target {
            _ if rows == 0 => return Err(Error::Mismatch("it has no rows with a label")),
            _ if self.scores.ncols() != model.predictor().intercepts().len() => {
                return Err(Error::Mismatch("its scores are those of another model"));
            }
            Target::Classes(ids) => {
                let labels = Labels::new(ids, model.classes().len(), weights)?;
                self.of_classifier(model, &labels, threshold)?
            }
            Target::Numbers(grades) if model.task() == Task::Rank => {
                let queries = self.queries.as_deref();
                let queries = queries.map_or_else(|| Queries::single(grades.len()), Queries::new);
                let evaluation = Evaluation::of_ranker(grades, &values(), &queries, cutoffs)?;
                let mut intervals = Vec::new();
                if let Evaluation::Ranker(ranker) = &evaluation {
                    let measures = ranker.measures.iter();
                    intervals.extend(measures.map(|each| (each.name.clone(), each.interval)));
                }
                (evaluation, intervals)
            }
            Target::Numbers(targets) => {
                let [rmse, r2] = regression_intervals(targets, &values(), weights)?;
                let evaluation = Evaluation::of_regression(targets, &values(), weights)?;
                (evaluation, vec![("rmse".into(), rmse), ("r2".into(), r2)])
            }
            Target::None => return Err(datasets::Error::NoLabels.into()),
        };
        let intervals = intervals.into_iter().filter_map(|(name, found)| Some((name, found?)));
        Ok(Assessment { evaluation, rows, threshold, intervals: intervals.collect() })
    }

    fn of_classifier(
        &self,
        model: &Model,
        labels: &Labels<'_>,
        threshold: Option<f64>,
    ) -> Result<(Evaluation, Intervals)> {
        let (link, scores) = (model.link()?, self.scores.view());
        let (predicted, logs) =
            (model.classify(scores, threshold)?, link.log_probabilities(scores)?);
        let mut quality = link.quality(labels, scores)?;
        quality.confusion = Confusion::new(labels, &predicted)?;

        let found = ClassifierIntervals::new(labels, &predicted, logs.view())?;
        let mut intervals = vec![
            ("accuracy", found.accuracy),
            ("balanced_accuracy", found.balanced_accuracy),
            ("log_loss", found.log_loss),
        ];
        let mut orders: Vec<_> = logs.columns().into_iter().enumerate().collect();
        if labels.classes() == 2 {
            orders = vec![(1, scores.column(0))];
            intervals.extend([("precision", found.precision[1]), ("recall", found.recall[1])]);
        }
        let auc = quality.auc.map(|auc| auc_interval(labels, auc, orders)).transpose()?;
        intervals.push(("auc", auc));
        let intervals = intervals.into_iter().map(|(name, found)| (name.into(), found));
        Ok((Evaluation::of_classifier(quality, model.classes()), intervals.collect()))
    }
}

#[cfg(test)]
mod tests {
    use datasets::Encoding;
    use linmodel::LinearModel;
    use ndarray::{Array2, array};

    use super::*;
    use crate::{Predictor, Training};

    #[test]
    fn scores_need_the_outputs_of_the_model() {
        let linear =
            Predictor::Linear(LinearModel { weights: array![[1.0]], intercepts: array![0.0] });
        let model =
            Model::new(Task::Regress, Training::default(), Encoding::plain(1), linear, None);
        for outputs in 0..3 {
            let scored = Scored::new(Array2::zeros((2, outputs)), Target::Numbers(vec![0.0, 1.0]));
            assert_eq!(scored.evaluate(&model, None, &[]).is_ok(), outputs == 1);
        }
    }
}
