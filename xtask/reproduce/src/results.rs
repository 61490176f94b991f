//! The experiments in order, and the report that they make together.

use std::sync::atomic::Ordering;

use anyhow::Result;
use report::{Document, thousands};
use serde::Serialize;

use crate::descent::Descent;
use crate::digits::Digits;
use crate::experiments::verdict::Verdict;
use crate::experiments::{
    adversarial, budget, classifiers, converged, errata, flips, generalisation, gradients,
    imbalance, landscape, learning_curves, losses, rankers,
};
use crate::study::{Study, stage};
use crate::{comparison, paper};

#[derive(Serialize)]
pub struct Results {
    seed: u64,
    quick: bool,
    digits: [u8; 2],
    training_validation_test_rows: [usize; 3],
    verdict: Verdict,
    #[serde(flatten)]
    budget: budget::Budget,
    converged: converged::Converged,
    learning_curves: learning_curves::LearningCurves,
    flips: flips::Flips,
    imbalance: imbalance::Imbalance,
    adversarial: adversarial::Adversarial,
    classifiers: classifiers::Classifiers,
    rankers: rankers::Rankers,
    generalisation: generalisation::Generalisation,
    landscapes: landscape::Landscapes,
    gradients: gradients::Gradients,
    errata: errata::Errata,
    unconverged_fits: usize,
}

impl Results {
    pub fn measure(study: &Study, digits: &Digits) -> Result<Self> {
        let descent = Descent::new(study, digits.split(study.seed_of(0))?);
        let budget = stage("Table I (a) to (c)", || budget::run(study, &descent))?;
        let learning_curves =
            stage("Accuracy against steps", || learning_curves::run(study, &descent))?;
        let gradients = stage("Gradient size and noise", || gradients::run(study, &descent))?;
        drop(descent);
        let converged = stage("Table I (d)", || converged::run(study, digits))?;
        Ok(Self {
            seed: study.seed,
            quick: study.is_quick,
            digits: digits.pair,
            training_validation_test_rows: digits.sizes,
            verdict: Verdict::new(&budget, &converged),
            budget,
            converged,
            learning_curves,
            gradients,
            flips: stage("Wrong labels", || flips::run(study, digits))?,
            imbalance: stage("A rare class", || imbalance::run(study, digits))?,
            adversarial: stage("Adversarial images", || adversarial::run(study, digits))?,
            classifiers: stage("Losses and boosters", || classifiers::run(study, digits))?,
            rankers: stage("Rankers", || rankers::run(study))?,
            generalisation: stage("Theorem 2's rate", || generalisation::run(study))?,
            landscapes: stage("Risk landscapes", || Ok(landscape::run(study)))?,
            errata: stage("Errata", errata::run)?,
            unconverged_fits: study.unconverged_fits.load(Ordering::Relaxed),
        })
    }

    pub fn page(&self) -> Result<Document> {
        let mut page =
            Document::new("Reproducing “A Tunable Loss Function for Binary Classification”");
        self.introduce(&mut page);
        self.verdict.write(&mut page);
        page.note("With wrong training labels", self.flips.findings());
        losses::write(&mut page)?;

        page.heading("Table I");
        self.budget.write(&mut page)?;
        self.converged.write(&mut page, self.training_validation_test_rows[2]);
        self.learning_curves.write(&mut page, self.budget.steps);

        page.heading("Where α matters");
        self.flips.write(&mut page);
        self.imbalance.write(&mut page);
        self.adversarial.write(&mut page);

        page.heading("The classical methods");
        self.classifiers.write(&mut page);
        self.rankers.write(&mut page);

        page.heading("The theory, measured");
        self.generalisation.write(&mut page);
        self.landscapes.write(&mut page);
        self.gradients.write(&mut page);
        self.errata.write(&mut page);
        Ok(page)
    }

    fn introduce(&self, page: &mut Document) {
        let [first, second] = self.digits;
        let [training, validation, test] = self.training_validation_test_rows.map(thousands);
        page.paragraph(format!(
            "The paper proposes α-loss, a family that runs from log-loss (α = 1) to the error rate \
             (α = ∞), and tests it with a linear classifier on MNIST. This report repeats that test \
             and asks where α does matter. It tells {first}s from {second}s, with {training} \
             training, {validation} validation and {test} test images, each set balanced. It was \
             written by “cargo xtask reproduce” with seed {}.",
            self.seed
        ));
        if self.quick {
            page.note(
                "A quick run",
                "Each experiment had fewer repeats, so the intervals are wide.",
            );
        }
        if self.unconverged_fits > 0 {
            let text = format!(
                "{} of the fits stopped short of their tolerance, and were used as they were.",
                self.unconverged_fits
            );
            page.note("Not every fit converged", text);
        }
        if !paper::DIGITS.iter().all(|digit| self.digits.contains(digit)) {
            page.note(
                "Other digits",
                "The paper's figures, shown for reference, are for 1 against 7.",
            );
        }
    }

    /// Table I, for a terminal.
    pub fn summary(&self) -> String {
        let heading =
            format!("Test accuracy in percent; (a) to (c) stop after {} steps.", self.budget.steps);
        let tables = [
            &self.budget.papers_rates,
            &self.budget.equal_rates,
            &self.budget.tuned_rates,
            &self.converged.0,
        ];
        format!(
            "{heading}\n\n{}\n{}.",
            comparison::side_by_side(tables.map(Vec::as_slice)),
            self.verdict.summary
        )
    }
}
