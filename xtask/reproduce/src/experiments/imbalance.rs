//! Balanced accuracy against α when one class is rare in training.

use anyhow::Result;
use report::{Axis, Document, Plot, Table};
use serde::Serialize;

use crate::alphas;
use crate::digits::{Digits, Sample, Split};
use crate::estimate::{Estimate, across_runs, curve};
use crate::fitting::{Fitter, Tuned, listed};
use crate::scoring::accuracies;
use crate::study::Study;

const ALPHAS: [f64; 6] = [0.3, 0.5, 0.75, 1.0, 2.0, 4.0];
/// The places in `ALPHAS` of the exponential loss and log-loss, which the text compares.
const COMPARED: [usize; 2] = [1, 3];
const CS: [f64; 5] = [0.01, 0.1, 1.0, 10.0, 100.0];
/// Rows of the common class for each row of the rare one.
const RATIOS: [usize; 3] = [10, 50, 250];

#[derive(Serialize)]
pub struct Imbalance {
    alphas: [f64; ALPHAS.len()],
    rare_digit: u8,
    settings: Vec<Setting>,
}

#[derive(Serialize)]
struct Setting {
    ratio: usize,
    balanced_accuracy: Vec<Estimate>,
    /// The same at the first of `CS`, untuned.
    under_strong_penalty: Vec<Estimate>,
    log_loss_with_class_weights: Estimate,
}

pub fn run(study: &Study, digits: &Digits) -> Result<Imbalance> {
    let setting = |ratio| -> Result<Setting> {
        let runs = study.on_each_split(|seed| {
            let Split { training, validation, test } = digits.split(seed)?;
            let training = thin(&training, ratio);
            let paths = Fitter::new(study, &training)?.grid(&ALPHAS, &CS)?;
            let firsts: Vec<_> = paths.iter().map(|path| path[0].clone()).collect();
            let penalised = accuracies(&firsts, &test.pixels, &test.classes)?;
            let tuned = paths
                .into_iter()
                .map(|path| Tuned::choose(path, &CS, &validation)?.accuracy(&test));
            let plain = tuned.collect::<Result<Vec<_>>>()?;
            let tuned = Fitter::with_class_weights(study, &training, true)?.tune(
                &[1.0],
                &CS,
                &validation,
            )?;
            Ok((plain, penalised, tuned[0].accuracy(&test)?))
        })?;
        let (plain, penalised, weighted): (Vec<_>, Vec<_>, Vec<_>) = runs.into_iter().collect();
        Ok(Setting {
            ratio,
            balanced_accuracy: across_runs(&plain),
            under_strong_penalty: across_runs(&penalised),
            log_loss_with_class_weights: Estimate::of(weighted),
        })
    };
    Ok(Imbalance {
        alphas: ALPHAS,
        rare_digit: digits.pair[1],
        settings: RATIOS.into_iter().map(setting).collect::<Result<_>>()?,
    })
}

/// Keeps all of class 0 and one row in `ratio` of class 1. The sample is already shuffled.
fn thin(sample: &Sample, ratio: usize) -> Sample {
    let rows = |class| (0..sample.classes.len()).filter(move |&row| sample.classes[row] == class);
    sample.select(&rows(0).chain(rows(1).step_by(ratio)).collect::<Vec<_>>())
}

impl Imbalance {
    pub fn write(&self, page: &mut Document) {
        let name = |setting: &Setting| format!("1 to {}", setting.ratio);
        let plot = |title: &str, accuracies: fn(&Setting) -> &[Estimate]| {
            let line = |setting| {
                curve(name(setting), alphas::along_axis(accuracies(setting).to_vec())).markers()
            };
            let y = Axis::new("balanced test accuracy").percent();
            Plot::new(title, alphas::axis(&ALPHAS), y).all_series(self.settings.iter().map(line))
        };
        let cells = |setting: &Setting| {
            let [half, one] = COMPARED.map(|place| setting.balanced_accuracy[place].in_percent());
            [name(setting), half, one, setting.log_loss_with_class_weights.in_percent()]
        };
        let table = Table::new(["Ratio", "α = 0.5", "α = 1", "α = 1 with class weights"])
            .rows(self.settings.iter().map(cells));

        let rarest = &self.settings[RATIOS.len() - 1];
        let compare = |accuracies: &[Estimate]| {
            COMPARED.map(|place| accuracies[place].rounded()).join(" against ")
        };
        page.subheading("A rare class")
            .paragraph(format!(
                "Most of the {}s are taken out of the training set, while validation and test stay \
                 balanced. An α below 1 weighs the misclassified rows more, which should help the \
                 rare class. At a ratio of {}, α = 0.5 and log-loss score {} when both have C = {}, \
                 and {} when each has C tuned over {}. Log-loss with class weights, the usual \
                 remedy, scores {}.",
                self.rare_digit,
                name(rarest),
                compare(&rarest.under_strong_penalty),
                CS[0],
                compare(&rarest.balanced_accuracy),
                listed(&CS),
                rarest.log_loss_with_class_weights.rounded(),
            ))
            .figure(plot("A rare class, with C tuned", |setting| &setting.balanced_accuracy))
            .figure(plot(&format!("A rare class, at C = {}", CS[0]), |setting| &setting.under_strong_penalty))
            .table(table.caption("Balanced test accuracy with C tuned, in percent"));
    }
}
