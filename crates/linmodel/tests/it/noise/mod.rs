//! Folds, links, calibration, the audit and the automatic trainer.

mod calibration;
mod folds;
mod link;
mod review;
mod trainer;

use ndarray::Array2;
use ndarray_rand::rand::distr::weighted::WeightedIndex;
use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::StandardNormal;
use rand_chacha::ChaCha8Rng;

/// Rows drawn from a known softmax model and then flipped.
struct Sample {
    /// The true logits (one column for two classes), then columns of pure noise.
    x: Array2<f64>,
    truth: Vec<u32>,
    given: Vec<u32>,
}

impl Sample {
    /// Logits have deviation `signal`, and class `k` turns into the next one at `rates[k]`.
    fn draw(rows: usize, signal: f64, rates: &[f64], noise_columns: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let link = linmodel::Link::logistic(rates.len());
        let x = Array2::from_shape_simple_fn((rows, link.outputs() + noise_columns), || {
            signal * rng.sample::<f64, _>(StandardNormal)
        });
        let chances = link.probabilities(x.slice(ndarray::s![.., ..link.outputs()])).unwrap();
        let truth: Vec<u32> = chances
            .rows()
            .into_iter()
            .map(|row| rng.sample(WeightedIndex::new(row).unwrap()) as u32)
            .collect();
        let flip = |&class: &u32| {
            (class + u32::from(rng.random_bool(rates[class as usize]))) % rates.len() as u32
        };
        Self { given: truth.iter().map(flip).collect(), x, truth }
    }
}
