//! What the checked rows teach: a softmax regression for the true class, on top of the first audit.
//!
//! The logit of class `k` for a row with label `y`, out-of-fold probabilities `q`, first posterior `p` and unit-length
//! features `x` is
//!
//! ```text
//! (1 + a) ln p[k] + b ln q[k] + c [k = y] + class[k] + confusion[y, k] + features[k] · x
//! ```
//!
//! Every parameter has a normal prior about zero, so with few checks the first audit stands.

use std::collections::HashMap;

use ndarray::{Array2, Zip};

use super::regression::{self, Row, SHARED, dot_few, softmax};
use super::sample::Sample;
use super::unit_rows::UnitRows;
use crate::error::Result;
use crate::linalg::{block_rows, parallel};
use crate::noise::priors::checks as prior;

/// Picked rows of which at least this share is wrong are taken for a list of corrections, from which the rows found
/// right were left out. They show what wrong labels turn into, but not how many there are.
const LIST_OF_CORRECTIONS: f64 = 0.9;

/// Two logarithms and an exponential.
const CYCLES_PER_CHANCE: f64 = 100.0;

/// What is known of every row before any is checked. The tables are rows × classes.
pub(super) struct FirstAudit {
    pub(super) given: Vec<u32>,
    pub(super) posterior: Array2<f64>,
    /// The out-of-fold probability of each label.
    chances: Array2<f64>,
}

impl FirstAudit {
    pub(super) fn new(given: Vec<u32>, posterior: Array2<f64>, chances: Array2<f64>) -> Self {
        Self { given, posterior, chances }
    }

    pub(super) fn classes(&self) -> usize {
        self.posterior.ncols()
    }

    /// The first logit of a class, and the inputs whose weights all classes share, each times its prior deviation.
    fn inputs(&self, row: usize, class: usize, is_correction: bool) -> (f64, [f64; SHARED]) {
        let log = |chance: f64| (chance + prior::SURPRISE / self.classes() as f64).ln();
        let (logit, is_given) =
            (log(self.posterior[[row, class]]), f64::from(self.given[row] as usize == class));
        let shared = [
            prior::FIRST_AUDIT * logit,
            prior::MODEL * log(self.chances[[row, class]]),
            prior::GIVEN_LABEL * is_given,
            prior::CORRECTIONS_ONLY * is_given * f64::from(is_correction),
        ];
        (logit, shared)
    }
}

/// An input that has a weight for each class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Input {
    Constant,
    Label(u32),
    Column(usize),
}

pub(super) struct Correction<'a> {
    first: &'a FirstAudit,
    features: Option<&'a UnitRows<'a>>,
    /// The inputs that some checked row has, with their rows in `weights`. All others have weights of zero.
    inputs: HashMap<Input, usize>,
    shared: [f64; SHARED],
    weights: Array2<f64>,
}

impl<'a> Correction<'a> {
    pub(super) fn fit(
        first: &'a FirstAudit,
        features: Option<&'a UnitRows<'a>>,
        checked: &[Option<u32>],
        sample: &Sample,
    ) -> Self {
        let rows = || checked.iter().enumerate().filter_map(|(row, &truth)| Some((row, truth?)));
        let picked = || rows().filter(|&(row, _)| !sample.contains(row));
        let wrong = picked().filter(|&(row, truth)| truth != first.given[row]).count();
        let are_corrections = wrong as f64 >= LIST_OF_CORRECTIONS * picked().count() as f64;

        let (mut table, mut inputs) = (Vec::new(), HashMap::new());
        for (row, truth) in rows() {
            let is_correction = are_corrections && !sample.contains(row);
            let columns = features.iter().flat_map(|features| features.row(row));
            let entries = columns
                .map(|(column, value)| (Input::Column(column), prior::FEATURES * value))
                .chain([(Input::Constant, prior::CLASS)])
                .chain([(Input::Label(first.given[row]), prior::CONFUSION)])
                .map(|(input, value)| {
                    let next = inputs.len();
                    (*inputs.entry(input).or_insert(next), value)
                });
            let of_classes =
                (0..first.classes()).map(|class| first.inputs(row, class, is_correction));
            table.push(Row {
                truth: truth as usize,
                of_classes: of_classes.collect(),
                entries: entries.collect(),
            });
        }
        let (shared, weights) = regression::fit(&table, inputs.len(), first.classes());
        Self { first, features, inputs, shared, weights }
    }

    /// The chance of each true class for every row, as if it were unchecked.
    pub(super) fn posterior(&self) -> Result<Array2<f64>> {
        let (first, classes) = (self.first, self.first.classes());
        let scores = match self.features {
            Some(features) => features.scores(self.feature_weights(features.columns()))?,
            None => Array2::zeros(first.posterior.dim()),
        };
        let mut logits = scores.as_standard_layout().into_owned();
        let weights_of = |input| self.inputs.get(&input).map(|&slot| self.weights.row(slot));
        let of_labels: Vec<_> =
            (0..classes as u32).map(|label| weights_of(Input::Label(label))).collect();
        let of_constant = weights_of(Input::Constant);
        let complete = |row: usize, logits: &mut [f64]| {
            let of_label = of_labels[first.given[row] as usize];
            for (class, logit) in logits.iter_mut().enumerate() {
                let (start, shared) = first.inputs(row, class, false);
                *logit += start
                    + dot_few(&shared, &self.shared)
                    + of_constant.map_or(0.0, |weights| prior::CLASS * weights[class])
                    + of_label.map_or(0.0, |weights| prior::CONFUSION * weights[class]);
            }
            softmax(logits);
        };
        let size = block_rows(classes);
        let pieces = logits.as_slice_mut().unwrap_or_default().chunks_mut(size * classes);
        let cycles = CYCLES_PER_CHANCE * (size * classes) as f64;
        parallel::map(
            pieces.enumerate().collect(),
            cycles,
            |(piece, logits): (usize, &mut [f64])| {
                (piece * size..)
                    .zip(logits.chunks_mut(classes))
                    .for_each(|(row, logits)| complete(row, logits));
            },
        );
        Ok(logits)
    }

    fn feature_weights(&self, columns: usize) -> Array2<f64> {
        let mut weights = Array2::zeros((self.first.classes(), columns));
        for (input, &slot) in &self.inputs {
            if let &Input::Column(column) = input {
                Zip::from(weights.column_mut(column))
                    .and(self.weights.row(slot))
                    .for_each(|to, from| *to = prior::FEATURES * from);
            }
        }
        weights
    }
}
