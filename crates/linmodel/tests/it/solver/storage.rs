//! How a matrix is stored, and how many threads read it, changes nothing.

use alpha_loss::Logistic;
use linmodel::{CrossFit, CsrView, Features, Problem, Settings, Setup, Trainer};
use ndarray::{Array2, ShapeBuilder, s};

use super::generate::{Recipe, Sparse};
use super::{alpha_loss, assert_same_model, tight};

#[test]
fn every_storage_gives_the_same_model_and_scores() {
    for (rows, columns, classes) in [(2100, 1, 2), (333, 19, 2), (150, 67, 6), (90, 5, 20)] {
        let mut data = Recipe { density: 0.3, ..Recipe::plain(rows, columns, classes) }.generate(3);
        data.x.mapv_inplace(|value| (2.0 * value.abs()).round());
        let (x, sparse) = (&data.x, Sparse::of(&data.x));
        let (bytes, single) = (x.mapv(|value| value as u8), x.mapv(|value| value as f32));
        let by_column = Array2::from_shape_fn(x.dim().f(), |place| single[place]);
        // Every other column holds a NaN that the view must never touch, and the rows run backwards.
        let spread = Array2::from_shape_fn((rows, 2 * columns), |(row, column)| {
            if column % 2 == 0 { x[[rows - 1 - row, column / 2]] } else { f64::NAN }
        });
        let wide_indices: Vec<_> = sparse.indices.iter().map(|&index| index as usize).collect();
        let single_values: Vec<_> = sparse.values.iter().map(|&value| value as f32).collect();
        // Every value is stored as two entries of one column.
        let twice: Vec<_> = sparse.pointers.iter().map(|pointer| 2 * pointer).collect();
        let repeats: Vec<_> = sparse.indices.iter().flat_map(|&index| [index; 2]).collect();
        let parts: Vec<_> = sparse.values.iter().flat_map(|value| [value + 1.0, -1.0]).collect();
        let forms: [Features<'_>; 7] = [
            (&bytes).into(),
            (&single).into(),
            (&by_column).into(),
            spread.slice(s![..;-1, ..;2]).into(),
            sparse.view().into(),
            CsrView::new(columns, &twice[..], &repeats[..], &parts[..]).unwrap().into(),
            CsrView::new(columns, &sparse.pointers[..], &wide_indices[..], &single_values[..])
                .unwrap()
                .into(),
        ];
        let fit = |x, settings| {
            Problem::new(x, data.target(), &Setup::default()).unwrap().fit(&settings, None).unwrap()
        };
        let want = fit(x.into(), tight(Settings::default()));
        let scores = x.dot(&want.model.weights.t()) + &want.model.intercepts;
        for form in forms {
            assert_same_model(&fit(form, tight(Settings::default())).model, &want.model, 1e-5);
            assert!(
                (fit(form, Settings::default()).summary.objective / want.summary.objective - 1.0)
                    .abs()
                    < 1e-4
            );
            assert!(
                (want.model.scores(form).unwrap() - &scores)
                    .iter()
                    .all(|error| error.abs() < 1e-12)
            );
        }
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let recipes = [
        Recipe::plain(30_000, 40, 2),
        Recipe::plain(3000, 90, 4),
        Recipe { density: 0.02, ..Recipe::plain(60, 40_000, 2) },
    ];
    for recipe in recipes {
        let data = recipe.generate(4);
        let (sparse, single) = (Sparse::of(&data.x), data.x.mapv(|value| value as f32));
        let x: Features<'_> =
            if recipe.density < 1.0 { sparse.view().into() } else { (&single).into() };
        let folds: Vec<_> = (0..recipe.rows).map(|row| (row % 3) as u8).collect();
        let on_threads = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let problem = Problem::new(x, data.target(), &Setup::default()).unwrap();
                let settings = Settings::new(alpha_loss(2.0));
                (
                    problem.fit(&settings, None).unwrap(),
                    CrossFit::new(&problem, &folds).unwrap().solve(&settings).unwrap(),
                )
            })
        };
        let alone = on_threads(1);
        assert!(on_threads(2) == alone && on_threads(7) == alone, "{recipe:?}");
    }
}

#[test]
fn labels_of_any_type_come_back_as_they_went_in() {
    let x =
        ndarray::array![[0.0, 1.0], [5.0, 1.0], [10.0, 1.0], [0.5, 1.0], [5.5, 1.0], [10.5, 1.0]];
    let labels = ["low", "middle", "high", "low", "middle", "high"].map(String::from);
    let fit = Trainer::new(Logistic).c(1e3).fit(&x, &labels).unwrap();
    assert_eq!(fit.model.classes(), ["high", "low", "middle"]);
    assert_eq!(fit.model.predict(&x).unwrap(), labels);
}

#[test]
fn a_matrix_without_columns_gives_the_share_of_each_class() {
    let fit = Trainer::new(Logistic).fit(&Array2::<f32>::zeros((4, 0)), &[0, 1, 1, 1]).unwrap();
    assert!((fit.model.linear().intercepts[0] - 3f64.ln()).abs() < 1e-9);
}
