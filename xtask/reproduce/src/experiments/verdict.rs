//! What tables (a) to (d) say about the paper's claim, whichever way they fall.

use report::{Document, Table, percent};
use serde::Serialize;

use super::budget::{Budget, TARGET};
use super::converged::Converged;
use crate::comparison::{PROTOCOLS, Row};
use crate::estimate::Estimate;

/// The least gain that counts as "about 2 points".
const CLAIMED_GAIN: f64 = 0.01;

#[derive(Serialize)]
pub struct Verdict {
    pub summary: &'static str,
    comparisons: [Comparison; 4],
    #[serde(skip)]
    log_loss_at_rate_2: Estimate,
}

/// α = 2 against log-loss under one protocol.
#[derive(Serialize)]
struct Comparison {
    protocol: &'static str,
    log_loss: Estimate,
    alpha_2: Estimate,
    gain: Estimate,
    finding: Finding,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Finding {
    Supports,
    Smaller,
    Level,
    Behind,
}

impl Finding {
    fn of(gain: Estimate) -> Self {
        if gain.high() < 0.0 {
            Self::Behind
        } else if gain.low() <= 0.0 {
            Self::Level
        } else if gain.mean < CLAIMED_GAIN {
            Self::Smaller
        } else {
            Self::Supports
        }
    }

    fn describe(self, gain: Estimate) -> String {
        let points = 100.0 * gain.mean.abs();
        match self {
            Self::Supports => format!("ahead by {points:.2} points"),
            Self::Smaller => format!("ahead by only {points:.2} points"),
            Self::Level => format!("level with it ({} points)", gain.in_points()),
            Self::Behind => format!("behind by {points:.2} points"),
        }
    }
}

fn summary(findings: [Finding; 4]) -> &'static str {
    match findings.map(|finding| finding == Finding::Supports) {
        [true, true, true, true] => "The paper's gain for α = 2 appears under every protocol",
        [false, false, false, false] => {
            "The paper's gain for α = 2 appears under none of the protocols"
        }
        [true, false, false, false] => {
            "The paper's gain appears only when α = 2 has the larger learning rate"
        }
        [_, _, false, false] => "The paper's gain for α = 2 appears only in under-trained models",
        _ => "The paper's gain for α = 2 appears under some protocols and not others",
    }
}

impl Verdict {
    pub fn new(budget: &Budget, converged: &Converged) -> Self {
        let tables = [&budget.papers_rates, &budget.equal_rates, &budget.tuned_rates, &converged.0];
        let comparisons: [Comparison; 4] = std::array::from_fn(|place| {
            let rows: &[Row] = tables[place];
            let (log_loss, alpha_2) = (&rows[0], &rows[rows.len() - 1]);
            Comparison {
                protocol: PROTOCOLS[place],
                log_loss: log_loss.accuracy(),
                alpha_2: alpha_2.accuracy(),
                gain: alpha_2.gain,
                finding: Finding::of(alpha_2.gain),
            }
        });
        Self {
            summary: summary(comparisons.each_ref().map(|comparison| comparison.finding)),
            comparisons,
            log_loss_at_rate_2: budget.log_loss_at_rate_2,
        }
    }

    pub fn write(&self, page: &mut Document) {
        let [a, b, c, d] = self.comparisons.each_ref().map(|at| at.finding.describe(at.gain));
        let cells = |at: &Comparison| {
            [
                at.protocol.to_owned(),
                percent(at.log_loss.mean, 2),
                percent(at.alpha_2.mean, 2),
                at.gain.in_points(),
            ]
        };
        let table = Table::new(["Protocol", "α = 1", "α = 2", "Gain, points"])
            .rows(self.comparisons.iter().map(cells));
        page.note(
            self.summary,
            format!(
                "The paper says that α = 2 beats log-loss (α = 1) by about 2 points. With the \
                 paper's rates, 2 against 1, α = 2 is {a}; log-loss at rate 2 reaches {}, against \
                 {} for α = 2. At equal rates α = 2 is {b}. With tuned rates it is {c}, and at \
                 convergence {d}.",
                self.log_loss_at_rate_2.rounded(),
                self.comparisons[0].alpha_2.rounded(),
            ),
        )
        .table(table.caption("Test accuracy under four protocols"))
        .paragraph(format!(
            "The number of steps in (a) to (c) was fitted to the paper's {} at α = 1, so agreement \
             with that figure is no evidence. A protocol counts for the claim if the gain is at \
             least {} point and its 95% interval is above zero.",
            percent(TARGET, 1),
            100.0 * CLAIMED_GAIN,
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::Finding::*;
    use super::*;

    #[test]
    fn a_gain_counts_only_if_it_is_large_and_certain() {
        let finding = |mean, margin| Finding::of(Estimate { mean, margin });
        assert_eq!(finding(0.02, 0.005), Supports);
        assert_eq!(finding(0.02, 0.03), Level);
        assert_eq!(finding(0.0, 0.0), Level);
        assert_eq!(finding(0.002, 0.001), Smaller);
        assert_eq!(finding(-0.02, 0.005), Behind);
    }

    #[test]
    fn the_summary_follows_the_findings() {
        assert!(summary([Supports; 4]).contains("every"));
        assert!(summary([Level, Behind, Smaller, Level]).contains("none"));
        assert!(summary([Supports, Behind, Level, Level]).contains("learning rate"));
        assert!(summary([Supports, Supports, Level, Level]).contains("under-trained"));
        assert!(summary([Behind, Behind, Level, Supports]).contains("some"));
    }
}
