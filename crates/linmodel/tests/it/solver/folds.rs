//! Shared sweeps and warm starts against one fit at a time.

use linmodel::{CrossFit, Problem, Settings};

use super::generate::{Recipe, unscaled};
use super::{alpha_loss, tight};

#[test]
fn out_of_fold_scores_are_those_of_separate_fits() {
    for classes in [2, 3] {
        let data = Recipe::plain(600, 7, classes).generate(5);
        let folds: Vec<_> = (0..600).map(|row| (row % 3) as u8).collect();
        let all = data.problem();
        let mut models = CrossFit::new(&all, &folds).unwrap();
        let mut grid = Vec::new();
        for (alpha, c) in [(1.0, 0.01), (1.5, 0.01), (1.0, 1.0), (1.5, 1.0)] {
            let settings = Settings { c, ..tight(Settings::new(alpha_loss(alpha))) };
            let solutions = models.solve(&settings).unwrap();
            grid.push((settings, models.out_of_fold_scores(&solutions).unwrap(), solutions));
        }
        for ((settings, scores, solutions), fold) in
            grid.iter().flat_map(|point| [0, 1, 2].map(|fold| (point, fold)))
        {
            let weights: Vec<_> = folds.iter().map(|&own| f64::from(own != fold)).collect();
            let problem = Problem::new(
                &data.x,
                linmodel::Labels::new(&data.ids, data.classes, Some(&weights)).unwrap(),
                &unscaled(),
            )
            .unwrap();
            let alone = problem.fit(settings, None).unwrap();
            assert!(
                (solutions[usize::from(fold)].summary.objective - alone.summary.objective).abs()
                    < 1e-10
            );
            let errors = alone.model.scores(&data.x).unwrap() - scores;
            assert!(
                errors
                    .indexed_iter()
                    .all(|((row, _), error)| folds[row] != fold || error.abs() < 1e-4)
            );
        }
    }
}

#[test]
fn a_start_at_the_optimum_needs_one_pass() {
    let data = Recipe::plain(2000, 20, 2).generate(6);
    let cold = data.problem().fit(&tight(Settings::default()), None).unwrap();
    let warm = data.problem().fit(&Settings::default(), Some(&cold.model)).unwrap();
    assert!(warm.summary.converged() && warm.summary.passes == 1, "{:?}", warm.summary);
}
