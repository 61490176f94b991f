//! Each row's gradient and curvature, rounded to integers that share a word.

use std::ops::{Add, AddAssign, Sub};

use super::{LANES, in_round};
use crate::linalg::{hash, vectorized};

/// Rows whose derivatives are computed together, on the stack.
pub(in crate::boost) const CHUNK: usize = 1024;
/// About what either pass over a chunk takes.
const CHUNK_CYCLES: f64 = 2.0 * CHUNK as f64;
/// The sizes of all gradients add up to at most this many steps, and so do the curvatures. That
/// leaves half of an `i32` for the errors of rounding and sampling.
const STEPS: f64 = (1 << 30) as f64;
/// Adding this rounds a number to an integer and leaves it in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;
/// Up to this many rows, searching the histograms takes longer than filling them.
const MOST_UNSAMPLED: usize = 2048;
/// Sampling may raise the standard error of a sum by 5%.
const ADDED_VARIANCE: f32 = 0.1;
/// Sums run in this many lanes, whatever the instruction set.
const WIDTH: usize = 16;

/// The gradient of some rows in the upper half, and their curvature in the lower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(in crate::boost) struct Sums(i64);

impl Sums {
    /// As a share of the range, from -1 to 1.
    #[inline(always)]
    pub fn gradient(self) -> f32 {
        (self.0 >> 32) as i32 as f32 * (1.0 / STEPS) as f32
    }

    /// As a share of the range, from 0 to 1.
    #[inline(always)]
    pub fn curvature(self) -> f32 {
        self.0 as i32 as f32 * (1.0 / STEPS) as f32
    }
}

impl Add for Sums {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Sums {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl AddAssign for Sums {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Leaves out most of the rows that hardly matter, and scales up the rest of them to keep every sum
/// unbiased. A row's chance is in proportion to its gradient and curvature, up to 1.
#[derive(Clone, Copy)]
pub(in crate::boost) struct Sampling {
    /// The most that this may add to the variance of the sums, as a share of their own. 0 keeps
    /// every row.
    added_variance: f32,
    seed: u32,
}

impl Sampling {
    /// Few rows are summed quickly, and are all kept.
    pub fn for_rows(rows: usize, key: u64) -> Self {
        let added_variance = if rows > MOST_UNSAMPLED { ADDED_VARIANCE } else { 0.0 };
        Self { added_variance, seed: (hash(key) * f64::from(u32::MAX)) as u32 }
    }

    /// In `[0, 1)`, by multiplications that every vector unit has.
    #[inline(always)]
    fn draw(self, row: u32) -> f32 {
        let bits = (row ^ self.seed).wrapping_mul(0x9e37_79b1);
        let bits = (bits ^ (bits >> 16) ^ self.seed).wrapping_mul(0x85eb_ca6b);
        let bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
        (bits >> 8) as i32 as f32 / (1 << 24) as f32
    }
}

/// Weighted sums over the rows, before rounding.
#[derive(Clone, Copy, Default)]
struct Moments {
    gradient_sizes: f64,
    curvatures: f64,
    squared_gradients: f64,
    /// Of gradient and curvature together.
    squared_sizes: f64,
}

/// The derivatives of every row in one round.
pub(in crate::boost) struct Gradients {
    pub(super) rows: Vec<Sums>,
    /// A bit for each row that adds anything.
    pub(super) active: Vec<u64>,
    pub total: Sums,
    /// What the whole range of [`Sums::gradient`] and of [`Sums::curvature`] stands for.
    pub gradient_unit: f64,
    pub curvature_unit: f64,
    /// The squared gradients over the curvatures: what a split of pure noise gains on average.
    pub(super) dispersion: f64,
}

impl Gradients {
    pub fn new(padded_rows: usize) -> Self {
        Self {
            rows: vec![Sums::default(); padded_rows],
            active: vec![0; padded_rows / LANES],
            total: Sums::default(),
            gradient_unit: 0.0,
            curvature_unit: 0.0,
            dispersion: 0.0,
        }
    }

