use std::ops::ControlFlow;
use std::sync::Arc;

use alpha_loss::{Alpha, AlphaLoss, Hinge, MarginLoss, SquaredHinge, sigmoid};
use linmodel::boost::{
    BoostFit, ColumnGroup, TreeClassifier, TreeRegressor, TreeSettings, Trees, alpha_derivatives,
    choose_classifier, choose_regressor,
};
use linmodel::{AutoTrainer, Error, Features, Labels, Loss, Values};
use ndarray::{Array2, Axis, array, s};

use crate::peers::{Untidy, assert_close, normal, on_threads};

fn settings(rounds: usize) -> TreeSettings {
    let (learning_rate, column_share) = (Some(0.1), Some(1.0));
    TreeSettings { rounds: Some(rounds), learning_rate, column_share, ..TreeSettings::default() }
}

fn log_loss(settings: TreeSettings) -> TreeClassifier<'static> {
    TreeClassifier { loss: Loss::Alpha(Alpha::ONE), settings, ..TreeClassifier::default() }
}

type Fit = BoostFit<u32, Trees>;

fn fit<'a>(trainer: &TreeClassifier, x: impl Into<Features<'a>>, ids: &[u32]) -> Fit {
    trainer.fit(x, ids).unwrap()
}

fn accuracy(fit: &Fit, x: &Array2<f64>, ids: &[u32]) -> f64 {
    let predicted = fit.model.predict(x).unwrap();
    predicted.iter().zip(ids).filter(|(a, b)| a == b).count() as f64 / ids.len() as f64
}

/// The class is a quadrant of the first two columns, and the last column is mostly zero.
fn quadrants(rows: usize, columns: usize, classes: u32, seed: u64) -> (Array2<f64>, Vec<u32>) {
    let mut x = normal(rows, columns, seed);
    x.slice_mut(s![.., -1]).mapv_inplace(|value| if value.abs() < 1.7 { 0.0 } else { value });
    let class = |row: ndarray::ArrayView1<f64>| {
        let (a, b) = (u32::from(row[0] > 0.3), u32::from(row[1] > -0.2));
        (2 * a + (a ^ b) + u32::from(row[columns - 1] < 0.0)) % classes
    };
    let ids = x.rows().into_iter().map(class).collect();
    (x, ids)
}

/// Each row's Newton step under a tree grown best leaf first, by trying every threshold.
fn plain_tree(x: &Array2<f64>, derivatives: &[[f64; 2]], leaves: usize, least: f64) -> Vec<f64> {
    let sum = |rows: &[usize], at: usize| rows.iter().map(|&row| derivatives[row][at]).sum::<f64>();
    let worth = |rows: &[usize]| sum(rows, 0).powi(2) / (sum(rows, 1) + least);
    let mut all = vec![Vec::from_iter(0..x.nrows())];
    while all.len() < leaves {
        let mut best = (0.0, None);
        for (leaf, rows) in all.iter().enumerate() {
            for (column, &cut) in (0..x.ncols()).flat_map(|j| rows.iter().map(move |i| (j, i))) {
                let (low, high): (Vec<_>, Vec<_>) =
                    rows.iter().partition(|&&row| x[[row, column]] <= x[[cut, column]]);
                let gain = worth(&low) + worth(&high) - worth(rows);
                if gain > best.0 && sum(&low, 1).min(sum(&high, 1)) >= least {
                    best = (gain, Some((leaf, low, high)));
                }
            }
        }
        let Some((leaf, low, high)) = best.1 else { break };
        all[leaf] = low;
        all.push(high);
    }
    let mut steps = vec![0.0; x.nrows()];
    for rows in all {
        rows.iter().for_each(|&row| steps[row] = -sum(&rows, 0) / (sum(&rows, 1) + least));
    }
    steps
}

