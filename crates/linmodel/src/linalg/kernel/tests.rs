//! Every instruction set of this processor, in both precisions, against plain scalar code.

use alpha_loss::{
    Alpha, AlphaLoss, Deviance, Exponential, MarginLoss, Squared, SquaredHinge, Taylor,
};
use fearless_simd::{dispatch, prelude::*};
use ndarray::Array2;
use ndarray_rand::RandomExt;
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand_distr::Uniform;
use rand_chacha::ChaCha8Rng;

use super::Real;
use super::dense;
use super::loss::{Derivative, Softmax, Tally, margins};
use super::math;
use super::moments;
use super::panel::{Lines, Panel};
use super::prefetch::Ahead;
use crate::linalg::simd::{Level, levels};

const ALPHAS: [f64; 7] = [0.5, 1.0 - 1e-9, 1.0, 1.0 + 1e-9, 2.0, 8.0, f64::INFINITY];

/// Runs a test for each level and precision.
macro_rules! everywhere {
    ($($test:ident),*) => {
        mod in_every_level {$(
            #[test]
            fn $test() {
                for (name, level) in super::levels() {
                    println!("{name}");
                    super::$test::<f32>(level);
                    super::$test::<f64>(level);
                }
            }
        )*}
    };
}
everywhere!(exp_and_ln, products, column_moments, margin_losses, weightless_rows, softmax_loss);

/// Within `ulps` rounding errors of `T` at the size of `want` plus `floor`.
#[track_caller]
fn assert_near<T: Real>(got: f64, want: f64, ulps: f64, floor: f64) {
    let allowed = ulps * 0.5f64.powi(T::MANTISSA_BITS as i32) * (want.abs() + floor);
    assert!((got - want).abs() <= allowed, "got {got}, want {want}");
}

/// Values that `f32` holds exactly.
fn random(rows: usize, columns: usize, size: f32) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64((1000 * rows + columns) as u64);
    Array2::random_using((rows, columns), Uniform::new(-size, size).unwrap(), &mut rng)
        .mapv(f64::from)
}

fn panel<T: Real>(values: &Array2<f64>) -> Panel<T> {
    let mut panel = Panel::zeros(values.nrows(), values.ncols());
    values.indexed_iter().for_each(|((line, at), &value)| panel.line_mut(line)[at] = T::of(value));
    panel
}

#[track_caller]
fn assert_panel<T: Real>(got: &Panel<T>, want: &Array2<f64>, floor: f64) {
    for ((line, at), &want) in want.indexed_iter() {
        assert_near::<T>(got.line(line)[at].wide(), want, 16.0, floor);
    }
}

fn exp_and_ln<T: Real>(level: Level) {
    let sizes = (-120..17).map(|quarter| T::of(10f64.powf(f64::from(quarter) / 10.0)).wide());
    for x in sizes.flat_map(|size| [size, -size]).chain([0.0]) {
        let [exp, exp_m1, ln_1p] = dispatch!(level, simd => {
            let (exp, exp_m1) = math::exp_and_exp_m1::<T, _>(simd, math::splat::<T, _>(simd, x));
            let ln_1p = math::ln_1p::<T, _>(simd, math::splat::<T, _>(simd, x.abs()));
            [exp, exp_m1, ln_1p].map(|vector| vector.as_slice()[0].wide())
        });
        assert_near::<T>(exp, x.exp(), 4.0, 0.0);
        assert_near::<T>(exp_m1, x.exp_m1(), 4.0, 0.0);
        assert_near::<T>(ln_1p, x.abs().ln_1p(), 4.0, 0.0);
    }
    let far = dispatch!(level, simd => [-1e30, 1e30].map(|x| math::exp::<T, _>(simd, math::splat::<T, _>(simd, x)).as_slice()[0].wide()));
    assert_eq!(far, [0.0, f64::INFINITY]);
}

fn products<T: Real>(level: Level) {
    for (count, len) in [(1, 1), (3, 17), (16, 64), (37, 101)] {
        let x = random(count, len, 100.0).mapv(|value| value.abs().round());
        // Unpadded, so that each line runs into the next as those of a caller's matrix do.
        let bytes: Vec<u8> = x.iter().map(|&value| value as u8).chain([255; 16]).collect();
        let values: Vec<T> = bytes.iter().map(|&byte| byte.into()).collect();
        let lines = Lines { values: &values, stride: len, count, len };
        for models in 1..=12 {
            let (weights, factors) = (random(models, len, 1.0), random(models, count, 1.0));
            let (mut scores, mut sums) = (Panel::zeros(models, count), Panel::zeros(models, len));
            let (packed_weights, packed_factors) = (panel::<T>(&weights), panel::<T>(&factors));
            let mut copies = 1.0;
            dense::dots(level, lines, packed_weights.lines(), Ahead::NOTHING, &mut scores);
            dense::combine(level, lines, packed_factors.lines(), 8, Ahead::NOTHING, &mut sums);
            if models == 1 {
                let bytes = Lines { values: &bytes, stride: len, count, len };
                dense::dots(level, bytes, packed_weights.lines(), Ahead::NOTHING, &mut scores);
                dense::combine(level, bytes, packed_factors.lines(), 8, Ahead::NOTHING, &mut sums);
                copies = 2.0;
            }
            assert_panel(&scores, &(copies * weights.dot(&x.t())), 500.0);
            assert_panel(&sums, &(copies * factors.dot(&x)), 500.0);
        }
    }
}