    /// `derivatives(first, gradients, curvatures)` writes those of the rows from `first`, at weight
    /// one. They are rounded before they are weighted, so weight 2 is exactly a repeated row.
    ///
    /// Returns whether there is anything left to fit.
    pub fn fill(
        &mut self,
        weights: &[f32],
        sampling: Sampling,
        derivatives: impl Fn(usize, &mut [f32], &mut [f32]) + Sync,
    ) -> bool {
        let chunks = self.rows.chunks_mut(CHUNK).zip(weights.chunks(CHUNK)).enumerate();
        let measure = |(chunk, (rows, weights)): (usize, (&mut [Sums], &[f32]))| {
            let gradients = &mut [0.0; CHUNK][..rows.len()];
            let curvatures = &mut [0.0; CHUNK][..rows.len()];
            derivatives(chunk * CHUNK, gradients, curvatures);
            stash(gradients, curvatures, weights, rows)
        };
        let of_chunks = in_round(chunks.collect(), CHUNK_CYCLES, measure);
        let sum = |of: fn(&Moments) -> f64| of_chunks.iter().map(of).sum::<f64>();
        let (sizes, curvatures) = (sum(|sums| sums.gradient_sizes), sum(|sums| sums.curvatures));
        if !(sizes.is_normal() && curvatures.is_normal()) {
            return false;
        }
        self.dispersion = sum(|sums| sums.squared_gradients) / curvatures;
        let typical_size = sum(|sums| sums.squared_sizes) / (sizes + curvatures);
        let sure_size = sampling.added_variance * typical_size as f32;
        // Room for a sample whose sums come out high.
        let slack = if sure_size > 0.0 { 0.25 * (sizes + curvatures) } else { 0.0 };
        // Powers of two scale exactly, and hide the order in which the sums were added.
        let unit = |sum: f64| (sum + slack).log2().ceil().exp2();
        (self.gradient_unit, self.curvature_unit) = (unit(sizes), unit(curvatures));

        let scales = [STEPS / self.gradient_unit, STEPS / self.curvature_unit];
        let chunks = self.rows.chunks_mut(CHUNK).zip(weights.chunks(CHUNK));
        let chunks = chunks.zip(self.active.chunks_mut(CHUNK / LANES)).enumerate();
        let totals =
            in_round(chunks.collect(), CHUNK_CYCLES, |(chunk, ((rows, weights), active))| {
                vectorized(
                    #[inline(always)]
                    || {
                        let numbers = (chunk * CHUNK) as u32..;
                        for ((sums, &weight), row) in rows.iter_mut().zip(weights).zip(numbers) {
                            let [gradient, curvature] = unstash(*sums);
                            let size = weight * (gradient.abs() + curvature);
                            let is_kept = size >= sure_size * sampling.draw(row);
                            let boost = if size < sure_size { sure_size / size } else { 1.0 };
                            let boost = if is_kept && size > 0.0 { boost } else { 0.0 };
                            let gradient = round(gradient * boost, scales[0], weight);
                            *sums = Sums(
                                (gradient << 32) + round(curvature * boost, scales[1], weight),
                            );
                        }
                        for (bits, rows) in active.iter_mut().zip(rows.as_chunks::<LANES>().0) {
                            *bits = (0..LANES)
                                .fold(0, |all, at| all | u64::from(rows[at].0 != 0) << at);
                        }
                        rows.iter().fold(Sums::default(), |total, &row| total + row)
                    },
                )
            });
        self.total = totals.into_iter().fold(Sums::default(), Sums::add);
        self.total.curvature() > 0.0
    }
}

#[inline(always)]
fn round(value: f32, scale: f64, weight: f32) -> i64 {
    let steps = (f64::from(value) * scale + ROUNDER) - ROUNDER;
    (steps * f64::from(weight) + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
}

/// Keeps the unrounded derivatives where the rounded ones will go.
fn stash(gradients: &[f32], curvatures: &[f32], weights: &[f32], rows: &mut [Sums]) -> Moments {
    let mut sums = [[0.0_f32; WIDTH]; 4];
    vectorized(
        #[inline(always)]
        || {
            let derivatives = gradients.as_chunks::<WIDTH>().0.iter().zip(curvatures.as_chunks().0);
            let weighted = weights.as_chunks::<WIDTH>().0.iter().zip(rows.as_chunks_mut().0);
            for ((gradients, curvatures), (weights, rows)) in derivatives.zip(weighted) {
                let (curvatures, rows): (&[f32; WIDTH], &mut [Sums; WIDTH]) = (curvatures, rows);
                for lane in 0..WIDTH {
                    // A row of weight zero counts for nothing, even if its loss overflows.
                    let weight = weights[lane];
                    let gradient = if weight > 0.0 { gradients[lane] } else { 0.0 };
                    let curvature = if weight > 0.0 { curvatures[lane] } else { 0.0 };
                    let size = weight * (gradient.abs() + curvature);
                    sums[0][lane] += weight * gradient.abs();
                    sums[1][lane] += weight * curvature;
                    sums[2][lane] += weight * gradient * gradient;
                    sums[3][lane] += size * size;
                    let bits = u64::from(gradient.to_bits()) << 32 | u64::from(curvature.to_bits());
                    rows[lane] = Sums(bits as i64);
                }
            }
        },
    );
    let [gradient_sizes, curvatures, squared_gradients, squared_sizes] =
        sums.map(|lanes| lanes.iter().copied().map(f64::from).sum());
    Moments { gradient_sizes, curvatures, squared_gradients, squared_sizes }
}

#[inline(always)]
fn unstash(Sums(bits): Sums) -> [f32; 2] {
    [f32::from_bits((bits >> 32) as u32), f32::from_bits(bits as u32)]
}
