//! A model's scores on a labelled file, and their measures.

use datasets::{Diagnostic, Input, Target};
use linmodel::Labels;
use linmodel::metrics::Confusion;
use linmodel::rank::Queries;
use ndarray::{Array2, Axis};

use crate::{Error, Evaluation, Model, Result, Task};

/// The scores and labels of a whole input. Its features are dropped batch by batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scored {
    /// Rows × outputs.
    pub scores: Array2<f64>,
    /// The label of each row.
    pub target: Target,
    /// The weight of each row.
    pub weights: Option<Vec<f64>>,
    /// The query of each row.
    pub queries: Option<Vec<u32>>,
    /// What the user should know of the input.
    pub diagnostics: Vec<Diagnostic>,
}

impl Scored {
    /// Scores the rows of `input` that have a label. `progress` hears how many are done.
    pub fn read(
        model: &Model,
        input: Input<'_>,
        reading: &datasets::Options,
        progress: impl Fn(usize),
    ) -> Result<Self> {
        let mut batches = model.encoding().labelled_batches(input, reading)?;
        let mut scores = Array2::zeros((0, model.predictor().intercepts().len()));
        let (mut target, mut weights, mut queries) = (Target::None, None, None);
        for rows in &mut batches {
            let rows = rows?;
            let in_file = |cause: Error| Error::InFile { place: input.name(), cause: cause.into() };
            let more = model.scores_of(&rows).map_err(in_file)?;
            scores.append(Axis(0), more.view()).expect("every batch has the model's outputs");
            match (&mut target, rows.target) {
                (Target::Classes(all), Target::Classes(more)) => all.extend(more),
                (Target::Numbers(all), Target::Numbers(more)) => all.extend(more),
                (all, first) => *all = first,
            }
            extend(&mut weights, rows.weights);
            extend(&mut queries, rows.queries);
            progress(scores.nrows());
        }
        Ok(Self { scores, target, weights, queries, diagnostics: batches.diagnostics() })
    }

    /// The measures of the `model` that gave these scores. `threshold` moves a classifier's
    /// decisions, and `cutoffs` add to a ranker's NDCG at 10.
    pub fn evaluate(
        &self,
        model: &Model,
        threshold: Option<f64>,
        cutoffs: &[usize],
    ) -> Result<Evaluation> {
        let (scores, weights) = (self.scores.view(), self.weights.as_deref());
        match &self.target {
            _ if scores.nrows() == 0 => Err(Error::Mismatch("it has no rows with a label")),
            Target::Classes(ids) => {
                let (link, labels) =
                    (model.link()?, Labels::new(ids, model.classes().len(), weights)?);
                let mut quality = link.quality(&labels, scores)?;
                if threshold.is_some() {
                    let decide = |row| model.decide(row, threshold);
                    let probabilities = link.probabilities(scores)?;
                    let decided: Vec<u32> = probabilities.rows().into_iter().map(decide).collect();
                    quality.confusion = Confusion::new(&labels, &decided)?;
                }
                Ok(Evaluation::of_classifier(quality, model.classes()))
            }
            Target::Numbers(grades) if model.task() == Task::Rank => {
                let queries = self.queries.as_deref();
                let queries = queries.map_or_else(|| Queries::single(grades.len()), Queries::new);
                Evaluation::of_ranker(grades, &scores.column(0).to_vec(), &queries, cutoffs)
            }
            Target::Numbers(targets) => {
                Evaluation::of_regression(targets, &scores.column(0).to_vec(), weights)
            }
            Target::None => Err(datasets::Error::NoLabels.into()),
        }
    }
}

fn extend<T>(all: &mut Option<Vec<T>>, more: Option<Vec<T>>) {
    more.into_iter().for_each(|more| all.get_or_insert_default().extend(more));
}
