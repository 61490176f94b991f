//! Seeded choices of rows.

use std::collections::BTreeMap;
use std::fmt::Debug;

use ndarray_rand::rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use crate::{Error, Result};

/// The rows of each class, shuffled.
pub(crate) fn shuffled_classes<'a, L: Ord>(
    labels: &'a [L],
    rng: &mut ChaCha8Rng,
) -> BTreeMap<&'a L, Vec<usize>> {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for (row, label) in labels.iter().enumerate() {
        classes.entry(label).or_default().push(row);
    }
    classes.values_mut().for_each(|rows| rows.shuffle(rng));
    classes
}

pub(crate) fn too_few_rows(class: &impl Debug, needed: usize, found: usize) -> Error {
    Error::TooFewRows { class: format!("{class:?}"), needed, found }
}

/// Draws disjoint, shuffled sets of rows of the given sizes, each with equally many rows of every class.
///
/// ```
/// let labels = [1, 1, 1, 1, 1, 7, 7, 7];
/// let [train, validation] = datasets::balanced_split(&labels, [4, 2], 0)?;
/// assert_eq!(train.iter().filter(|&&row| labels[row] == 7).count(), 2);
/// assert_eq!(validation.len(), 2);
/// # Ok::<(), datasets::Error>(())
/// ```
pub fn balanced_split<L: Ord + Debug, const N: usize>(
    labels: &[L],
    sizes: [usize; N],
    seed: u64,
) -> Result<[Vec<usize>; N]> {
    deal(labels, seed, |classes, _| match sizes.iter().find(|&size| size % classes != 0) {
        Some(size) => Err(Error::InvalidArgument(format!(
            "{size} rows cannot be shared equally among {classes} classes"
        ))),
        None => Ok(sizes.map(|size| size / classes)),
    })
}

/// Draws disjoint, shuffled sets of rows, each with the given share of every class.
///
/// Shares that sum to 1 use every row.
pub fn stratified_split<L: Ord + Debug, const N: usize>(
    labels: &[L],
    shares: [f64; N],
    seed: u64,
) -> Result<[Vec<usize>; N]> {
    if !(shares.iter().all(|&share| share >= 0.0) && shares.iter().sum::<f64>() <= 1.0 + 1e-9) {
        return Err(Error::InvalidArgument(format!(
            "the shares {shares:?} must be at least 0 and sum to at most 1"
        )));
    }
    deal(labels, seed, |_, rows| {
        // Rounding the running total, not each share, neither loses nor repeats a row.
        let (mut total, mut dealt) = (0.0, 0);
        Ok(shares.map(|share| {
            total += share;
            let end = rows.min((total * rows as f64).round() as usize);
            end - std::mem::replace(&mut dealt, end)
        }))
    })
}

/// Gives each part `counts(number of classes, rows of this class)` rows of every class.
fn deal<L: Ord + Debug, const N: usize>(
    labels: &[L],
    seed: u64,
    counts: impl Fn(usize, usize) -> Result<[usize; N]>,
) -> Result<[Vec<usize>; N]> {
    if labels.is_empty() {
        return Err(Error::InvalidArgument("there are no rows to split".into()));
    }
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let classes = shuffled_classes(labels, &mut rng);
    let mut parts = [const { Vec::new() }; N];
    for (class, rows) in &classes {
        let counts = counts(classes.len(), rows.len())?;
        let needed = counts.iter().fold(0usize, |sum, &count| sum.saturating_add(count));
        if needed > rows.len() {
            return Err(too_few_rows(class, needed, rows.len()));
        }
        let mut rows = rows.iter();
        for (part, count) in parts.iter_mut().zip(counts) {
            part.extend(rows.by_ref().take(count));
        }
    }
    parts.iter_mut().for_each(|part| part.shuffle(&mut rng));
    Ok(parts)
}
