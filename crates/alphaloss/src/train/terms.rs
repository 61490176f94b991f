//! Decides whether text is better cut into words or into runs of characters.
//!
//! Characters give about five times the values, and every later fit pays for them. So a small
//! cross-validation, whose cost does not grow with the data, must show a clear gain first.

use std::cmp::Reverse;

use alpha_loss::Logistic;
use datasets::encoding::Rule;
use datasets::{Dataset, Terms, TextView};
use linmodel::{Folds, Labels, Target, Trainer};

use super::scaling_of;
use crate::model::columns_of;
use crate::{Choice, Examples, ModelKind, Options, Result, features};

/// Fewer rows cannot show a gain, and more would cost too much to try.
const ROWS: std::ops::RangeInclusive<usize> = 100..=3000;
/// Only the commonest classes take part, since each costs a score.
const CLASSES: usize = 8;
const FOLDS: u8 = 3;
/// A penalty that suits most text, and a tolerance at which the predicted classes have settled.
const C: f64 = 2.0;
const TOL: f64 = 1e-2;
/// The standard errors by which characters must get more rows right.
const CLEAR_GAIN: f64 = 2.0;

impl Examples<'_> {
    /// `data`, whose rows these are, with its text cut into runs of characters, if those classify clearly better out of fold than words.
    ///
    /// [`Dataset::adopt`] takes the result. Nothing is tried where `options` leave no penalty to tune.
    ///
    /// ```
    /// use alphaloss::datasets::{Dataset, Input};
    /// use alphaloss::{Examples, Options};
    ///
    /// // Each word has its own ending, so only its stem tells the class.
    /// let row = |row: usize| format!("a {}x{row},{}\n", ["good", "bad"][row % 2], row % 2);
    /// let table = format!("review,label\n{}", (0..200).map(row).collect::<String>());
    /// let mut data = Dataset::read(Input::Bytes(table.as_bytes()), &Default::default())?;
    /// let view = Examples::of(&data)?.better_text_view(&data, &Options::default())?;
    /// data.adopt(view.expect("characters do better"));
    /// # Ok::<(), alphaloss::Error>(())
    /// ```
    pub fn better_text_view(&self, data: &Dataset, options: &Options) -> Result<Option<TextView>> {
        let is_tuned = options.c == Choice::Auto
            && options.boost.is_none()
            && options.model_kind() != ModelKind::Trees;
        let (Target::Classes(labels), true) = (self.target, is_tuned && has_words(data)) else {
            return Ok(None);
        };
        let (rows, ids) = sample(&labels);
        let classes = ids.iter().max().map_or(0, |&last| last as usize + 1);
        if !ROWS.contains(&rows.len()) || classes < 2 {
            return Ok(None);
        }
        let view = |terms| data.text_view_of_rows(terms, &rows);
        let Some((words, characters)) = view(Terms::Words)?.zip(view(Terms::Characters)?) else {
            return Ok(None);
        };
        let groups =
            self.groups.map(|groups| rows.iter().map(|&row| groups[row]).collect::<Vec<_>>());
        let folds = Folds {
            count: FOLDS,
            groups: groups.as_deref(),
            seed: options.seed,
            ..Folds::default()
        };
        let Ok(folds) =
            folds.assign_rows(&features(&words.matrix)?, &Labels::new(&ids, classes, None)?)
        else {
            return Ok(None);
        };
        let right = |view| right_out_of_fold(view, &ids, &folds);
        let (mut gain, mut differing) = (0.0, 0.0f64);
        for (by_words, by_characters) in right(&words)?.into_iter().zip(right(&characters)?) {
            gain += f64::from(by_characters) - f64::from(by_words);
            differing += f64::from(by_characters != by_words);
        }
        // McNemar's test.
        if gain > CLEAR_GAIN * differing.sqrt() {
            Ok(data.text_view(Terms::Characters)?)
        } else {
            Ok(None)
        }
    }
}

fn has_words(data: &Dataset) -> bool {
    let mut rules = columns_of(&data.encoding).map(|(column, _)| &column.rule);
    rules.any(|rule| matches!(rule, Rule::Words(terms) if terms.kind() == Terms::Words))
}

/// Evenly spaced rows of the commonest classes, and the rank of each one's class.
fn sample(labels: &Labels<'_>) -> (Vec<usize>, Vec<u32>) {
    let sizes = labels.class_rows();
    let mut common: Vec<_> = (0..sizes.len()).collect();
    common.sort_by_key(|&class| Reverse(sizes[class]));
    common.truncate(CLASSES);
    let total: usize = common.iter().map(|&class| sizes[class]).sum();
    // Spacing within each class keeps them all, even where the classes take turns.
    let mut credit = vec![0; common.len()];
    let pick = |row: usize| {
        let rank = common.iter().position(|&class| class == labels.ids()[row] as usize)?;
        credit[rank] += total.min(*ROWS.end());
        credit[rank] = credit[rank].checked_sub(total)?;
        Some((row, rank as u32))
    };
    (0..labels.ids().len()).filter(|&row| labels.weight(row) > 0.0).filter_map(pick).unzip()
}

/// Whether logistic regression gets each row right while its fold is held out.
fn right_out_of_fold(view: &TextView, ids: &[u32], folds: &[u8]) -> Result<Vec<bool>> {
    let trainer = Trainer::new(Logistic).c(C).tol(TOL).scaling(scaling_of(&view.encoding));
    let mut right = vec![false; ids.len()];
    for fold in 0..FOLDS {
        let (held_out, kept): (Vec<_>, Vec<_>) =
            (0..ids.len()).partition(|&row| folds[row] == fold);
        let labels: Vec<_> = kept.iter().map(|&row| ids[row]).collect();
        if held_out.is_empty() || labels.iter().all(|&id| id == labels[0]) {
            continue;
        }
        let model = trainer.fit(features(&view.matrix.select(&kept))?, &labels)?.model;
        let predicted = model.predict(features(&view.matrix.select(&held_out))?)?;
        held_out.iter().zip(predicted).for_each(|(&row, class)| right[row] = class == ids[row]);
    }
    Ok(right)
}
