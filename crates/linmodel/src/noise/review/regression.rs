//! A small softmax regression under standard normal priors, in which some weights are shared by all classes.
//!
//! The shared weights and the fixed first logits put it outside what the linear solver fits. It has one row for each
//! check, and Newton's method with conjugate gradients ends in a few steps.

use alpha_loss::sigmoid;
use ndarray::Array2;

use crate::linalg::kernel::vector::{add_scaled, dot, update};
use crate::linalg::parallel;

/// The number of inputs that have a value for each class and one weight for all.
pub(super) const SHARED: usize = 4;

const FOLDS: usize = 4;
const MAX_STEPS: usize = 50;
const MAX_CONJUGATE_STEPS: usize = 50;
const MAX_HALVINGS: i32 = 20;
/// Conjugate gradients end when the squared residual has fallen to this share.
const RESIDUAL_SHARE: f64 = 0.01;
/// A Newton step that promises fewer nats for each row is the last.
const TOLERANCE: f64 = 1e-4;

/// One checked row.
pub(super) struct Row {
    pub(super) truth: usize,
    /// The first logit and the shared inputs of each class.
    pub(super) of_classes: Vec<(f64, [f64; SHARED])>,
    /// The `(input, value)` pairs that have a weight for each class.
    pub(super) entries: Vec<(usize, f64)>,
}

/// The shared weights, and the others as `inputs` × `classes`.
///
/// Fitting costs some accuracy where there is no pattern to find. So the weights are multiplied by the chance that
/// they beat the first logits, as cross-validation tells it.
pub(super) fn fit(rows: &[Row], inputs: usize, classes: usize) -> ([f64; SHARED], Array2<f64>) {
    let zeros = vec![0.0; SHARED + inputs * classes];
    let of = |keep: &dyn Fn(usize) -> bool| {
        let kept = rows.iter().enumerate().filter(|&(index, _)| keep(index));
        Regression { classes, rows: kept.map(|(_, row)| row).collect() }
    };
    let gain = |fold| {
        let fitted = of(&|index| index % FOLDS != fold).solve(zeros.clone());
        let held_out = of(&|index| index % FOLDS == fold);
        held_out.log_loss(&zeros).0 - held_out.log_loss(&fitted).0
    };
    let (parameters, gains) = parallel::join(
        || of(&|_| true).solve(zeros.clone()),
        || parallel::map((0..FOLDS).collect(), f64::INFINITY, gain),
    );
    let trust = sigmoid(gains.iter().sum());
    let weight = |(input, class)| trust * parameters[SHARED + input * classes + class];
    (
        std::array::from_fn(|index| trust * parameters[index]),
        Array2::from_shape_fn((inputs, classes), weight),
    )
}

/// The parameters are the shared weights, and then a weight for each class of each input.
struct Regression<'a> {
    classes: usize,
    rows: Vec<&'a Row>,
}

/// Parameters with their negative log-posterior, and each row's probabilities.
struct Point {
    parameters: Vec<f64>,
    cost: f64,
    chances: Vec<f64>,
}

