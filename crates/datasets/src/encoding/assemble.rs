//! Resolved columns into one matrix.

use ndarray::Array2;
use rayon::prelude::*;

use super::Rule;
use crate::matrix::{Element, Precision};
use crate::table::{Cells, Column};
use crate::{Csr, Matrix, Result, Values, limits, memory};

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
    if width > 4 * inputs.len() + 8 || rules().any(|rule| matches!(rule, Rule::Words(_))) {
        return sparse(&placed, runs, width).map(Matrix::Sparse);
    }
    Ok(match precision {
        Some(Precision::U8) => dense::<u8>(&placed, runs, width),
        Some(Precision::F32) => dense::<f32>(&placed, runs, width),
        _ => dense::<f64>(&placed, runs, width),
    })
}

fn precision(rule: &Rule, column: &Column) -> Precision {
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

fn dense<T: Element>(placed: &Placed<'_>, runs: Vec<Vec<Cells>>, width: usize) -> Matrix {
    let rows = runs.iter().map(|run| run[0].len()).sum();
    let mut values = vec![T::default(); rows * width];
    memory::prefer_huge_pages(&values);
    let mut rest = &mut values[..];
    let slabs: Vec<_> =
        runs.iter().filter_map(|run| rest.split_off_mut(..run[0].len() * width)).collect();
    in_groups(
        runs.into_iter().zip(slabs),
        |(run, _)| run,
        |group| {
            group.into_par_iter().for_each(|(run, slab)| {
                for (&(rule, first), cells) in placed.iter().zip(&run) {
                    rule.emit(cells, |row, feature, value| {
                        slab[row * width + first + feature] = T::narrow(value)
                    });
                }
            });
        },
    );
    T::matrix(Array2::from_shape_vec((rows, width), values).expect("the length is the product"))
}

fn sparse(placed: &Placed<'_>, runs: Vec<Vec<Cells>>, width: usize) -> Result<Csr> {
    let (mut matrix, mut result) = (Csr::empty(width), Ok(()));
    in_groups(
        runs.into_iter(),
        |run| run,
        |group| {
            let parts = group
                .into_par_iter()
                .map_init(Vec::new, |entries, run| sparse_run(placed, &run, width, entries));
            if result.is_ok() {
                result = matrix.append(parts.collect());
            }
        },
    );
    result.map(|()| matrix)
}

/// Hands the runs over a few megabytes at a time, so that the matrix takes the memory that they free.
fn in_groups<T: Send>(
    items: impl Iterator<Item = T>,
    run: impl Fn(&T) -> &Vec<Cells>,
    mut encode: impl FnMut(Vec<T>) + Send,
) {
    const GROUP_BYTES: usize = 8 << 20;
    let (mut group, mut bytes) = (Vec::new(), 0);
    for item in items {
        if bytes >= GROUP_BYTES && group.len() >= 2 * rayon::current_num_threads() {
            rayon::join(|| encode(std::mem::take(&mut group)), memory::release_freed);
            bytes = 0;
        }
        bytes += run(&item)
            .iter()
            .map(|cells| 8 * cells.len() + 4 * cells.texts().map(str::len).sum::<usize>())
            .sum::<usize>();
        group.push(item);
    }
    encode(group);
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
