//! A model's scores on a labelled file.

use datasets::{Diagnostic, Input, Target};
use ndarray::{Array2, Axis};

use crate::{Error, Model, Result};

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
    /// Of rows that the caller has scored, with no weights or queries.
    pub fn new(scores: Array2<f64>, target: Target) -> Self {
        Self { scores, target, weights: None, queries: None, diagnostics: Vec::new() }
    }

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
}

fn extend<T>(all: &mut Option<Vec<T>>, more: Option<Vec<T>>) {
    more.into_iter().for_each(|more| all.get_or_insert_default().extend(more));
}
