//! What the audit has learnt from the answers so far, and the rows that it wants checked next.

use datasets::Dataset;
use linmodel::Reviewed;
use serde::Serialize;

use crate::corrections::class_ids;
use crate::{Explainer, Explanation, Result, features};

/// More rows than anyone can answer while the next audit runs.
const QUEUE: usize = 100;
/// The columns and words that are looked at as reasons for a doubt, and those that are shown.
const REASONS_WEIGHED: usize = 30;
const REASONS_SHOWN: usize = 4;
/// A reason is shown if it has this share of the strongest one's weight.
const WEAKEST_REASON: f64 = 0.25;

pub(super) struct Lesson {
    pub reviewed: Reviewed,
    pub queue: Vec<Proposal>,
}

/// A row to check. One that was drawn at random has no `doubt`, so that the model cannot sway its answer.
pub(super) struct Proposal {
    pub row: usize,
    pub doubt: Option<Doubt>,
}

#[derive(Serialize)]
pub(super) struct Doubt {
    pub p_wrong: f64,
    /// The likeliest class but the label.
    suggested: usize,
    /// The columns, and words as `column:word`, that speak most against the label.
    #[serde(skip)]
    pub reasons: Vec<String>,
    /// The chance that the class in which the audit believes is not the true one.
    #[serde(skip)]
    pub uncertainty: f64,
}

impl Lesson {
    pub fn new(
        reviewed: Reviewed,
        skipped: &[usize],
        explainer: Option<&Explainer>,
        data: &Dataset,
    ) -> Result<Self> {
        let labels = class_ids(data)?;
        let doubt = |row: usize| {
            let (label, chances) = (labels[row] as usize, reviewed.posterior.row(row));
            let others = (0..chances.len()).filter(|&class| class != label);
            let suggested = others.max_by(|&a, &b| chances[a].total_cmp(&chances[b]));
            let suggested = suggested.unwrap_or(label);
            let reasons = match explainer {
                Some(explainer) => {
                    let values = data.rows.matrix.select(&[row]);
                    let explained = explainer.explain(features(&values)?, REASONS_WEIGHED)?;
                    let names = reasons(&explained[0], label, chances.len());
                    names.map(|name| explainer.names()[name].clone()).collect()
                }
                None => Vec::new(),
            };
            let uncertainty = 1.0 - chances[label].max(chances[suggested]);
            let p_wrong = reviewed.audit.rows.p_wrong[row];
            Result::<_>::Ok(Doubt { p_wrong, suggested, reasons, uncertainty })
        };
        let queue = reviewed.next_rows(QUEUE, skipped).into_iter().map(|next| {
            Ok(Proposal {
                row: next.row,
                doubt: (!next.random).then(|| doubt(next.row)).transpose()?,
            })
        });
        Ok(Self { queue: queue.collect::<Result<_>>()?, reviewed })
    }
}

/// Two classes share one score. Of more, only the predicted one is explained.
fn reasons(explained: &Explanation, label: usize, classes: usize) -> impl Iterator<Item = usize> {
    let sign = match classes {
        2 if label == 1 => -1.0,
        2 => 1.0,
        _ => f64::from(explained.output != label),
    };
    let supporting = explained.contributions.iter().filter(move |part| sign * part.value > 0.0);
    let least = supporting.clone().next().map_or(0.0, |first| WEAKEST_REASON * first.value.abs());
    supporting
        .filter(move |part| part.value.abs() >= least)
        .take(REASONS_SHOWN)
        .map(|part| part.name)
}
