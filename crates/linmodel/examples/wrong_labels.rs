//! Fits log-loss and α-loss to labels of which some are wrong, and tests both on right ones.

use alpha_loss::{Alpha, AlphaLoss};
use linmodel::Trainer;
use ndarray::Array2;
use ndarray_rand::RandomExt;
use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::StandardNormal;
use rand_chacha::ChaCha8Rng;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let [train, test] =
        [(); 2].map(|()| Array2::<f32>::random_using((20_000, 10), StandardNormal, &mut rng));
    let truth =
        |x: &Array2<f32>| x.rows().into_iter().map(|row| row.sum() > 0.0).collect::<Vec<_>>();
    // Three in ten of the positives are recorded as negatives.
    let given: Vec<_> =
        truth(&train).into_iter().map(|label| label && rng.random_bool(0.7)).collect();

    for alpha in [1.0, 2.0, 8.0] {
        let fit = Trainer::new(AlphaLoss::new(Alpha::new(alpha)?)).fit(&train, &given)?;
        let predicted = fit.model.predict(&test)?;
        let right = predicted
            .iter()
            .zip(truth(&test))
            .filter(|(predicted, label)| *predicted == label)
            .count();
        let accuracy = 100.0 * right as f64 / predicted.len() as f64;
        println!(
            "α = {alpha}: {accuracy:.1}% right, {} after {} passes",
            fit.summary.stop, fit.summary.passes
        );
    }
    Ok(())
}