impl Regression<'_> {
    fn solve(&self, start: Vec<f64>) -> Vec<f64> {
        let mut point = self.evaluate(start);
        for _ in 0..MAX_STEPS {
            let gradient = self.gradient(&point);
            let step = self.newton_step(&point, &gradient);
            let along = |halvings| {
                let mut parameters = point.parameters.clone();
                add_scaled(&mut parameters, -(0.5f64.powi(halvings)), &step);
                self.evaluate(parameters)
            };
            let Some(lower) = (0..MAX_HALVINGS).map(along).find(|next| next.cost < point.cost)
            else {
                break;
            };
            point = lower;
            if dot(&gradient, &step) < TOLERANCE * self.rows.len() as f64 {
                break;
            }
        }
        point.parameters
    }

    /// The summed log-loss, and the probability of each class of each row.
    fn log_loss(&self, parameters: &[f64]) -> (f64, Vec<f64>) {
        let (mut chances, mut loss) = (self.logits(parameters), 0.0);
        for (logits, row) in chances.chunks_mut(self.classes).zip(&self.rows) {
            logits.iter_mut().zip(&row.of_classes).for_each(|(logit, (first, _))| *logit += first);
            let of_truth = logits[row.truth];
            loss += softmax(logits) - of_truth;
        }
        (loss, chances)
    }

    fn evaluate(&self, parameters: Vec<f64>) -> Point {
        let (loss, chances) = self.log_loss(&parameters);
        Point { cost: loss + dot(&parameters, &parameters) / 2.0, parameters, chances }
    }

    fn gradient(&self, point: &Point) -> Vec<f64> {
        let mut residuals = point.chances.clone();
        for (residuals, row) in residuals.chunks_mut(self.classes).zip(&self.rows) {
            residuals[row.truth] -= 1.0;
        }
        self.add_transposed(&residuals, point.parameters.clone())
    }

    fn hessian_times(&self, point: &Point, direction: &[f64]) -> Vec<f64> {
        let mut changes = self.logits(direction);
        for (changes, chances) in
            changes.chunks_mut(self.classes).zip(point.chances.chunks(self.classes))
        {
            let mean = dot_few(changes, chances);
            changes
                .iter_mut()
                .zip(chances)
                .for_each(|(change, chance)| *change = chance * (*change - mean));
        }
        self.add_transposed(&changes, direction.to_vec())
    }

    /// Roughly the inverse Hessian times the gradient.
    fn newton_step(&self, point: &Point, gradient: &[f64]) -> Vec<f64> {
        let (mut step, mut residual) = (vec![0.0; gradient.len()], gradient.to_vec());
        let (mut direction, mut size) = (residual.clone(), dot(gradient, gradient));
        let goal = RESIDUAL_SHARE * size.min(size.sqrt());
        for _ in 0..MAX_CONJUGATE_STEPS {
            if size <= goal {
                break;
            }
            let curved = self.hessian_times(point, &direction);
            let length = size / dot(&direction, &curved);
            add_scaled(&mut step, length, &direction);
            add_scaled(&mut residual, -length, &curved);
            let before = std::mem::replace(&mut size, dot(&residual, &residual));
            let kept = size / before;
            update(&mut direction, &residual, &residual, move |old, new, _| new + kept * old);
        }
        step
    }

    /// What `parameters` add to the logit of each class of each row.
    fn logits(&self, parameters: &[f64]) -> Vec<f64> {
        let (shared, weights) = parameters.split_at(SHARED);
        let of_classes = self.rows.iter().flat_map(|row| &row.of_classes);
        let mut logits: Vec<f64> = of_classes.map(|(_, inputs)| dot_few(inputs, shared)).collect();
        for (logits, row) in logits.chunks_mut(self.classes).zip(&self.rows) {
            for &(input, value) in &row.entries {
                add_few(logits, value, &weights[input * self.classes..]);
            }
        }
        logits
    }

    /// `sums` plus the transpose of [`Self::logits`] applied to `values`.
    fn add_transposed(&self, values: &[f64], mut sums: Vec<f64>) -> Vec<f64> {
        let (shared, weights) = sums.split_at_mut(SHARED);
        for (values, row) in values.chunks(self.classes).zip(&self.rows) {
            for (&value, (_, inputs)) in values.iter().zip(&row.of_classes) {
                add_few(shared, value, inputs);
            }
            for &(input, value) in &row.entries {
                add_few(&mut weights[input * self.classes..], value, values);
            }
        }
        sums
    }
}

pub(super) fn dot_few(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `to += by · from` over the shorter, for vectors too short to be worth choosing an instruction set.
fn add_few(to: &mut [f64], by: f64, from: &[f64]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to += by * from);
}

/// Turns one row's logits into probabilities, and returns the logarithm of the sum of their exponentials.
pub(super) fn softmax(logits: &mut [f64]) -> f64 {
    let peak = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - peak).exp());
    let total: f64 = logits.iter().sum();
    logits.iter_mut().for_each(|odds| *odds /= total);
    peak + total.ln()
}
