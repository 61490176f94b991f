//! Seeded problems of every awkward kind.

use linmodel::{CsrView, Labels, Problem, Scaling, Setup};
use ndarray::{Array1, Array2};
use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::{Gumbel, StandardNormal};
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub rows: usize,
    pub columns: usize,
    pub classes: usize,
    /// Between neighbouring columns.
    pub correlation: f64,
    /// The share of non-zeros in the last column; the first is full.
    pub density: f64,
    /// The columns' scales and offsets span this many powers of ten.
    pub decades: f64,
    /// The standard deviation of the true scores.
    pub signal: f64,
    /// Added to the true score of class 0.
    pub imbalance: f64,
}

impl Recipe {
    pub const fn plain(rows: usize, columns: usize, classes: usize) -> Self {
        Self {
            rows,
            columns,
            classes,
            correlation: 0.5,
            density: 1.0,
            decades: 0.0,
            signal: 2.0,
            imbalance: 0.0,
        }
    }

    /// A recipe with at most `values` values.
    pub fn random(rng: &mut impl Rng, values: f64) -> Self {
        let columns = (values / 60.0).powf(rng.random()) as usize;
        let rows = (values / columns as f64 * 0.1f64.powf(rng.random())).max(40.0) as usize;
        let mut pick = |choices: &[f64]| choices[rng.random_range(0..choices.len())];
        Self {
            rows,
            columns,
            classes: pick(&[2.0, 2.0, 2.0, 3.0, 7.0]) as usize,
            correlation: pick(&[0.0, 0.5, 0.9, 0.999]),
            density: pick(&[1.0, 1.0, 0.1, 0.002]),
            decades: pick(&[0.0, 0.0, 2.0, 6.0]),
            signal: pick(&[0.5, 3.0, 20.0]),
            imbalance: pick(&[0.0, 0.0, 4.0]),
        }
    }

    pub fn generate(&self, seed: u64) -> Data {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut x = Array2::<f64>::zeros((self.rows, self.columns));
        let densities: Vec<_> = (1..=self.columns)
            .map(|j| self.density.powf((j as f64).ln() / (self.columns as f64 + 1.0).ln()))
            .collect();
        for mut row in x.rows_mut() {
            let mut value: f64 = rng.sample(StandardNormal);
            for (cell, &density) in row.iter_mut().zip(&densities) {
                let fresh: f64 = rng.sample(StandardNormal);
                value = self.correlation * value + (1.0 - self.correlation.powi(2)).sqrt() * fresh;
                *cell = if rng.random_bool(density) { value } else { 0.0 };
            }
        }
        let truth = Array2::from_shape_simple_fn((self.columns, self.classes), || {
            rng.sample(StandardNormal)
        });
        let mut scores = x.dot(&truth);
        scores *= self.signal / scores.std(0.0);
        scores.column_mut(0).mapv_inplace(|score| score + self.imbalance);
        let gumbel = Gumbel::new(0.0, 1.0).unwrap();
        scores.mapv_inplace(|score| score + rng.sample(gumbel));
        let best = |row| {
            (0..self.classes)
                .max_by(|&a, &b| scores[[row, a]].total_cmp(&scores[[row, b]]))
                .unwrap()
        };
        // The first rows make sure of every class.
        let ids = (0..self.rows)
            .map(|row| if row < self.classes { row } else { best(row) } as u32)
            .collect();
        if self.decades > 0.0 {
            let mut magnitudes = || {
                Array1::from_shape_simple_fn(self.columns, || {
                    10f64.powf(self.decades * (rng.random::<f64>() - 0.3))
                })
            };
            if self.density == 1.0 {
                x += &magnitudes();
            }
            x *= &magnitudes();
            if self.columns > 4 {
                let twin = 3.0 * &x.column(1);
                x.column_mut(2).assign(&twin);
                x.column_mut(3).fill(0.1);
            }
        }
        Data { x, ids, classes: self.classes }
    }
}

pub struct Data {
    pub x: Array2<f64>,
    pub ids: Vec<u32>,
    pub classes: usize,
}

pub fn unscaled() -> Setup {
    Setup { scaling: Scaling::None, ..Setup::default() }
}

impl Data {
    pub fn target(&self) -> Labels<'_> {
        Labels::new(&self.ids, self.classes, None).unwrap()
    }

    pub fn problem(&self) -> Problem<'_> {
        Problem::new(&self.x, self.target(), &unscaled()).unwrap()
    }
}

/// The three arrays of a sparse matrix, with each row's indices in descending order.
pub struct Sparse {
    pub columns: usize,
    pub pointers: Vec<i64>,
    pub indices: Vec<i32>,
    pub values: Vec<f64>,
}

impl Sparse {
    pub fn of(x: &Array2<f64>) -> Self {
        let mut sparse =
            Self { columns: x.ncols(), pointers: vec![0], indices: Vec::new(), values: Vec::new() };
        for row in x.rows() {
            for (column, &value) in row.iter().enumerate().rev().filter(|(_, value)| **value != 0.0)
            {
                sparse.indices.push(column as i32);
                sparse.values.push(value);
            }
            sparse.pointers.push(sparse.indices.len() as i64);
        }
        sparse
    }

    pub fn view(&self) -> CsrView<'_> {
        CsrView::new(self.columns, &self.pointers[..], &self.indices[..], &self.values[..]).unwrap()
    }
}
