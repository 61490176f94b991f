//! "Converged" is true, on a seeded family of awkward tables.
//!
//! `AWKWARD_SEEDS=0..2000 cargo test -p linmodel awkward -- --nocapture` runs more of them.

use std::ops::Range;
use std::sync::Arc;

use alpha_loss::{Exponential, Hinge, Logistic, MarginLoss, Squared, SquaredHinge};
use linmodel::rank::{Queries, Ranker};
use linmodel::remote::{Partition, Remote, Request, Response};
use linmodel::{
    AutoTrainer, CrossFit, Features, Labels, LinearModel, Loss, Problem, Scaling, Settings, Setup,
    Stop, Summary, Target, Values,
};
use ndarray::{Array1, Array2, Axis, concatenate, s};
use ndarray_rand::rand::seq::IndexedRandom;
use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::{Gumbel, StandardNormal};
use rand_chacha::ChaCha8Rng;

use super::generate::{Recipe, Sparse};
use super::newton::{Kind, Objective};

const QUERY_ROWS: usize = 6;

fn pick<T: Copy>(rng: &mut impl Rng, choices: &[T]) -> T {
    *choices.choose(rng).unwrap()
}

/// Numbers and categories as real tables have them, with noisy scores for each class.
fn table(rng: &mut impl Rng, rows: usize, classes: usize) -> (Array2<f64>, Array2<f64>) {
    let normal = |rng: &mut _| -> f64 { Rng::sample(rng, StandardNormal) };
    let mut scores = Array2::zeros((rows, classes));
    let mut columns: Vec<Array1<f64>> = Vec::new();
    let strength = pick(rng, &[0.3, 1.0, 1.0, 4.0]);
    let mut add_effect = |rng: &mut _, column: &Array1<f64>| {
        for mut scores in scores.columns_mut() {
            scores.scaled_add(strength * normal(rng), column);
        }
    };
    for _ in 0..rng.random_range(1..5) {
        let plain = Array1::from_shape_simple_fn(rows, || normal(rng));
        add_effect(rng, &plain);
        let mut column = match (rng.random_range(0..8), columns.last()) {
            (0, _) => (pick(rng, &[1.0, 2.0, 4.0]) * plain).exp(),
            (1, _) => plain + pick(rng, &[30.0, 2000.0, 1e6]),
            (2, _) => plain * pick(rng, &[1e-3, 100.0, 1e5]),
            (3, Some(last)) => last + pick(rng, &[0.0, 1e-3, 0.1]) * last.std(0.0) * plain,
            (4, _) => plain.mapv(|value| (value - 1.0).max(0.0) * 1000.0),
            _ => plain,
        };
        for _ in 0..pick(rng, &[0, 0, 0, 0, 1, 1, 3]) {
            column[rng.random_range(0..rows)] = pick(rng, &[9999.0, -1e6, 99_999_999.0, 1e12]);
        }
        columns.push(column);
    }
    for _ in 0..rng.random_range(0..if classes > 2 { 3 } else { 7 }) {
        let levels = rng.random_range(3..12);
        let draw = |_| ((rng.random::<f64>().ln() / 0.45f64.ln()) as usize).min(levels - 1);
        let drawn: Array1<usize> = (0..rows).map(draw).collect();
        for level in 0..levels {
            columns.push(drawn.mapv(|drawn| f64::from(drawn == level)));
            add_effect(rng, &(0.5 * &columns[columns.len() - 1]));
        }
    }
    scores.mapv_inplace(|score| score + rng.sample(Gumbel::new(0.0, 1.0).unwrap()));
    scores.column_mut(0).scaled_add(pick(rng, &[0.0, 0.0, 2.5, 5.0]), &Array1::ones(rows));
    // Every storage then holds the same values.
    let cell = |(row, column): (usize, usize)| f64::from(columns[column][row] as f32);
    (Array2::from_shape_fn((rows, columns.len()), cell), scores)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Task {
    Local,
    Remote,
    Ranking,
}

#[derive(Debug)]
struct Case {
    task: Task,
    kind: Kind,
    rows: usize,
    classes: usize,
    c: f64,
    l1_ratio: f64,
    tol: f64,
    setup: Setup,
}

/// A fit, and the objective that it claims to have minimised.
struct Claim {
    summary: Summary,
    objective: Objective,
    model: Array2<f64>,
}

impl Case {
    fn random(rng: &mut impl Rng) -> Self {
        use Kind::*;
        let task = pick(rng, &[Task::Local, Task::Local, Task::Local, Task::Remote, Task::Ranking]);
        let mut kinds = vec![Logistic, Logistic, Logistic, Logistic, Hinge, Hinge, SquaredHinge];
        kinds.extend((task == Task::Local).then_some([Regression; 2]).into_iter().flatten());
        let classes = if task == Task::Ranking { 2 } else { pick(rng, &[2, 2, 2, 3, 4]) };
        kinds.extend((classes == 2).then_some(Exponential));
        let kind = pick(rng, &kinds);
        Self {
            task,
            kind,
            rows: pick(rng, &[30, 150, 150, 600, 600, 600, 600, 4200]),
            classes: if kind == Regression { 2 } else { classes },
            c: pick(rng, &[0.01, 1.0, 1.0, 1.0, 100.0, 1e4, f64::INFINITY]),
            l1_ratio: pick(rng, &[0.0, 0.0, 0.5, 1.0]),
            tol: pick(rng, &[1e-4, 1e-4, 1e-4, 1e-3, 1e-6]),
            setup: Setup {
                scaling: if task != Task::Ranking && rng.random() {
                    Scaling::Auto
                } else {
                    Scaling::None
                },
                intercept: task != Task::Ranking && rng.random_bool(0.9),
                balanced: task != Task::Ranking && kind != Regression && rng.random_bool(0.15),
            },
        }
    }

    fn loss(&self) -> Arc<dyn MarginLoss> {
        match self.kind {
            Kind::Logistic => Arc::new(Logistic),
            Kind::Exponential => Arc::new(Exponential),
            Kind::Hinge => Arc::new(Hinge),
            Kind::SquaredHinge => Arc::new(SquaredHinge),
            Kind::Regression => Arc::new(Squared),
        }
    }

    fn objective(
        &self,
        x: Array2<f64>,
        targets: Vec<f64>,
        weights: Vec<f64>,
        scales: Array1<f64>,
    ) -> Objective {
        let l1 = self.l1_ratio / self.c * &scales;
        let l2 = (1.0 - self.l1_ratio) / self.c * scales.pow2();
        Objective { kind: self.kind, x, targets, weights, l1, l2 }
    }

    fn fit(&self, rng: &mut impl Rng) -> Claim {
        let (x, scores) = table(rng, self.rows, self.classes);
        let (sparse, single) = (Sparse::of(&x), x.mapv(|value| value as f32));
        let stored = pick(rng, &[Features::from(&x), (&single).into(), sparse.view().into()]);
        let values = (&scores.column(1) - &scores.column(0)).to_vec();
        if self.task == Task::Ranking {
            return self.rank(&x, stored, &values);
        }
        let best =
            |row| (0..self.classes).max_by(|&a, &b| scores[[row, a]].total_cmp(&scores[[row, b]]));
        // The first rows make sure of every class, in more than one fold.
        let sure = 2 * self.classes;
        let class = |row| if row < sure { row / 2 } else { best(row).unwrap() } as u32;
        let ids: Vec<_> = (0..self.rows).map(class).collect();
        let choices = pick(rng, &[&[1.0][..], &[1.0], &[0.0, 0.3, 1.0, 20.0]]);
        let weight = |row| if row < sure { 1.0 } else { pick(rng, choices) };
        let weights: Vec<_> = (0..self.rows).map(weight).collect();
        let (target, targets) = match self.kind {
            Kind::Regression => {
                (Target::from(Values::new(&values, Some(&weights)).unwrap()), values.clone())
            }
            _ => {
                let labels = Labels::new(&ids, self.classes, Some(&weights)).unwrap();
                (labels.into(), ids.iter().map(|&id| id.into()).collect())
            }
        };
        let problem = Problem::new(stored, target, &self.setup).unwrap();
        let (model, summary) = if self.task == Task::Remote {
            self.fit_in_parts(&x, &ids, &weights)
        } else {
            let Self { c, l1_ratio, tol, .. } = *self;
            let settings = Settings { loss: self.loss(), c, l1_ratio, tol, ..Settings::default() };
            problem.fit(&settings, None).map(|fit| (fit.model, fit.summary)).unwrap()
        };

        // Newton's method needs offset columns centred, and by a value that no outlier moves.
        let median = |column: ndarray::ArrayView1<f64>| {
            *column.to_vec().select_nth_unstable_by(self.rows / 2, f64::total_cmp).1
        };
        let intercept = f64::from(self.setup.intercept);
        let centres = intercept * x.map_axis(Axis(0), median);
        let intercepts = (model.intercepts + model.weights.dot(&centres)).insert_axis(Axis(1));
        let x = concatenate![
            Axis(1),
            x.clone() - centres,
            Array2::from_elem((self.rows, 1), intercept)
        ];
        let weights = (0..self.rows).map(|row| problem.row_weight(row)).collect();
        let scales = problem.scales().iter().copied().chain([0.0]).collect();
        let objective =
            self.objective(x.as_standard_layout().into_owned(), targets, weights, scales);
        let model =
            concatenate![Axis(1), model.weights, intercepts].as_standard_layout().into_owned();
        Claim { summary, objective, model }
    }

    fn fit_in_parts(
        &self,
        x: &Array2<f64>,
        ids: &[u32],
        weights: &[f64],
    ) -> (LinearModel, Summary) {
        let folds: Vec<_> = (0..self.rows).map(|row| (row % 2) as u8).collect();
        let transport = |request: &Request| {
            let answer = |rows: Range<usize>| {
                let labels =
                    Labels::new(&ids[rows.clone()], self.classes, Some(&weights[rows.clone()]))?;
                Partition::new(x.slice(s![rows.clone(), ..]), labels, &folds[rows])?.answer(request)
            };
            Response::sum([
                answer(0..3)?,
                answer(3..self.rows / 2)?,
                answer(self.rows / 2..self.rows)?,
            ])
        };
        let trainer = AutoTrainer {
            loss: Loss::Other(self.loss()),
            c: Some(self.c),
            l1_ratio: self.l1_ratio,
            tol: self.tol,
            setup: self.setup.clone(),
            ..AutoTrainer::default()
        };
        let fit = trainer.fit_remote(&Remote::new(&transport).unwrap()).unwrap();
        (fit.model.into_parts().0, fit.summary)
    }

    /// Ranking is classification of the differences of pairs.
    fn rank(&self, x: &Array2<f64>, stored: Features, values: &[f64]) -> Claim {
        let grade = |row: usize| if row < 2 { row as f64 } else { (values[row] / 3.0).round() };
        let grades: Vec<_> = (0..self.rows).map(grade).collect();
        let queries: Vec<_> = (0..self.rows).map(|row| row / QUERY_ROWS).collect();
        let ranker = Ranker {
            loss: Loss::Other(self.loss()),
            c: Some(self.c),
            l1_ratio: self.l1_ratio,
            tol: self.tol,
            scaling: Scaling::None,
            ..Ranker::default()
        };
        let fit = ranker.fit(stored, &grades, &Queries::new(&queries)).unwrap();
        let in_query =
            |row: usize| (0..QUERY_ROWS).map(move |at| (row, row - row % QUERY_ROWS + at));
        let (higher, lower): (Vec<_>, Vec<_>) =
            (0..self.rows).flat_map(in_query).filter(|&(a, b)| grades[a] > grades[b]).unzip();
        let differences = x.select(Axis(0), &higher) - x.select(Axis(0), &lower);
        let ones = vec![1.0; higher.len()];
        Claim {
            summary: fit.summary.unwrap(),
            objective: self.objective(differences, ones.clone(), ones, Array1::ones(x.ncols())),
            model: Array1::from(fit.model.scorer.weights().to_vec()).insert_axis(Axis(0)),
        }
    }
}

fn seeds() -> Range<u64> {
    let text = std::env::var("AWKWARD_SEEDS").unwrap_or("0..100".to_owned());
    let (first, end) = text.split_once("..").expect("a range such as 0..2000");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn awkward_fits_converge_and_never_say_so_falsely() {
    let (mut false_claims, mut unfinished, mut separable, mut proven) = (0, 0, 0, 0);
    let mut worst = 0.0_f64;
    for seed in seeds() {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let case = Case::random(&mut rng);
        let Claim { summary, objective, model } = case.fit(&mut rng);
        if let Stop::Separable { .. } = summary.stop {
            separable += 1;
            continue;
        }
        let total: f64 = objective.weights.iter().sum();
        let (reached, least) = (objective.value(&model) / total, objective.minimise(model) / total);
        // Beyond what rounding in either sum explains.
        let excess = reached - least - 1e-9 * reached - 1e-12;
        let is_false =
            summary.duality_gap.is_some_and(|gap| excess > gap + 0.01 * case.tol * reached)
                || summary.converged() && excess > case.tol * reached;
        if is_false || !summary.converged() {
            println!(
                "seed {seed}: false {is_false} excess {:.1e} {case:?} {summary:?}",
                excess / reached
            );
        }
        false_claims += usize::from(is_false);
        unfinished += usize::from(!summary.converged());
        proven += usize::from(summary.converged() && summary.duality_gap.is_some());
        worst = worst.max(if summary.converged() { excess / (case.tol * reached) } else { 0.0 });
    }
    println!(
        "{proven} proven, {separable} separable, {unfinished} unfinished, worst {worst:.2} tol"
    );
    assert_eq!(false_claims, 0);
    assert!(20 * unfinished <= seeds().count(), "{unfinished} fits did not converge");
}

/// Tall fits are proven on a sample of the rows, whose bound has to hold for all of them.
#[test]
fn the_duality_gap_of_a_tall_fit_covers_its_excess() {
    for (classes, l1_ratio) in [(2, 0.0), (2, 1.0), (3, 0.0), (3, 0.5)] {
        let data = Recipe::plain(40_000, 6, classes).generate(5);
        let (problem, settings) = (data.problem(), Settings { l1_ratio, ..Settings::default() });
        let rough = problem.fit(&settings, None).unwrap().summary;
        let least = problem.fit(&super::tight(settings), None).unwrap().summary.objective;
        let gap = rough.duality_gap.unwrap();
        assert!(
            rough.objective - least <= gap + 1e-7 && gap <= 1e-4 * rough.objective,
            "{rough:?}"
        );
    }
}

/// Folds stop on an estimate, which has to be good enough to rank settings by.
#[test]
fn folds_of_awkward_tables_end_near_their_optima() {
    let mut misses = Vec::new();
    for seed in seeds().step_by(4) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (x, scores) = table(rng, 4000, 2);
        let ids: Vec<_> = scores.rows().into_iter().map(|row| u32::from(row[1] > row[0])).collect();
        let folds: Vec<_> = (0..ids.len()).map(|row| (row % 2) as u8).collect();
        let x = x.mapv(|value| value as f32);
        let problem =
            |weights| Problem::new(&x, Labels::new(&ids, 2, weights).unwrap(), &Setup::default());
        let (whole, settings) = (
            problem(None).unwrap(),
            Settings { l1_ratio: pick(rng, &[0.0, 1.0]), ..Settings::default() },
        );
        let rough = CrossFit::new(&whole, &folds).unwrap().solve(&settings).unwrap().remove(0);

        let weights: Vec<_> = folds.iter().copied().map(f64::from).collect();
        let scaling = Scaling::Given(whole.scales().iter().copied().map(Some).collect());
        let labels = Labels::new(&ids, 2, Some(&weights)).unwrap();
        let fold = Problem::new(&x, labels, &Setup { scaling, ..Setup::default() }).unwrap();
        let excess =
            rough.summary.objective / fold.fit(&settings, None).unwrap().summary.objective - 1.0;
        misses.extend((excess > 10.0 * settings.tol).then_some((seed, settings.l1_ratio, excess)));
    }
    assert_eq!(misses, []);
}
