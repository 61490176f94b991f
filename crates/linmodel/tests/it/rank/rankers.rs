use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss, Exponential, Hinge, Logistic, MarginLoss, SquaredHinge};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use linmodel::rank::{LinearRanker, Metric, Queries, RankBoost, Ranker};
use linmodel::{Features, Folds, Loss, Scaling, Stop};
use ndarray::{Array1, Array2, Axis, array, aview1, s};

use super::{all_pairs, brute_force, table};
use crate::peers::{C, PEERS, Untidy, assert_close, normal, on_threads};

fn plain(loss: Arc<dyn MarginLoss>, c: f64, tol: f64) -> Ranker<'static> {
    Ranker { loss: Loss::Other(loss), c: Some(c), tol, scaling: Scaling::None, ..Ranker::default() }
}

fn peer_data() -> (Array2<f64>, Vec<f64>, Queries) {
    (
        PEERS.x(),
        PEERS.three.iter().map(|&grade| grade.into()).collect(),
        Queries::new(&PEERS.queries),
    )
}

/// The objective and its gradient, over every pair.
fn objective(
    loss: &dyn MarginLoss,
    (x, grades, queries): &(Array2<f64>, Vec<f64>, Queries),
    weights: &[f64],
) -> (f64, Array1<f64>) {
    let (weights, lambda) = (aview1(weights), 1.0 / (C * all_pairs(grades, queries).len() as f64));
    let (mean, slopes) =
        brute_force(loss, grades, queries, &vec![1.0; grades.len()], &x.dot(&weights).to_vec());
    (mean + lambda * weights.dot(&weights) / 2.0, aview1(&slopes).dot(x) + lambda * &weights)
}

fn right_pairs(model: &LinearRanker, x: &Array2<f64>, grades: &[f64], queries: &Queries) -> f64 {
    let scores = model.scores(x).unwrap().column(0).to_vec();
    Metric::Auc.measure(grades, &scores, queries).unwrap().mean().unwrap()
}

#[test]
fn a_query_whose_pair_weights_underflow_counts_for_nothing() {
    let (x, grades, queries) = peer_data();
    let fit = |light: f64| {
        let mut weights = vec![1.0; grades.len()];
        queries.iter().next().unwrap().iter().for_each(|&row| weights[row] = light);
        let ranker = Ranker::default().loss(Alpha::ONE).c(1.0).weights(&weights);
        ranker.fit(&x, &grades, &queries).unwrap().model.scorer
    };
    assert_eq!(fit(1e-200), fit(0.0));

    let weights = vec![1e-200; grades.len()];
    let all_light = RankBoost::default().weights(&weights).fit(&x, &grades, &queries);
    assert_eq!(all_light.err(), Some(linmodel::Error::ZeroWeights));
}

#[test]
fn interleaved_queries_give_the_reference_model() {
    let parts = |rows: Array2<f64>| {
        let queries = Queries::new(&rows.column(0).mapv(|id| id as u32).to_vec());
        (rows.slice(s![.., 1..4]).to_owned(), rows.column(4).to_vec(), queries)
    };
    let (x, grades, queries) = parts(table("train.csv"));
    let fit = plain(Arc::new(Logistic), 1.0, 1e-14).fit(&x, &grades, &queries).unwrap();
    assert_eq!((queries.count(), fit.pairs), (20, 371));
    assert_abs_diff_eq!(fit.summary.unwrap().objective, 0.1114038835, epsilon = 1e-9);

    let (x, grades, queries) = parts(table("score.csv"));
    let scores = fit.model.scorer.scores(&x).unwrap().column(0).to_vec();
    let expected = table("expected-scores.csv").column(0).to_vec();
    assert_relative_eq!(&scores[..], &expected[..], epsilon = 1e-6, max_relative = 1e-6);
    let ndcg = Metric::ndcg(5).measure(&grades, &scores, &queries).unwrap();
    assert_abs_diff_eq!(ndcg.mean().unwrap(), 0.951636, epsilon = 1e-6);
}

