//! What a model has learnt, and how its settings were chosen.

use alphaloss::{Choice, Model, Tuning};
use report::{Axis, Bars, Document, Plot, Series, significant};

use crate::summaries::model::{effect_meaning, effect_name, effect_size};

pub fn weights(page: &mut Document, model: &Model) {
    let strongest = &model.training().strongest;
    page.heading(if model.training().rounds.is_some() { "Importances" } else { "Weights" });
    if strongest.is_empty() {
        page.paragraph("No feature moves the scores.");
        return;
    }
    let chart =
        Bars::new("Strongest features").caption(format!("Bars show {}.", effect_meaning(model)));
    page.figure(strongest.iter().fold(chart, |chart, effect| {
        chart.bar(effect_name(model, effect), effect.effect, effect_size(model, effect))
    }));
}

pub fn tuning(page: &mut Document, model: &Model, tuning: &Tuning) {
    let mut trials = tuning.trials.clone();
    trials.sort_by(|a, b| {
        a.alpha
            .unwrap_or(0.0)
            .total_cmp(&b.alpha.unwrap_or(0.0))
            .then(a.setting.total_cmp(&b.setting))
    });
    let curves = trials.chunk_by(|a, b| a.alpha == b.alpha).map(|curve| {
        let name =
            curve[0].alpha.map_or("tried".into(), |alpha| format!("α = {}", significant(alpha, 3)));
        Series::line(name, curve.iter().map(|trial| (trial.setting, trial.cost))).markers()
    });

    let training = model.training();
    let setting =
        training.c.and_then(Choice::fixed).or(training.rounds.map(|rounds| rounds as f64));
    let (low, high) = trials.iter().fold((f64::MAX, f64::MIN), |(low, high), trial| {
        (low.min(trial.cost), high.max(trial.cost))
    });
    let chosen = setting.map(|setting| {
        Series::line("chosen", [(setting, low), (setting, high)]).neutral().dashed()
    });
    let plot = Plot::new("Tuning curve", Axis::new(tuning.setting).log(), tuning.cost)
        .all_series(curves.chain(chosen));
    page.heading("Tuning").figure(plot.caption(
        "Measured on held-out rows; lower is better. A larger α is taken only if it is clearly better.",
    ));
}