#[test]
fn trees_agree_with_a_plain_implementation_dense_and_sparse() {
    let (x, ids) = quadrants(150, 4, 2, 1);
    // Enough columns of many zeros to be stored sparsely.
    let rare = normal(150, 16, 16).mapv(|value| if value.abs() < 1.8 { 0.0 } else { value });
    let x = ndarray::concatenate![Axis(1), x, rare];
    // Uneven weights leave no two splits tied.
    let weights = normal(150, 1, 2).mapv(|value| 1.5 + value.tanh()).column(0).to_vec();
    let labels = Labels::new(&ids, 2, Some(&weights)).unwrap();
    let totals = labels.class_weights();
    let mut expected = vec![((totals[1] + 0.5) / (totals[0] + 0.5)).ln(); 150];
    for _ in 0..4 {
        let derivatives = |row: usize| {
            let p = sigmoid(expected[row]);
            [p - f64::from(ids[row]), p * (1.0 - p)].map(|term| weights[row] * term)
        };
        let derivatives = Vec::from_iter((0..150).map(derivatives));
        let curvature: f64 = derivatives.iter().map(|[_, curvature]| curvature).sum();
        let steps = plain_tree(&x, &derivatives, 7, 3.0 * curvature / (totals[0] + totals[1]));
        expected.iter_mut().zip(steps).for_each(|(score, step)| *score += 0.1 * step);
    }
    let trainer = log_loss(TreeSettings {
        leaves: 7,
        leaf_penalty: Some(3.0),
        min_leaf_rows: 3.0,
        ..settings(4)
    });
    let sparse = Untidy::new(&x);
    for features in [Features::from(x.view()), sparse.view().into()] {
        let fit = trainer.fit_labels(features, labels).unwrap();
        let variables = fit.model.scorer().variables();
        assert!(
            variables.iter().any(|used| used.column() == 3),
            "the column of many zeros was never split"
        );
        assert_close(&fit.model.scores(features).unwrap(), &expected, 1e-5);
    }
}

#[test]
fn derivatives_agree_with_finite_differences() {
    for (alpha, outputs) in [(0.5, 1), (1.0, 1), (3.0, 1), (f64::INFINITY, 1), (1.0, 4), (3.0, 4)] {
        let (alpha, scores) = (Alpha::new(alpha).unwrap(), 2.0 * normal(70, outputs, 3));
        let ids: Vec<u32> = (0..70).map(|row| row % outputs.max(2) as u32).collect();
        let [gradients, curvatures] =
            alpha_derivatives(alpha, scores.view(), &ids, Some(&[2.0; 70])).unwrap();
        for ((row, output), &gradient) in gradients.indexed_iter() {
            let loss = |step: f64| {
                let mut all = scores.row(row).to_vec();
                all[output] += step;
                all.splice(..0, (outputs == 1).then_some(0.0));
                let own = all.remove(ids[row] as usize);
                let others = all.iter().map(|score| score.exp()).sum::<f64>().ln();
                2.0 * AlphaLoss::new(alpha).value(own - others)
            };
            let slope = (loss(1e-4) - loss(-1e-4)) / 2e-4;
            assert!((f64::from(gradient) - slope).abs() < 1e-5 * (1.0 + slope.abs()), "{alpha:?}");
            let curvature = f64::from(curvatures[[row, output]]);
            assert!(curvature > 0.0);
            if alpha.get() <= 1.0 {
                let exact = (loss(1e-3) - 2.0 * loss(0.0) + loss(-1e-3)) / 1e-6;
                let expected = exact * if outputs == 1 { 1.0 } else { 4.0 / 3.0 };
                assert!((curvature - expected).abs() < 1e-4 * (1.0 + exact), "{alpha:?}");
            }
        }
    }
}

#[test]
fn one_split_takes_any_set_of_levels() {
    let level_of = |row: usize| row * 7 % 300;
    let x = Array2::from_shape_fn((6000, 300), |(row, column)| f64::from(level_of(row) == column));
    let ids: Vec<u32> = (0..6000).map(|row| u32::from(level_of(row) % 3 == 0)).collect();
    let groups = vec![ColumnGroup::Category(0..300)];
    let shape = TreeSettings { leaves: 3, learning_rate: Some(1.0), groups, ..settings(1) };
    // More than 255 levels make two variables, and so need two splits.
    assert_eq!(accuracy(&fit(&log_loss(shape), &x, &ids), &x, &ids), 1.0);
}

