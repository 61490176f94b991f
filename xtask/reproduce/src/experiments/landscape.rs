//! The risk of every two-weight model, on data with a cluster of wrong labels.

use alpha_loss::ZeroOne;
use ndarray_rand::rand::Rng;
use ndarray_rand::rand_distr::StandardNormal;
use report::{Document, Plot, Series, Surface, percent};
use serde::Serialize;

use crate::alphas::{self, INFINITY};
use crate::estimate::best;
use crate::plane::{Cloud, Point, lattice};
use crate::study::Study;

const ALPHAS: [f64; 4] = [0.5, 1.0, 2.0, INFINITY];
const RIGHT_ROWS: usize = 270;
const WRONG_ROWS: usize = 30;
const REACH: f64 = 4.0;

#[derive(Serialize)]
#[serde(transparent)]
pub struct Landscapes(Vec<Landscape>);

#[derive(Serialize)]
struct Landscape {
    #[serde(serialize_with = "alphas::to_json")]
    alpha: f64,
    lowest_point: Point,
    error_on_right_labels: f64,
    #[serde(skip)]
    surface: Surface,
}

pub fn run(study: &Study) -> Landscapes {
    let mut random = study.random(0);
    let mut cluster = |rows, centre: Point| -> Vec<Point> {
        let mut near = |mean: f64| mean + 0.5 * random.sample::<f64, _>(StandardNormal);
        (0..rows).map(|_| centre.map(&mut near)).collect()
    };
    let right = Cloud(cluster(RIGHT_ROWS, [1.0, 0.0]));
    let all = Cloud([right.0.clone(), cluster(WRONG_ROWS, [-3.0, -2.0])].concat());
    let candidates: Vec<Point> = lattice(REACH, 81).collect();

    let landscape = |alpha| {
        let risk = |theta| all.risk(&alphas::loss(alpha), theta);
        let lowest_point = candidates[best(candidates.iter().map(|&theta| -risk(theta)))];
        let square = (-REACH, REACH);
        Landscape {
            alpha,
            lowest_point,
            error_on_right_labels: right.risk(&ZeroOne, lowest_point),
            surface: Surface::new("risk", square, square, |a, b| risk([a, b])),
        }
    };
    Landscapes(ALPHAS.map(landscape).into())
}

impl Landscapes {
    pub fn write(&self, page: &mut Document) {
        page.subheading("The risk landscape").paragraph(format!(
            "The training risk of each model θ₁x₁ + θ₂x₂. In {RIGHT_ROWS} rows y x is normal about \
             (1, 0), so their best rule lies along the positive θ₁ axis. Another {WRONG_ROWS} have \
             wrong labels, about (−3, −2); both clusters have a standard deviation of 0.5. Up to \
             α = 1 the risk is a convex bowl. Above 1 it is bounded, so it has plateaus, and the \
             wrong labels pull on it less.",
        ));
        for landscape in &self.0 {
            let [a, b] = landscape.lowest_point;
            let title = format!("Risk landscape at {}", alphas::name(landscape.alpha));
            page.figure(
                Plot::new(title, "θ₁", "θ₂")
                    .surface(landscape.surface.clone())
                    .series(Series::scatter("lowest point", [(a, b)]).colour(1))
                    .caption(format!(
                        "The lowest point in this square misclassifies {} of the rightly labelled rows.",
                        percent(landscape.error_on_right_labels, 1)
                    )),
            );
        }
    }
}
