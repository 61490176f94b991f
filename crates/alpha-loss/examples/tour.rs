//! Prints how α changes the loss, then checks two hand-written losses for calibration.

use alpha_loss::{Alpha, AlphaLoss, MarginLoss, check_calibration};

fn main() -> Result<(), alpha_loss::Error> {
    println!("alpha     l(-5)    l(0)  best score at 0.8  sup |l'|");
    for alpha in [0.5, 1.0, 2.0, 8.0, f64::INFINITY] {
        let loss = AlphaLoss::new(Alpha::new(alpha)?);
        println!(
            "{alpha:>5} {:>9.3} {:>7.3} {:>18.3} {:>9.3}",
            loss.value(-5.0),
            loss.value(0.0),
            loss.best_score(0.8)?,
            loss.lipschitz().map_or(f64::INFINITY, |sup| sup.value),
        );
    }

    let etas: Vec<f64> = (0..=100).map(|step| f64::from(step) / 100.0).collect();
    let ramp = |z: f64| (1.0 - z).clamp(0.0, 2.0);
    println!("\nramp: {:?}", check_calibration(ramp, &etas)?);
    let kinked = |z: f64| (1.0 - 2.0 * z).max(1.0 - z).max(0.0);
    println!("kinked at 0: {:?}", check_calibration(kinked, &etas)?);
    Ok(())
}
