//! A small data set with scikit-learn's solutions; `tests/data/methods/make_peers.py` writes it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use linmodel::{CsrView, LinearModel};
use ndarray::Array2;
use ndarray_rand::RandomExt;
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand_distr::StandardNormal;
use rand_chacha::ChaCha8Rng;

/// The C of every stored model but the elastic net and LDA.
pub const C: f64 = 0.5;

#[derive(serde::Deserialize)]
pub struct Peers {
    x: Vec<Vec<f64>>,
    pub values: Vec<f64>,
    pub three: Vec<u32>,
    pub queries: Vec<u32>,
    pub models: BTreeMap<String, LinearModel>,
    pub adaboost: Vec<f64>,
}

pub static PEERS: LazyLock<Peers> =
    LazyLock::new(|| serde_json::from_str(include_str!("../data/methods/peers.json")).unwrap());

impl Peers {
    pub fn x(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.x.len(), self.x[0].len()), |(row, column)| self.x[row][column])
    }

    pub fn two(&self) -> Vec<u32> {
        self.three.iter().map(|class| class / 2).collect()
    }
}

/// A matrix as untidy CSR: odd rows run backwards and hold each value as two halves.
pub struct Untidy {
    columns: usize,
    pointers: Vec<usize>,
    indices: Vec<usize>,
    values: Vec<f64>,
}

impl Untidy {
    pub fn new(x: &Array2<f64>) -> Self {
        let (mut pointers, mut entries) = (vec![0], Vec::new());
        for (row, values) in x.rows().into_iter().enumerate() {
            let stored = values.iter().copied().enumerate().filter(|&(_, value)| value != 0.0);
            match row % 2 {
                0 => entries.extend(stored),
                _ => entries
                    .extend(stored.rev().flat_map(|(column, value)| [(column, value / 2.0); 2])),
            }
            pointers.push(entries.len());
        }
        let (indices, values) = entries.into_iter().unzip();
        Self { columns: x.ncols(), pointers, indices, values }
    }

    pub fn view(&self) -> CsrView<'_> {
        CsrView::new(self.columns, &self.pointers[..], &self.indices[..], &self.values[..]).unwrap()
    }
}

pub fn normal(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    Array2::random_using((rows, columns), StandardNormal, &mut ChaCha8Rng::seed_from_u64(seed))
}

pub fn on_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

#[track_caller]
pub fn assert_close<'a>(
    found: impl IntoIterator<Item = &'a f64>,
    expected: impl IntoIterator<Item = &'a f64>,
    tolerance: f64,
) {
    let [found, expected]: [Vec<f64>; 2] =
        [found.into_iter().copied().collect(), expected.into_iter().copied().collect()];
    approx::assert_abs_diff_eq!(&found[..], &expected[..], epsilon = tolerance);
}