#[test]
fn missing_values_go_to_the_better_side() {
    for class_of_missing in [0, 1] {
        let cell = |(row, column): (usize, usize)| match (row % 5 == 0, column) {
            (true, 0) => 99.5 + f64::from(1 - 2 * class_of_missing as i32) * 30.0,
            (false, 0) => row as f64,
            (missing, _) => f64::from(missing),
        };
        let x = Array2::from_shape_fn((200, 2), cell);
        let class = |row| if row % 5 == 0 { class_of_missing } else { u32::from(row >= 100) };
        let ids: Vec<u32> = (0..200).map(class).collect();
        let groups = vec![ColumnGroup::WithMissing { column: 0, indicator: 1 }];
        let shape = TreeSettings { leaves: 2, learning_rate: Some(1.0), groups, ..settings(1) };
        assert_eq!(accuracy(&fit(&log_loss(shape), &x, &ids), &x, &ids), 1.0);
    }
}

#[test]
fn weight_two_is_a_repeated_row() {
    let (x, ids) = quadrants(200, 4, 3, 4);
    let weights: Vec<f64> = (0..200).map(|row| f64::from(row % 3)).collect();
    let rows: Vec<usize> = (0..200).flat_map(|row| vec![row; row % 3]).collect();
    let trainer = log_loss(settings(20));
    let weighted = fit(&trainer.clone().weights(&weights), &x, &ids);
    let repeated_ids: Vec<u32> = rows.iter().map(|&row| ids[row]).collect();
    assert_eq!(
        weighted.model.scorer(),
        fit(&trainer, &x.select(Axis(0), &rows), &repeated_ids).model.scorer()
    );
}

#[test]
fn many_rows_give_the_same_bits_on_any_threads() {
    // So many cells that leaves are also prepared ahead of their turn.
    let (x, ids) = quadrants(130_000, 36, 2, 5);
    let trainer =
        log_loss(TreeSettings { column_share: Some(0.9), learning_rate: Some(0.5), ..settings(5) });
    let one = on_threads(1, || fit(&trainer, &x, &ids));
    assert_eq!(one.model.scorer(), on_threads(3, || fit(&trainer, &x, &ids)).model.scorer());
    assert!(accuracy(&one, &x, &ids) > 0.99);
    let (model, few) = (one.model.scorer(), x.slice(s![..700, ..]).to_owned());
    assert_eq!(model.scores(&few).unwrap(), model.scores(Untidy::new(&few).view()).unwrap());
}

#[test]
fn flipped_labels_are_seen_through() {
    for classes in [2, 4] {
        let ((x, mut ids), (test_x, test_ids)) =
            (quadrants(3000, 4, classes, 6), quadrants(3000, 4, classes, 7));
        ids.iter_mut().step_by(3).filter(|id| **id == 1).for_each(|id| *id = 0);
        let fit = fit(&TreeClassifier::default().denoise(true), &x, &ids);
        let (right, found) = (accuracy(&fit, &test_x, &test_ids), fit.validation.unwrap());
        let rates = Vec::from_iter(found.audit.summary.classes.iter().flat_map(|of| of.flip_rate));
        assert!(right > 0.96, "{right}");
        assert!((rates[1].value - 1.0 / 3.0).abs() < 0.05 && rates[0].value < 0.03, "{rates:?}");
    }
}

#[test]
fn flips_of_a_rare_class_that_overlaps_are_partly_undone() {
    let (x, chance) = (normal(20_000, 2, 12), normal(20_000, 2, 13));
    let truth = Vec::from_iter((0..20_000).map(|row| x[[row, 0]] + 0.5 * chance[[row, 0]] > 1.0));
    // A third of the rare class is flipped.
    let ids = Vec::from_iter((0..20_000).map(|row| u32::from(truth[row] && row % 3 != 0)));
    let fit = fit(&TreeClassifier::default().denoise(true), &x, &ids);
    let mean = fit.model.predict_proba(&x).unwrap().column(1).mean().unwrap();
    // Overlap hides a part of the flips from the link.
    let given = f64::from(ids.iter().sum::<u32>()) / 20_000.0;
    assert!((1.1..1.5).contains(&(mean / given)), "{mean} {given}");
}

