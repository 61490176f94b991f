//! Finds columns that alone give the label away, such as a copy of it under other names.
//!
//! Such a column agrees with the wrong labels too, which is what tells it from an honest predictor.

use std::ops::Range;

use datasets::encoding::{Inputs, Rule};
use datasets::{Csr, Encoding, Matrix, Values};
use linmodel::{Features, Labels};
use ndarray::Array2;

use crate::Warning;

/// A leak may miss this share of the rows outside the largest class: 1% of the rows of two equal ones.
const MOST_EXCEPTIONS: f64 = 0.02;
/// What a sample of the rows may hold on top of that, by chance.
const SAMPLING_SLACK: usize = 3;
/// The first sample has this many rows of each of the two largest classes.
const FIRST_SAMPLE: usize = 32;
const SECOND_SAMPLE: usize = 1024;
/// Fewer neighbouring rows of one class are exceptions, and no range of their own.
const SHORTEST_RANGE: usize = 3;
/// With more ranges for each class, a column of numbers memorises rows.
const RANGES_PER_CLASS: usize = 3;

/// A column from which the label can be read.
pub(crate) struct Leak {
    name: String,
    features: Range<usize>,
    /// The rows whose label it does not give.
    pub exceptions: Vec<usize>,
}

impl Leak {
    pub fn warning(&self, left_out: bool) -> Warning {
        let (column, exceptions) = (self.name.clone(), self.exceptions.len());
        Warning::LeakingColumn { column, exceptions, left_out }
    }
}

/// The columns that leak. If all of them would, the task is merely easy, and there are none.
pub(crate) fn find(encoding: &Encoding, x: Features<'_>, labels: &Labels<'_>) -> Vec<Leak> {
    let ids = labels.ids();
    let counts = |row: &usize| labels.weights().is_none_or(|weights| weights[*row] > 0.0);
    let rows: Vec<usize> = (0..ids.len()).filter(counts).collect();
    let mut of_class = vec![Vec::new(); labels.classes()];
    rows.iter().for_each(|&row| of_class[ids[row] as usize].push(row));
    of_class.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
    let first = of_class.iter().take(2).flat_map(|rows| spread(rows, FIRST_SAMPLE)).collect();

    let mut candidates = Candidate::all(encoding);
    for sample in [first, spread(&rows, SECOND_SAMPLE)] {
        let most = most_exceptions(labels, &sample) + SAMPLING_SLACK;
        let mut lookups = Lookup::of_each(&candidates, x, ids, &sample).into_iter();
        candidates.retain(|_| {
            lookups.next().flatten().is_some_and(|lookup| lookup.exceptions.len() <= most)
        });
    }

    let size = rows.len() as f64;
    let sizes = of_class.iter().map(|rows| rows.len() as f64).filter(|&rows| rows > 0.0);
    let entropy: f64 = sizes.map(|rows| rows * (size / rows).ln()).sum();
    let most = most_exceptions(labels, &rows);
    let lookups = Lookup::of_each(&candidates, x, ids, &rows);
    let leak = |(candidate, lookup): (Candidate, Option<Lookup>)| {
        let Lookup { entries, exceptions } = lookup?;
        // No accident does it: the lookup table takes under half the nats of listing the labels.
        let boundary = if candidate.ordered { size.ln() } else { 0.0 };
        let nats = entries as f64 * (boundary + (labels.classes() as f64).ln());
        let is_short = nats + (x.columns() as f64).ln() < entropy / 2.0
            && (!candidate.ordered || entries <= RANGES_PER_CLASS * labels.classes());
        (is_short && exceptions.len() <= most).then(|| Leak {
            name: candidate
                .name
                .map_or_else(|| encoding.feature_name(candidate.features.start), str::to_owned),
            features: candidate.features,
            exceptions,
        })
    };
    let leaks: Vec<Leak> = candidates.into_iter().zip(lookups).filter_map(leak).collect();
    let leaking: usize = leaks.iter().map(|leak| leak.features.len()).sum();
    if leaking < x.columns() { leaks } else { Vec::new() }
}

