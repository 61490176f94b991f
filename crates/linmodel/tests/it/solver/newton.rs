//! An optimiser that shares nothing with the solver: damped Newton steps on the whole Hessian, with
//! corners smoothed less and less. Any objective that it reaches bounds the optimum from above.

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

/// A convex loss of one row's scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Logistic,
    Exponential,
    Hinge,
    SquaredHinge,
    Regression,
}

/// `Σ v loss(W x) + Σ (l1 |w| + l2 w² / 2)`, with a class or a number as each row's target.
pub struct Objective {
    pub kind: Kind,
    pub x: Array2<f64>,
    pub targets: Vec<f64>,
    pub weights: Vec<f64>,
    /// For each column.
    pub l1: Array1<f64>,
    pub l2: Array1<f64>,
}

/// `√(t² + μ²)` and two derivatives.
fn smooth_abs(t: f64, smoothing: f64) -> [f64; 3] {
    let root = t.hypot(smoothing).max(f64::MIN_POSITIVE);
    [root, t / root, (smoothing / root).powi(2) / root]
}

impl Objective {
    fn of_margin(&self, z: f64, smoothing: f64) -> [f64; 3] {
        match self.kind {
            Kind::Logistic => {
                let odds = (-z.abs()).exp();
                let miss = if z > 0.0 { odds } else { 1.0 } / (1.0 + odds);
                [(-z).max(0.0) + odds.ln_1p(), -miss, odds / (1.0 + odds).powi(2)]
            }
            Kind::Exponential => [(-z).exp(), -(-z).exp(), (-z).exp()],
            Kind::Hinge => {
                let [root, slope, curvature] = smooth_abs(1.0 - z, smoothing);
                // Past the corner, the plain forms cancel.
                match z > 1.0 {
                    true => {
                        let value = 0.5 * smoothing * smoothing / (root + z - 1.0);
                        [value, -value / root, 0.5 * curvature]
                    }
                    false => [0.5 * (1.0 - z + root), -0.5 * (1.0 + slope), 0.5 * curvature],
                }
            }
            _ if z >= 1.0 => [0.0; 3],
            _ => [(1.0 - z).powi(2), 2.0 * (z - 1.0), 2.0],
        }
    }

    /// One row's loss. It writes the derivatives in the scores; the Hessian is row-major.
    fn of_row(&self, row: usize, scores: &[f64], smoothing: f64, out: &mut [f64]) -> f64 {
        let (outputs, target) = (scores.len(), self.targets[row]);
        let (slopes, hessian) = out.split_at_mut(outputs);
        if self.kind == Kind::Regression {
            (slopes[0], hessian[0]) = (2.0 * (scores[0] - target), 2.0);
            return (scores[0] - target).powi(2);
        }
        if outputs > 1 && self.kind == Kind::Logistic {
            let top = scores.iter().copied().fold(f64::MIN, f64::max);
            slopes.iter_mut().zip(scores).for_each(|(odds, score)| *odds = (score - top).exp());
            let (own, total) = (target as usize, slopes.iter().sum::<f64>());
            slopes.iter_mut().for_each(|odds| *odds /= total);
            let others = |p: &[f64], k| (0..outputs).filter(|&l| l != k).map(|l| p[l]).sum::<f64>();
            for (k, l) in ndarray::indices((outputs, outputs)) {
                hessian[k * outputs + l] =
                    slopes[k] * if k == l { others(slopes, k) } else { -slopes[l] };
            }
            slopes[own] = -others(slopes, own);
            return match scores[own] == top {
                true => -slopes[own].ln_1p(),
                false => top - scores[own] + total.ln(),
            };
        }
        let one_against_rest = |output: usize| {
            let sign =
                if target as usize == output + usize::from(outputs == 1) { 1.0 } else { -1.0 };
            let [value, slope, curvature] = self.of_margin(sign * scores[output], smoothing);
            (slopes[output], hessian[output * (outputs + 1)]) = (sign * slope, curvature);
            value
        };
        (0..outputs).map(one_against_rest).sum()
    }

