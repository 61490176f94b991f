//! The tables and curves behind a model's measures.

use alphaloss::{ClassifierMeasures, Evaluation, Model};
use anyhow::Result;
use datasets::Target;
use linmodel::Labels;
use linmodel::metrics::{Costs, CurvePoint, operating_points, threshold_curve};
use ndarray::{ArrayView1, ArrayView2};
use report::{Axis, Document, Plot, Series, Table};

use super::decision;
use crate::summaries::measures::{self, share};
use crate::summaries::{amount, brief};

/// A confusion matrix of more classes is past reading.
const MOST_IN_A_MATRIX: usize = 40;
/// One for each of the palette's colours.
const MOST_CURVES: usize = 7;
const MOST_POINTS: usize = 500;

/// Scores beside the labels that they are measured against.
pub struct Outcomes<'a> {
    pub target: &'a Target,
    pub weights: Option<&'a [f64]>,
    pub scores: ArrayView2<'a, f64>,
    pub costs: Option<Costs>,
    pub threshold: Option<f64>,
}

pub fn describe(
    page: &mut Document,
    model: &Model,
    evaluation: &Evaluation,
    outcomes: &Outcomes,
) -> Result<()> {
    if let Some(reason) = measures::undefined(evaluation) {
        page.paragraph(reason + ".");
    }
    match (evaluation, outcomes.target) {
        (Evaluation::Classifier(measures), Target::Classes(ids)) => {
            tables(page, model.classes(), measures)?;
            page.heading("Curves");
            let labels = Labels::new(ids, model.classes().len(), outcomes.weights)?;
            curves(page, model, measures, &labels, outcomes.scores)?;
            page.figure(reliability(model.classes(), measures));
            if let [_, positive] = model.classes() {
                let probabilities = model.link()?.probabilities(outcomes.scores)?;
                let points = operating_points(&labels, probabilities.column(1))?;
                decision::describe(page, positive, &points, outcomes.costs, outcomes.threshold);
            }
        }
        (Evaluation::Ranker(measures), Target::Numbers(grades)) => {
            let rows = scatter(outcomes.scores.column(0), grades);
            let plot = Plot::new("Scores and grades", "score", "grade").series(rows);
            page.list(measures::rules(measures))
                .figure(plot.caption("Only the order of scores within a query counts."));
        }
        (Evaluation::Regression(_), Target::Numbers(targets)) => {
            let (low, high) = targets.iter().fold((f64::MAX, f64::MIN), |(low, high), &target| {
                (low.min(target), high.max(target))
            });
            let exact = Series::line("exact", [(low, low), (high, high)]).neutral().dashed();
            let rows = scatter(outcomes.scores.column(0), targets);
            page.figure(
                Plot::new("Predicted and actual", "predicted", "actual").all_series([rows, exact]),
            );
        }
        _ => {}
    }
    Ok(())
}

fn tables(page: &mut Document, classes: &[String], measures: &ClassifierMeasures) -> Result<()> {
    if classes.len() <= MOST_IN_A_MATRIX {
        let names: Vec<String> = classes.iter().map(|class| brief(class)).collect();
        let matrix = Table::confusion(&names, &measures.confusion.concat(), amount)?;
        page.table(matrix.caption("Confusion matrix"));
    }
    let rows = measures.per_class.iter().map(|class| {
        [
            brief(&class.class),
            amount(class.rows),
            share(class.precision),
            share(class.recall),
            share(class.f1),
        ]
    });
    page.table(
        Table::new(["Class", "Rows", "Precision", "Recall", "F1"]).rows(rows).caption("Each class"),
    );
    Ok(())
}

/// The positive class of two; otherwise the largest classes, each against the rest.
fn curves(
    page: &mut Document,
    model: &Model,
    measures: &ClassifierMeasures,
    labels: &Labels,
    scores: ArrayView2<f64>,
) -> Result<()> {
    let classes = &measures.per_class;
    let mut drawn: Vec<usize> =
        if classes.len() == 2 { vec![1] } else { (0..classes.len()).collect() };
    drawn.sort_by(|&a, &b| classes[b].rows.total_cmp(&classes[a].rows));
    drawn.truncate(MOST_CURVES);
    drawn.sort_unstable();
    let caption = match classes.len() {
        2 => format!("For class {}, as the threshold moves.", brief(&classes[1].class)),
        ..=MOST_CURVES => "Each class against the rest.".into(),
        _ => format!("The {MOST_CURVES} largest classes, each against the rest."),
    };

    let log_probabilities = (classes.len() > 2)
        .then(|| model.link()?.log_probabilities(scores).map_err(alphaloss::Error::from))
        .transpose()?;
    let (mut roc, mut precision) = (Vec::new(), Vec::new());
    for class in drawn {
        let ordering =
            log_probabilities.as_ref().map_or(scores.column(0), |table| table.column(class));
        let Some(curve) = threshold_curve(labels, class, ordering)? else {
            continue;
        };
        let step = curve.len().div_ceil(MOST_POINTS);
        let points: Vec<&CurvePoint> = curve.iter().step_by(step).chain(curve.last()).collect();
        let name = format!("class {}", brief(&classes[class].class));
        let rates = points.iter().map(|point| (point.false_positive_rate, point.recall));
        roc.push(Series::line(&name, [(0.0, 0.0)].into_iter().chain(rates)));
        precision
            .push(Series::line(&name, points.iter().map(|point| (point.recall, point.precision))));
    }
    if !roc.is_empty() {
        roc.push(diagonal("chance"));
        page.figure(
            Plot::new("ROC", unit("false positive rate"), unit("recall"))
                .all_series(roc)
                .caption(&caption),
        );
        page.figure(
            Plot::new("Precision and recall", unit("recall"), unit("precision"))
                .all_series(precision)
                .caption(&caption),
        );
    }
    Ok(())
}

fn reliability(classes: &[String], measures: &ClassifierMeasures) -> Plot {
    let followed = if let [_, positive] = classes {
        format!("class {}", brief(positive))
    } else {
        "the likeliest class".into()
    };
    let bins =
        Series::line("model", measures.reliability.iter().map(|bin| (bin.predicted, bin.observed)))
            .markers();
    Plot::new("Reliability", unit("predicted probability"), unit("observed frequency"))
        .all_series([bins, diagonal("perfect")])
        .caption(format!(
            "The probability of {followed}, in ten bins. On average it is off by {:.1} percentage points.",
            100.0 * measures.calibration_error
        ))
}

fn scatter(scores: ArrayView1<f64>, labels: &[f64]) -> Series {
    let step = labels.len().div_ceil(MOST_POINTS).max(1);
    let name = if step == 1 { "rows".into() } else { format!("one row in {step}") };
    Series::scatter(name, scores.iter().copied().zip(labels.iter().copied()).step_by(step))
}

fn unit(label: &str) -> Axis {
    Axis::new(label).percent().range(0.0, 1.0)
}

fn diagonal(name: &str) -> Series {
    Series::line(name, [(0.0, 0.0), (1.0, 1.0)]).neutral().dashed()
}
