//! Test accuracy when some training labels are wrong, for each α and for the automatic choice.

use std::iter::once;

use anyhow::Result;
use linmodel::{AutoTrainer, Folds};
use report::{Axis, Document, Plot, Table, percent};
use serde::Serialize;

use crate::alphas;
use crate::digits::{Digits, Flipped, Split};
use crate::estimate::{Estimate, across_runs, best, curve};
use crate::fitting::{Fitter, listed, test_accuracies};
use crate::scoring::share_right;
use crate::study::Study;

const ALPHAS: [f64; 6] = [0.5, 1.0, 1.5, 2.0, 4.0, 8.0];
const LOG_LOSS: usize = 1;
/// The places in `ALPHAS` that are drawn against the flip rate.
const DRAWN: [usize; 3] = [LOG_LOSS, 3, 5];
const CS: [f64; 5] = [0.001, 0.01, 0.1, 1.0, 10.0];
const RATES: [f64; 4] = [0.1, 0.2, 0.3, 0.4];

#[derive(Serialize)]
pub struct Flips {
    alphas: [f64; ALPHAS.len()],
    #[serde(skip)]
    pair: [u8; 2],
    seeds: usize,
    clean: Setting,
    both_classes: Vec<Setting>,
    one_class: Vec<Setting>,
}

/// Test accuracies at one flip rate.
#[derive(Serialize)]
struct Setting {
    flip_rate: f64,
    by_alpha: Vec<Estimate>,
    automatic: Estimate,
    automatic_denoising: Estimate,
}

pub fn run(study: &Study, digits: &Digits) -> Result<Flips> {
    let setting = |flipped: Flipped, flip_rate| -> Result<Setting> {
        let runs = study.on_each_split(|seed| {
            let mut split = digits.split(seed)?;
            split.training.flip(flipped, flip_rate, seed)?;
            let tuned =
                Fitter::new(study, &split.training)?.tune(&ALPHAS, &CS, &split.validation)?;
            let by_alpha = test_accuracies(&tuned, &split.test)?;
            Ok((by_alpha, automatic(&split, false, seed)?, automatic(&split, true, seed)?))
        })?;
        let (by_alpha, by_default, denoising): (Vec<_>, Vec<_>, Vec<_>) =
            runs.into_iter().collect();
        Ok(Setting {
            flip_rate,
            by_alpha: across_runs(&by_alpha),
            automatic: Estimate::of(by_default),
            automatic_denoising: Estimate::of(denoising),
        })
    };
    let by_rate = |flipped| RATES.iter().map(|&rate| setting(flipped, rate)).collect::<Result<_>>();
    Ok(Flips {
        alphas: ALPHAS,
        pair: digits.pair,
        seeds: study.splits(),
        clean: setting(Flipped::BothClasses, 0.0)?,
        both_classes: by_rate(Flipped::BothClasses)?,
        one_class: by_rate(Flipped::OneClass)?,
    })
}

/// The test accuracy of the automatic trainer, which sees nothing but the training set.
fn automatic(Split { training, test, .. }: &Split, denoise: bool, seed: u64) -> Result<f64> {
    let folds = Folds { seed, ..Folds::default() };
    let trainer = AutoTrainer { denoise, folds, ..AutoTrainer::default() };
    let fit = trainer.fit(&training.pixels, &training.classes)?;
    share_right(&fit.model.predict(&test.pixels)?, &test.classes)
}

impl Flips {
    fn kinds(&self) -> [(String, &[Setting]); 2] {
        [
            ("both classes".to_owned(), &self.both_classes),
            (format!("the {}s", self.pair[1]), &self.one_class),
        ]
    }

    /// The outcome at the highest flip rate, in words.
    pub fn findings(&self) -> String {
        self.kinds().map(|(kind, settings)| settings[RATES.len() - 1].finding(&kind)).join(" ")
    }

    pub fn write(&self, page: &mut Document) {
        let kinds = self.kinds();
        page.subheading("Wrong labels")
            .paragraph(format!(
                "Some training labels are flipped at random, and models are trained as in (d). For \
                 each fixed α, C is chosen from {} on validation images whose labels are right, as \
                 the test labels are. The automatic trainer gets no such help. It chooses α, C, the \
                 scale of each pixel and its threshold from the flipped training set alone. With \
                 denoising it is told that labels may be wrong, but not how many. Figures are means \
                 of {} seeds, with 95% intervals.",
                listed(&CS),
                self.seeds
            ));
        for (kind, settings) in &kinds {
            page.figure(self.against_alpha(kind, settings));
        }
        for (kind, settings) in &kinds {
            page.figure(self.against_rate(kind, settings));
        }

        let header = once("Flipped".to_owned()).chain(ALPHAS.map(alphas::name));
        let header = header.chain(["Automatic", "With denoising"].map(String::from));
        let mut table = Table::new(header).row(self.clean.cells("none".to_owned()));
        for (kind, settings) in &kinds {
            table =
                table.rows(settings.iter().map(|setting| setting.cells(setting.share_of(kind))));
        }
        page.table(table.caption("Mean test accuracy, in percent"));
    }

    fn against_alpha(&self, kind: &str, settings: &[Setting]) -> Plot {
        let line = |setting: &Setting| {
            let name = format!("{} flipped", percent(setting.flip_rate, 0));
            curve(name, alphas::along_axis(setting.by_alpha.clone())).markers()
        };
        let y = Axis::new("test accuracy").percent();
        Plot::new(format!("Accuracy against α, flipping {kind}"), alphas::axis(&ALPHAS), y)
            .all_series(once(&self.clean).chain(settings).map(line))
    }

    fn against_rate(&self, kind: &str, settings: &[Setting]) -> Plot {
        let line = |name: &str, accuracy: &dyn Fn(&Setting) -> Estimate| {
            let settings = once(&self.clean).chain(settings);
            curve(name, settings.map(|setting| (setting.flip_rate, accuracy(setting)))).markers()
        };
        let fixed = DRAWN.map(|place| {
            let name =
                alphas::name(ALPHAS[place]) + if place == LOG_LOSS { " (log-loss)" } else { "" };
            line(&name, &|setting| setting.by_alpha[place]).colour(alphas::colour(ALPHAS[place]))
        });
        let [first, second] = self.pair;
        let title = format!("MNIST {first} v {second} with wrong labels on {kind}");
        let x = Axis::new("training labels flipped").percent();
        Plot::new(title, x, Axis::new("test accuracy").percent())
            .all_series(fixed)
            .series(line("automatic, denoising", &|setting| setting.automatic_denoising).colour(2))
            .series(line("automatic", &|setting| setting.automatic).colour(3).dashed())
    }
}

impl Setting {
    fn share_of(&self, kind: &str) -> String {
        format!("{} of {kind}", percent(self.flip_rate, 0))
    }

    fn finding(&self, kind: &str) -> String {
        let top = best(self.by_alpha.iter().map(|accuracy| accuracy.mean));
        format!(
            "With {} flipped, log-loss has {}, and the highest mean of a fixed α is {}, at {}. The \
             automatic choice has {}, or {} with denoising.",
            self.share_of(kind),
            self.by_alpha[LOG_LOSS].rounded(),
            self.by_alpha[top].rounded(),
            alphas::name(ALPHAS[top]),
            self.automatic.rounded(),
            self.automatic_denoising.rounded(),
        )
    }

    fn cells(&self, name: String) -> impl Iterator<Item = String> {
        let accuracies = self.by_alpha.iter().chain([&self.automatic, &self.automatic_denoising]);
        once(name).chain(accuracies.map(|accuracy| format!("{:.1}", 100.0 * accuracy.mean)))
    }
}
