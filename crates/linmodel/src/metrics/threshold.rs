//! Where to draw the line between two classes.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use super::curves::threshold_curve;
use crate::data::Labels;
use crate::error::{Result, expect_count, expect_setting};

/// What a threshold on the probability of the positive class is to achieve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// The least total cost.
    Costs(Costs),
    /// The most recall at this precision or more.
    Precision(f64),
    /// The fewest rows selected at this recall or more.
    Recall(f64),
}

/// The price of each kind of error, in any one unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Costs {
    /// Of selecting a negative row.
    pub false_positive: f64,
    /// Of missing a positive row.
    pub false_negative: f64,
}

/// What comes of selecting every row whose probability is at least `threshold`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// Halfway between the last row selected and the next.
    pub threshold: f64,
    /// The share of all rows that are selected.
    pub selected: f64,
    /// The share of the selected rows that are positive, if there are any.
    pub precision: Option<f64>,
    /// The share of the positive rows that are selected.
    pub recall: f64,
    /// The precision over that of a random selection.
    pub lift: Option<f64>,
    /// The share of all rows that are negative and selected.
    pub false_positives: f64,
    /// The share of all rows that are positive and missed.
    pub false_negatives: f64,
}

impl Costs {
    /// The mean cost of a row.
    pub fn at(&self, point: &OperatingPoint) -> f64 {
        self.false_positive * point.false_positives + self.false_negative * point.false_negatives
    }
}

/// Every distinct selection, from no row to all. Empty unless both classes have rows.
pub fn operating_points(
    labels: &Labels,
    probabilities: ArrayView1<f64>,
) -> Result<Vec<OperatingPoint>> {
    expect_count("classes", 2, labels.classes())?;
    let Some(curve) = threshold_curve(labels, 1, probabilities)? else { return Ok(Vec::new()) };
    let totals = labels.class_weights();
    let rate = totals[1] / (totals[0] + totals[1]);
    let point = |threshold, recall: f64, false_positive_rate: f64, precision: Option<f64>| {
        let false_positives = (1.0 - rate) * false_positive_rate;
        OperatingPoint {
            threshold,
            selected: rate * recall + false_positives,
            precision,
            recall,
            lift: precision.map(|precision| precision / rate),
            false_positives,
            false_negatives: rate * (1.0 - recall),
        }
    };
    let between = |lower: f64, upper: f64| lower.midpoint(upper).max(lower.next_up());
    // No threshold up to 1 leaves out a row whose probability is 1.
    let highest = curve[0].threshold;
    let nobody = (highest < 1.0).then(|| point(between(highest, 1.0), 0.0, 0.0, None));
    let selections = curve.iter().enumerate().map(|(at, last)| {
        let threshold =
            curve.get(at + 1).map_or(0.0, |next| between(next.threshold, last.threshold));
        point(threshold, last.recall, last.false_positive_rate, Some(last.precision))
    });
    Ok(nobody.into_iter().chain(selections).collect())
}

impl Goal {
    /// Refuses a cost that is not positive, or a share outside (0, 1].
    pub fn check(&self) -> Result<()> {
        let cost = |name, value: f64| {
            expect_setting(value > 0.0 && value.is_finite(), name, value, "a finite number above 0")
        };
        let share = |name, value: f64| {
            expect_setting(value > 0.0 && value <= 1.0, name, value, "above 0 and at most 1")
        };
        match *self {
            Self::Costs(costs) => cost("the cost of a false positive", costs.false_positive)
                .and(cost("the cost of a false negative", costs.false_negative)),
            Self::Precision(value) => share("the wanted precision", value),
            Self::Recall(value) => share("the wanted recall", value),
        }
    }

    /// The best of the [`operating_points`], unless none reaches the goal.
    ///
    /// ```
    /// use linmodel::Labels;
    /// use linmodel::metrics::{Goal, operating_points};
    ///
    /// let labels = Labels::new(&[0, 1, 0, 1], 2, None)?;
    /// let points = operating_points(&labels, ndarray::aview1(&[0.1, 0.4, 0.5, 1.0]))?;
    /// assert_eq!(Goal::Recall(1.0).best(&points).unwrap().threshold, 0.25);
    /// assert_eq!(Goal::Precision(0.9).best(&points).unwrap().threshold, 0.75);
    /// # Ok::<(), linmodel::Error>(())
    /// ```
    pub fn best(&self, points: &[OperatingPoint]) -> Option<OperatingPoint> {
        let points = points.iter().copied();
        // Each takes the first of equals, which selects the fewest rows.
        match *self {
            Self::Costs(costs) => points.min_by(|a, b| costs.at(a).total_cmp(&costs.at(b))),
            Self::Precision(wanted) => points
                .filter(|point| point.precision >= Some(wanted))
                .min_by(|a, b| b.recall.total_cmp(&a.recall)),
            Self::Recall(wanted) => points.into_iter().find(|point| point.recall >= wanted),
        }
    }
}
