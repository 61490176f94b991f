//! Table I (d): every α trained to convergence.

use anyhow::Result;
use report::Document;
use serde::Serialize;

use super::comparison::{Row, table};
use super::digits::Digits;
use super::fitting::{Fitter, listed};
use super::paper;
use super::study::Study;

const CS: [f64; 3] = [0.1, 1.0, 10.0];

#[derive(Serialize)]
#[serde(transparent)]
pub struct Converged(pub Vec<Row>);

pub fn run(study: &Study, digits: &Digits) -> Result<Converged> {
    let alphas = paper::TABLE.map(|row| row.alpha);
    let mut accuracies = alphas.map(|_| Vec::new());
    let mut chosen = alphas.map(|_| Vec::new());
    for seed in study.seeds() {
        let split = digits.split(seed)?;
        let tuned = Fitter::new(study, &split.training)?.tune(&alphas, &CS, &split.validation)?;
        for (place, tuned) in tuned.iter().enumerate() {
            accuracies[place].push(tuned.accuracy(&split.test)?);
            chosen[place].push(tuned.c);
        }
    }
    let row = |(place, c): (usize, _)| Row {
        c,
        ..Row::new(alphas[place], &accuracies[place], &accuracies[0])
    };
    Ok(Converged(chosen.into_iter().enumerate().map(row).collect()))
}

impl Converged {
    pub fn write(&self, page: &mut Document) {
        page.paragraph(format!(
            "Table (d) trains to convergence on pixels / 255, with an intercept and an L2 penalty. \
             C is chosen from {} on validation, ties going to the larger. These are means of {} \
             splits, which draw on the same test images.",
            listed(&CS),
            self.0[0].c.len()
        ))
        .table(table(&self.0).caption("(d) Converged"));
    }
}
