//! Theorem 2: how fast the training risk of the fitted model nears its true risk.

use alpha_loss::Bound;
use anyhow::Result;
use ndarray::Array1;
use ndarray_rand::rand::Rng;
use rayon::prelude::*;
use report::{Axis, Document, Plot, Table, significant, thousands};
use serde::Serialize;

use crate::alphas::{self, INFINITY};
use crate::estimate::{Estimate, curve};
use crate::plane::Cloud;
use crate::study::Study;

const ALPHAS: [f64; 3] = [1.0, 2.0, INFINITY];
const SIZES: [usize; 7] = [100, 200, 400, 800, 1600, 3200, 6400];
const DELTA: f64 = 0.05;

#[derive(Serialize)]
pub struct Generalisation {
    draws: usize,
    rates: Vec<Rate>,
}

#[derive(Serialize)]
struct Rate {
    #[serde(serialize_with = "alphas::to_json")]
    alpha: f64,
    /// Of the logarithm of the mean gap against that of the sample size.
    slope: f64,
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
struct Gap {
    rows: usize,
    gap: Estimate,
    bound: f64,
    draws_above_bound: usize,
}

pub fn run(study: &Study) -> Result<Generalisation> {
    let draws = study.repeats(200);
    let rates = ALPHAS.map(|alpha| {
        let gaps = SIZES.iter().map(|&rows| gap(study, alpha, rows, draws));
        let gaps = gaps.collect::<Result<Vec<_>>>()?;
        let slope = log_log_slope(gaps.iter().map(|at| (at.rows as f64, at.gap.mean)));
        Ok(Rate { alpha, slope, gaps })
    });
    let rates = rates.into_iter().collect::<Result<_>>()?;
    Ok(Generalisation { draws, rates })
}

fn gap(study: &Study, alpha: f64, rows: usize, draws: usize) -> Result<Gap> {
    let (loss, population) = (alphas::loss(alpha), Cloud::arc());
    let one_draw = |draw| {
        let mut random = study.random(rows * draws + draw);
        let sample = Cloud::on_circle((0..rows).map(|_| random.random_range(-0.5..0.5)));
        let theta = sample.minimiser_on_disc(&loss);
        (population.risk(&loss, theta) - sample.risk(&loss, theta)).abs()
    };
    let gaps: Vec<f64> = (0..draws).into_par_iter().map(one_draw).collect();
    let limits = Bound { rows, row_norm: 1.0, weight_norm: 1.0, delta: DELTA };
    let bound = limits.absolute_gap(&loss)?;
    Ok(Gap {
        rows,
        bound,
        draws_above_bound: gaps.iter().filter(|&&gap| gap > bound).count(),
        gap: Estimate::of(gaps),
    })
}

fn log_log_slope(points: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (x, y): (Vec<f64>, Vec<f64>) = points.map(|(x, y)| (x.ln(), y.ln())).unzip();
    let (x, y) = (Array1::from(x), Array1::from(y));
    let centred = &x - x.sum() / x.len() as f64;
    centred.dot(&y) / centred.dot(&centred)
}

impl Generalisation {
    pub fn write(&self, page: &mut Document) {
        let y = Axis::new("|true risk − training risk|").log();
        let mut plot = Plot::new("The generalisation gap", Axis::new("training rows n").log(), y)
            .caption(
                "Marked lines are the mean gap, with its 95% interval. Dashed lines are the bound.",
            );
        let largest = thousands(SIZES[SIZES.len() - 1]);
        let mut table = Table::new([
            "α",
            "Log-log slope",
            &format!("Mean gap, n = {largest}"),
            &format!("Bound, n = {largest}"),
            "Draws above the bound",
        ]);
        for Rate { alpha, slope, gaps } in &self.rates {
            let observed =
                curve(alphas::name(*alpha), gaps.iter().map(|at| (at.rows as f64, at.gap)));
            let bound = report::Series::line("", gaps.iter().map(|at| (at.rows as f64, at.bound)));
            let both = [observed.markers(), bound.dashed()];
            plot = plot.all_series(both.map(|series| series.colour(alphas::colour(*alpha))));
            let last = &gaps[gaps.len() - 1];
            let above: usize = gaps.iter().map(|at| at.draws_above_bound).sum();
            table = table.row([
                alphas::number(*alpha),
                format!("{slope:.2}"),
                significant(last.gap.mean, 2),
                significant(last.bound, 2),
                format!("{above} of {}", thousands(self.draws * gaps.len())),
            ]);
        }
        page.subheading("Theorem 2's rate")
            .paragraph(format!(
                "The theorem bounds the gap between the true and training risks of the fitted \
                 model by a constant times √(ln n / n). It does not give the constant, so only the \
                 rate can be tested: a log-log slope near −0.5. Here x = y (cos u, sin u) with u \
                 uniform on [−½, ½], which meets its assumptions, and the model is fitted on the \
                 unit disc, {} times for each n. Beside it is a Rademacher bound that can be \
                 computed, and holds with probability {}.",
                self.draws,
                1.0 - DELTA,
            ))
            .figure(plot)
            .table(table);
    }
}
