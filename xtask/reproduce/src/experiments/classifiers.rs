//! Every loss and every booster, on the same clean and flipped images.

use std::sync::Arc;

use alpha_loss::{
    Alpha, Deviance, Exponential, Hinge, Logistic, MarginLoss, Squared, SquaredHinge,
};
use anyhow::Result;
use linmodel::boost::{Booster, Method, TreeClassifier, TreeSettings};
use linmodel::least_squares::Lda;
use report::{Document, percent};
use serde::Serialize;

use crate::alphas;
use crate::contest::Contest;
use crate::digits::{Digits, Flipped, Split};
use crate::fitting::{Fitter, Tuned, listed};
use crate::scoring::accuracy;
use crate::study::Study;

const FLIP_RATE: f64 = 0.2;
const CS: [f64; 5] = [0.0001, 0.001, 0.01, 0.1, 1.0];
const ROUNDS: usize = 300;
const TREE_ROUNDS: usize = 60;

#[derive(Serialize)]
pub struct Classifiers {
    flip_rate: f64,
    linear: Contest,
    boosted: Contest,
    trees: Contest,
}

enum Linear {
    Loss(Arc<dyn MarginLoss>),
    Discriminant,
}

pub fn run(study: &Study, digits: &Digits) -> Result<Classifiers> {
    let linear = [
        ("hinge (SVM)", Linear::Loss(Arc::new(Hinge))),
        ("squared hinge", Linear::Loss(Arc::new(SquaredHinge))),
        ("squared", Linear::Loss(Arc::new(Squared))),
        ("LDA", Linear::Discriminant),
        ("exponential", Linear::Loss(Arc::new(Exponential))),
        ("logistic", Linear::Loss(Arc::new(Logistic))),
        ("deviance", Linear::Loss(Arc::new(Deviance))),
        ("α = 2", Linear::Loss(Arc::new(alphas::loss(2.0)))),
        ("α = 8", Linear::Loss(Arc::new(alphas::loss(8.0)))),
    ];
    let boosters = [
        ("AdaBoost", Method::AdaBoost),
        ("LogitBoost", Method::LogitBoost),
        ("α-boosting, α = 2", Method::Alpha(Some(alphas::loss(2.0).alpha()))),
        ("α-boosting, α = 8", Method::Alpha(Some(alphas::loss(8.0).alpha()))),
    ];
    let trees = [("log-loss", Alpha::ONE), ("α = 3", alphas::loss(3.0).alpha())];
    let split = |seed, flip_rate| -> Result<Split> {
        let mut split = digits.split(seed)?;
        split.training.flip(Flipped::BothClasses, flip_rate, seed)?;
        Ok(split)
    };
    Ok(Classifiers {
        flip_rate: FLIP_RATE,
        linear: Contest::hold(study, &linear, FLIP_RATE, split, |method, split| {
            fit_linear(study, method, split)
        })?,
        boosted: Contest::hold(study, &boosters, FLIP_RATE, split, |&method, split| {
            boost(method, split)
        })?,
        trees: Contest::hold(study, &trees, FLIP_RATE, split, |&alpha, split| grow(alpha, split))?,
    })
}

fn fit_linear(
    study: &Study,
    method: &Linear,
    Split { training, validation, test }: &Split,
) -> Result<f64> {
    match method {
        Linear::Loss(loss) => {
            let path = Fitter::new(study, training)?.path(loss.clone(), &CS)?;
            Tuned::choose(path, &CS, validation)?.accuracy(test)
        }
        Linear::Discriminant => {
            let fit = Lda::default().fit(&training.pixels, &training.classes)?;
            accuracy(fit.model.scores(&test.pixels)?.column(0), &test.classes)
        }
    }
}

fn boost(method: Method, Split { training, test, .. }: &Split) -> Result<f64> {
    let booster = Booster { rounds: Some(ROUNDS), calibrate: false, ..Booster::new(method) };
    let fit = booster.fit(&training.pixels, &training.classes)?;
    accuracy(fit.model.scores(&test.pixels)?.column(0), &test.classes)
}

/// Both losses get the same trees, so that any difference is the loss's.
fn grow(alpha: Alpha, Split { training, test, .. }: &Split) -> Result<f64> {
    let (rounds, column_share, leaf_penalty) = (Some(TREE_ROUNDS), Some(0.35), Some(20.0));
    let settings = TreeSettings { rounds, column_share, leaf_penalty, ..TreeSettings::default() };
    let trainer = TreeClassifier { settings, ..Default::default() }.loss(alpha);
    let fit = trainer.fit(&training.pixels, &training.classes)?;
    accuracy(fit.model.scores(&test.pixels)?.column(0), &test.classes)
}

impl Classifiers {
    pub fn write(&self, page: &mut Document) {
        let flipped = format!("{} flipped", percent(FLIP_RATE, 0));
        page.subheading("Losses and boosters")
            .paragraph(format!(
                "Each method gets the same images, first with their labels and then with {} of each \
                 class flipped. The linear models are trained as in (d), with C chosen from {} on \
                 rightly labelled validation images; LDA chooses its shrinkage by folds of the \
                 training set. The boosters take {ROUNDS} rounds of decision \
                 stumps or {TREE_ROUNDS} of trees with 31 leaves, with no early stopping. Figures are test accuracy in percent, as means of \
                 {} seeds with 95% intervals; the highest mean of a column is bold.",
                percent(FLIP_RATE, 0),
                listed(&CS),
                self.linear.seeds,
            ))
            .table(self.linear.table(["Method", "Clean", &flipped]).caption("Linear models"))
            .table(self.boosted.table(["Booster", "Clean", &flipped]).caption("Boosted stumps"))
            .table(self.trees.table(["Loss", "Clean", &flipped]).caption("Boosted trees"));
    }
}