#[test]
fn ranksvm_reaches_liblinears_optimum_on_explicit_pairs() {
    let data = peer_data();
    let sparse = Untidy::new(&data.0);
    for (name, loss) in [
        ("ranking hinge", Arc::new(Hinge) as Arc<dyn MarginLoss>),
        ("ranking squared hinge", Arc::new(SquaredHinge)),
    ] {
        let optimum = objective(&*loss, &data, PEERS.models[name].weights.as_slice().unwrap()).0;
        for (features, tol) in [(Features::from(data.0.view()), 1e-4), (sparse.view().into(), 1e-7)]
        {
            let fit = plain(loss.clone(), C, tol).fit(features, &data.1, &data.2).unwrap();
            let reached = objective(&*loss, &data, fit.model.scorer.weights()).0;
            assert!(reached <= optimum * (1.0 + tol), "{name}: {reached} > {optimum}");
            assert_relative_eq!(fit.summary.unwrap().objective, reached, max_relative = 1e-10);
        }
    }
}

#[test]
fn smooth_losses_end_where_the_brute_force_gradient_vanishes() {
    let real_valued = (PEERS.x(), PEERS.values.clone(), Queries::single(PEERS.values.len()));
    let robust = AlphaLoss::new(Alpha::new(4.0).unwrap());
    for loss in
        [Arc::new(Exponential) as Arc<dyn MarginLoss>, Arc::new(SquaredHinge), Arc::new(robust)]
    {
        for data in [&peer_data(), &real_valued] {
            let fit = plain(loss.clone(), C, 1e-13).fit(&data.0, &data.1, &data.2).unwrap();
            assert_close(&objective(&*loss, data, fit.model.scorer.weights()).1, &[0.0; 6], 1e-6);
        }
    }
}

#[test]
fn rankboost_agrees_with_a_plain_implementation() {
    let (x, grades, queries) = peer_data();
    let pairs = all_pairs(&grades, &queries);
    let mut scores = Array1::<f64>::zeros(x.nrows());
    for _ in 0..15 {
        let weights: Array1<f64> =
            pairs.iter().map(|&(i, j)| (scores[j] - scores[i]).exp()).collect();
        let stumps = x.indexed_iter().map(|((_, column), &threshold)| {
            let stump = x.column(column).mapv(|value| f64::from(value > threshold));
            let edge: f64 = pairs
                .iter()
                .zip(&weights)
                .map(|(&(i, j), weight)| weight * (stump[i] - stump[j]))
                .sum();
            (edge / weights.sum(), stump)
        });
        let (edge, stump) = stumps.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap();
        scores.scaled_add(edge.atanh(), &stump);
    }
    let fit =
        RankBoost { rounds: Some(15), ..RankBoost::default() }.fit(&x, &grades, &queries).unwrap();
    // Stumps that differ only across queries tie, so compare what the pairs see.
    let margins =
        |scores: Vec<f64>| pairs.iter().map(|&(i, j)| scores[i] - scores[j]).collect::<Vec<_>>();
    assert_close(
        &margins(fit.model.scorer.scores(&x).unwrap().column(0).to_vec()),
        &margins(scores.to_vec()),
        1e-9,
    );
}

/// Queries of 20 rows whose grades follow the sum of the columns.
fn graded(rows: usize, columns: usize, seed: u64) -> (Array2<f64>, Vec<f64>, Queries) {
    let x = normal(rows, columns, seed);
    let grades = x.sum_axis(Axis(1)).mapv(|sum| sum.clamp(0.0, 3.0).ceil()).to_vec();
    (x, grades, Queries::new(&(0..rows).map(|row| row / 20).collect::<Vec<_>>()))
}

#[test]
fn heavy_tails_are_compressed_only_where_that_helps() {
    let (x, grades, queries) = graded(2000, 4, 1);
    let heavy = x.mapv(|value| (3.0 * value).exp());
    let model = Ranker::default().fit(&heavy, &grades, &queries).unwrap().model.scorer;
    assert!(model.knees().is_some() && right_pairs(&model, &heavy, &grades, &queries) > 0.98);
    let sparse =
        Ranker::default().fit(Untidy::new(&heavy).view(), &grades, &queries).unwrap().model.scorer;
    assert_close(&sparse.scores(&heavy).unwrap(), &model.scores(&heavy).unwrap(), 0.5);

    let sums = heavy.sum_axis(Axis(1)).to_vec();
    assert_eq!(Ranker::default().fit(&heavy, &sums, &queries).unwrap().model.scorer.knees(), None);
}

