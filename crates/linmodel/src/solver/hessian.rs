//! The preconditioner for narrow data: an estimate of the whole Hessian, factorised.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::cholesky::llt::solve::solve_in_place;
use faer::{MatMut, MatRef, Par};

use super::measurement::{Gram, Measurement};
use super::space::{Space, TINY};
use crate::linalg::Precision;

/// A sample can miss the few rows that fill a column, so a diagonal entry is raised to at least this
/// share of what all the rows give.
const TRUSTED_SHARE: f64 = 0.5;

/// After a factorisation fails, the ridge grows by this factor.
const RIDGE_GROWTH: f64 = 100.0;

/// What outweighs the rounding errors of a matrix with a unit diagonal that was summed in `precision`.
pub(super) fn least_ridge(precision: Precision) -> f64 {
    match precision {
        Precision::Single => 1e-6,
        Precision::Double => 1e-13,
    }
}

/// A penalised Hessian over the coordinates that vary, scaled to a unit diagonal.
#[derive(Clone, Debug)]
pub(super) struct Hessian {
    /// The solver's coordinate for each row.
    pub coordinates: Vec<u32>,
    /// One over the root of each diagonal entry.
    pub scales: Vec<f64>,
    /// Column-major; only the lower triangle is filled.
    pub entries: Vec<f64>,
}

impl Hessian {
    /// From `share` of one of the measured curvatures, under the L2 strengths `l2`.
    pub(super) fn new(
        space: &Space,
        measured: &Measurement,
        index: usize,
        share: f64,
        l2: &[f64],
    ) -> Self {
        let Gram { entries: gram, diagonal: exact, total } = &measured.grams[index];
        let mut coordinates = measured.columns.clone();
        coordinates.extend(space.intercept.then_some(space.columns() as u32));
        let (order, gram_order) = (coordinates.len(), measured.columns.len() + 1);
        let gram_column =
            |index: usize| &gram[index * (2 * gram_order + 1 - index) / 2..][..order - index];
        let diagonal = |(index, &coordinate): (usize, &u32)| {
            let column = coordinate as usize;
            let typical = total * space.typical_square(column);
            let floor = (TRUSTED_SHARE * exact[index]).max(Space::floor(typical));
            let entry = gram_column(index)[0].max(floor) + measured.damping * typical;
            (share * entry + l2[column]).max(TINY).sqrt().recip()
        };
        let scales: Vec<_> = coordinates.iter().enumerate().map(diagonal).collect();
        let mut entries = vec![0.0; order * order];
        for index in 0..order {
            let column = &mut entries[index * order..][index..order];
            for ((entry, sum), scale) in
                column.iter_mut().zip(gram_column(index)).zip(&scales[index..])
            {
                *entry = share * sum * scale * scales[index];
            }
            column[0] = 1.0;
        }
        for &inactive in measured.inactive.get(index).into_iter().flatten() {
            entries[inactive * order..][inactive + 1..order].fill(0.0);
            (0..inactive).for_each(|column| entries[column * order + inactive] = 0.0);
        }
        Self { coordinates, scales, entries }
    }
}

/// The Cholesky factor of a matrix with a unit diagonal.
#[derive(Clone, Debug)]
pub(super) struct Factor {
    order: usize,
    lower: Vec<f64>,
}

impl Factor {
    /// Factorises the lower triangle that `matrix` gives, with the least ridge that outweighs its
    /// rounding errors. A failure spoils the matrix, which is then asked for again.
    pub(super) fn new(
        order: usize,
        precision: Precision,
        mut matrix: impl FnMut() -> Vec<f64>,
    ) -> Self {
        let scratch = cholesky_in_place_scratch::<f64>(order, Par::Seq, Default::default());
        let mut buffer = MemBuffer::new(scratch);
        let mut ridge = least_ridge(precision);
        loop {
            let mut lower = if ridge < 1.0 { matrix() } else { vec![0.0; order * order] };
            (0..order).for_each(|index| lower[index * (order + 1)] = 1.0 + ridge);
            let view = MatMut::from_column_major_slice_mut(&mut lower, order, order);
            let stack = MemStack::new(&mut buffer);
            if cholesky_in_place(view, Default::default(), Par::Seq, stack, Default::default())
                .is_ok()
            {
                return Self { order, lower };
            }
            ridge *= RIDGE_GROWTH;
        }
    }

    /// The least share of a column's curvature that the columns before it do not explain.
    pub(super) fn least_pivot(&self) -> f64 {
        let pivots = self.lower.iter().step_by(self.order + 1);
        pivots.fold(1.0, |least: f64, pivot| least.min(pivot * pivot))
    }

    /// Multiplies by `(L Lᵀ)⁻¹`.
    pub(super) fn solve(&self, vector: &mut [f64]) {
        let lower = MatRef::from_column_major_slice(&self.lower, self.order, self.order);
        let vector = MatMut::from_column_major_slice_mut(vector, self.order, 1);
        solve_in_place(lower, vector, Par::Seq, MemStack::new(&mut []));
    }
}

/// The inverse of a [`Hessian`].
#[derive(Clone, Debug)]
pub(super) struct InverseHessian {
    coordinates: Vec<u32>,
    scales: Vec<f64>,
    pub factor: Factor,
}

impl InverseHessian {
    pub(super) fn new(precision: Precision, hessian: impl Fn() -> Hessian) -> Self {
        let Hessian { coordinates, scales, entries } = hessian();
        let mut first = Some(entries);
        let matrix = || first.take().unwrap_or_else(|| hessian().entries);
        Self { factor: Factor::new(scales.len(), precision, matrix), coordinates, scales }
    }

    /// `factor` times the inverse times the covered coordinates of `line`, for [`Self::add_steps`].
    pub(super) fn solve(&self, line: &[f64], factor: f64) -> Vec<f64> {
        let places = self.coordinates.iter().zip(&self.scales);
        let mut vector: Vec<_> =
            places.map(|(&index, scale)| factor * line[index as usize] * scale).collect();
        self.factor.solve(&mut vector);
        vector
    }

    pub(super) fn add_steps(&self, steps: &[f64], line: &mut [f64]) {
        for ((&index, scale), step) in self.coordinates.iter().zip(&self.scales).zip(steps) {
            line[index as usize] += step * scale;
        }
    }
}
