//! A loss of your own: checks its calibration, then trains it beside α-loss on MNIST's 1s and 7s
//! with some of the 7s labelled 1.

use alpha_loss::{Alpha, AlphaLoss, Logistic, MarginLoss, Taylor, check_calibration, sigmoid};
use anyhow::Result;
use datasets::{Images, MnistPart, flip_class};
use linmodel::Trainer;

const IMAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../datasets/mnist-1-7");
const C: f64 = 0.1;

/// `sigmoid(-z)²`, which is bounded like α-loss above α = 1. Put yours here.
struct OwnLoss;

impl MarginLoss for OwnLoss {
    fn at(&self, margin: f64) -> Taylor {
        let (right, wrong) = (sigmoid(margin), sigmoid(-margin));
        let value = wrong * wrong;
        let slope = -2.0 * right * value;
        Taylor { value, slope, curvature: slope * (wrong - 2.0 * right) }
    }

    fn is_convex(&self) -> bool {
        false
    }
}

fn main() -> Result<()> {
    let etas: Vec<f64> = (1..100).map(|percent| f64::from(percent) / 100.0).collect();
    println!("Calibration: {:?}\n", check_calibration(|margin| OwnLoss.value(margin), &etas)?);

    let train = Images::mnist(IMAGES, MnistPart::Train)?;
    let test = Images::mnist(IMAGES, MnistPart::Test)?;
    let trainers = [
        ("log-loss", Trainer::new(Logistic)),
        ("α = 2", Trainer::new(AlphaLoss::new(Alpha::new(2.0)?))),
        ("own loss", Trainer::new(OwnLoss)),
    ];
    println!("7s flipped  Loss      Test accuracy");
    for rate in [0.0, 0.2, 0.4] {
        let given = flip_class(&train.labels, &7, rate, 0)?;
        for (name, trainer) in trainers.clone() {
            let fit = trainer.c(C).fit(&train.pixels, &given)?;
            let predicted = fit.model.predict(&test.pixels)?;
            let right = predicted.iter().zip(&test.labels).filter(|(a, b)| a == b).count();
            let accuracy = 100.0 * right as f64 / predicted.len() as f64;
            println!("{:>9.0}%  {name:8}  {accuracy:.1}%, {}", 100.0 * rate, fit.summary.stop);
        }
    }
    Ok(())
}

/// A trainer takes the derivatives on trust.
#[test]
fn the_derivatives_match_finite_differences() {
    const STEP: f64 = 1e-5;
    for margin in [-6.1, -2.3, -0.4, 0.2, 1.7, 5.9] {
        let [below, at, above] = [-STEP, 0.0, STEP].map(|step| OwnLoss.at(margin + step));
        assert!(((above.value - below.value) / (2.0 * STEP) - at.slope).abs() < 1e-6);
        assert!(((above.slope - below.slope) / (2.0 * STEP) - at.curvature).abs() < 1e-6);
    }
}

#[test]
fn it_runs() -> Result<()> {
    main()
}
