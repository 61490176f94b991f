use alpha_loss::*;

use crate::loss;

/// The rows of a table: the first cell as text, and the others as numbers.
fn rows<const N: usize>(table: &str, expected: usize) -> Vec<(String, [f64; N])> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let parse = |record: csv::StringRecord| {
        let numbers = std::array::from_fn(|cell| record[cell + 1].parse().unwrap());
        (record[0].to_owned(), numbers)
    };
    let rows: Vec<_> = reader.records().map(|row| parse(row.unwrap())).collect();
    assert_eq!(rows.len(), expected);
    rows
}

#[track_caller]
fn assert_close(got: &[f64], want: &[f64], case: impl std::fmt::Debug) {
    assert_eq!(got.len(), want.len());
    for (got, want) in got.iter().zip(want) {
        let is_near = want.is_finite() && (got - want).abs() <= 1e-12 * want.abs();
        assert!(got == want || is_near, "{case:?}: {got:e} is not {want:e}");
    }
}

#[test]
fn margin_form() {
    for (alpha, [z, want @ ..]) in rows::<5>(include_str!("../reference/alpha_margin.csv"), 270) {
        let loss = AlphaLoss::new(alpha.parse().unwrap());
        let at = loss.at(z);
        let got = [at.value, at.slope, at.curvature, loss.third_derivative(z)];
        assert_close(&got, &want, (alpha, z));
        assert_eq!(loss.value(z), at.value);
    }
}

#[test]
fn best_score_minimum_risk_and_psi() {
    for (alpha, [eta, score, risk, psi]) in rows(include_str!("../reference/alpha_theory.csv"), 160)
    {
        let loss = AlphaLoss::new(alpha.parse().unwrap());
        let got = [loss.best_score(eta), loss.minimum_risk(eta)].map(Result::unwrap);
        assert_close(&got, &[score, risk], (&alpha, eta));
        let error = loss.calibration_gap(eta).unwrap() - psi;
        assert!(error.abs() <= 1e-14, "{alpha}, {eta}: {error:e}");
        if eta >= 0.25 {
            let error = loss.psi((2.0 * eta - 1.0).abs()).unwrap() - psi;
            assert!(error.abs() <= 1e-14, "{alpha}, {eta}: {error:e}");
        }
    }
}

#[test]
fn classical_losses() {
    for (name, [z, want @ ..]) in rows::<4>(include_str!("../reference/classical.csv"), 203) {
        let at = match name.as_str() {
            "zero_one" => ZeroOne.at(z),
            "hinge" => Hinge.at(z),
            "squared_hinge" => SquaredHinge.at(z),
            "exponential" => Exponential.at(z),
            "logistic" => Logistic.at(z),
            "deviance" => Deviance.at(z),
            "squared" => Squared.at(z),
            other => panic!("unknown loss {other}"),
        };
        assert_close(&[at.value, at.slope, at.curvature], &want, (name, z));
    }
}

#[test]
fn multiclass_form() {
    for (alpha, row) in rows::<14>(include_str!("../reference/multiclass.csv"), 99) {
        let case = (&alpha, &row[..7]);
        let loss = AlphaLoss::new(alpha.parse().unwrap());
        let at = loss.of_scores(&row[1..4], row[0] as usize).unwrap();
        assert_close(&[at.value()], &row[7..8], case);
        assert_close(&at.gradient(), &row[8..11], case);
        let largest = row[11..].iter().fold(0.0, |most, x| x.abs().max(most));
        for (got, want) in at.hessian_times(&row[4..7]).unwrap().iter().zip(&row[11..]) {
            assert!((got - want).abs() <= 1e-12 * largest, "{case:?}");
        }
    }
}

#[test]
fn lipschitz_constants_are_the_suprema_of_a_fine_scan() {
    for alpha in [1.0, 1.001, 1.1, 1.5, 2.0, 8.0, f64::INFINITY] {
        let loss = loss(alpha);
        let scan = |size: &dyn Fn(f64) -> f64| {
            let sizes = (-20_000..10_000).map(|step| size(f64::from(step) / 1e3).abs());
            sizes.fold(0.0, f64::max)
        };
        let sup = loss.lipschitz().unwrap();
        for (claimed, seen) in [
            (sup.value, scan(&|z| loss.at(z).slope)),
            (sup.slope, scan(&|z| loss.at(z).curvature)),
            (sup.curvature, scan(&|z| loss.third_derivative(z))),
        ] {
            assert!((-1e-15..1e-7).contains(&(claimed - seen)), "{alpha}");
        }
    }
    assert_eq!(loss(0.99).lipschitz(), None);
}
