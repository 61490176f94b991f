//! Table I at a fixed number of steps: (a) the paper's rates, (b) one rate, (c) tuned rates.

use anyhow::Result;
use report::{Document, Table, percent};
use serde::Serialize;

use crate::comparison::{Row, table};
use crate::descent::{Choice, Descent, LOG_LOSS};
use crate::estimate::{Estimate, best};
use crate::study::Study;
use crate::{alphas, paper};

const RATES: [f64; 7] = [1.0, 2.0, 5.0, 10.0, 30.0, 100.0, 300.0];
/// The paper's accuracy at α = 1, to which the number of steps is fitted.
pub const TARGET: f64 = 0.854;
/// The search for the budget starts again with the next of these until it passes the target.
const HORIZONS: [usize; 3] = [24, 100, 400];

#[derive(Serialize)]
pub struct Budget {
    pub steps: usize,
    pub starts: usize,
    #[serde(rename = "budget")]
    pub papers_rates: Vec<Row>,
    pub equal_rates: Vec<Row>,
    pub tuned_rates: Vec<Row>,
    /// α = 1 at the rate that the paper gives α = 2.
    pub log_loss_at_rate_2: Estimate,
    /// Mean validation accuracy for each α and each of `RATES`.
    validation_by_rate: Vec<Vec<f64>>,
}

/// The accuracy of one choice: the mean on validation, and that of each start on test.
struct Outcome {
    choice: Choice,
    validation: f64,
    test: Vec<f64>,
}

pub fn run(study: &Study, descent: &Descent) -> Result<Budget> {
    let starts = study.repeats(100);
    let steps = steps_to_target(descent, starts)?;
    let outcome = |choice| -> Result<Outcome> {
        let models = descent.train(&[choice], starts, steps, |_, _| Ok(()))?;
        Ok(Outcome {
            choice,
            validation: Estimate::of(descent.validation.accuracies(&models)?).mean,
            test: descent.test.accuracies(&models)?,
        })
    };

    let (mut as_printed, mut grid) = (Vec::new(), Vec::new());
    for &paper::Row { alpha, rate, .. } in &paper::TABLE {
        as_printed.push(outcome(Choice { alpha, rate })?);
        let by_rate = RATES.iter().map(|&rate| outcome(Choice { alpha, rate }));
        grid.push(by_rate.collect::<Result<Vec<_>>>()?);
    }
    let validation =
        |by_rate: &Vec<Outcome>| by_rate.iter().map(|at| at.validation).collect::<Vec<_>>();
    Ok(Budget {
        steps,
        starts,
        papers_rates: rows(as_printed.iter().collect()),
        equal_rates: rows(grid.iter().map(|by_rate| &by_rate[0]).collect()),
        tuned_rates: rows(grid.iter().map(|by_rate| &by_rate[best(validation(by_rate))]).collect()),
        log_loss_at_rate_2: Estimate::of(grid[0][1].test.clone()),
        validation_by_rate: grid.iter().map(validation).collect(),
    })
}

/// The step at which log-loss comes nearest to the target on validation.
fn steps_to_target(descent: &Descent, starts: usize) -> Result<usize> {
    let mut path: Vec<(usize, f64)> = Vec::new();
    for horizon in HORIZONS {
        path.clear();
        descent.train(&[LOG_LOSS], starts, horizon, |step, models| {
            path.push((step, Estimate::of(descent.validation.accuracies(models)?).mean));
            Ok(())
        })?;
        if path.iter().any(|&(_, accuracy)| accuracy >= TARGET) {
            break;
        }
    }
    Ok(path[best(path.iter().map(|(_, accuracy)| -(accuracy - TARGET).abs()))].0)
}

fn rows(outcomes: Vec<&Outcome>) -> Vec<Row> {
    let row = |outcome: &&Outcome| Row {
        rate: Some(outcome.choice.rate),
        ..Row::new(outcome.choice.alpha, &outcome.test, &outcomes[0].test)
    };
    outcomes.iter().map(row).collect()
}

impl Budget {
    pub fn write(&self, page: &mut Document) -> Result<()> {
        let Self { steps, starts, .. } = self;
        let names = paper::TABLE.map(|row| alphas::number(row.alpha));
        let values = self.validation_by_rate.concat();
        let rates = RATES.map(|rate| rate.to_string());
        let grid =
            Table::heat_map("α ↓ rate →", &names, &rates, &values, |share| percent(share, 1))?;
        page.paragraph(format!(
            "The paper gives no scaling, starting distribution or number of steps, and accuracies \
             as low as its 85 to 87% come from models that have barely begun to train. So (a) to \
             (c) fix this protocol: full-batch descent on the mean loss, images scaled to unit \
             length, an N(0, 1) start that every α shares, no penalty and no intercept. Training \
             stops after {steps} steps, where α = 1 at rate 1 comes nearest to {} on validation.",
            percent(TARGET, 1)
        ))
        .paragraph(format!(
            "Each accuracy is the mean of {starts} starts, in percent, with its 95% interval. The \
             gain is over α = 1 from the same start, in points. The intervals cover the choice of \
             start, not the choice of test images."
        ))
        .table(table(&self.papers_rates).caption("(a) The paper's rate for each α"))
        .table(table(&self.equal_rates).caption("(b) Rate 1 for every α"))
        .table(table(&self.tuned_rates).caption("(c) The rate tuned on validation"))
        .table(grid.caption("The validation accuracies from which (c) chose"));
        let misses = self.papers_rates.iter().zip(&paper::TABLE);
        let miss = misses.map(|(row, printed)| (row.test_accuracy - printed.accuracy).abs());
        let mut remarks = format!(
            "Table (a) differs from the paper's by up to {:.1} points.",
            100.0 * miss.fold(0.0, f64::max)
        );
        let highest = RATES[RATES.len() - 1];
        if self.tuned_rates.iter().any(|row| row.rate == Some(highest)) {
            remarks += &format!(
                " In (c) the choice reaches {highest}, the top of the grid, so a higher rate might do better still."
            );
        }
        page.paragraph(remarks);
        Ok(())
    }
}
