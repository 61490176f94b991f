//! Losses and their derivatives for a line of scores at a time.

use alpha_loss::{Form, MarginLoss};
use fearless_simd::{dispatch, prelude::*};

use super::math::{exp, exp_and_exp_m1, ln_1p, load, splat, store};
use super::panel::Panel;
use super::{Real, Vector};
use crate::linalg::simd::Level;

/// What replaces each score.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Derivative {
    /// The row's weight times the derivative of its loss in the score.
    Slope,
    /// The row's weight times the second derivative, or 0 where that is negative.
    Curvature,
}

/// Weighted sums over the rows, for one output.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub loss: f64,
    pub slope: f64,
    pub curvature: f64,
    /// The weight of the rows whose own class does not have the strictly best score.
    pub mistakes: f64,
    /// Of slope² over curvature. For a softmax, that of the row's own class against the rest.
    pub squared_slopes: f64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.loss += other.loss;
        self.slope += other.slope;
        self.curvature += other.curvature;
        self.mistakes += other.mistakes;
        self.squared_slopes += other.squared_slopes;
    }
}

/// The value, slope and curvature of a loss, for a vector of rows.
type Terms<T, S> = [Vector<T, S>; 3];

/// The loss of `signs[i] · scores[i]`. The slices are equally long and padded, with zero weights in
/// the padding. A row of weight zero counts for nothing, even if its loss overflows.
pub(crate) fn margins<T: Real>(
    level: Level,
    loss: &dyn MarginLoss,
    wanted: Derivative,
    signs: &[T],
    weights: &[T],
    scores: &mut [T],
) -> Tally {
    let rows = Rows { wanted, weights };
    let form = loss.form();
    dispatch!(level, simd => match form {
        Form::Alpha { q, gain } => rows.of_margins(simd, signs, scores,
            #[inline(always)] |z| alpha_terms::<T, _>(simd, q, gain, z)),
        Form::Squared | Form::SquaredHinge => rows.of_margins(simd, signs, scores,
            #[inline(always)] |z| square_terms::<T, _>(simd, form == Form::SquaredHinge, z)),
        Form::RoundedHinge { width } => rows.of_margins(simd, signs, scores,
            #[inline(always)] |z| rounded_hinge_terms::<T, _>(simd, width, z)),
        _ => rows.of_margins(simd, signs, scores,
            #[inline(always)] |z| scalar_terms::<T, _>(loss, z)),
    })
}

/// The squared error of `scores[i]` against `targets[i]`, under the same rules as [`margins`].
pub(crate) fn residuals<T: Real>(
    level: Level,
    wanted: Derivative,
    targets: &[T],
    weights: &[T],
    scores: &mut [T],
) -> Tally {
    let rows = Rows { wanted, weights };
    dispatch!(level, simd => rows.apply(simd, scores, #[inline(always)] |at, score| {
        let error = score - load(simd, targets, at);
        ([error * error, error + error, splat::<T, _>(simd, 2.0)], splat::<T, _>(simd, 0.0))
    }))
}

#[derive(Clone, Copy)]
struct Rows<'a, T> {
    wanted: Derivative,
    weights: &'a [T],
}

impl<T: Real> Rows<'_, T> {
    #[inline(always)]
    fn of_margins<S: Simd>(
        self,
        simd: S,
        signs: &[T],
        scores: &mut [T],
        terms: impl Fn(Vector<T, S>) -> Terms<T, S>,
    ) -> Tally {
        self.apply(
            simd,
            scores,
            #[inline(always)]
            |at, score| {
                let sign = load(simd, signs, at);
                let [value, slope, curvature] = terms(sign * score);
                ([value, sign * slope, curvature], sign * score)
            },
        )
    }

    /// Weighs and sums `terms(position, score)`, which also gives the margin.
    #[inline(always)]
    fn apply<S: Simd>(
        self,
        simd: S,
        scores: &mut [T],
        terms: impl Fn(usize, Vector<T, S>) -> (Terms<T, S>, Vector<T, S>),
    ) -> Tally {
        let zero = splat::<T, S>(simd, 0.0);
        let mut sums = [zero; 5];
        let lanes = Vector::<T, S>::LEN;
        for vector in 0..scores.len() / lanes {
            let at = vector * lanes;
            let ([value, slope, curvature], margin) = terms(at, load(simd, scores, at));
            let weight = load(simd, self.weights, at);
            let counts = weight.simd_gt(zero);
            let slope = counts.select(weight * slope, zero);
            let curvature = counts.select(weight * curvature.max(zero), zero);
            sums[0] += counts.select(weight * value, zero);
            sums[1] += slope;
            sums[2] += curvature;
            sums[3] += margin.simd_gt(zero).select(zero, weight);
            sums[4] += slope.simd_eq(zero).select(zero, slope * (slope / curvature));
            let result = if self.wanted == Derivative::Slope { slope } else { curvature };
            store::<T, S>(result, scores, at);
        }
        Tally {
            loss: sums[0].reduce_sum().wide(),
            slope: sums[1].reduce_sum().wide(),
            curvature: sums[2].reduce_sum().wide(),
            mistakes: sums[3].reduce_sum().wide(),
            squared_slopes: sums[4].reduce_sum().wide(),
        }
    }
}

/// α-loss and `p^q`, from the log-loss `-ln p`.
#[inline(always)]
fn tempered<T: Real, S: Simd>(
    simd: S,
    q: f64,
    log_loss: Vector<T, S>,
) -> (Vector<T, S>, Vector<T, S>) {
    if q == 0.0 {
        return (log_loss, splat::<T, S>(simd, 1.0));
    }
    let (power, power_m1) = exp_and_exp_m1::<T, S>(simd, log_loss * T::of(-q));
    (power_m1 * T::of(-1.0 / q), power)
}

#[inline(always)]
fn alpha_terms<T: Real, S: Simd>(simd: S, q: f64, gain: f64, margin: Vector<T, S>) -> Terms<T, S> {
    let z = margin * T::of(gain);
    let odds = exp::<T, S>(simd, -z.abs());
    let larger = (odds + T::of(1.0)).recip();
    let smaller = odds * larger;
    let right = z.simd_ge(T::default());
    let (p, miss) = (right.select(larger, smaller), right.select(smaller, larger));
    // Written as a choice so that a NaN margin gives a NaN loss.
    let linear = right.select(splat::<T, S>(simd, 0.0), -z);
    let (value, power) = tempered::<T, S>(simd, q, linear + ln_1p::<T, S>(simd, odds));
    let pull = power * miss * T::of(gain);
    [value, -pull, pull * miss.mul_add(T::of(-q), p) * T::of(gain)]
}

#[inline(always)]
fn square_terms<T: Real, S: Simd>(simd: S, one_sided: bool, margin: Vector<T, S>) -> Terms<T, S> {
    let zero = splat::<T, S>(simd, 0.0);
    let past = margin.simd_ge(T::of(if one_sided { 1.0 } else { f64::INFINITY }));
    let excess = past.select(zero, margin - T::of(1.0));
    [excess * excess, excess + excess, past.select(zero, splat::<T, S>(simd, 2.0))]
}

#[inline(always)]
fn rounded_hinge_terms<T: Real, S: Simd>(simd: S, width: f64, margin: Vector<T, S>) -> Terms<T, S> {
    let (zero, steepness) = (splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 1.0 / width));
    let shortfall = -margin + T::of(1.0) + T::of(0.5 * width);
    let curved = shortfall.max(zero).min(T::of(width));
    let pull = curved * steepness;
    [
        pull * curved.mul_add(T::of(-0.5), shortfall),
        -pull,
        curved.simd_eq(shortfall).select(steepness, zero),
    ]
}

