use alpha_loss::{Alpha, Error};

use crate::loss;

fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn alpha_must_be_above_zero() {
    for bad in [0.0, -1.0, f64::NAN, f64::NEG_INFINITY] {
        assert!(matches!(Alpha::new(bad), Err(Error::InvalidAlpha(_))));
    }
    assert!(message("two".parse::<Alpha>()).contains("\"two\""));
}

#[test]
fn messages_name_the_cause() {
    let loss = loss(2.0);
    assert_eq!(message(loss.best_score(1.5)), "eta is 1.5; it must be from 0 to 1");
    assert!(message(loss.minimum_risk(f64::NAN)).contains("eta is NaN"));
    assert!(message(loss.of_distribution(&[0.5, 0.25], 0)).contains("sum of the probabilities"));
    assert!(message(loss.of_scores(&[0.0, 1.0], 2)).contains("class 2 does not exist"));
    assert!(message(loss.of_scores(&[0.0, f64::NAN], 0)).contains("a score is NaN"));
    assert!(message(loss.class_probabilities(&[])).contains("0 classes"));
    let at = loss.of_scores(&[0.0, 1.0], 0).unwrap();
    assert!(message(at.hessian_times(&[1.0])).contains("1 entries for 2 classes"));
}
