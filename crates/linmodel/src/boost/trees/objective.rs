//! The gradient and working curvature of each row, which are all that a tree sees of a loss.
//!
//! With `p` the probability of a row's label, α-loss has the gradient of log-loss times
//! `w = p^(1 - 1/α)`. Above α = 1 its true curvature turns negative, and any curvature that carries
//! `w` divides it out of the step again. So the curvature is log-loss's times the `w` of the
//! likeliest class, which does not depend on the label, and a row that looks wrong fades.

use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss, Form, MarginLoss};
use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array2, ArrayView2};

use crate::boost::histogram::{CHUNK, in_round, padded};
use crate::data::Labels;
use crate::error::{Error, Result, expect_count};
use crate::linalg::kernel::Vector;
use crate::linalg::kernel::math::{exp, ln_1p, load, splat, store};
use crate::linalg::level;

/// Keeps a Newton step finite where every row of a leaf is certain, and wrong.
const LEAST_SPREAD: f32 = 1e-6;

/// The loss of every row, given the scores of each output.
pub(super) enum Objective {
    /// Of two classes. The targets are 0 and 1.
    Margin(Arc<dyn MarginLoss>),
    /// α-loss with this `1 - 1/α` and this factor on the scores. The targets are class numbers.
    Softmax { q: f32, gain: f32 },
    /// Half the squared error.
    Squared,
}

/// What all outputs of a softmax share.
#[derive(Default)]
pub(super) struct Shared {
    /// `ln Σ exp(score)`.
    log_totals: Vec<f32>,
    /// `p^q` of the label, and of the likeliest class.
    powers: Vec<f32>,
    top_powers: Vec<f32>,
}

impl Objective {
    pub fn of_classes(loss: Arc<dyn MarginLoss>, classes: usize) -> Result<Self> {
        match loss.form() {
            _ if classes <= 2 => Ok(Self::Margin(loss)),
            Form::Alpha { q, gain } => Ok(Self::Softmax { q: q as f32, gain: gain as f32 }),
            _ => Err(Error::Unsupported("trees for more than two classes need α-loss or log-loss")),
        }
    }

    /// The most that a leaf may change a score. Where a loss is nearly straight, Newton's step is
    /// far too long, and this many nats already settle any row.
    pub fn longest_step(&self) -> f64 {
        if matches!(self, Self::Squared) { f64::INFINITY } else { 8.0 }
    }

    /// The scores to start from: the mean target, or those that predict each class's share.
    pub fn best_constants(&self, targets: &[f32], weights: &[f64], outputs: usize) -> Vec<f64> {
        let rows = targets.iter().zip(weights);
        let (q, gain): (f64, f64) = match *self {
            Self::Softmax { q, gain } => (q.into(), gain.into()),
            Self::Margin(ref loss) => match loss.form() {
                Form::Alpha { q, gain } => (q, gain),
                _ => return vec![0.0],
            },
            Self::Squared => {
                let sum: f64 = rows.map(|(&target, weight)| f64::from(target) * weight).sum();
                return vec![(sum / weights.iter().sum::<f64>()) as f32 as f64];
            }
        };
        // Half an observation keeps an absent class finite.
        let mut totals = vec![0.5; outputs.max(2)];
        rows.for_each(|(&class, weight)| totals[class as usize] += weight);
        // α-loss's own optimum is α times as far out, where a rare class would have faded already.
        let factor = (1.0 / (1.0 - q)).min(1.0) / gain;
        let logs = totals.iter().map(|total| factor * (total / totals[0]).ln());
        logs.skip(totals.len() - outputs).collect()
    }

    /// Brings `shared` up to date. Here and below, arrays over rows are padded.
    pub fn prepare(&self, targets: &[f32], scores: &[Vec<f32>], shared: &mut Shared) {
        let Self::Softmax { q, gain } = *self else { return };
        let [log_totals, powers, top_powers] =
            [&mut shared.log_totals, &mut shared.powers, &mut shared.top_powers].map(|values| {
                values.resize(targets.len(), 0.0);
                values.chunks_mut(CHUNK)
            });
        let chunks = log_totals.zip(powers).zip(top_powers).map(|((a, b), c)| [a, b, c]);
        let cycles = (2 * CHUNK * scores.len()) as f64;
        in_round(chunks.enumerate().collect(), cycles, |(chunk, results)| {
            let first = chunk * CHUNK;
            dispatch!(level(), simd => {
                normalise(simd, [q, gain], targets, scores, first, results)
            });
        });
    }