/// A copy of `x` in which the leaking columns are 0, so that the encoding still describes it.
pub(crate) fn without(x: Features<'_>, leaks: &[Leak]) -> Matrix {
    let mut leaking = vec![false; x.columns()];
    leaks.iter().for_each(|leak| leaking[leak.features.clone()].fill(true));
    if !x.is_sparse() {
        let mut copy = Array2::zeros((x.rows(), x.columns()));
        for (row, mut values) in copy.rows_mut().into_iter().enumerate() {
            x.for_each_in_row(row, |at, value| values[at] = if leaking[at] { 0.0 } else { value });
        }
        return Matrix::F64(copy);
    }
    let (mut indptr, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..x.rows() {
        x.for_each_in_row(row, |at, value| {
            if !leaking[at] {
                indices.push(at as u32);
                values.push(value);
            }
        });
        indptr.push(indices.len() as u32);
    }
    Matrix::Sparse(Csr { columns: x.columns(), indptr, indices, values: Values::F64(values) })
}

fn spread(rows: &[usize], most: usize) -> Vec<usize> {
    let count = most.min(rows.len());
    (0..count).map(|at| rows[at * rows.len() / count]).collect()
}

fn most_exceptions(labels: &Labels<'_>, rows: &[usize]) -> usize {
    let mut sizes = vec![0; labels.classes()];
    rows.iter().for_each(|&row| sizes[labels.ids()[row] as usize] += 1);
    (MOST_EXCEPTIONS * (rows.len() - sizes.into_iter().max().unwrap_or(0)) as f64) as usize
}

/// A column of the input, other than text or a vector.
struct Candidate<'a> {
    name: Option<&'a str>,
    features: Range<usize>,
    /// A number or a date, and not a category.
    ordered: bool,
    /// Whether its last feature marks a missing value.
    marks_missing: bool,
}

impl<'a> Candidate<'a> {
    fn all(encoding: &'a Encoding) -> Vec<Self> {
        let Inputs::Table { columns, .. } = encoding.inputs() else {
            let plain =
                |at| Self { name: None, features: at..at + 1, ordered: true, marks_missing: false };
            return (0..encoding.features()).map(plain).collect();
        };
        let mut end = 0;
        let candidates = columns.iter().filter_map(|column| {
            let (start, missing) = (end, column.rule.missing());
            end += column.rule.features();
            (!matches!(column.rule, Rule::Words(_) | Rule::Vector { .. })).then(|| Self {
                name: Some(&column.name),
                features: start..end,
                ordered: missing.is_some(),
                marks_missing: missing.is_some_and(|missing| missing.indicator),
            })
        });
        candidates.collect()
    }

    /// What a feature adds to the one number that stands for its cell.
    fn key(&self, feature: usize, value: f64) -> f64 {
        match feature - self.features.start {
            level if !self.ordered => (level + 1) as f64,
            0 => value,
            _ if self.marks_missing && feature + 1 == self.features.end => f64::INFINITY,
            _ => 0.0,
        }
    }
}

/// A table from one column's levels or ranges to classes.
struct Lookup {
    entries: usize,
    exceptions: Vec<usize>,
}

impl Lookup {
    /// `None` for a column that is 0 on all of `rows`.
    fn of_each(
        candidates: &[Candidate],
        x: Features<'_>,
        ids: &[u32],
        rows: &[usize],
    ) -> Vec<Option<Self>> {
        let mut keys = vec![Vec::new(); candidates.len()];
        for (place, &row) in rows.iter().enumerate().filter(|_| !candidates.is_empty()) {
            x.for_each_in_row(row, |feature, value| {
                let at = candidates.partition_point(|column| column.features.end <= feature);
                let owner = candidates.get(at).filter(|column| column.features.start <= feature);
                if let Some(column) = owner.filter(|_| value != 0.0) {
                    keys[at].resize(rows.len(), 0.0);
                    keys[at][place] += column.key(feature, value);
                }
            });
        }
        let lookup = |(keys, column): (Vec<f64>, &Candidate)| {
            let cells = keys.iter().zip(rows).map(|(&key, &row)| (key, ids[row], row));
            (!keys.is_empty()).then(|| Self::new(cells.collect(), column.ordered))
        };
        keys.into_iter().zip(candidates).map(lookup).collect()
    }

    /// Each cell is a key, a class and a row.
    fn new(mut cells: Vec<(f64, u32, usize)>, ordered: bool) -> Self {
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (mut agreeing, mut exceptions, mut levels) = (Vec::new(), Vec::new(), 0);
        for level in cells.chunk_by(|a, b| a.0 == b.0) {
            let largest = level.chunk_by(|a, b| a.1 == b.1).max_by_key(|cells| cells.len());
            for &(_, class, row) in level {
                match largest.is_some_and(|largest| largest[0].1 == class) {
                    true => agreeing.push((class, row)),
                    false => exceptions.push(row),
                }
            }
            levels += 1;
        }
        if !ordered {
            return Self { entries: levels, exceptions };
        }
        let mut ranges = Vec::new();
        for range in agreeing.chunk_by(|a, b| a.0 == b.0) {
            match range.len() < SHORTEST_RANGE {
                true => exceptions.extend(range.iter().map(|&(_, row)| row)),
                false => ranges.push(range[0].0),
            }
        }
        ranges.dedup();
        Self { entries: ranges.len(), exceptions }
    }
}
