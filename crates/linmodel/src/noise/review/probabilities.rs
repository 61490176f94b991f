//! The probabilities of someone else's model, as a view for the audit.

use ndarray::{Array2, ArrayView2, s};

use crate::data::Labels;
use crate::error::{Error, Result};
use crate::linalg::argmax;

/// What rounding to two decimals can do to the sum of a few probabilities.
const SUM_TOLERANCE: f64 = 0.025;
/// A zero is taken as half the least other probability, and at most as this: it comes from rounding, or from a vote
/// among a hundred trees, and is no certainty.
const LARGEST_ZERO: f64 = 0.005;
/// Probabilities that expect this many misses should not have next to none, if their model never saw the labels.
const MISSES_TO_TELL: f64 = 10.0;
/// Next to none, as a share of the rows.
const NEXT_TO_NONE: f64 = 0.002;

/// Turns out-of-fold `probabilities` (rows × classes) into a view for [`Review::new`](super::Review::new).
///
/// It refuses probabilities that repeat the labels far better than they themselves expect to. Those come from a
/// model that was trained on these very rows, and would clear every label.
pub fn scores_of_probabilities(
    labels: &Labels,
    probabilities: ArrayView2<f64>,
) -> Result<Array2<f64>> {
    labels.check_table("rows of probabilities", probabilities)?;
    let (mut misses, mut expected_misses) = (0, 0.0);
    for (row, (chances, &label)) in probabilities.rows().into_iter().zip(labels.ids()).enumerate() {
        if let Some(&value) = chances.iter().find(|chance| !(0.0..=1.0 + 1e-6).contains(*chance)) {
            return Err(Error::BadProbability { row, value });
        }
        let (sum, highest) = (chances.sum(), chances[argmax(chances)]);
        if (sum - 1.0).abs() > SUM_TOLERANCE {
            return Err(Error::ProbabilitySum { row, sum });
        }
        misses += usize::from(chances[label as usize] < highest);
        expected_misses += 1.0 - highest;
    }
    let rows = probabilities.nrows();
    let copies_labels = misses == 0 && expected_misses == 0.0;
    let too_good = misses as f64 <= NEXT_TO_NONE * rows as f64
        && expected_misses >= MISSES_TO_TELL * (misses + 1) as f64;
    if copies_labels || too_good {
        return Err(Error::InSampleProbabilities { agreeing: rows - misses, rows });
    }
    let positive = probabilities.iter().filter(|&&chance| chance > 0.0);
    let zero = positive.fold(LARGEST_ZERO, |least, chance| least.min(chance / 2.0));
    let logs = probabilities.mapv(|chance| chance.max(zero).max(f64::MIN_POSITIVE).ln());
    if labels.classes() == 2 {
        return Ok(&logs.slice(s![.., 1..]) - &logs.slice(s![.., ..1]));
    }
    Ok(logs)
}