    /// Writes the derivatives by one output of the rows from `first`.
    pub fn derivatives(
        &self,
        rows: OutputRows,
        first: usize,
        gradients: &mut [f32],
        curvatures: &mut [f32],
    ) {
        let span = first..first + gradients.len();
        let (targets, scores) = (&rows.targets[span.clone()], &rows.scores[span]);
        match *self {
            Self::Margin(ref loss) => margins(&**loss, targets, scores, gradients, curvatures),
            Self::Softmax { q, gain } => {
                dispatch!(level(), simd => softmax(simd, [q, gain], rows, first, gradients, curvatures));
            }
            Self::Squared => {
                let errors = scores.iter().zip(targets).map(|(score, target)| score - target);
                gradients.iter_mut().zip(errors).for_each(|(to, error)| *to = error);
                curvatures.fill(1.0);
            }
        }
    }
}

/// Every row, as one output sees it.
#[derive(Clone, Copy)]
pub(super) struct OutputRows<'a> {
    pub output: usize,
    pub outputs: usize,
    pub targets: &'a [f32],
    pub scores: &'a [f32],
    pub shared: &'a Shared,
}

fn margins(
    loss: &dyn MarginLoss,
    targets: &[f32],
    scores: &[f32],
    gradients: &mut [f32],
    curvatures: &mut [f32],
) {
    if let Form::Alpha { q, gain } = loss.form() {
        let shape = [q as f32, gain as f32];
        return dispatch!(level(), simd => sigmoid(simd, shape, targets, scores, gradients, curvatures));
    }
    /// A loss that is straight or bends the wrong way takes steps of at most the inverse of this.
    const CURVATURE_PER_SLOPE: f64 = 0.5;
    for (at, (&target, &score)) in targets.iter().zip(scores).enumerate() {
        let sign = f64::from(2.0 * target - 1.0);
        let terms = loss.at(sign * f64::from(score));
        gradients[at] = (sign * terms.slope) as f32;
        curvatures[at] = terms.curvature.max(CURVATURE_PER_SLOPE * terms.slope.abs()) as f32;
    }
}

/// From `p (1 - p)`, the larger `w` of the label and the likeliest class, and `-q w (p - y)²`. Below
/// α = 1 this is the true curvature, which is positive.
#[inline(always)]
fn working_curvature<S: Simd>([spread, power, excess]: [Vector<f32, S>; 3]) -> Vector<f32, S> {
    spread.max(LEAST_SPREAD) * power + excess.max(0.0)
}

#[inline(always)]
fn sigmoid<S: Simd>(
    simd: S,
    [q, gain]: [f32; 2],
    targets: &[f32],
    scores: &[f32],
    gradients: &mut [f32],
    curvatures: &mut [f32],
) {
    for at in (0..scores.len()).step_by(Vector::<f32, S>::LEN) {
        let factor = load(simd, targets, at).mul_add(2.0 * gain, -gain);
        let margin = factor * load(simd, scores, at);
        let odds = exp::<f32, S>(simd, -margin.abs());
        let larger = (odds + 1.0).recip();
        let smaller = odds * larger;
        let (power, top_power) = if q == 0.0 {
            (splat::<f32, S>(simd, 1.0), splat::<f32, S>(simd, 1.0))
        } else {
            let top_power = exp::<f32, S>(simd, ln_1p::<f32, S>(simd, odds) * -q);
            (top_power * exp::<f32, S>(simd, margin.min(0.0) * q), top_power)
        };
        let miss = margin.simd_ge(0.0).select(smaller, larger);
        let gradient = -factor * power * miss;
        store::<f32, S>(gradient, gradients, at);
        let curvature = working_curvature::<S>([
            larger * smaller,
            power.max(top_power),
            power * miss * miss * -q,
        ]);
        store::<f32, S>(curvature * (gain * gain), curvatures, at);
    }
}

