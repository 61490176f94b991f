//! Resolved columns into one matrix.

use ndarray::Array2;
use rayon::prelude::*;

use super::Rule;
use crate::matrix::{Element, Precision};
use crate::table::{Cells, Column};
use crate::{Csr, Matrix, Result, Values, limits, memory};

/// Giving memory back walks the whole heap, so it is done seldom.
const MOST_STEPS: usize = 8;
const LEAST_STEP_BYTES: usize = 16 << 20;

/// Each rule with its first feature.
type Placed<'a> = [(&'a Rule, usize)];

/// With `narrow`, a dense matrix takes the narrowest type that loses nothing, and otherwise doubles.
pub fn assemble(inputs: &[super::Column], columns: Vec<Column>, narrow: bool) -> Result<Matrix> {
    let rules = || inputs.iter().map(|input| &input.rule);
    let (mut placed, mut width) = (Vec::new(), 0);
    for rule in rules() {
        placed.push((rule, width));
        width += rule.features();
    }
    limits::check("the number of features", width, limits::FEATURE_INDEX)?;
    let needed = |(rule, column): (&Rule, &Column)| precision(rule, column);
    let precision = if narrow { rules().zip(&columns).map(needed).max() } else { None };

    let mut runs: Vec<Vec<Cells>> = columns.first().map_or(Vec::new(), |column| {
        column.runs().iter().map(|_| Vec::with_capacity(inputs.len())).collect()
    });
    for column in columns {
        runs.iter_mut().zip(column.into_runs()).for_each(|(run, cells)| run.push(cells));
    }
    // Dense rows need no indices and vectorise, so they are worth some zeros.
    let filled = |rule: &Rule| if let Rule::Vector { fills, .. } = rule { fills.len() } else { 1 };
    if width > 4 * rules().map(filled).sum::<usize>() + 8
        || rules().any(|rule| matches!(rule, Rule::Words(_)))
    {
        return sparse(&placed, runs, width).map(Matrix::Sparse);
    }
    Ok(match precision {
        Some(Precision::U8) => dense::<u8>(&placed, runs, width),
        Some(Precision::F32) => dense::<f32>(&placed, runs, width),
        _ => dense::<f64>(&placed, runs, width),
    })
}

fn precision(rule: &Rule, column: &Column) -> Precision {
    if let Rule::Vector { fills, .. } = rule {
        return column
            .runs()
            .iter()
            .map(Cells::precision)
            .fold(Precision::of(fills), Precision::max);
    }
    let Some(missing) = rule.missing() else {
        return Precision::U8;
    };
    let fill = if column.texts().next().is_some() {
        Precision::of(&[missing.fill])
    } else {
        Precision::U8
    };
    let least = if rule.cycles().is_empty() { fill } else { Precision::F64 };
    column.runs().iter().map(Cells::precision).fold(least, Precision::max)
}

/// A large matrix is filled in steps, and the cells of each go back to the system before the next.
fn dense<T: Element>(placed: &Placed<'_>, runs: Vec<Vec<Cells>>, width: usize) -> Matrix {
    let rows: usize = runs.iter().map(|run| run[0].len()).sum();
    let mut values = vec![T::default(); rows * width];
    memory::prefer_huge_pages(&values);
    let mut rest = &mut values[..];
    let slabs: Vec<_> =
        runs.iter().filter_map(|run| rest.split_off_mut(..run[0].len() * width)).collect();
    let steps = (rows * width * size_of::<T>() / LEAST_STEP_BYTES).clamp(1, MOST_STEPS);
    let (step, mut work) = (runs.len().div_ceil(steps), runs.into_iter().zip(slabs));
    while work.len() > 0 {
        Vec::from_iter(work.by_ref().take(step)).into_par_iter().for_each(|(run, slab)| {
            for (&(rule, first), cells) in placed.iter().zip(&run) {
                rule.emit(cells, |row, feature, value| {
                    slab[row * width + first + feature] = T::narrow(value)
                });
            }
        });
        if work.len() > 0 {
            memory::release_freed();
        }
    }
    T::matrix(Array2::from_shape_vec((rows, width), values).expect("the length is the product"))
}

/// A few runs at a time, so that their parts of the matrix never take much memory.
fn sparse(placed: &Placed<'_>, runs: Vec<Vec<Cells>>, width: usize) -> Result<Csr> {
    const RUNS_PER_THREAD: usize = 4;
    let (mut matrix, mut runs) = (Csr::empty(width), runs.into_iter());
    while runs.len() > 0 {
        let group: Vec<_> =
            runs.by_ref().take(RUNS_PER_THREAD * rayon::current_num_threads()).collect();
        let parts = group
            .into_par_iter()
            .map_init(Vec::new, |entries, run| sparse_run(placed, &run, width, entries));
        matrix.append(parts.collect())?;
    }
    Ok(matrix)
}

/// The entries come column by column, and a counting sort puts them in rows.
fn sparse_run(
    placed: &Placed<'_>,
    run: &[Cells],
    columns: usize,
    entries: &mut Vec<(u32, u32, f64)>,
) -> Csr {
    let mut indptr = vec![0; run[0].len() + 1];
    entries.clear();
    for (&(rule, first), cells) in placed.iter().zip(run) {
        rule.emit(cells, |row, feature, value| {
            if value != 0.0 {
                entries.push((row as u32, (first + feature) as u32, value));
                indptr[row + 1] += 1;
            }
        });
    }
    // Each row's slot holds where its next entry goes, and so ends as the row's end.
    indptr[1..].iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
    let (mut indices, mut values) = (vec![0; entries.len()], vec![0.0; entries.len()]);
    for &(row, feature, value) in entries.iter() {
        let next = &mut indptr[row as usize + 1];
        (indices[*next as usize], values[*next as usize]) = (feature, value);
        *next += 1;
    }
    Csr { columns, indptr, indices, values: Values::narrowest(values) }
}
