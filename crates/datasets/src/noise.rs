//! Seeded label flips.

use std::fmt::Debug;

use ndarray_rand::rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::split::{shuffled_classes, too_few_rows};
use crate::{Error, Result};

/// Gives a share `rate` of every class's rows another label, drawn evenly from the other classes.
///
/// The number of flips in a class is exact, rounded to the nearest row. With one seed, the rows
/// flipped at a lower rate are among those flipped at a higher one.
///
/// ```
/// let labels = [vec![1; 10], vec![7; 10]].concat();
/// let noisy = datasets::flip_labels(&labels, 0.2, 0)?;
/// assert_eq!(labels.iter().zip(&noisy).filter(|(a, b)| a != b).count(), 4);
/// # Ok::<(), datasets::Error>(())
/// ```
pub fn flip_labels<L: Ord + Clone>(labels: &[L], rate: f64, seed: u64) -> Result<Vec<L>> {
    flip(labels, |_| true, rate, seed)
}

/// Like [`flip_labels`], but flips only rows of `class`.
pub fn flip_class<L: Ord + Clone + Debug>(
    labels: &[L],
    class: &L,
    rate: f64,
    seed: u64,
) -> Result<Vec<L>> {
    if !labels.contains(class) {
        return Err(too_few_rows(class, 1, 0));
    }
    flip(labels, |label| label == class, rate, seed)
}

fn flip<L: Ord + Clone>(
    labels: &[L],
    affected: impl Fn(&L) -> bool,
    rate: f64,
    seed: u64,
) -> Result<Vec<L>> {
    if !(0.0..=1.0).contains(&rate) {
        return Err(Error::InvalidArgument(format!(
            "the flip rate must be from 0 to 1, not {rate}"
        )));
    }
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    // A stream of its own, so that a split with the same seed does not pick the same rows.
    rng.set_stream(1);
    let classes: Vec<_> = shuffled_classes(labels, &mut rng).into_iter().collect();
    if classes.len() < 2 {
        return Err(Error::InvalidArgument("flipping labels needs at least two classes".into()));
    }
    let mut noisy = labels.to_vec();
    for (own, (_, rows)) in classes.iter().enumerate().filter(|(_, (class, _))| affected(class)) {
        for &row in &rows[..(rate * rows.len() as f64).round() as usize] {
            let other = (own + rng.random_range(1..classes.len())) % classes.len();
            noisy[row] = classes[other].0.clone();
        }
    }
    Ok(noisy)
}
