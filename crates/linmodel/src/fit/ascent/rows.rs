//! A compact copy of sparse rows in the penalty's units, with the intercept as one more column.

use crate::fit::settings::MOST_WEIGHTS;
use crate::linalg::Precision;
use crate::objective::{DataStatistics, LabelledMatrix};

/// With more stored values for each column, L-BFGS spends its time on passes, which it makes faster.
const MOST_VALUES_PER_COLUMN: usize = 200;

/// Columns filled in more of the rows than this tie the rows together, which slows the ascent. They
/// may hold up to half of the rows' squared lengths.
const COMMON: f64 = 0.1;

/// The square of the intercept's column, as a share of a row's mean squared length.
const INTERCEPT_SHARE: f64 = 0.05;

/// Rows are padded with zeros to a multiple of this many entries, which the kernels take at once.
pub(super) const GROUP: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub column: u32,
    pub value: f32,
}

pub(super) struct Row {
    /// Its groups of entries.
    span: std::ops::Range<usize>,
    pub class: usize,
    /// Over [`ScaledRows::unit`].
    pub weight: f32,
    /// The sum of its squares.
    pub length: f32,
}

pub(super) struct ScaledRows {
    entries: Vec<Entry>,
    pub rows: Vec<Row>,
    pub classes: usize,
    /// The last column. Its value is 0 if there is no intercept.
    pub intercept: Entry,
    /// The mean weight.
    pub unit: f64,
    pub mean_length: f64,
}

impl ScaledRows {
    /// `None` unless the rows are wide and sparse, of more than two classes, and fit single precision.
    pub fn new(matrix: &LabelledMatrix, statistics: &DataStatistics) -> Option<Self> {
        let (x, space) = (&matrix.x, &*statistics.space);
        let is_wide = x.is_sparse() && x.stored() < MOST_VALUES_PER_COLUMN * space.varying.len();
        let fits = statistics.precision(1.0, 1) == Precision::Single;
        if !is_wide || !fits || space.outputs == 1 || space.dimension() > MOST_WEIGHTS {
            return None;
        }
        let (mut factors, mut mean_length, mut common) = (vec![0.0; x.columns()], 0.0, 0.0);
        for column in space.varying.iter().map(|&column| column as usize) {
            factors[column] = space.scales[column].recip();
            let square = (space.moments.variance(column) + space.moments.means[column].powi(2))
                * factors[column].powi(2);
            mean_length += square;
            common += if space.moments.density(column) > COMMON { square } else { 0.0 };
        }
        if 2.0 * common > mean_length {
            return None;
        }

        let value = if space.intercept { (INTERCEPT_SHARE * mean_length).sqrt() } else { 0.0 };
        let intercept = Entry { column: x.columns() as u32, value: value as f32 };
        let unit = space.moments.weight / x.rows() as f64;
        let mut entries = Vec::with_capacity(x.stored() + GROUP * x.rows());
        let copy = |row: usize| {
            let first = entries.len();
            x.for_each_non_zero(row, |column, value| {
                let value = (value * factors[column]) as f32;
                entries.push(Entry { column: column as u32, value });
            });
            entries.push(intercept);
            let length = entries[first..].iter().map(|entry| entry.value.powi(2)).sum();
            let padding = Entry { value: 0.0, ..intercept };
            entries.resize(entries.len().next_multiple_of(GROUP), padding);
            let class = matrix.target.class_of(row);
            let weight = (matrix.weight_of(row) * statistics.class_factors[class] / unit) as f32;
            Row { span: first / GROUP..entries.len() / GROUP, class, weight, length }
        };
        let rows = (0..x.rows()).map(copy).collect();
        Some(Self { entries, rows, classes: space.outputs, intercept, unit, mean_length })
    }

    #[inline(always)]
    pub fn entries(&self, row: &Row) -> &[[Entry; GROUP]] {
        &self.entries.as_chunks().0[row.span.clone()]
    }
}
