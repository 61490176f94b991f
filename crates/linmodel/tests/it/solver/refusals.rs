//! Bad input gets a typed error that says where it is.

use std::ops::ControlFlow;

use alpha_loss::{Logistic, ZeroOne};
use linmodel::{CsrView, Error, Features, LinearModel, Stop, Trainer};
use ndarray::{Array2, ShapeBuilder, array};

use super::generate::{Recipe, Sparse};

#[test]
fn a_value_that_is_not_finite_is_named_in_any_storage() {
    let data = Recipe::plain(500, 21, 2).generate(10);
    let model = Trainer::new(Logistic).fit(&data.x, &data.ids).unwrap().model;
    for (value, place) in
        [(f64::NAN, (0, 0)), (f64::INFINITY, (250, 1)), (f64::NEG_INFINITY, (499, 20))]
    {
        let mut x = data.x.clone();
        x[place] = value;
        let (by_column, sparse) =
            (Array2::from_shape_fn(x.dim().f(), |place| x[place] as f32), Sparse::of(&x));
        for form in [Features::from(&x), (&by_column).into(), sparse.view().into()] {
            for error in
                [Trainer::new(Logistic).fit(form, &data.ids).err(), model.predict(form).err()]
            {
                assert!(
                    matches!(error, Some(Error::NonFiniteFeature { row, column, .. }) if (row, column) == place),
                    "{error:?}"
                );
            }
        }
    }
}

#[test]
fn bad_sparse_structure_is_named() {
    let check = |pointers: &[i32], indices: &[i32]| {
        CsrView::new(3, pointers, indices, &[1.0f32; 3][..]).err()
    };
    assert_eq!(check(&[0, 1, 3], &[0, 2, 1]), None);
    assert_eq!(
        check(&[0, 1, 3], &[0, 3, 1]),
        Some(Error::BadColumnIndex { row: 1, column: 3, columns: 3 })
    );
    assert_eq!(
        check(&[0, 1, 3], &[-1, 2, 1]),
        Some(Error::BadColumnIndex { row: 0, column: -1, columns: 3 })
    );
    assert_eq!(check(&[0, 2, 1], &[0, 2, 1]), Some(Error::BadRowPointer { row: 1, stored: 3 }));
    assert_eq!(check(&[0, 4], &[0, 2, 1]), Some(Error::BadRowPointer { row: 0, stored: 3 }));
    assert!(matches!(check(&[], &[0, 2, 1]), Some(Error::BadRowPointer { .. })));
    assert!(matches!(check(&[0, 2], &[0, 2]), Some(Error::Shape { .. })));
}

#[test]
fn bad_labels_weights_and_settings_are_refused() {
    let (x, labels) = (array![[0.0], [1.0], [2.0]], [0, 1, 0]);
    let trainer = || Trainer::new(Logistic);
    let refusal = |trainer: Trainer<'_>| trainer.fit(&x, &labels).err().unwrap();
    assert_eq!(trainer().fit(&x, &[1, 1, 1]).err(), Some(Error::OneClass));
    assert_eq!(trainer().fit(&Array2::<f64>::zeros((0, 2)), &[0; 0]).err(), Some(Error::NoRows));
    assert!(matches!(trainer().fit(&x, &[0, 1]), Err(Error::Shape { expected: 3, found: 2, .. })));
    assert_eq!(
        trainer().fit(&(&x * 1e200), &labels).err(),
        Some(Error::ColumnTooLarge { column: 0 })
    );
    assert_eq!(
        refusal(trainer().weights(&[1.0, 1.0, -2.0])),
        Error::BadWeight { row: 2, value: -2.0 }
    );
    assert_eq!(refusal(trainer().weights(&[1.0, 0.0, 1.0])), Error::OneClass);
    assert_eq!(refusal(trainer().weights(&[0.0; 3])), Error::ZeroWeights);
    for bad in
        [trainer().c(0.0), trainer().c(f64::NAN), trainer().l1_ratio(1.5), trainer().tol(-1.0)]
    {
        assert!(matches!(refusal(bad), Error::Setting { .. }));
    }
    assert!(matches!(refusal(Trainer::new(ZeroOne)), Error::Unsupported(_)));
    let other_shape = LinearModel { weights: Array2::zeros((1, 2)), intercepts: array![0.0] };
    assert!(matches!(refusal(trainer().warm_start(&other_shape)), Error::Shape { .. }));
}

#[test]
fn a_fit_can_be_cancelled_or_cut_short() {
    let data = Recipe::plain(500, 8, 2).generate(11);
    let stop_at_three = |status: linmodel::Status| {
        if status.passes < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    assert_eq!(
        Trainer::new(Logistic).progress(stop_at_three).fit(&data.x, &data.ids).err(),
        Some(Error::Cancelled)
    );
    let summary = Trainer::new(Logistic).max_iterations(1).fit(&data.x, &data.ids).unwrap().summary;
    assert!(summary.stop == Stop::IterationLimit && summary.gradient_norm > 1e-3);
}

#[test]
fn too_many_weights_or_classes_are_refused_before_any_fit() {
    let ids: Vec<u32> = (0..24_000).map(|row| row / 2).collect();
    let pointers: Vec<u32> = (0..=24_000).collect();
    let x = |columns| {
        linmodel::CsrView::new(columns, &pointers[..], &ids[..], &[1.0f32; 24_000][..]).unwrap()
    };
    let fixed = Trainer::new(Logistic).fit(x(25_000), &ids);
    assert!(matches!(fixed, Err(Error::Limit { found: 300_012_000, .. })));
    let automatic = linmodel::AutoTrainer::default().fit(x(12_000), &ids);
    assert!(matches!(automatic, Err(Error::Limit { found: 12_000, .. })));
}
