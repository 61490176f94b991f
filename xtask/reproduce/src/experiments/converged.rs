//! Table I (d): every α trained to convergence.

use anyhow::Result;
use report::Document;
use serde::Serialize;

use crate::comparison::{Row, table};
use crate::digits::Digits;
use crate::fitting::{Fitter, listed, test_accuracies};
use crate::paper;
use crate::study::Study;

const CS: [f64; 3] = [0.1, 1.0, 10.0];

#[derive(Serialize)]
#[serde(transparent)]
pub struct Converged(pub Vec<Row>);

pub fn run(study: &Study, digits: &Digits) -> Result<Converged> {
    let alphas = paper::TABLE.map(|row| row.alpha);
    let runs = study.on_each_split(|seed| {
        let split = digits.split(seed)?;
        let tuned = Fitter::new(study, &split.training)?.tune(&alphas, &CS, &split.validation)?;
        Ok((test_accuracies(&tuned, &split.test)?, tuned))
    })?;
    let accuracies = |place: usize| runs.iter().map(|run| run.0[place]).collect::<Vec<_>>();
    let row = |place: usize| Row {
        c: runs.iter().map(|run| run.1[place].c).collect(),
        ..Row::new(alphas[place], &accuracies(place), &accuracies(0))
    };
    Ok(Converged((0..alphas.len()).map(row).collect()))
}

impl Converged {
    pub fn write(&self, page: &mut Document, test_rows: usize) {
        page.paragraph(format!(
            "Table (d) trains to convergence on pixels / 255, with an intercept and an L2 penalty. \
             C is chosen from {} on validation, ties going to the larger. These are means of {} \
             splits, which draw on the same test images. One image is worth {:.2} points.",
            listed(&CS),
            self.0[0].c.len(),
            100.0 / test_rows as f64,
        ))
        .table(table(&self.0).caption("(d) Converged"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digits::shipped;

    #[test]
    fn every_alpha_converges_above_99_percent() {
        let study = Study::new(0, true);
        let json = serde_json::to_value(run(&study, &shipped()).unwrap()).unwrap();
        for (place, alpha) in [1.0, 1.1, 1.2, 1.5, 2.0].into_iter().enumerate() {
            assert_eq!(json[place]["alpha"], alpha);
            assert!((0.99..1.0).contains(&json[place]["test_accuracy"].as_f64().unwrap()));
        }
        assert_eq!(study.unconverged_fits.into_inner(), 0);
    }
}
