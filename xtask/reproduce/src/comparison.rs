//! A table in the shape of the paper's Table I.

use report::{Table, significant};
use serde::Serialize;

use crate::estimate::Estimate;
use crate::{alphas, paper};

pub const PROTOCOLS: [&str; 4] =
    ["(a) paper's rates", "(b) equal rates", "(c) tuned rates", "(d) converged"];

/// One α of the paper's table. Accuracies are fractions.
#[derive(Serialize)]
pub struct Row {
    pub alpha: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The C chosen on each split.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub c: Vec<f64>,
    pub test_accuracy: f64,
    pub test_accuracy_margin: f64,
    /// Over α = 1, run by run.
    pub gain: Estimate,
}

impl Row {
    pub fn new(alpha: f64, accuracies: &[f64], of_log_loss: &[f64]) -> Self {
        let Estimate { mean, margin } = Estimate::of(accuracies.iter().copied());
        Self {
            alpha,
            rate: None,
            c: Vec::new(),
            test_accuracy: mean,
            test_accuracy_margin: margin,
            gain: Estimate::paired(accuracies, of_log_loss),
        }
    }

    pub fn accuracy(&self) -> Estimate {
        Estimate { mean: self.test_accuracy, margin: self.test_accuracy_margin }
    }

    /// The rate, or the median C.
    fn setting(&self) -> f64 {
        let mut c = self.c.clone();
        c.sort_by(f64::total_cmp);
        self.rate.unwrap_or_else(|| c[c.len() / 2])
    }
}

pub fn table(rows: &[Row]) -> Table {
    let setting = if rows[0].rate.is_some() { "Rate" } else { "Median C" };
    let cells = |(row, printed): (&Row, &paper::Row)| {
        [
            alphas::number(row.alpha),
            significant(row.setting(), 3),
            row.accuracy().in_percent(),
            if row.alpha == 1.0 { String::new() } else { row.gain.in_points() },
            format!("{:.2}", 100.0 * printed.accuracy),
        ]
    };
    Table::new(["α", setting, "Test accuracy", "Gain", "Paper"])
        .rows(rows.iter().zip(&paper::TABLE).map(cells))
}

/// The mean accuracies of tables (a) to (d) beside the paper's, in columns of plain text.
pub fn side_by_side(tables: [&[Row]; 4]) -> String {
    let mut text = format!("alpha  paper  {}\n", PROTOCOLS.join("  "));
    for (place, printed) in paper::TABLE.iter().enumerate() {
        text += &format!("{:<5}  {:.2}", printed.alpha, 100.0 * printed.accuracy);
        for (rows, name) in tables.iter().zip(PROTOCOLS) {
            text += &format!("  {:>1$.2}", 100.0 * rows[place].test_accuracy, name.len());
        }
        text.push('\n');
    }
    text
}