#[test]
fn wrong_grades_call_for_a_larger_alpha() {
    let (x, grades, queries) = graded(4000, 60, 2);
    let wrong: Vec<f64> = grades
        .iter()
        .enumerate()
        .map(|(row, grade)| if row % 4 == 0 { (grade + 2.0) % 4.0 } else { *grade })
        .collect();
    let fit = |loss| Ranker { loss, ..Ranker::default() }.fit(&x, &wrong, &queries).unwrap();
    let (automatic, logistic) = (fit(Loss::Auto), fit(Loss::Alpha(Alpha::ONE)));
    assert!(automatic.alpha.unwrap().get() > 1.0);
    assert!(
        right_pairs(&automatic.model.scorer, &x, &grades, &queries)
            > right_pairs(&logistic.model.scorer, &x, &grades, &queries)
    );
    assert_eq!(
        automatic.out_of_fold.unwrap().queries,
        Some(queries),
        "folds must keep queries whole"
    );
}

#[test]
fn one_large_query_trains_the_same_on_any_threads() {
    let (x, grades, _) = graded(1500, 3, 3);
    let queries = Queries::single(1500);
    for loss in [Loss::Auto, Loss::Other(Arc::new(Hinge))] {
        let ranker = Ranker { loss, c: Some(1e-4), ..Ranker::default() };
        let fit = |threads| {
            on_threads(threads, || ranker.fit(&x, &grades, &queries).unwrap().model.scorer)
        };
        let model = fit(1);
        assert!(model == fit(3) && right_pairs(&model, &x, &grades, &queries) > 0.99);
    }
}

#[test]
fn weight_two_is_a_repeated_row_in_tuning_too() {
    let (x, grades, _) = peer_data();
    let fit = |rows: Vec<usize>, weights| {
        let folds: Vec<u8> = rows.iter().map(|row| (row % 4) as u8).collect();
        let ranker = Ranker {
            weights,
            folds: Folds { given: Some(&folds), ..Folds::default() },
            ..Ranker::default()
        };
        let grades: Vec<f64> = rows.iter().map(|&row| grades[row]).collect();
        ranker
            .fit(&x.select(Axis(0), &rows), &grades, &Queries::single(rows.len()))
            .unwrap()
            .model
            .scorer
    };
    let weights: Vec<f64> = (0..120).map(|row| f64::from(row % 3)).collect();
    let weighted = fit((0..120).collect(), Some(&weights));
    let repeated = fit((0..120).flat_map(|row| vec![row; row % 3]).collect(), None);
    assert_close(weighted.weights(), repeated.weights(), 1e-8);
}

#[test]
fn a_perfect_order_without_a_penalty_ends_and_says_so() {
    let (x, grades, queries) = graded(400, 1, 4);
    let fit = plain(Arc::new(Logistic), f64::INFINITY, 1e-4).fit(&x, &grades, &queries).unwrap();
    assert_eq!(fit.summary.unwrap().stop, Stop::Separable { column: None });
    assert_eq!(right_pairs(&fit.model.scorer, &x, &grades, &queries), 1.0);
}

#[test]
fn a_saved_ranker_loads_and_a_damaged_one_does_not() {
    let saved = r#"{"weights":[2.0,-1.0],"knees":[0.0,4.0]}"#;
    let model: LinearRanker = serde_json::from_str(saved).unwrap();
    assert_eq!(serde_json::to_string(&model).unwrap(), saved);
    assert_close(&model.scores(&array![[3.0, -3.0]]).unwrap(), &[6.0 + 2f64.ln()], 1e-14);
    for damaged in ["[0.0]", "[0.0,-4.0]"] {
        assert!(
            serde_json::from_str::<LinearRanker>(&saved.replace("[0.0,4.0]", damaged)).is_err()
        );
    }
}