#[test]
fn any_margin_loss_will_do_for_two_classes() {
    let ((x, ids), (test_x, test_ids)) = (quadrants(1000, 3, 2, 8), quadrants(1000, 3, 2, 9));
    for loss in [Arc::new(Hinge) as Arc<dyn MarginLoss>, Arc::new(SquaredHinge)] {
        let trainer = TreeClassifier { loss: Loss::Other(loss), ..log_loss(settings(30)) };
        assert!(accuracy(&fit(&trainer, &x, &ids), &test_x, &test_ids) > 0.97);
    }
}

#[test]
fn regression_learns_a_product_in_any_units() {
    let (x, test_x) = (normal(12_000, 3, 10).mapv(f64::tanh), normal(500, 3, 11).mapv(f64::tanh));
    for (offset, unit) in [(0.0, 1.0), (1e60, 1e50), (0.0, 1e-50)] {
        let truth = |x: &Array2<f64>| (offset + unit * &x.column(0) * x.column(1)).to_vec();
        let targets = truth(&x);
        let trainer =
            TreeRegressor { settings: settings(80), validate: true, ..Default::default() };
        let fit = trainer.fit(&x, &targets).unwrap();
        let error =
            |found: &[f64], x| linmodel::metrics::rmse(&truth(x), found, None).unwrap() / unit;
        assert!(error(&fit.model.predict(&test_x).unwrap(), &test_x) < 0.05);
        assert!(error(&fit.out_of_fold.unwrap().values(), &x) < 0.05);
    }
}

#[test]
fn contributions_add_up_to_the_scores_and_spare_idle_columns() {
    let (x, ids) = quadrants(700, 4, 3, 12);
    let trees = fit(&log_loss(settings(15)), &x, &ids).model.into_parts().0;
    let found = trees.contributions(&x).unwrap();
    let sums = found.values.sum_axis(Axis(2)) + ndarray::aview1(&found.base);
    assert_close(&sums, &trees.scores(&x).unwrap(), 1e-9);
    let sizes = found.values.abs().sum_axis(Axis(0)).sum_axis(Axis(0));
    for (variable, size) in trees.variables().iter().zip(&sizes) {
        assert_eq!(*size < 0.03 * sizes.sum(), variable.column() == 2, "{sizes}");
    }
}

