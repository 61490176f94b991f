//! A logistic regression's odds ratios, or why a model has none.

use alphaloss::{Model, OddsCaveat, OddsRatio, Predictor, Remedy};
use report::significant;
use serde_json::{Value, json};

use super::{Section, brief};
use crate::remedies::with_remedies;

/// The rest are in the JSON.
const MOST_SHOWN: usize = 100;

pub fn section(model: &Model) -> Section {
    let (Predictor::Linear(_), [_, positive, ..]) = (model.predictor(), model.classes()) else {
        return Section::new("", []);
    };
    let (ratios, notes) = ratios_and_notes(model);
    let opening = ratios.first().map(|_| {
        format!(
            "the factor on the odds of {} for one more unit, with its 95% interval:",
            brief(positive)
        )
    });
    let figures: Vec<String> = ratios.iter().take(MOST_SHOWN).map(figures).collect();
    let width = figures.iter().map(String::len).max().unwrap_or(0);
    let lines = figures.iter().zip(&ratios).map(|(figures, ratio)| {
        let against = ratio.against.as_ref().map(|level| format!(", against {}", brief(level)));
        format!("{figures:width$}  {}{}", brief(&ratio.feature), against.unwrap_or_default())
    });
    let more = (ratios.len() > MOST_SHOWN).then(|| format!("--json has all {}", ratios.len()));
    Section::new("Odds ratios", opening.into_iter().chain(lines).chain(more).chain(notes))
}

pub fn json(model: &Model) -> Value {
    let (ratios, notes) = ratios_and_notes(model);
    json!({ "ratios": ratios, "notes": notes })
}

fn ratios_and_notes(model: &Model) -> (Vec<OddsRatio>, Vec<String>) {
    let told = |caveat: &OddsCaveat| match caveat {
        OddsCaveat::Penalised => with_remedies(caveat.to_string(), &[Remedy::PlainLogistic]),
        _ => caveat.to_string(),
    };
    match model.odds_ratios() {
        Ok(found) => (found.ratios, found.caveats.iter().map(told).collect()),
        Err(error) => (Vec::new(), vec![with_remedies(error.to_string(), &error.remedies())]),
    }
}

fn figures(ratio: &OddsRatio) -> String {
    let interval = ratio
        .low
        .zip(ratio.high)
        .map(|(low, high)| format!(" ({} to {})", significant(low, 4), significant(high, 4)));
    significant(ratio.odds_ratio, 4) + &interval.unwrap_or_default()
}
