//! The paper's Figure 1, and the classical losses beside it.

use alpha_loss::{Deviance, Exponential, Hinge, Logistic, MarginLoss, Squared, SquaredHinge};
use anyhow::Result;
use ndarray::linspace;
use report::{Axis, Document, Plot, Series};

use crate::alphas::{self, INFINITY};

const ALPHAS: [f64; 5] = [0.5, 1.0, 1.5, 2.0, INFINITY];

pub fn write(page: &mut Document) -> Result<()> {
    page.heading("The losses")
        .paragraph(
            "α-loss charges (1 − p^q) / q, with q = 1 − 1/α, for giving the true label probability \
             p. Its margin form puts p = sigmoid(z), where the margin z is the label (±1) times \
             the score. It is AdaBoost's exponential loss at α = 0.5 and log-loss at α = 1. Above \
             1 it levels off at 1/q, so a row on the wrong side can cost only so much.",
        )
        .figure(margin_form())
        .figure(on_unit_interval(
            "Figure 1(b): minimum conditional risk",
            "risk of the best score",
            "Concave for every α. At α = ∞ it is the Bayes error, min(η, 1 − η).",
            ("η = P(y = +1 | x)", |loss, eta| loss.minimum_risk(eta)),
        )?)
        .figure(classical())
        .figure(on_unit_interval(
            "The calibration function ψ",
            "least excess α-risk",
            "Positive away from 0 for every α, so minimising α-risk over all functions also \
             minimises the error rate (Theorem 1).",
            ("excess error rate", |loss, excess| loss.psi(excess)),
        )?);
    Ok(())
}

fn of_margin(title: &str, reach: f64) -> Plot {
    let x = Axis::new("margin z").range(-reach, reach);
    let zero_one = Series::step("0-1", [(-reach, 1.0), (0.0, 0.0), (reach, 0.0)]);
    Plot::new(title, x, Axis::new("loss").range(-0.05, 3.5)).series(zero_one.neutral().dashed())
}

fn graph(loss: &dyn MarginLoss, reach: f64) -> impl Iterator<Item = (f64, f64)> {
    linspace(-reach, reach, 121).map(|z| (z, loss.value(z)))
}

fn margin_form() -> Plot {
    of_margin("Figure 1(a): α-loss against the margin", 6.0)
        .all_series(ALPHAS.map(|alpha| alphas::line(alpha, graph(&alphas::loss(alpha), 6.0))))
        .caption("A larger α charges less for a confident mistake, and has a gentler slope.")
}

fn classical() -> Plot {
    let losses: [(&str, &dyn MarginLoss); 6] = [
        ("logistic", &Logistic),
        ("hinge", &Hinge),
        ("exponential", &Exponential),
        ("deviance", &Deviance),
        ("squared", &Squared),
        ("squared hinge", &SquaredHinge),
    ];
    let line = |(name, loss)| match Series::line(name, graph(loss, 3.0)) {
        // It covers the squared loss up to a margin of 1.
        series if name == "squared hinge" => series.dashed(),
        series => series,
    };
    of_margin("The classical losses", 3.0)
        .all_series(losses.map(line))
        .caption("All but 0-1 are convex, and so unbounded on the wrong side.")
}

type Quantity = fn(&alpha_loss::AlphaLoss, f64) -> alpha_loss::Result<f64>;

fn on_unit_interval(
    title: &str,
    y: &str,
    caption: &str,
    (x, quantity): (&str, Quantity),
) -> Result<Plot> {
    let mut plot = Plot::new(title, Axis::new(x).range(0.0, 1.0), y).caption(caption);
    for alpha in ALPHAS {
        let point = |at| Ok((at, quantity(&alphas::loss(alpha), at)?));
        let points: Result<Vec<_>> = linspace(0.0, 1.0, 129).map(point).collect();
        plot = plot.series(alphas::line(alpha, points?));
    }
    Ok(plot)
}
