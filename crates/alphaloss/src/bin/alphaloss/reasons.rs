//! The columns that `predict --explain` adds.

use std::ops::Range;

use alphaloss::{Explainer, Explanation, Model};
use anyhow::Result;
use datasets::Matrix;

use crate::csv_output::Cells;

pub struct Reasons<'a> {
    explainer: Explainer<'a>,
    /// For each row.
    pub count: usize,
    /// With more than two classes, the output has no score of its own to explain.
    adds_score: bool,
}

impl<'a> Reasons<'a> {
    pub fn new(model: &'a Model, wanted: u32) -> Self {
        let explainer = model.explainer();
        let count = explainer.names().len().min(wanted as usize);
        Self { explainer, count, adds_score: model.classes().len() > 2 }
    }

    pub fn header(&self) -> impl Iterator<Item = String> {
        let pairs =
            (1..=self.count).flat_map(|n| [format!("reason_{n}"), format!("contribution_{n}")]);
        let score = self.adds_score.then(|| "score".into());
        score.into_iter().chain(["base".into()]).chain(pairs).chain(["rest".into()])
    }

    pub fn of(&self, matrix: &Matrix, rows: Range<usize>) -> Result<Vec<Explanation>> {
        let part = matrix.select(&Vec::from_iter(rows));
        Ok(self.explainer.explain(alphaloss::features(&part)?, self.count)?)
    }

    pub fn write(&self, explanation: &Explanation, cells: &mut Cells) {
        if self.adds_score {
            cells.number(explanation.score);
        }
        cells.number(explanation.base);
        for place in 0..self.count {
            let found = explanation.contributions.get(place);
            cells.text(found.map_or("", |found| &self.explainer.names()[found.name]));
            cells.number(found.map_or(0.0, |found| found.value));
        }
        cells.number(explanation.rest);
    }
}
