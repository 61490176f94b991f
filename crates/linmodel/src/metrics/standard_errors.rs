//! How closely the rows pin down the weights of a logistic regression.

use alpha_loss::sigmoid;
use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use crate::data::check_weights;
use crate::error::{Error, Result, expect_count};
use crate::linalg::parallel::Split;
use crate::linalg::pass::gram::{GramSums, row_cycles};
use crate::linalg::{Features, LinearModel};

/// Added to the unit diagonal, so that columns which repeat each other can be factorised.
const RIDGE: f64 = 1e-11;
/// A variance inflated by more than this owes a thousandth of itself to the ridge.
const MOST_INFLATION: f64 = 1e-3 / RIDGE;

/// Wald's standard error for the weight of each of `columns`, which increase, with the others held fixed.
///
/// Row weights count as repeats, and a penalty is taken to add no information. The error is `None`
/// for a column that others can stand in for. `means` has one entry for each column of `x`.
pub fn logistic_standard_errors(
    model: &LinearModel,
    x: Features<'_>,
    weights: Option<&[f64]>,
    means: &[f64],
    columns: &[u32],
) -> Result<Vec<Option<f64>>> {
    expect_count("outputs", 1, model.intercepts.len())?;
    expect_count("means", x.columns(), means.len())?;
    check_weights(x.rows(), weights)?;
    if !columns
        .iter()
        .map(|&column| column as usize)
        .chain([x.columns()])
        .is_sorted_by(|a, b| a < b)
    {
        return Err(Error::Unsupported("the columns must increase, and be columns of the matrix"));
    }
    let curvature = |(row, &score): (usize, &f64)| {
        weights.map_or(1.0, |weights| weights[row]) * sigmoid(score) * sigmoid(-score)
    };
    let curvatures: Vec<f64> = model.scores(x)?.iter().enumerate().map(curvature).collect();

    let order = columns.len() + 1;
    let split = Split::new(row_cycles(order) * x.rows() as f64, (order * order) as f64, 1);
    let of_rows = |rows: std::ops::Range<usize>| {
        let mut sums = GramSums::<f64>::new(&x, columns, means, f64::INFINITY);
        sums.add(rows.start, &curvatures[rows]);
        sums.flush();
        sums
    };
    let packed = split.reduce(0..x.rows(), &of_rows, &GramSums::merged).finish();
    let information = |row: usize, column: usize| {
        let (row, column) = (row.max(column), row.min(column));
        packed[column * order - column * (column + 1) / 2 + row]
    };

    let unit = |column| information(column, column).sqrt().max(f64::MIN_POSITIVE);
    let correlations = Mat::from_fn(order, order, |row, column| {
        information(row, column) / unit(row) / unit(column) + RIDGE * f64::from(row == column)
    });
    let inverse = correlations.llt(Side::Lower).ok().map(|factor| factor.inverse());
    let error = |column: usize| {
        let inflation = inverse.as_ref()?[(column, column)];
        (inflation < MOST_INFLATION).then(|| inflation.sqrt() / unit(column))
    };
    Ok((0..columns.len()).map(error).collect())
}
