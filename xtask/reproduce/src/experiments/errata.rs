//! The mistakes in the paper, each shown by a number computed here.

use alpha_loss::{Exponential, Hinge, MarginLoss, ZeroOne, sigmoid};
use anyhow::{Context, Result};
use report::Document;
use serde::Serialize;
use serde_json::{Value, json};

use crate::alphas::{INFINITY, loss};
use crate::paper;
use crate::plane::{Cloud, lattice, length};

#[derive(Serialize)]
#[serde(transparent)]
pub struct Errata(Vec<Erratum>);

#[derive(Serialize)]
struct Erratum {
    subject: &'static str,
    #[serde(skip)]
    text: String,
    evidence: Value,
}

pub fn run() -> Result<Errata> {
    Ok(Errata(vec![
        minimum_risk()?,
        concavity()?,
        critical_points(),
        hoeffding_range(),
        corollary(),
        link()?,
        table_precision()?,
        third_derivative()?,
        classical_tails(),
    ]))
}

impl Errata {
    pub fn write(&self, page: &mut Document) {
        page.heading("Errata").paragraph(
            "This project uses the corrected forms. Each number below comes from this run.",
        );
        for erratum in &self.0 {
            page.subheading(erratum.subject).paragraph(&erratum.text);
        }
    }
}

fn minimum_risk() -> Result<Erratum> {
    let (alpha, q) = (2.0, 0.5);
    let printed_q = |t: f64| (t.powf(alpha + q) / (t.powf(alpha) + (1.0 - t).powf(alpha))).powf(q);
    let printed = (1.0 - 2.0 * printed_q(0.5)) / q;
    let right = loss(alpha).minimum_risk(0.5)?;
    Ok(Erratum {
        subject: "Theorem 1's minimum risk",
        text: format!(
            "The printed formula gives a negative risk, {printed:.3}, at α = 2 and η = ½. The true \
             value is {right:.3}. The exponent α + q in Q should be α + 1/q."
        ),
        evidence: json!({ "printed": printed, "true": right }),
    })
}

fn concavity() -> Result<Erratum> {
    let curvature = loss(2.0).at(-0.5).curvature;
    let inflection = loss(2.0).inflection().context("α = 2 has no inflection")?;
    Ok(Erratum {
        subject: "Proposition 3's proof",
        text: format!(
            "It has the second derivative negative at negative margins. At α = 2 that holds only \
             below ln q = {inflection:.3}: at −0.5 it is {curvature:+.3}."
        ),
        evidence: json!({ "inflection": inflection, "curvature": curvature }),
    })
}

fn critical_points() -> Erratum {
    let arc = Cloud::arc();
    let disc = lattice(1.0, 41).filter(|&theta| length(theta) <= 1.0);
    let sizes = disc.map(|theta| length(arc.gradient(&loss(2.0), theta)));
    let least = sizes.fold(INFINITY, f64::min);
    Erratum {
        subject: "Theorem 2 is degenerate",
        text: format!(
            "Its assumptions leave the risk without a critical point, so m = 0, ln(4m/δ) is \
             undefined, and the minimiser lies on the boundary, which the proof does not reach. In \
             the simulation above, at α = 2, the gradient is never shorter than {least:.3} on a \
             lattice over the disc."
        ),
        evidence: json!({ "least_gradient": least }),
    }
}

fn hoeffding_range() -> Erratum {
    let printed = 1.0 / loss(1.0).alpha().q();
    let range = loss(1.0).value(-1.0) - loss(1.0).value(1.0);
    Erratum {
        subject: "Theorem 2's Hoeffding step",
        text: format!(
            "It takes the range of the loss as α/(α − 1), which is {} at α = 1. On the ball of \
             radius r the range is l(−r²) − l(r²): {range:.3} for r = 1.",
            report::significant(printed, 3)
        ),
        evidence: json!({ "range": range }),
    }
}

fn corollary() -> Erratum {
    let rare = [-0.6, 0.8];
    let cloud = Cloud([vec![[1.0, 0.0]; 49], vec![rare]].concat());
    let error = |alpha| cloud.risk(&ZeroOne, cloud.minimiser_on_disc(&loss(alpha)));
    let errors = [1.0, 1.1, 2.0, 8.0, INFINITY].map(error);
    let least = errors.into_iter().fold(INFINITY, f64::min);
    let rival = cloud.risk(&ZeroOne, [0.6, 0.8]);
    Erratum {
        subject: "Corollary 1 is false",
        text: format!(
            "Its proof equates the best risk in the ball with the best over all functions. Let \
             y x be (1, 0) with probability 0.98 and otherwise (−0.6, 0.8), which meets its \
             assumptions. For α = 1, 1.1, 2, 8 and ∞ the minimiser's error rate is at least \
             {least}, while θ = (0.6, 0.8) has {rival}."
        ),
        evidence: json!({ "errors_of_minimisers": errors, "error_of_rival": rival }),
    }
}

fn link() -> Result<Erratum> {
    let read = sigmoid(loss(2.0).best_score(0.8)?);
    Ok(Erratum {
        subject: "Scores as probabilities",
        text: format!(
            "The paper reads sigmoid(f) as P(y = +1), which is right only at α = 1. At α = 2 the \
             best score for a true 0.8 reads as {read:.3}. The inverse link is sigmoid(f/α)."
        ),
        evidence: json!({ "sigmoid_of_best_score": read }),
    })
}

fn table_precision() -> Result<Erratum> {
    // The table gives six decimals of a fraction, so a count fits if it rounds to the same.
    let fits = |runs: &usize| {
        let guesses = (runs * paper::TEST_ROWS) as f64;
        let error = |accuracy: f64| ((accuracy * guesses).round() / guesses - accuracy).abs();
        paper::TABLE.iter().all(|row| error(row.accuracy) <= 5e-7)
    };
    let runs = (1..=1000).find(fits).context("no number of runs fits Table I")?;
    Ok(Erratum {
        subject: "Table I",
        text: format!(
            "Its accuracies are not multiples of 1/{}, so they are not single runs. The fewest \
             runs whose means could give all five is {runs}.",
            paper::TEST_ROWS
        ),
        evidence: json!({ "fewest_runs": runs }),
    })
}

fn third_derivative() -> Result<Erratum> {
    let mut largest = 0.0;
    for q in ndarray::linspace(0.0, 1.0, 101) {
        let constants = loss(1.0 / (1.0 - q)).lipschitz();
        largest = constants.context("no Lipschitz constant")?.curvature.max(largest);
    }
    Ok(Erratum {
        subject: "The bound on F3",
        text: format!("|F3| ≤ 2 is true but loose: over α ≥ 1 it peaks at {largest:.4}."),
        evidence: json!({ "largest": largest }),
    })
}

fn classical_tails() -> Erratum {
    let (exponential, hinge) = (Exponential.value(-5.0), Hinge.value(-5.0));
    Erratum {
        subject: "The classical tails",
        text: format!(
            "The note “Loss Functions in Machine Learning and LTR” gives the exponential loss the \
             hinge's asymptotes. At a margin of −5 they are {exponential:.0} and {hinge}."
        ),
        evidence: json!({ "exponential": exponential, "hinge": hinge }),
    }
}
