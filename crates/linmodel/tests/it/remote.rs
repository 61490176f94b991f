//! Rows in partitions give the fits of rows in one place.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use alpha_loss::{Alpha, Deviance, Exponential, Hinge, MarginLoss, Squared, SquaredHinge, Taylor};
use approx::assert_abs_diff_eq;
use linmodel::Labels;
use linmodel::remote::{Partition, Remote, RemoteValidation, Request, Response};
use linmodel::{AutoFit, AutoTrainer, Error, Folds, Loss, Result, Stop};
use ndarray::{Array2, s};
use ndarray_rand::rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

struct Data {
    x: Array2<f64>,
    ids: Vec<u32>,
    classes: usize,
    weights: Vec<f64>,
    cuts: Vec<usize>,
    folds: Vec<u8>,
}

impl Data {
    /// Sorted by class, with an offset and a constant column. Some partitions are empty, one has
    /// no weight, and most hold one class.
    fn new(rows: usize, classes: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let ids: Vec<u32> = (0..rows).map(|row| (row * classes / rows) as u32).collect();
        let mut x = Array2::from_shape_simple_fn((rows, 5), || rng.random_range(-1.0..1.0));
        for (mut row, &id) in x.rows_mut().into_iter().zip(&ids) {
            let truth = (id as usize + usize::from(rng.random_bool(0.15))) % classes;
            row[truth] += 1.8;
            row[3] += 1e6;
            row[4] = 0.1;
        }
        let weights = (0..rows)
            .map(|row| if row < 3 { 0.0 } else { rng.random_range(0..3).into() })
            .collect();
        let cuts = vec![0, 0, 3, 4, rows / 4, rows / 4, rows * 2 / 3, rows];
        let mut data = Self { x, ids, classes, weights, cuts, folds: Vec::new() };
        let counts = |end: usize| -> Vec<usize> {
            let count = |class| {
                (0..end).filter(|&row| data.ids[row] == class && data.weights[row] > 0.0).count()
            };
            (0..classes as u32).map(count).collect()
        };
        let deal = |cut: &[usize]| {
            Folds::default()
                .assign_part(&data.truth(cut[0]..cut[1]), &counts(cut[0]), &counts(rows))
                .unwrap()
        };
        data.folds = data.cuts.windows(2).flat_map(deal).collect();
        data
    }

    fn truth(&self, rows: Range<usize>) -> Labels<'_> {
        Labels::new(&self.ids[rows.clone()], self.classes, Some(&self.weights[rows])).unwrap()
    }

    fn partitions(&self) -> impl Iterator<Item = Partition<'_>> {
        self.cuts.windows(2).map(|cut| cut[0]..cut[1]).map(|rows| {
            Partition::new(
                self.x.slice(s![rows.clone(), ..]),
                self.truth(rows.clone()),
                &self.folds[rows],
            )
            .unwrap()
        })
    }

    fn ask(&self, question: &Request) -> Result<Response> {
        Response::sum(
            self.partitions()
                .map(|partition| partition.answer(question))
                .collect::<Result<Vec<_>>>()?,
        )
    }

    fn remote(&self, trainer: &AutoTrainer) -> Result<AutoFit<u32, RemoteValidation>> {
        trainer.fit_remote(&Remote::new(&|question| self.ask(question))?)
    }

    fn local(&self, trainer: &AutoTrainer) -> AutoFit {
        let weights = Some(&self.weights[..]);
        AutoTrainer { weights, ..trainer.clone() }.fit(&self.x, &self.ids).unwrap()
    }
}

fn fixed(loss: Loss, c: f64) -> AutoTrainer<'static> {
    AutoTrainer { loss, c: Some(c), tol: 1e-12, ..AutoTrainer::default() }
}

#[test]
fn partitions_deal_the_folds_of_the_whole() {
    for (rows, classes) in [(40, 3), (30_000, 2)] {
        let data = Data::new(rows, classes);
        assert_eq!(data.folds, Folds::default().assign(&data.truth(0..rows)).unwrap());
    }
    let truth = Labels::new(&[0, 0], 1, None).unwrap();
    assert!(Folds::default().assign_part(&truth, &[1], &[2]).is_err());
}

