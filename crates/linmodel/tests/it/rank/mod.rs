mod metrics;
mod pairs;
mod rankers;

use alpha_loss::MarginLoss;
use linmodel::rank::Queries;
use ndarray::Array2;
use proptest::test_runner::{Config, RngSeed};

/// A numeric fixture; a cell that is no number reads as NaN.
fn table(name: &str) -> Array2<f64> {
    let path = format!("{}/tests/data/ranking/{name}", env!("CARGO_MANIFEST_DIR"));
    let records: Vec<_> =
        csv::Reader::from_path(path).unwrap().records().map(Result::unwrap).collect();
    Array2::from_shape_fn((records.len(), records[0].len()), |(row, column)| {
        records[row][column].parse().unwrap_or(f64::NAN)
    })
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// Every pair of one query as (higher, lower).
fn all_pairs(grades: &[f64], queries: &Queries) -> Vec<(usize, usize)> {
    let within = |rows: &[usize]| -> Vec<_> {
        rows.iter().flat_map(|&i| rows.iter().map(move |&j| (i, j))).collect()
    };
    queries.iter().flat_map(within).filter(|&(i, j)| grades[i] > grades[j]).collect()
}

/// The mean pair loss and its gradient in the scores, straight from the definition.
fn brute_force(
    loss: &dyn MarginLoss,
    grades: &[f64],
    queries: &Queries,
    weights: &[f64],
    scores: &[f64],
) -> (f64, Vec<f64>) {
    let pairs = all_pairs(grades, queries);
    let total: f64 = pairs.iter().map(|&(i, j)| weights[i] * weights[j]).sum();
    let (mut mean, mut gradient) = (0.0, vec![0.0; scores.len()]);
    for (i, j) in pairs {
        let (at, share) = (loss.at(scores[i] - scores[j]), weights[i] * weights[j] / total);
        mean += share * at.value;
        gradient[i] += share * at.slope;
        gradient[j] -= share * at.slope;
    }
    (mean, gradient)
}
