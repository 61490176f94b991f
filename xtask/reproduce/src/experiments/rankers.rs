//! Every ranker, on generated queries with right grades and with some wrong.

use std::sync::Arc;

use alpha_loss::{Hinge, Logistic, SquaredHinge};
use anyhow::{Context, Result};
use datasets::flip_labels;
use linmodel::Loss;
use linmodel::rank::{Metric, Queries, RankBoost, Ranker};
use ndarray::{Array1, Array2};
use ndarray_rand::RandomExt;
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand_distr::StandardNormal;
use rand_chacha::ChaCha8Rng;
use report::{Document, percent};
use serde::Serialize;

use crate::alphas;
use crate::contest::Contest;
use crate::study::Study;

const WRONG_SHARE: f64 = 0.3;
const FEATURES: usize = 20;
const ROWS_PER_QUERY: usize = 20;
const TRAINING_QUERIES: usize = 60;
const TEST_QUERIES: usize = 300;
/// A row's grade is the number of these that its utility exceeds.
const THRESHOLDS: [f64; 3] = [0.0, 0.7, 1.4];
const UTILITY_NOISE: f64 = 0.1;

#[derive(Serialize)]
pub struct Rankers {
    wrong_share: f64,
    ndcg_at_10: Contest,
}

enum Method {
    Linear(Loss),
    Boosted,
}

struct Graded {
    x: Array2<f64>,
    grades: Vec<f64>,
    queries: Queries,
}

pub fn run(study: &Study) -> Result<Rankers> {
    let methods = [
        ("RankSVM, hinge", Method::Linear(Loss::Other(Arc::new(Hinge)))),
        ("RankSVM, squared hinge", Method::Linear(Loss::Other(Arc::new(SquaredHinge)))),
        ("RankNet, linear", Method::Linear(Loss::Other(Arc::new(Logistic)))),
        ("RankBoost", Method::Boosted),
        ("pairwise α = 4", Method::Linear(Loss::Alpha(alphas::loss(4.0).alpha()))),
        ("pairwise, α chosen", Method::Linear(Loss::Auto)),
    ];
    let ndcg_at_10 = Contest::hold(study, &methods, WRONG_SHARE, generate, ndcg)?;
    Ok(Rankers { wrong_share: WRONG_SHARE, ndcg_at_10 })
}

/// Training queries with this share of wrong grades, and test queries with none.
fn generate(seed: u64, wrong_share: f64) -> Result<[Graded; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut weights = Array1::<f64>::random_using(FEATURES, StandardNormal, &mut random);
    weights /= weights.dot(&weights).sqrt();
    let mut graded = |queries: usize, wrong_share| -> Result<Graded> {
        let rows = queries * ROWS_PER_QUERY;
        let x = Array2::random_using((rows, FEATURES), StandardNormal, &mut random);
        let noise = Array1::<f64>::random_using(rows, StandardNormal, &mut random);
        let grade =
            |&utility: &f64| THRESHOLDS.partition_point(|&threshold| threshold < utility) as u8;
        let grades: Vec<u8> = (x.dot(&weights) + UTILITY_NOISE * noise).iter().map(grade).collect();
        let query_of_row: Vec<usize> = (0..rows).map(|row| row / ROWS_PER_QUERY).collect();
        Ok(Graded {
            x,
            grades: flip_labels(&grades, wrong_share, seed)?.into_iter().map(f64::from).collect(),
            queries: Queries::new(&query_of_row),
        })
    };
    Ok([graded(TRAINING_QUERIES, wrong_share)?, graded(TEST_QUERIES, 0.0)?])
}

fn ndcg(method: &Method, [Graded { x, grades, queries }, test]: &[Graded; 2]) -> Result<f64> {
    let scores = match method {
        Method::Linear(loss) => {
            let ranker = Ranker { loss: loss.clone(), ..Ranker::default() };
            ranker.fit(x, grades, queries)?.model.scorer.scores(&test.x)?
        }
        Method::Boosted => {
            RankBoost::default().fit(x, grades, queries)?.model.scorer.scores(&test.x)?
        }
    };
    let by_query =
        Metric::ndcg(10).measure(&test.grades, &scores.column(0).to_vec(), &test.queries)?;
    by_query.mean().context("no test query has a relevant row")
}

impl Rankers {
    pub fn write(&self, page: &mut Document) {
        let share = percent(WRONG_SHARE, 0);
        let table = self.ndcg_at_10.table(["Ranker", "Clean", &format!("{share} wrong")]);
        page.subheading("Rankers")
            .paragraph(format!(
                "Each generated query has {ROWS_PER_QUERY} rows of {FEATURES} normal features, graded \
                 0 to {} by a linear utility with a little noise, which favours the linear rankers. \
                 There are {TRAINING_QUERIES} training queries, first with their grades and then \
                 with {share} of them changed at random. Each ranker chooses its own C or number of \
                 rounds by folds of those queries, and is tested on {TEST_QUERIES} rightly graded ones.",
                THRESHOLDS.len(),
            ))
            .table(table.caption(format!("Test NDCG@10 × 100, as means of {} seeds", self.ndcg_at_10.seeds)));
    }
}