    /// The objective of outputs × columns of weights, and each row's weighted derivatives.
    fn evaluate(&self, model: &Array2<f64>, smoothing: f64) -> (f64, Array2<f64>) {
        let outputs = model.nrows();
        let (mut total, mut scores) = (0.0, vec![0.0; outputs]);
        let mut derivatives = Array2::zeros((self.x.nrows(), outputs * (outputs + 1)));
        for (row, mut out) in derivatives.rows_mut().into_iter().enumerate() {
            if self.weights[row] > 0.0 {
                scores
                    .iter_mut()
                    .zip(model.rows())
                    .for_each(|(to, w)| *to = w.dot(&self.x.row(row)));
                let out = out.as_slice_mut().unwrap();
                total += self.weights[row] * self.of_row(row, &scores, smoothing, out);
                out.iter_mut().for_each(|value| *value *= self.weights[row]);
            }
        }
        for ((_, column), &weight) in model.indexed_iter() {
            total += smooth_abs(self.l1[column] * weight, smoothing)[0];
            total += 0.5 * self.l2[column] * weight * weight;
        }
        (total, derivatives)
    }

    pub fn value(&self, model: &Array2<f64>) -> f64 {
        self.evaluate(model, 0.0).0
    }

    /// The Newton step, and the decrease that it predicts.
    fn step(&self, model: &Array2<f64>, smoothing: f64) -> (Array2<f64>, f64) {
        let ((outputs, columns), (_, rows)) = (model.dim(), self.evaluate(model, smoothing));
        let mut gradient = rows.slice(s![.., ..outputs]).t().dot(&self.x);
        let mut hessian = Array2::zeros((model.len(), model.len()));
        for (k, l) in ndarray::indices((outputs, outputs)).into_iter().filter(|(k, l)| k >= l) {
            let weighted = &self.x * &rows.column(outputs * (1 + k) + l).insert_axis(Axis(1));
            let place = s![k * columns..(k + 1) * columns, l * columns..(l + 1) * columns];
            hessian.slice_mut(place).assign(&self.x.t().dot(&weighted));
        }
        for (at, ((output, column), &weight)) in model.indexed_iter().enumerate() {
            let (l1, l2) = (self.l1[column], self.l2[column]);
            let [_, slope, curvature] = smooth_abs(l1 * weight, smoothing);
            gradient[[output, column]] += l1 * slope + l2 * weight;
            hessian[[at, at]] += l1 * l1 * curvature + l2;
        }
        let gradient = Array1::from_iter(gradient.iter().copied());
        let step = solve(hessian, gradient.view());
        let decrease = 0.5 * gradient.dot(&step);
        (-step.into_shape_with_order(model.dim()).unwrap(), decrease)
    }

    /// The least objective that it finds from `model`.
    pub fn minimise(&self, mut model: Array2<f64>) -> f64 {
        let has_corner = self.kind == Kind::Hinge || self.l1.sum() > 0.0;
        let mut least = self.value(&model);
        for smoothing in if has_corner { &[1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8][..] } else { &[0.0] }
        {
            let value = |model: &Array2<f64>| self.evaluate(model, *smoothing).0;
            for _ in 0..100 {
                let (here, (step, decrease)) = (value(&model), self.step(&model, *smoothing));
                let along = |length: f64| value(&(&model + length * &step));
                // A step that gains little may still lead out of the tail of one row with a huge cell.
                let longest = if decrease < 1e-5 * here { 16.0 } else { 1.0 };
                let mut lengths = (0..40).map(|halvings| longest * 0.25f64.powi(halvings));
                let Some(length) = lengths.find(|&length| along(length) <= here) else { break };
                model.scaled_add(length, &step);
                if decrease < if has_corner { 1e-10 } else { 1e-18 } * here {
                    break;
                }
            }
            least = least.min(self.value(&model));
        }
        least
    }
}

/// Solves by the Cholesky factor of the lower triangle, leaving out the columns that depend on others.
fn solve(mut lower: Array2<f64>, right: ArrayView1<f64>) -> Array1<f64> {
    let mut solution = right.to_owned();
    for column in 0..right.len() {
        let (diagonal, known) =
            (lower[[column, column]], lower.slice(s![column, ..column]).to_owned());
        let pivot = diagonal - known.dot(&known);
        let root = if pivot > 1e-14 * diagonal { pivot.sqrt() } else { f64::INFINITY };
        lower[[column, column]] = root;
        for row in column + 1..right.len() {
            lower[[row, column]] =
                (lower[[row, column]] - lower.slice(s![row, ..column]).dot(&known)) / root;
        }
        solution[column] = (solution[column] - known.dot(&solution.slice(s![..column]))) / root;
    }
    for row in (0..right.len()).rev() {
        let known = lower.slice(s![row + 1.., row]).dot(&solution.slice(s![row + 1..]));
        solution[row] = (solution[row] - known) / lower[[row, row]];
    }
    solution
}