#[inline(always)]
fn normalise<S: Simd>(
    simd: S,
    [q, gain]: [f32; 2],
    targets: &[f32],
    scores: &[Vec<f32>],
    first: usize,
    [log_totals, powers, top_powers]: [&mut [f32]; 3],
) {
    for at in (0..log_totals.len()).step_by(Vector::<f32, S>::LEN) {
        let (class, zero) = (load(simd, targets, first + at), splat::<f32, S>(simd, 0.0));
        let (mut top, mut own, mut total) = (load(simd, &scores[0], first + at), zero, zero);
        for (output, scores) in scores.iter().enumerate() {
            let score = load(simd, scores, first + at);
            top = top.max(score);
            own = class.simd_eq(output as f32).select(score, own);
        }
        for scores in scores {
            total += exp::<f32, S>(simd, (load(simd, scores, first + at) - top) * gain);
        }
        let log_total = top.mul_add(gain, ln_1p::<f32, S>(simd, total - 1.0));
        store::<f32, S>(log_total, log_totals, at);
        store::<f32, S>(exp::<f32, S>(simd, (own * gain - log_total) * q), powers, at);
        store::<f32, S>(exp::<f32, S>(simd, (top * gain - log_total) * q), top_powers, at);
    }
}

#[inline(always)]
fn softmax<S: Simd>(
    simd: S,
    [q, gain]: [f32; 2],
    OutputRows { output, outputs, targets, scores, shared }: OutputRows,
    first: usize,
    gradients: &mut [f32],
    curvatures: &mut [f32],
) {
    // All outputs step at once, which would overshoot by this factor (Friedman, 2001).
    let redundancy = outputs as f32 / (outputs - 1) as f32;
    for at in (0..gradients.len()).step_by(Vector::<f32, S>::LEN) {
        let row = first + at;
        let log_p = load(simd, scores, row) * gain - load(simd, &shared.log_totals, row);
        let (p, power) = (exp::<f32, S>(simd, log_p), load(simd, &shared.powers, row));
        let top_power = load(simd, &shared.top_powers, row);
        let error = load(simd, targets, row).simd_eq(output as f32).select(p - 1.0, p);
        store::<f32, S>(power * error * gain, gradients, at);
        let curvature = working_curvature::<S>([
            p * (-p + 1.0),
            power.max(top_power),
            power * error * error * -q,
        ]);
        store::<f32, S>(curvature * (redundancy * gain * gain), curvatures, at);
    }
}

/// The gradient and the working curvature of α-loss by each score, as the trees here use them: a
/// custom objective for LightGBM or XGBoost.
///
/// `scores` has one column for two classes, and otherwise one for each class. So have the results.
/// At α = 1 they are those of LightGBM's own objectives.
///
/// ```
/// use linmodel::alpha_loss::Alpha;
/// use linmodel::boost::alpha_derivatives;
///
/// let scores = ndarray::array![[0.0], [-9.0]];
/// let [gradients, _] = alpha_derivatives(Alpha::new(4.0)?, scores.view(), &[1, 1], None)?;
/// // The row that looks mislabelled hardly pulls.
/// assert!(gradients[[0, 0]] < -0.29 && gradients[[1, 0]] > -0.002);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn alpha_derivatives(
    alpha: Alpha,
    scores: ArrayView2<f64>,
    ids: &[u32],
    weights: Option<&[f64]>,
) -> Result<[Array2<f32>; 2]> {
    let (rows, outputs) = scores.dim();
    expect_count("labels", rows, ids.len())?;
    let labels = Labels::new(ids, outputs.max(2), weights)?;
    let objective = match outputs {
        0 | 1 => Objective::Margin(Arc::new(AlphaLoss::new(alpha))),
        _ => Objective::Softmax { q: alpha.q() as f32, gain: 1.0 },
    };
    let targets = padded(ids.iter().map(|&id| id as f32));
    let of_output = |scores: ndarray::ArrayView1<f64>| padded(scores.iter().map(|&s| s as f32));
    let scores: Vec<Vec<f32>> = scores.columns().into_iter().map(of_output).collect();
    let mut shared = Shared::default();
    objective.prepare(&targets, &scores, &mut shared);

    let mut results = [(); 2].map(|()| Array2::zeros((rows, outputs)));
    let (mut gradients, mut curvatures) = (targets.clone(), targets.clone());
    for (output, scores) in scores.iter().enumerate() {
        let all = OutputRows { output, outputs, targets: &targets, scores, shared: &shared };
        objective.derivatives(all, 0, &mut gradients, &mut curvatures);
        for (result, values) in results.iter_mut().zip([&gradients, &curvatures]) {
            for (row, to) in result.column_mut(output).into_iter().enumerate() {
                *to = values[row] * labels.weight(row) as f32;
            }
        }
    }
    Ok(results)
}