#[test]
fn saved_trees_load_and_damaged_ones_do_not() {
    let saved = concat!(
        r#"{"columns":5,"intercepts":[0.5],"scale":2.0,"variables":["#,
        r#"{"number":{"column":0,"thresholds":[1.0],"indicator":1}},{"category":{"column":2,"levels":3}}],"#,
        r#""importances":[0.25,0.75],"trees":[{"output":0,"moves":[[0,1,0,1,1],[0,2,1,1,1],[0,2,1,3,3]],"#,
        r#""values":[1.0,2.0,3.0],"weights":[4.0,4.0,4.0]}]}"#
    );
    let trees: Trees = serde_json::from_str(saved).unwrap();
    assert_eq!(serde_json::to_string(&trees).unwrap(), saved);
    let x = array![
        [1., 0., 0., 1., 0.],
        [2., 0., 1., 0., 0.],
        [2., 1., 0., 0., 1.],
        [0., 0., 1., 0., 0.]
    ];
    assert_eq!(trees.scores(&x).unwrap(), array![[2.5], [4.5], [6.5], [6.5]]);
    for (sound, damaged) in [
        (r#""columns":5"#, r#""columns":4"#),
        (r#""indicator":1"#, r#""indicator":2"#),
        (r#""levels":3"#, r#""levels":18446744073709551615"#),
        ("[1.0],", "[1.0,1.0],"),
        (r#""output":0"#, r#""output":1"#),
        ("[0,1,0,1,1]", "[0,1,0,1,3]"),
        ("[0,1,0,1,1]", "[0,1,0,1,0]"),
        ("[0,1,0,1,1]", "[0,1,2,1,1]"),
        ("[0,1,0,1,1]", "[1,1,0,1,1]"),
        ("[0,2,1,3,3]", "[1,2,1,3,3]"),
        (",3.0]", "]"),
        ("0.25,", ""),
        ("[4.0,", "[0.0,"),
    ] {
        let text = saved.replace(sound, damaged);
        assert!(serde_json::from_str::<Trees>(&text).is_err(), "{damaged}");
    }
    let error = trees.scores(&array![[0.0, 0.0, 0.0, f64::NAN, 0.0]]);
    assert!(matches!(error, Err(Error::NonFiniteFeature { row: 0, column: 3, .. })));
}

#[test]
fn bad_input_is_refused_and_a_fit_can_be_cancelled() {
    let (x, labels) = (array![[1.0, 0.0], [2.0, 0.0]], [0, 1]);
    let error = |settings| log_loss(settings).fit(&x, &labels).unwrap_err();
    assert!(matches!(error(TreeSettings { leaves: 257, ..settings(1) }), Error::Setting { .. }));
    let groups = vec![ColumnGroup::Category(1..3)];
    assert!(matches!(error(TreeSettings { groups, ..settings(1) }), Error::Unsupported(_)));
    let progress: linmodel::Progress = Arc::new(|_| ControlFlow::Break(()));
    let cancelled = TreeClassifier { progress: Some(progress), ..log_loss(settings(5)) };
    assert_eq!(cancelled.fit(&x, &labels).unwrap_err(), Error::Cancelled);

    let (constant, ids) = (Array2::from_elem((40, 2), 3.0), [1, 1, 1, 0].repeat(10));
    assert_eq!(accuracy(&fit(&TreeClassifier::default(), &constant, &ids), &constant, &ids), 0.75);
}

#[test]
fn trees_are_chosen_only_where_they_earn_it() {
    let (x, crooked) = quadrants(800, 4, 2, 13);
    let noisy_sum = x.sum_axis(Axis(1)) + normal(800, 1, 14).column(0);
    let straight: Vec<u32> = noisy_sum.iter().map(|&sum| u32::from(sum > 0.0)).collect();
    for (ids, wins) in [(crooked, true), (straight, false)] {
        let (linear, trees) = (AutoTrainer::default(), TreeClassifier::default());
        let labels = Labels::new(&ids, 2, None).unwrap();
        let chosen = choose_classifier(&linear, &trees, (&x).into(), labels).unwrap();
        assert_eq!((chosen.trees_win(), chosen.contest.unwrap().rows), (wins, 800));
    }
    for (targets, wins) in [(&x.column(0) * &x.column(1), true), (noisy_sum, false)] {
        let values = Values::new(targets.as_slice().unwrap(), None).unwrap();
        let chosen =
            choose_regressor(&Default::default(), &Default::default(), (&x).into(), values);
        assert_eq!(chosen.unwrap().trees_win(), wins);
    }
}

#[test]
fn on_wide_rows_trees_are_tried_on_a_sample_first() {
    let (x, crooked) = quadrants(9000, 250, 2, 15);
    let straight: Vec<u32> = x.sum_axis(Axis(1)).iter().map(|&sum| u32::from(sum > 0.0)).collect();
    for (ids, wins) in [(crooked, true), (straight, false)] {
        let linear = AutoTrainer::default().loss(Alpha::ONE).c(0.01);
        let trees = log_loss(TreeSettings { leaves: 8, ..settings(20) });
        let labels = Labels::new(&ids, 2, None).unwrap();
        let chosen = choose_classifier(&linear, &trees, (&x).into(), labels).unwrap();
        assert_eq!((chosen.trees_win(), chosen.trees.is_some()), (wins, wins));
        assert_eq!(chosen.contest.unwrap().rows < 1000, !wins);
    }
}