#[inline(always)]
fn scalar_terms<T: Real, S: Simd>(loss: &dyn MarginLoss, margin: Vector<T, S>) -> Terms<T, S> {
    let mut terms = [margin; 3];
    for (lane, z) in margin.as_slice().iter().enumerate() {
        let taylor = loss.at(z.wide());
        terms[0][lane] = T::of(taylor.value);
        terms[1][lane] = T::of(taylor.slope);
        terms[2][lane] = T::of(taylor.curvature);
    }
    terms
}

/// Softmax α-loss, with the same `q` and `gain` as [`Form::Alpha`].
#[derive(Clone, Copy)]
pub(crate) struct Softmax<'a, T> {
    pub q: f64,
    pub gain: f64,
    pub wanted: Derivative,
    /// Each row's class number.
    pub classes: &'a [T],
    pub weights: &'a [T],
}

impl<T: Real> Softmax<'_, T> {
    /// Works on the lines of `scores` from `first`, one for each of `tallies`. The loss and the
    /// mistakes go to the first tally; the curvature is the diagonal of the convex majoriser's.
    pub(crate) fn apply(
        self,
        level: Level,
        scores: &mut Panel<T>,
        first: usize,
        tallies: &mut [Tally],
    ) {
        let stride = scores.stride();
        let scores = &mut scores.values_mut()[first * stride..][..tallies.len() * stride];
        dispatch!(level, simd => self.apply_in(simd, scores, stride, tallies));
    }

    #[inline(always)]
    fn apply_in<S: Simd>(self, simd: S, scores: &mut [T], stride: usize, tallies: &mut [Tally]) {
        let (zero, gain) = (splat::<T, S>(simd, 0.0), T::of(self.gain));
        let mut class_sums = vec![[zero; 2]; tallies.len()];
        let (mut loss, mut mistakes, mut squared_slopes) = (zero, zero, zero);
        for at in (0..stride).step_by(Vector::<T, S>::LEN) {
            let (class, weight) = (load(simd, self.classes, at), load(simd, self.weights, at));
            let (mut own, mut rival) = (zero, splat::<T, S>(simd, f64::NEG_INFINITY));
            for k in 0..tallies.len() {
                let score = load(simd, scores, k * stride + at);
                let is_own = class.simd_eq(T::of(k as f64));
                own = is_own.select(score, own);
                rival = is_own.select(rival, rival.max(score));
            }
            let top = own.max(rival);
            let (mut own_odds, mut other_odds) = (zero, zero);
            for k in 0..tallies.len() {
                let odds = exp::<T, S>(simd, (load(simd, scores, k * stride + at) - top) * gain);
                let is_own = class.simd_eq(T::of(k as f64));
                own_odds = is_own.select(odds, own_odds);
                other_odds += is_own.select(zero, odds);
                store::<T, S>(odds, scores, k * stride + at);
            }
            let log_total = ln_1p::<T, S>(simd, other_odds + (own_odds - T::of(1.0)));
            let (value, power) =
                tempered::<T, S>(simd, self.q, (top - own).mul_add(gain, log_total));
            let counts = weight.simd_gt(zero);
            loss += counts.select(weight * value, zero);
            mistakes += own.simd_gt(rival).select(zero, weight);
            squared_slopes += counts.select(weight * other_odds / own_odds, zero);
            let inverse_total = (own_odds + other_odds).recip();
            let pull = weight * power * gain;
            for (k, sums) in class_sums.iter_mut().enumerate() {
                let p = load(simd, scores, k * stride + at) * inverse_total;
                let is_own = class.simd_eq(T::of(k as f64));
                let slope =
                    counts.select(pull * is_own.select(-other_odds * inverse_total, p), zero);
                let spread = p * is_own.select(other_odds * inverse_total, -p + T::of(1.0));
                let curvature = counts.select(pull * spread.max(zero) * gain, zero);
                sums[0] += slope;
                sums[1] += curvature;
                let result = if self.wanted == Derivative::Slope { slope } else { curvature };
                store::<T, S>(result, scores, k * stride + at);
            }
        }
        tallies[0].loss += loss.reduce_sum().wide();
        tallies[0].squared_slopes += squared_slopes.reduce_sum().wide();
        tallies[0].mistakes += mistakes.reduce_sum().wide();
        for (tally, sums) in tallies.iter_mut().zip(&class_sums) {
            tally.slope += sums[0].reduce_sum().wide();
            tally.curvature += sums[1].reduce_sum().wide();
        }
    }
}