fn column_moments<T: Real>(level: Level) {
    let x = random(21, 83, 1.0).mapv(|value| value.max(0.0));
    let (weights, shifts) = (random(1, 21, 1.0).abs(), random(1, 83, 1.0));
    let deviations = &x - &shifts;
    let terms = [deviations.clone(), deviations.pow2(), x.mapv(|value| f64::from(value != 0.0))];
    let want = Array2::from_shape_fn((3, 83), |(moment, column)| {
        weights.row(0).dot(&terms[moment].column(column))
    });
    let (weights, shifts) = (panel::<T>(&weights), panel::<T>(&shifts));
    let (mut by_rows, mut by_columns) = (Panel::zeros(3, 83), Panel::zeros(3, 83));
    moments::of_rows(
        level,
        panel::<T>(&x).lines(),
        weights.line(0),
        shifts.line(0),
        Ahead::NOTHING,
        &mut by_rows,
    );
    moments::of_columns(
        level,
        panel(&x.t().to_owned()).lines(),
        weights.line(0),
        shifts.line(0),
        &mut by_columns,
    );
    assert_panel(&by_rows, &want, 1.0);
    assert_panel(&by_columns, &want, 1.0);
}

/// A loss that the kernels know nothing about.
struct Unknown;

impl MarginLoss for Unknown {
    fn at(&self, margin: f64) -> Taylor {
        Deviance.at(margin - 1.0)
    }

    fn is_convex(&self) -> bool {
        true
    }
}

fn margin_losses<T: Real>(level: Level) {
    let alphas = ALPHAS.map(|alpha| AlphaLoss::new(Alpha::new(alpha).unwrap()));
    let others: [&dyn MarginLoss; 5] = [&Deviance, &Exponential, &Squared, &SquaredHinge, &Unknown];
    let (scores, weights) = (random(1, 77, 25.0), random(1, 77, 2.0).abs());
    let signs = random(2, 77, 1.0).signum();
    for loss in alphas.iter().map(|loss| loss as &dyn MarginLoss).chain(others) {
        let exact: Vec<_> =
            (0..77).map(|row| loss.at(signs[[0, row]] * scores[[0, row]])).collect();
        for wanted in [Derivative::Slope, Derivative::Curvature] {
            let mut got = panel::<T>(&scores);
            let tally = margins(
                level,
                loss,
                wanted,
                panel(&signs).line(0),
                panel(&weights).line(0),
                got.line_mut(0),
            );
            for (row, exact) in exact.iter().enumerate() {
                let want = match wanted {
                    Derivative::Slope => signs[[0, row]] * exact.slope,
                    Derivative::Curvature => exact.curvature.max(0.0),
                };
                assert_near::<T>(
                    got.line(0)[row].wide(),
                    weights[[0, row]] * want,
                    64.0,
                    exact.slope.abs(),
                );
            }
            let total =
                exact.iter().zip(&weights).map(|(exact, weight)| weight * exact.value).sum();
            assert_near::<T>(tally.loss, total, 64.0, 0.0);
        }
    }
}

fn weightless_rows<T: Real>(level: Level) {
    let (signs, weights) =
        (panel::<T>(&ndarray::array![[1.0, 1.0]]), panel::<T>(&ndarray::array![[0.0, 3.0]]));
    let mut scores = panel::<T>(&ndarray::array![[-1e30, 0.0]]);
    let tally = margins(
        level,
        &Exponential,
        Derivative::Slope,
        signs.line(0),
        weights.line(0),
        scores.line_mut(0),
    );
    assert_near::<T>(tally.loss, 3.0, 8.0, 0.0);
    assert_eq!((scores.line(0)[0].wide(), tally.mistakes), (0.0, 3.0));
}

fn softmax_loss<T: Real>(level: Level) {
    let (scores, weights) = (random(5, 37, 12.0), random(1, 37, 2.0).abs());
    let classes = Array2::from_shape_fn((1, 37), |(_, row)| (row % 5) as f64);
    for alpha in ALPHAS.map(|alpha| Alpha::new(alpha).unwrap()) {
        let (mut got, mut tallies, mut total) = (panel::<T>(&scores), [Tally::default(); 5], 0.0);
        let (own, row_weights) = (panel(&classes), panel(&weights));
        let (q, wanted) = (alpha.q(), Derivative::Slope);
        Softmax { q, gain: 1.0, wanted, classes: own.line(0), weights: row_weights.line(0) }.apply(
            level,
            &mut got,
            0,
            &mut tallies,
        );
        for (row, weight) in weights.iter().enumerate() {
            let exact =
                AlphaLoss::new(alpha).of_scores(&scores.column(row).to_vec(), row % 5).unwrap();
            total += weight * exact.value();
            for (class, slope) in exact.gradient().iter().enumerate() {
                assert_near::<T>(got.line(class)[row].wide(), weight * slope, 64.0, 0.0);
            }
        }
        assert_near::<T>(tallies[0].loss, total, 64.0, 0.0);
    }
}
