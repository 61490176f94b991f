//! Lift, and the cost against the threshold.

use linmodel::metrics::{Costs, OperatingPoint};
use report::{Axis, Document, Plot, Series, Table, percent, significant};

use crate::summaries::brief;
use crate::summaries::decision::{lift, prices};
use crate::summaries::measures::share;

const TOP_SHARES: [f64; 6] = [0.01, 0.05, 0.1, 0.2, 0.3, 0.5];
const MOST_POINTS: usize = 500;

pub fn describe(
    page: &mut Document,
    positive: &str,
    points: &[OperatingPoint],
    costs: Option<Costs>,
    threshold: Option<f64>,
) {
    if points.is_empty() {
        return;
    }
    page.heading("Selection");
    let reaching = |top: &f64| points.iter().find(|point| point.selected >= *top);
    let mut tops: Vec<_> = TOP_SHARES.iter().filter_map(reaching).collect();
    tops.dedup();
    let rows = tops.into_iter().map(|point| {
        let (selected, recall) = (percent(point.selected, 1), percent(point.recall, 1));
        [
            selected,
            significant(point.threshold, 3),
            share(point.precision),
            recall,
            lift(point.lift),
        ]
    });
    let table = Table::new(["Selected", "Threshold", "Precision", "Recall", "Lift"]).rows(rows);
    page.table(table.caption(format!("The rows likeliest to be {}", brief(positive))));

    let drawn = || points.iter().step_by(points.len().div_ceil(MOST_POINTS)).chain(points.last());
    let lifts = drawn().filter_map(|point| Some((point.selected, point.lift?)));
    let chance = Series::line("chance", [(0.0, 1.0), (1.0, 1.0)]).neutral().dashed();
    page.figure(
        Plot::new("Lift", Axis::new("rows selected").percent().range(0.0, 1.0), "lift")
            .all_series([Series::line("model", lifts), chance])
            .caption("The precision of the likeliest rows, over that of rows taken at random."),
    );
    if let Some(costs) = costs {
        let curve: Vec<_> = drawn().rev().map(|point| (point.threshold, costs.at(point))).collect();
        let highest = curve.iter().map(|&(_, cost)| cost).fold(0.0, f64::max);
        let at = threshold.unwrap_or(0.5);
        let in_use =
            Series::line("threshold in use", [(at, 0.0), (at, highest)]).neutral().dashed();
        page.figure(
            Plot::new(
                "Cost against the threshold",
                Axis::new("threshold").range(0.0, 1.0),
                "mean cost of a row",
            )
            .all_series([Series::line("model", curve), in_use])
            .caption(format!("At {}.", prices(costs))),
        );
    }
}
