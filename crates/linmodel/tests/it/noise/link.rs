use alpha_loss::{
    Alpha, AlphaLoss, Deviance, Exponential, Hinge, MarginLoss, SquaredHinge, sigmoid,
};
use approx::assert_relative_eq;
use linmodel::Link;
use ndarray::array;

const SAVED: &str =
    r#"{"kind":"softmax","scale":2.0,"offsets":[0.0,-1.0],"mixing":[[1.0,0.0],[0.3,0.7]]}"#;

#[test]
fn a_loss_gives_its_own_inverse_link() {
    let alpha = |value| AlphaLoss::new(Alpha::new(value).unwrap());
    for loss in [&alpha(3.0) as &dyn MarginLoss, &Exponential, &Deviance, &SquaredHinge] {
        let found = Link::of_loss(loss, 2).unwrap().probabilities(array![[0.4]].view()).unwrap();
        assert_relative_eq!(found[[0, 1]], loss.probability(0.4).unwrap(), epsilon = 1e-14);
    }
    assert!(
        Link::of_loss(&Hinge, 2).is_none() && Link::of_loss(&alpha(f64::INFINITY), 2).is_none()
    );
}

#[test]
fn a_saved_link_keeps_its_meaning_and_spelling() {
    let link: Link = serde_json::from_str(SAVED).unwrap();
    assert_eq!(serde_json::to_string(&link).unwrap(), SAVED);
    let scores = array![[0.8], [1.0]];
    assert_relative_eq!(
        link.probabilities(scores.view()).unwrap()[[0, 1]],
        0.7 * sigmoid(0.6),
        epsilon = 1e-15
    );
    assert_eq!(link.predict(scores.view()).unwrap(), [0, 1]);
    assert_eq!(link.decisions(scores.view()).unwrap().mapv(f64::signum), array![[-1.0], [1.0]]);
}

#[test]
fn a_damaged_link_is_refused() {
    for (good, bad) in [
        ("2.0", "-2.0"),
        ("[0.0,-1.0]", "[0.0]"),
        ("[0.3,0.7]", "[0.3]"),
        ("[0.3,0.7]", "[0.3,0.0]"),
        ("0.3", "-0.3"),
        (",[0.3,0.7]", ""),
        ("mixing", "blend"),
        ("softmax", "probit"),
    ] {
        assert!(serde_json::from_str::<Link>(&SAVED.replace(good, bad)).is_err(), "{bad}");
    }
}

#[test]
fn tails_keep_their_digits() {
    let link: Link = serde_json::from_str(SAVED).unwrap();
    let logs = link.log_probabilities(array![[-1e4], [f64::INFINITY]].view()).unwrap();
    assert_relative_eq!(logs[[0, 1]], -20_001.0 + 0.7f64.ln());
    assert_relative_eq!(logs[[1, 0]], 0.3f64.ln());
    let plain =
        Link::logistic(3).probabilities(array![[-100.0, 0.0, f64::NEG_INFINITY]].view()).unwrap();
    assert_relative_eq!(plain[[0, 0]], (-100f64).exp(), epsilon = 0.0, max_relative = 1e-15);
    assert_eq!([plain[[0, 1]], plain[[0, 2]]], [1.0, 0.0]);
    let sure = Link::logistic(2).log_probabilities(array![[100.0]].view()).unwrap();
    assert_relative_eq!(sure[[0, 1]], -(-100f64).exp(), epsilon = 0.0, max_relative = 1e-15);
}
