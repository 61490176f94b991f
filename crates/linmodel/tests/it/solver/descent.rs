//! Batched gradient descent against a plain loop.

use std::sync::Arc;

use alpha_loss::MarginLoss;
use linmodel::{Batch, Error, LinearModel, Run, Schedule, Settings, descend};
use ndarray::Array1;

use super::generate::{Data, Recipe};
use super::{alpha_loss, assert_same_model, tight};

fn run(alpha: f64, rate: f64, seed: u64) -> Run {
    Run { loss: Arc::new(alpha_loss(alpha)), rate, seed }
}

fn plain_step(data: &Data, model: &mut LinearModel, loss: &dyn MarginLoss, rate: f64, c: f64) {
    let signs: Array1<f64> = data.ids.iter().map(|&id| 2.0 * f64::from(id) - 1.0).collect();
    let margins = (data.x.dot(&model.weights.row(0)) + model.intercepts[0]) * &signs;
    let slopes = margins.mapv(|margin| loss.at(margin).slope) * &signs;
    let step = rate / data.ids.len() as f64;
    model.weights = &model.weights - step * (&model.weights / c + slopes.dot(&data.x));
    model.intercepts -= step * slopes.sum();
}

#[test]
fn each_of_many_runs_takes_the_steps_of_a_plain_loop() {
    let data = Recipe::plain(700, 23, 2).generate(7);
    let runs: Vec<_> = (0..13)
        .map(|index| {
            run(
                [1.0, 1.1, 2.0, f64::INFINITY][index % 4],
                0.5 + index as f64 / 10.0,
                index as u64 / 4,
            )
        })
        .collect();
    let mut starts = Vec::new();
    let schedule = Schedule { steps: 8, batch: Batch::Full, c: 0.1 };
    let models = descend(&data.problem(), &runs, &schedule, |step, models| {
        if step == 0 {
            starts = models.to_vec()
        }
    })
    .unwrap();
    assert!(starts[0] == starts[3] && starts[0] != starts[4]);
    for ((run, mut plain), batched) in runs.iter().zip(starts).zip(&models) {
        (0..8).for_each(|_| plain_step(&data, &mut plain, &*run.loss, run.rate, 0.1));
        assert_same_model(batched, &plain, 1e-5);
    }
}

#[test]
fn mini_batches_approach_the_optimum_and_follow_their_seed() {
    let data = Recipe::plain(1000, 4, 3).generate(8);
    let with_seed = |seed| {
        let schedule = Schedule { steps: 1500, batch: Batch::Mini { rows: 100, seed }, c: 0.01 };
        descend(&data.problem(), &[run(1.0, 0.05, 0)], &schedule, |_, _| ()).unwrap().remove(0)
    };
    let optimum =
        data.problem().fit(&Settings { c: 0.01, ..tight(Settings::default()) }, None).unwrap();
    assert!((with_seed(1).weights - optimum.model.weights).iter().all(|error| error.abs() < 0.02));
    assert!(with_seed(1) == with_seed(1) && with_seed(1) != with_seed(2));
}

#[test]
fn a_diverging_descent_is_an_error() {
    let data = Recipe::plain(200, 4, 2).generate(9);
    let schedule = Schedule { steps: 50, batch: Batch::Full, c: f64::INFINITY };
    let diverged = descend(&data.problem(), &[run(0.5, 1e3, 0)], &schedule, |_, _| ());
    assert!(matches!(diverged, Err(Error::Setting { name: "the learning rate", .. })));
}