#[test]
fn every_loss_reaches_the_same_optimum() {
    let others: [Arc<dyn MarginLoss>; 5] = [
        Arc::new(Deviance),
        Arc::new(Exponential),
        Arc::new(Squared),
        Arc::new(SquaredHinge),
        Arc::new(Hinge),
    ];
    let alphas = [1.0, 3.0].map(|alpha| Loss::Alpha(Alpha::new(alpha).unwrap()));
    for (index, loss) in alphas.into_iter().chain(others.map(Loss::Other)).enumerate() {
        let data = Data::new(400, 2 + index % 2);
        let mut trainer = fixed(loss, 0.1);
        (trainer.l1_ratio, trainer.setup.balanced) =
            (0.5 * f64::from(index % 3 == 0), index % 3 == 1);
        let (remote, local) = (data.remote(&trainer).unwrap(), data.local(&trainer));
        assert_abs_diff_eq!(remote.summary.objective, local.summary.objective, epsilon = 1e-7);
        let difference = &remote.model.linear().weights - &local.model.linear().weights;
        assert!(difference.iter().all(|gap| gap.abs() < 1e-4), "loss {index}: {difference}");
        assert_abs_diff_eq!(
            &remote.standard_deviations[..],
            &local.standard_deviations[..],
            epsilon = 1e-9
        );
        assert_eq!(remote.standard_deviations[4], 0.0);
    }
}

#[test]
fn the_automatic_choice_and_the_audit_are_the_same() {
    for classes in [2, 3] {
        let data = Data::new(900, classes);
        let trainer = AutoTrainer { tol: 1e-10, denoise: true, ..AutoTrainer::default() };
        let (remote, local) = (data.remote(&trainer).unwrap(), data.local(&trainer));
        assert_eq!((remote.alpha, remote.c), (local.alpha, local.c));
        let (found, audit) = (remote.validation.unwrap(), local.validation.unwrap().audit);
        assert!(audit.summary.flagged > 30);
        assert_eq!(found.audit.flagged, audit.summary.flagged);
        let doubts: Vec<_> = data
            .partitions()
            .flat_map(|partition| partition.doubts(&found.auditor).unwrap().p_wrong)
            .collect();
        assert_abs_diff_eq!(&doubts[..], &audit.rows.p_wrong[..], epsilon = 1e-3);
    }
}

#[test]
fn a_separating_column_is_one_that_separates_in_all_the_partitions() {
    let mut data = Data::new(400, 2);
    data.weights.fill(1.0);
    data.x.column_mut(4).fill(0.0);
    data.x[[10, 4]] = 1.0;
    let stop = |data: &Data| {
        data.remote(&fixed(Loss::Alpha(Alpha::ONE), f64::INFINITY)).unwrap().summary.stop
    };
    assert_eq!(stop(&data), Stop::Separable { column: Some(4) });
    data.x[[399, 4]] = 1.0;
    assert_eq!(stop(&data), Stop::Converged);
}

#[test]
fn a_failed_round_ends_the_fit() {
    let (data, rounds) = (Data::new(400, 2), AtomicUsize::new(0));
    let transport = |question: &Request| match rounds.fetch_add(1, Ordering::Relaxed) {
        5 => Err(Error::Cancelled),
        _ => data.ask(question),
    };
    let outcome = AutoTrainer::default().fit_remote(&Remote::new(&transport).unwrap());
    assert_eq!((outcome.err(), rounds.load(Ordering::Relaxed)), (Some(Error::Cancelled), 6));
}

#[test]
fn a_loss_that_cannot_travel_is_refused() {
    struct Own;
    impl MarginLoss for Own {
        fn at(&self, margin: f64) -> Taylor {
            Squared.at(margin)
        }
        fn is_convex(&self) -> bool {
            true
        }
    }
    let outcome = Data::new(100, 2).remote(&fixed(Loss::Other(Arc::new(Own)), 1.0));
    assert!(matches!(outcome, Err(Error::Unsupported(_))));
}
